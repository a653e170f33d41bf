#include "mixed/conditional.h"

#include <cmath>

#include "core/combinations.h"
#include "core/decompositions.h"
#include "core/exponential.h"

namespace rewirenet::mixed {
namespace {

// For values from 1 to 1e200. It takes few logarithms.
double sum_of_logs(const Vector& values) {
  constexpr Index kProducts = 8;
  double sum = 0;
  Eigen::Array<double, kProducts, 1> products;
  products.setOnes();
  Index i = 0;
  for (; i + kProducts <= values.size(); i += kProducts) {
    products *= values.segment<kProducts>(i).array();
    if (products.maxCoeff() < 1e100) continue;
    sum += products.log().sum();
    products.setOnes();
  }
  products.head(values.size() - i) *= values.tail(values.size() - i).array();
  const double product = products.prod();
  return sum + (std::isfinite(product) ? std::log(product) : products.log().sum());
}

}  // namespace

Conditional::Conditional(const Nodes& nodes, const Samples& samples, const Index node,
                         const Terms& terms, const Shrinkage& shrinkage)
    : node_(nodes[node]),
      samples_(samples),
      shrinkage_(shrinkage),
      own_size_(node_.own_parameters(samples.covariates.cols())),
      predictors_(samples.covariates) {
  Index column = 0;
  for (const Term& term : terms) {
    if (term.is_modifier()) column += term.block_size(nodes) / node_.width;
  }
  products_.resize(samples.features.rows(), column);
  for (const Term& term : terms) {
    const bool leads = term[0] == node;
    const Node& other = nodes[term[leads ? 1 : 0]];
    const Index start = size();
    for (Index v = 0; v < other.width; ++v) {
      if (term.is_modifier()) {
        const Node& third = nodes[term[term[2] == node ? 1 : 2]];
        products_.col(--column) =
            samples.features.col(other.first + v).cwiseProduct(samples.features.col(third.first));
        predictors_.add(products_, column);
      } else {
        predictors_.add(samples.features, other.first + v);
      }
      for (Index u = 0; u < node_.width; ++u) {
        places_.push_back(start + (leads ? u + node_.width * v : v + other.width * u));
      }
    }
  }
  if (!node_.is_number())
    steps_ = node_.coding.bottomRows(node_.width).rowwise() - node_.coding.row(0);
}

const Matrix& Conditional::gram() const {
  if (gram_.size() > 0) return gram_;
  Columns all = predictors_;
  all.add(samples_.features, node_.first);
  gram_ = gram_matrix(all);
  const Index last = predictors_.size();
  // Keeps the precision finite where the others determine this number exactly.
  gram_(last, last) += 1e-7 * (gram_(last, last) - gram_(0, last) * gram_(0, last) / gram_(0, 0));
  return gram_;
}

Index Conditional::place(const Index predictor, const Index feature) const {
  const Index covariates = samples_.covariates.cols();
  if (predictor >= covariates) return places_[(predictor - covariates) * node_.width + feature];
  return own_size_ - (covariates - predictor) * node_.width + feature;
}

Matrix Conditional::coefficients(const Vector& parameters) const {
  return Matrix::NullaryExpr(predictors_.size(), node_.width,
                             [&](const Index c, const Index u) { return parameters[place(c, u)]; });
}

Vector Conditional::starting_values() const {
  Vector own = Vector::Zero(own_size_);
  if (!node_.is_number()) return own;
  const Index covariates = own_size_ - 1;
  const auto with_number = gram().rightCols<1>();
  const Vector cross = with_number.head(covariates);
  const Vector effects = solve_semidefinite(gram().topLeftCorner(covariates, covariates), cross);
  own << 1, effects;
  return own * static_cast<double>(predictors_.rows()) /
         (with_number[predictors_.size()] - effects.dot(cross));
}

Matrix Conditional::natural_parameters(const Vector& parameters) const {
  return combine(predictors_, coefficients(parameters));
}

double Conditional::number_loss(const double precision, const double squares) const {
  constexpr double kTwoPi = 6.283185307179586;
  if (!(precision > 0)) return kInfinity;
  const double variance = node_.scale * node_.scale / precision;
  return (static_cast<double>(predictors_.rows()) * std::log(kTwoPi * variance) +
          precision * squares) /
         2;
}

Expansion Conditional::expand_number(const Vector& parameters) const {
  const auto samples = static_cast<double>(predictors_.rows());
  const double precision = parameters[0];
  const Index count = size() - 1;
  const Vector slopes = parameters.tail(count) / precision;
  const auto among = gram().topLeftCorner(count, count);
  const auto cross = gram().col(count).head(count);
  const double total = gram()(count, count);
  const Vector fitted = among * slopes;
  Expansion result{number_loss(precision, total + slopes.dot(fitted - 2 * cross)), Vector(size()),
                   Matrix(size(), size())};
  result.pull << (samples / precision - total + slopes.dot(fitted)) / 2, cross - fitted;
  result.hessian.col(0) << samples / (2 * precision) + slopes.dot(fitted), -fitted;
  result.hessian.col(0) /= precision;
  result.hessian.row(0).tail(count) = result.hessian.col(0).tail(count);
  result.hessian.bottomRightCorner(count, count) = among * (1 / precision);
  return result;
}

double Conditional::shrinkage_loss(const Vector& parameters) const {
  if (node_.is_number()) return 0;
  return (shrinkage_.own * parameters.head(own_size_).squaredNorm() +
          shrinkage_.terms * parameters.tail(length(places_)).squaredNorm()) /
         2;
}

double Conditional::factor_loss(const Vector& parameters, Matrix& probabilities) const {
  const Matrix natural = natural_parameters(parameters);
  probabilities = combine(Columns(natural), steps_.transpose());
  Vector total = Vector::Ones(natural.rows());
  double loss = shrinkage_loss(parameters);
  for (Index u = 0; u < node_.width; ++u) {
    loss -= ((features().col(u).array() - node_.coding(0, u)) * natural.col(u).array()).sum();
  }
  if (!std::isfinite(loss)) return kInfinity;
  // Log odds whose exponential would overflow are taken against each sample's likeliest level.
  if (probabilities.maxCoeff() > 450) {
    const Vector largest = probabilities.rowwise().maxCoeff().cwiseMax(0.0);
    probabilities.colwise() -= largest;
    total = exponential(-largest.array());
    loss += largest.sum();
  }
  for (Index u = 0; u < node_.width; ++u) {
    probabilities.col(u) = exponential(probabilities.col(u).array());
    total += probabilities.col(u);
  }
  for (Index u = 0; u < node_.width; ++u) probabilities.col(u).array() /= total.array();
  return loss + sum_of_logs(total);
}

Expansion Conditional::expand_factor(const Vector& parameters) const {
  Matrix probabilities;
  Expansion result{factor_loss(parameters, probabilities), Vector(size()), Matrix(size(), size())};
  const Columns levels(probabilities);
  const Matrix mean = combine(levels, steps_);
  Vector column(predictors_.rows());
  for (Index u = 0; u < node_.width; ++u) {
    column = (features().col(u) - mean.col(u)).array() - node_.coding(0, u);
    for (Index c = 0; c < predictors_.size(); ++c) {
      result.pull[place(c, u)] = column_of(predictors_, c).dot(column);
    }
    for (Index v = 0; v <= u; ++v) {
      column = combine(levels, steps_.col(u).cwiseProduct(steps_.col(v))) -
               mean.col(u).cwiseProduct(mean.col(v));
      const Matrix block = weighted_gram(predictors_, column);
      for (Index c = 0; c < block.cols(); ++c) {
        const Index across = place(c, v);
        for (Index d = 0; d < block.cols(); ++d) {
          result.hessian(place(d, u), across) = result.hessian(across, place(d, u)) = block(d, c);
        }
      }
    }
  }
  for (Index i = 0; i < size(); ++i) {
    result.pull[i] -= shrinkage_of(i) * parameters[i];
    result.hessian(i, i) += shrinkage_of(i);
  }
  return result;
}

double Conditional::loss(const Vector& parameters) const {
  Matrix probabilities;
  if (!node_.is_number()) return factor_loss(parameters, probabilities);
  Vector weights(size());
  weights << parameters.tail(size() - 1) / -parameters[0], 1;
  return number_loss(parameters[0], weights.dot(gram() * weights));
}

Expansion Conditional::expand(const Vector& parameters) const {
  return node_.is_number() ? expand_number(parameters) : expand_factor(parameters);
}

Matrix Conditional::residuals(const Vector& parameters) const {
  if (node_.is_number()) return features() - natural_parameters(parameters) / parameters[0];
  Matrix probabilities;
  factor_loss(parameters, probabilities);
  return (features() - combine(Columns(probabilities), steps_)).rowwise() - node_.coding.row(0);
}

Vector Conditional::sample_slopes(const Vector& parameters, const Vector& direction) const {
  const Matrix left = residuals(parameters);
  Vector slopes = left.cwiseProduct(natural_parameters(direction)).rowwise().sum();
  if (node_.is_number()) {
    // The precision's score, (E y^2 - y^2) / 2.
    slopes.array() += direction[0] / 2 *
                      (1 / parameters[0] - left.array() * (2 * features().array() - left.array()));
  }
  return slopes;
}

}  // namespace rewirenet::mixed
