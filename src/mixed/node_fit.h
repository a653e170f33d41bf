#ifndef REWIRENET_MIXED_NODE_FIT_H
#define REWIRENET_MIXED_NODE_FIT_H

#include <map>
#include <optional>

#include "core/change_test.h"
#include "core/pattern.h"
#include "mixed/conditional.h"

namespace rewirenet::mixed {

// Against odds ratios of thousands, and otherwise slight: a standard deviation of 6 on a log one.
constexpr Shrinkage kSlightShrinkage{1e-3, 0.1};

using Patterns = std::map<Term, Pattern>;

// One node's regression on its terms in all conditions, free of the other nodes' regressions.
struct NodeFit {
  struct Entry {
    Term term;
    Pattern pattern;
    Matrix values;  // block x conditions
  };

  Index node = 0;
  std::vector<Entry> entries;
  Matrix own;  // own parameters x conditions
  double deviance = 0;

  Index free_values() const;
};

NodeFit empty_fit(const Data& data, Index node);
// `fit` with another pattern for one term, which goes last. Nothing is refitted.
NodeFit with_pattern(const Data& data, NodeFit fit, const Term& term, const Pattern& pattern);

// A fit's likelihood as a function of its free values.
class NodeLikelihood {
 public:
  NodeLikelihood(const Data& data, NodeFit fit);

  NodeFit maximise();
  // For the last term, which must be free in every condition.
  Evidence evidence() const;
  // Each individual's part in the gain of one Newton step, added to `by_individual`.
  void add_step_gains(Vector& by_individual) const;
  // Adds `share` of what one Newton step makes of the last term's difference between two
  // conditions.
  void add_contrast(double share, Contrast& contrast) const;

  // Both only where the node varies.
  const Conditional& conditional(const Index condition) const { return *conditionals_[condition]; }
  Vector parameters(const Index condition) const { return gather(values_, condition); }

 private:
  Vector gather(const Vector& values, Index condition) const;
  Expansion expand(const Vector& values) const;

  const Data& data_;
  NodeFit fit_;
  Vector values_;
  std::vector<std::optional<Conditional>> conditionals_;
  std::vector<Indices> places_;  // of each condition's parameters among the values
};

}  // namespace rewirenet::mixed

#endif
