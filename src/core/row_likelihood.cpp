#include "core/row_likelihood.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/decompositions.h"

namespace rewirenet {
namespace {

// A variance is shrunk towards gene effect times condition effect with the weight of this many
// samples. That keeps a small condition from being fitted exactly.
constexpr double kPooledSamples = 3;

}  // namespace

Terms terms_of(const Row& row) {
  Terms terms;
  for (Index m = 0; m < row.size(); ++m) {
    if (!row.weights.row(m).isZero(0)) terms.push_back({m, Pattern::of_values(row.weights.row(m))});
  }
  return terms;
}

Terms with_term(Terms terms, const Index member, const Pattern& pattern) {
  const auto same = [&](const Term& term) { return term.member == member; };
  terms.erase(std::remove_if(terms.begin(), terms.end(), same), terms.end());
  if (pattern.present()) terms.push_back({member, pattern});
  return terms;
}

Index RowFit::free_values() const {
  Index count = 0;
  for (const Term& term : terms) count += term.pattern.free_values();
  return count;
}

RowLikelihood::RowLikelihood(const Row& row, const NoiseModel& noise)
    : row_(row), freedom_(noise.freedom), pooling_(row.conditions(), row.conditions()) {
  for (Index k = 0; k < row.conditions(); ++k) {
    if (row.gram[k](row.size(), row.size()) <= 0) freedom_[k] = 0;
  }
  const double share = kPooledSamples / std::max(freedom_.sum(), 1.0);
  for (Index k = 0; k < row.conditions(); ++k) {
    pooling_.row(k) = share * noise.level[k] * noise.level.cwiseInverse();
    pooling_(k, k) += 1;
    pooling_.row(k) /= freedom_[k] + kPooledSamples;
  }
}

void RowLikelihood::update(RowFit& fit) const {
  const Index size = row_.size();
  for (Index k = 0; k < row_.conditions(); ++k) {
    const Matrix& gram = row_.gram[k];
    fit.covariation.col(k) = gram.col(size).head(size);
    double squares = gram(size, size);
    double determinant = 1;
    for (const Term& term : fit.terms) {
      fit.covariation.col(k) -= fit.weights(term.member, k) * gram.col(term.member).head(size);
    }
    for (const Term& term : fit.terms) {
      const Index m = term.member;
      squares -= fit.weights(m, k) * (gram(m, size) + fit.covariation(m, k));
      determinant -= fit.weights(m, k) * row_.feedback(m, k);
    }
    fit.squares[k] = std::max(squares, 1e-13 * gram(size, size));
    fit.determinant[k] = determinant;
  }
  fit.deviance = 0;
  fit.precision.setZero();
  for (Index k = 0; k < row_.conditions(); ++k) {
    fit.variance[k] = pooling_.row(k).dot(fit.squares);
    if (freedom_[k] == 0) continue;
    const double squared_determinant = fit.determinant[k] * fit.determinant[k];
    fit.deviance += freedom_[k] * std::log(fit.variance[k] / squared_determinant);
    fit.precision += freedom_[k] / fit.variance[k] * pooling_.row(k);
  }
}

RowFit RowLikelihood::evaluate(Terms terms, Matrix weights) const {
  const Index conditions = row_.conditions();
  RowFit fit{std::move(terms),
             std::move(weights),
             0,
             Vector(conditions),
             Vector(conditions),
             Vector(conditions),
             Vector(conditions),
             Matrix(row_.size(), conditions)};
  update(fit);
  return fit;
}

double RowLikelihood::score(const RowFit& fit, const Index member, const Index condition) const {
  return fit.precision[condition] * fit.covariation(member, condition) -
         freedom_[condition] * row_.feedback(member, condition) / fit.determinant[condition];
}

// Half the Hessian as it is at a stationary point, where the variance's and the determinant's
// terms combine into the members' covariance given the residual. It is never indefinite.
inline double RowLikelihood::curvature(const RowFit& fit, const Index a, const Index b,
                                       const Index condition) const {
  if (freedom_[condition] == 0) return 0;
  const double shared = fit.covariation(a, condition) * fit.covariation(b, condition);
  return fit.precision[condition] * (row_.gram[condition](a, b) - shared / fit.squares[condition]);
}

std::vector<RowLikelihood::Slot> RowLikelihood::slots_of(const Terms& terms) const {
  std::vector<Slot> slots;
  slots.reserve(terms.size() * row_.conditions());
  for (Index k = 0; k < row_.conditions(); ++k) {
    Index first = 0;
    for (const auto& [member, pattern] : terms) {
      if (pattern[k] > 0) slots.push_back({member, k, first + pattern[k] - 1});
      first += pattern.free_values();
    }
  }
  return slots;
}

Matrix RowLikelihood::information(const RowFit& fit, const std::vector<Slot>& slots) const {
  const Index values = fit.free_values();
  Matrix information = Matrix::Zero(values, values);
  for (auto begin = slots.begin(), end = begin; begin != slots.end(); begin = end) {
    while (end != slots.end() && end->condition == begin->condition) ++end;
    for (auto a = begin; a != end; ++a) {
      for (auto b = begin; b != end; ++b) {
        information(b->value, a->value) += curvature(fit, b->member, a->member, a->condition);
      }
    }
  }
  return information;
}

// Newton's method from least squares. The likelihood has a branch on each side of a zero
// determinant, and the better one is that of the least-squares weights.
RowFit RowLikelihood::maximise(Terms terms, const Vector& precision) const {
  const std::vector<Slot> slots = slots_of(terms);
  RowFit fit = evaluate(std::move(terms), Matrix::Zero(row_.size(), row_.conditions()));
  if (slots.empty()) return fit;
  const auto move = [&](const Vector& step, const double distance) {
    for (const Slot& slot : slots) {
      fit.weights(slot.member, slot.condition) += distance * step[slot.value];
    }
    update(fit);
  };
  Vector pull = Vector::Zero(fit.free_values());
  for (const Slot& slot : slots) {
    pull[slot.value] += precision[slot.condition] * fit.covariation(slot.member, slot.condition);
  }
  fit.precision = precision;
  fit.covariation.setZero();
  move(solve_semidefinite(information(fit, slots), pull), 1);

  for (int iteration = 0; iteration < 50; ++iteration) {
    pull.setZero();
    for (const Slot& slot : slots) pull[slot.value] += score(fit, slot.member, slot.condition);
    const Vector step = solve_semidefinite(information(fit, slots), pull);
    if (!(step.dot(pull) > 1e-7)) break;
    const double before = fit.deviance;
    double distance = 1;
    move(step, distance);
    while (!(fit.deviance < before - 0.1 * distance * step.dot(pull)) && distance > 1e-6) {
      distance /= 2;
      move(step, -distance);
    }
    if (distance <= 1e-6) break;
  }
  return fit;
}

std::vector<Evidence> RowLikelihood::evidence(const RowFit& fit) const {
  const Index conditions = row_.conditions();
  const std::vector<Slot> slots = slots_of(fit.terms);
  const Matrix covariance = invert_semidefinite(information(fit, slots));
  const Index values = covariance.rows();
  std::vector<Evidence> result(row_.size());
  // A slot touches one condition, so the overlap of a member with the free values is sparse.
  Vector overlap(length(slots));
  Matrix absorbed(conditions, values);
  for (Index m = 0; m < row_.size(); ++m) {
    Evidence& own = result[m];
    absorbed.setZero();
    for (Index s = 0; s < length(slots); ++s) {
      const auto& [member, k, value] = slots[s];
      overlap[s] = curvature(fit, m, member, k);
      for (Index v = 0; v < values; ++v) absorbed(k, v) += covariance(v, value) * overlap[s];
    }
    own.information.setZero(conditions, conditions);
    for (Index s = 0; s < length(slots); ++s) {
      own.information.col(slots[s].condition) -= overlap[s] * absorbed.col(slots[s].value);
    }
    own.score.resize(conditions);
    for (Index k = 0; k < conditions; ++k) {
      own.information(k, k) += curvature(fit, m, m, k);
      own.score[k] = score(fit, m, k);
    }
    Index first = 0;
    for (const Term& term : fit.terms) {
      const Index count = term.pattern.free_values();
      if (term.member == m) {
        // The member's own values are not among those refitted: give back what they absorbed.
        const Matrix part = absorbed.middleCols(first, count).transpose();
        own.information += part.transpose().lazyProduct(
            solve_semidefinite(covariance.block(first, first, count, count), part));
        own.score += own.information.lazyProduct(fit.weights.row(m).transpose());
      }
      first += count;
    }
  }
  return result;
}

}  // namespace rewirenet
