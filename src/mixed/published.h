#ifndef REWIRENET_MIXED_PUBLISHED_H
#define REWIRENET_MIXED_PUBLISHED_H

#include <memory>

#include "core/penalty.h"
#include "core/prior.h"
#include "mixed/model.h"
#include "mixed/screen.h"

namespace rewirenet::mixed {

// Objective (3.3) of Zhang et al., by proximal Newton steps on a
// working set. Its optimality measure is the largest distance of a parameter from its optimum, in
// standard errors.
class PublishedSolver final : public MixedSolver {
 public:
  // The criterion's surcharge is `edge_prices` for each edge in each condition.
  PublishedSolver(Data data, EdgePrior prior, const SolverSettings& settings, bool modifiers,
                  Vector edge_prices, Runtime runtime);

  Strength largest_strength() override;
  Outcome solve(const Strength& strength) override;
  const std::vector<Model>& models() const override { return models_; }

 private:
  // Gets the node that owns a term, the term, and minus its gradient, block x conditions.
  using SurveyTask = std::function<void(Index, const Term&, const Matrix&, Penalty&)>;

  double prior_factor(const Term& term) const;
  PenaltyWeights weights_of(const Term& term) const;
  // Passes over the edges whose pulls are all within `lambda`.
  void survey(double lambda, const SurveyTask& task) const;
  Terms present_terms() const;
  Terms violators(const Terms& known, const Strength& strength) const;
  Terms minimise_on(const Terms& terms, const Strength& strength, Outcome& outcome);
  void conclude(Outcome& outcome) const;

  Data data_;
  EdgePrior prior_;
  SolverSettings settings_;
  bool modifiers_;
  Vector edge_prices_;
  Runtime runtime_;
  std::unique_ptr<Penalty> penalty_;
  std::vector<Model> models_;
};

}  // namespace rewirenet::mixed

#endif
