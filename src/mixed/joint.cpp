#include "mixed/joint.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/decompositions.h"

namespace rewirenet::mixed {

Joint::Joint(const Data& data, Terms terms, const std::vector<Model>& start,
             const Shrinkage& shrinkage, const Runtime& runtime)
    : data_(data), runtime_(runtime), terms_(std::move(terms)), first_rows_{0} {
  for (const Term& term : terms_)
    first_rows_.push_back(first_rows_.back() + term.block_size(data.nodes));
  values_.setZero(first_rows_.back(), data.condition_count());
  pieces_.reserve(data.varies.count());
  for (Index k = 0; k < data.condition_count(); ++k) {
    std::vector<Terms> around(data.node_count());
    std::vector<Indices> rows(data.node_count());
    for (Index t = 0; t < length(terms_); ++t) {
      if (const auto found = start[k].blocks.find(terms_[t]); found != start[k].blocks.end()) {
        values_.col(k).segment(first_rows_[t], found->second.size()) = found->second;
      }
      if (!data.estimable(terms_[t], k)) continue;
      for (const Index node : terms_[t]) {
        around[node].push_back(terms_[t]);
        for (Index row = first_rows_[t]; row < first_rows_[t + 1]; ++row) rows[node].push_back(row);
      }
    }
    for (Index node = 0; node < data.node_count(); ++node) {
      runtime.poll();
      if (!data.varies(node, k)) continue;
      Conditional conditional(data.nodes, data.conditions[k], node, around[node], shrinkage);
      Vector own = start[k].own.empty() ? conditional.starting_values() : start[k].own[node];
      pieces_.push_back({node, k, std::move(conditional), std::move(rows[node]), std::move(own)});
    }
  }
  hessians_.assign(data.condition_count(), BlockSum(values_.rows()));
  for (const Piece& piece : pieces_)
    hessians_[piece.condition].add(piece.rows, piece.profile.hessian);
}

std::vector<Model> Joint::models() const {
  std::vector<Model> models(data_.condition_count(), {{}, std::vector<Vector>(data_.node_count())});
  for (const Piece& piece : pieces_) models[piece.condition].own[piece.node] = piece.own;
  for (Index k = 0; k < data_.condition_count(); ++k) {
    for (Index t = 0; t < length(terms_); ++t) {
      const auto block =
          values_.col(k).segment(first_rows_[t], first_rows_[t + 1] - first_rows_[t]);
      if (!block.isZero(0) && data_.estimable(terms_[t], k))
        models[k].blocks.emplace_hint(models[k].blocks.end(), terms_[t], block);
    }
  }
  return models;
}

double Joint::deviance() const {
  double loss = 0;
  for (const Piece& piece : pieces_) {
    loss += piece.loss - piece.conditional.shrinkage_loss(parameters_of(piece, piece.own, values_));
  }
  return 2 * loss;
}

Vector Joint::parameters_of(const Piece& piece, const Vector& own, const Matrix& values) {
  Vector parameters(piece.conditional.size());
  parameters.head(own.size()) = own;
  for (Index i = 0; i < length(piece.rows); ++i) {
    parameters[own.size() + i] = values(piece.rows[i], piece.condition);
  }
  return parameters;
}

void Joint::expand() {
  runtime_.parallel_for(length(pieces_), [&](const Index i) {
    Piece& piece = pieces_[i];
    const Expansion whole = piece.conditional.expand(parameters_of(piece, piece.own, values_));
    const Index own = piece.own.size();
    const Index rest = length(piece.rows);
    Matrix right(own, 1 + rest);
    right << whole.pull.head(own), whole.hessian.topRightCorner(own, rest);
    piece.loss = whole.loss;
    piece.own_step = solve_semidefinite(whole.hessian.topLeftCorner(own, own), right);
    const auto overlap = whole.hessian.bottomLeftCorner(rest, own);
    piece.own_gain = whole.pull.head(own).dot(piece.own_step.col(0));
    piece.profile.pull = whole.pull.tail(rest) - overlap * piece.own_step.col(0);
    piece.profile.hessian = whole.hessian.bottomRightCorner(rest, rest);
    for (Index j = 0; j < rest; ++j) {
      for (Index o = 0; o < own; ++o) {
        add_multiple(-piece.own_step(o, 1 + j), overlap.col(o).data(), rest,
                     piece.profile.hessian.col(j).data());
      }
    }
    // Where a level is absent from a condition, rounding alone would set some curvatures.
    piece.profile.hessian.diagonal() += 1e-13 * whole.hessian.diagonal().tail(rest);
  });
  pull_.setZero(values_.rows(), values_.cols());
  for (const Piece& piece : pieces_) {
    for (Index i = 0; i < length(piece.rows); ++i) {
      pull_(piece.rows[i], piece.condition) += piece.profile.pull[i];
    }
  }
}

double Joint::own_distance() const {
  double largest = 0;
  for (const Piece& piece : pieces_) largest = std::max(largest, piece.own_gain);
  return std::sqrt(largest);
}

bool Joint::step_towards(const Matrix& proposal,
                         const std::function<double(const Matrix&)>& penalty) {
  const Matrix change = proposal - values_;
  double before = penalty(values_);
  std::vector<Vector> own_changes;
  for (const Piece& piece : pieces_) {
    before += piece.loss;
    const Index rest = length(piece.rows);
    own_changes.emplace_back(piece.own_step.col(0) -
                             piece.own_step.rightCols(rest) *
                                 parameters_of(piece, piece.own, change).tail(rest));
  }
  Vector losses(length(pieces_));
  for (int halving = 0; halving < 30; ++halving) {
    const double share = std::ldexp(1.0, -halving);
    const Matrix values = halving == 0 ? proposal : values_ + share * change;
    runtime_.parallel_for(length(pieces_), [&](const Index i) {
      const Piece& piece = pieces_[i];
      losses[i] =
          piece.conditional.loss(parameters_of(piece, piece.own + share * own_changes[i], values));
    });
    if (!(losses.sum() + penalty(values) <= before + 1e-13 * std::abs(before))) continue;
    values_ = values;
    for (Index i = 0; i < length(pieces_); ++i) {
      pieces_[i].own += share * own_changes[i];
      pieces_[i].loss = losses[i];
    }
    return true;
  }
  return false;
}

}  // namespace rewirenet::mixed
