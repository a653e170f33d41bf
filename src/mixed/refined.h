#ifndef REWIRENET_MIXED_REFINED_H
#define REWIRENET_MIXED_REFINED_H

#include "core/prior.h"
#include "mixed/refit.h"
#include "mixed/screen.h"
#include "mixed/term_search.h"

namespace rewirenet::mixed {

// The default estimator. A local search finds the patterns that minimise half the
// pseudolikelihood's deviance (each edge enters it twice) plus their prices. While searching, each
// node has its own copy of its edges' values, so that a move refits two small regressions. The
// symmetric model is then refitted on those patterns. The optimality measure is that refit's
// distance from its optimum.
class RefinedSolver final : public MixedSolver {
 public:
  RefinedSolver(Data data, EdgePrior prior, const SolverSettings& settings, bool modifiers,
                Runtime runtime);

  Strength largest_strength() override;
  Outcome solve(const Strength& strength) override;
  const std::vector<Model>& models() const override { return refit_.models; }

 private:
  void visit(const Terms& terms, Index unmoved_since);
  Candidates candidates(bool with_modifiers);
  bool sweep(bool with_modifiers);
  bool audit_changes();

  Data data_;
  EdgePrior prior_;
  SolverSettings settings_;
  bool modifiers_;
  Runtime runtime_;
  Screen screen_;
  TermSearch search_;
  std::vector<Candidates> shortlists_;
  Candidates modifier_shortlist_;
  // Each is the number of moves when it last happened.
  Indices screened_;
  Index modifiers_screened_ = -1;
  Index refitted_ = -1;
  Refit refit_;
};

}  // namespace rewirenet::mixed

#endif
