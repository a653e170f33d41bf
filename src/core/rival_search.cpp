#include "core/rival_search.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/class_sums.h"

namespace rewirenet {
namespace {

template <bool Scalar>
class RivalSearch {
 public:
  RivalSearch(const Evidence& evidence, const Pattern& current, const Prices& prices)
      : evidence_(evidence),
        current_(current),
        prices_(prices),
        conditions_(current.conditions()),
        block_{evidence.score.size() / conditions_},
        system_(evidence.information.rows(), evidence.information.cols()),
        right_(evidence.score.size()),
        sums_(evidence, prices, block_),
        best_(current),
        current_worth_(worth(current)) {}

  Rival run(const double slack) {
    const Pattern shared = Pattern::shared(conditions_);
    const double unchanged = std::max(consider(shared), consider(Pattern::absent(conditions_)));
    if (conditions_ > 1) {
      system_ = evidence_.information;
      right_ = evidence_.score;
      free_gain_ = leading_quadratic_form(system_, right_, right_.size());
      // No change is cheaper than that of a single condition.
      const double arrangement = 2 * std::log(static_cast<double>(conditions_) / 2);
      const double ceiling =
          free_gain_ - prices_.of(shared) - prices_.change_doubt * (prices_.change + arrangement);
      if (current_.changes() > 0 || ceiling + slack > unchanged) {
        const Pattern split = best_split();
        // The splits cover one change. Climbing is for more, which must be able to pay.
        const double further = (prices_.coupling == Coupling::kGroup ? 0 : prices_.change) +
                               prices_.value + 2 * std::log(conditions_ - 1);
        const double best = std::max(best_worth_, current_worth_);
        if (current_.changes() > 0) climb(current_);
        if (ceiling - prices_.change_doubt * further > best) climb(split);
      }
    }
    return {best_, best_worth_ == -kInfinity ? -kInfinity : best_worth_ - current_worth_};
  }

 private:
  double worth(const Pattern& pattern) {
    const Index size = pattern.free_values() * block_;
    for (Index column = 0; column < size; ++column) {
      right_[column] = 0;
      std::fill_n(&system_(0, column), size, 0.0);
    }
    for (Index k = 0; k < conditions_; ++k) {
      for (Index a = 0; a < block_ && pattern[k] > 0; ++a) {
        const Index column = (pattern[k] - 1) * block_ + a;
        right_[column] += evidence_.score[k * block_ + a];
        const auto information = evidence_.information.col(k * block_ + a);
        if (size == 1 && pattern.changes() == 0) {
          system_(0, 0) += information.sum();
          continue;
        }
        for (Index l = 0; l < conditions_; ++l) {
          for (Index b = 0; b < block_ && pattern[l] > 0; ++b) {
            system_((pattern[l] - 1) * block_ + b, column) += information[l * block_ + b];
          }
        }
      }
    }
    return leading_quadratic_form(system_, right_, size) - prices_.of(pattern);
  }

  double consider(const Pattern& pattern) {
    return pattern == current_ ? current_worth_ : consider(pattern, worth(pattern));
  }

  double consider(const Pattern& pattern, const double value) {
    if (pattern == current_) return current_worth_;
    if (value > best_worth_) {
      best_worth_ = value;
      best_ = pattern;
    }
    return value;
  }

  // The conditions in order of their own estimates, along the direction in which they spread.
  Indices ranked_conditions() const {
    Matrix estimates(Index{block_}, conditions_);
    for (Index k = 0; k < conditions_; ++k) {
      const Index size = block_;
      const auto information = evidence_.information.block(k * size, k * size, size, size);
      if (Scalar) {
        estimates(0, k) = information(0, 0) > 0 ? evidence_.score[k] / information(0, 0) : 0.0;
      } else {
        estimates.col(k) = solve_semidefinite(information, evidence_.score.segment(k * size, size));
      }
    }
    estimates.colwise() -= Vector(estimates.rowwise().mean());
    Index farthest = 0;
    estimates.colwise().squaredNorm().maxCoeff(&farthest);
    const Vector position = estimates.transpose().lazyProduct(estimates.col(farthest));
    Indices order(conditions_);
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](const Index a, const Index b) {
      return std::pair(position[a], a) < std::pair(position[b], b);
    });
    return order;
  }

  // Tries each cut of the ranked conditions, with both sides free or either one absent.
  Pattern best_split() {
    const Indices order = conditions_ > 2 ? ranked_conditions() : Indices{0, 1};
    Rival best{current_, -kInfinity};
    Pattern::Labels labels(conditions_, 2);
    if (conditions_ > 2) sums_.assign(labels);
    for (Index cut = 1; cut < conditions_; ++cut) {
      labels[order[cut - 1]] = 1;
      if (conditions_ > 2) sums_.relabel(order[cut - 1], 1);
      try_move(labels, {order[0], true, 1}, best);
      try_move(labels, {order[cut], true, 0}, best);
      try_move(labels, {order[0], true, 0}, best);
    }
    return best.pattern;
  }

  // The sums must be those of `labels`. They pass over the many moves that would set no record.
  void try_move(const Pattern::Labels& labels, const Relabelling& move, Rival& best) {
    const double record = std::min(best_worth_, best.improvement);
    const double summed = conditions_ > 2 ? sums_.worth_after(move, free_gain_ - record) : record;
    if (summed < record) return;
    Pattern pattern(move.of(labels));
    const double value = conditions_ > 2 ? consider(pattern, summed) : consider(pattern);
    if (value > best.improvement) best = {std::move(pattern), value};
  }

  // Moves one condition, or its whole class, to another label for as long as that pays.
  void climb(const Pattern& start) {
    if (conditions_ == 2) return;  // the splits were all there is
    Rival best{start, consider(start)};
    for (Index step = 0; step < 2 * conditions_; ++step) {
      const Pattern from = best.pattern;
      const Pattern::Labels& labels = from.labels();
      sums_.assign(labels);
      for (Index k = 0; k < conditions_; ++k) {
        const auto own = labels.begin() + k;
        const bool leads_class = std::find(labels.begin(), own, *own) == own &&
                                 std::find(own + 1, labels.end(), *own) != labels.end();
        for (Index label = 0; label <= from.free_values() + 1; ++label) {
          if (label == from[k]) continue;
          try_move(labels, {k, false, label}, best);
          if (leads_class) try_move(labels, {k, true, label}, best);
        }
      }
      if (best.pattern == from) return;
    }
  }

  const Evidence& evidence_;
  const Pattern& current_;
  const Prices& prices_;
  Index conditions_;
  BlockSize<Scalar> block_;
  Matrix system_;
  Vector right_;
  ClassSums<Scalar> sums_;
  Pattern best_;
  double free_gain_ = 0;  // with a value of its own in each condition
  double best_worth_ = -kInfinity;
  double current_worth_;
};

}  // namespace

Rival best_rival(const Evidence& evidence, const Pattern& current, const Prices& prices,
                 const double slack) {
  return evidence.score.size() == current.conditions()
             ? RivalSearch<true>(evidence, current, prices).run(slack)
             : RivalSearch<false>(evidence, current, prices).run(slack);
}

}  // namespace rewirenet
