#ifndef REWIRENET_COUNT_PATTERN_CHOOSER_H
#define REWIRENET_COUNT_PATTERN_CHOOSER_H

#include <map>

#include "core/row_search.h"
#include "count/order_search.h"

namespace rewirenet::count {

// By how much removed noise inflates the variance of a fit's residual, in the worst condition.
// `removed_noise` has a row for each member and then for the gene, in the units of the gram.
double noise_inflation(const RowFit& fit, const Matrix& removed_noise);

// Runs the greedy pattern search from no regulators, on the members that the order allows. Each fit
// and each of its moves is computed once, so that most orders cost only a few look-ups.
// It also starts from the row's own regulators, if there are several: where hubs share their
// targets, a gene is closer to a sibling than to any one of its regulators. The prices rise for a
// fit whose noise inflation is well above the one that they allow for: an estimated covariance can
// otherwise be explained to the last, with gains without end. `surcharges`, which are not negative,
// go on the first, second, ... regulator, and the last of them on all further ones.
class PatternChooser final : public ParentChooser {
 public:
  PatternChooser(Row row, const NoiseModel& noise, const std::vector<Prices>& prices,
                 Matrix removed_noise, double priced_inflation, Vector surcharges);

  const Row& row() const override { return row_; }
  const Choice& choose(const Vector& place) override;
  Index work() const override { return length(states_); }

 private:
  struct State;
  struct Step {
    Index gene;
    Pattern pattern;
    State* result = nullptr;
  };
  // There are many, so each keeps only what its fit can be rebuilt from.
  struct State {
    Terms terms;
    Vector precision;
    Choice choice;
    bool explored = false;
    std::vector<Step> steps{};
  };

  const Choice& descend(State* state, const Vector& place);
  void explore(State& state) const;
  State& state_of(Terms terms, const Vector& precision);

  Row row_;
  RowSearch search_;
  std::map<std::vector<Index>, State> states_;
  Matrix removed_noise_;
  double tolerated_inflation_;
  Vector surcharges_;
  State* start_;
  State* incumbent_ = nullptr;
  Choice impossible_;
};

}  // namespace rewirenet::count

#endif
