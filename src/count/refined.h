#ifndef REWIRENET_COUNT_REFINED_H
#define REWIRENET_COUNT_REFINED_H

#include <map>

#include "core/doubt.h"
#include "core/hidden_factors.h"
#include "core/row_likelihood.h"
#include "count/hubs.h"
#include "count/latent_moments.h"
#include "count/order_search.h"

namespace rewirenet::count {

// The default estimator: an order search for the patterns that minimise the Gaussian deviance of
// the latent covariances plus their prices. Noise makes those covariances less certain than
// observed ones, so each pair's prices are multiplied by how much. Its optimality measure is the
// number of genes whose edges the last audit still altered.
class RefinedSolver final : public CountSolver {
 public:
  RefinedSolver(std::vector<Samples> conditions, EdgePrior prior, const SolverSettings& settings,
                const Hidden& hidden, Runtime runtime);

  Strength largest_strength() override;
  Outcome solve(const Strength& strength) override;

 private:
  Index genes() const { return length(rows_); }
  Index conditions() const { return length(moments_); }
  Graphs graphs() const;

  Row row_on(Index gene, Indices members) const;
  NoiseModel noise_model(Index gene) const;
  // By how much noise inflates the variance of an edge's evidence.
  double noise_factor(Index regulator, Index gene) const;
  double mean_noise_factor() const;
  Prices prices_of(Index regulator, Index gene) const;
  enum class Effort { kRough, kSettled, kAnnealed };
  bool search(Effort effort);
  bool update_depth();
  Matrix removed_noise(const Row& row) const;
  double inflation(const Row& row) const;
  void update_reliability();

  // In conclusion.cpp.
  Index audit();
  std::vector<Terms> confirmed_terms();
  void conclude(Outcome& outcome);

  // The choice of depth or hidden factors, in start.cpp.
  struct Start {
    std::vector<Row> rows;
    Indices order;
    std::vector<Nuisance> nuisance;
  };
  Start save() const;
  void restore(const Start& start);
  Index edge_count() const;
  void clear_rows();
  void search_from_tree();
  void search_again();
  void start_with_depth();
  void try_factors();
  double shed_factors(FactorBar bar, double best);
  Indices likely_hubs(Vector& explained);
  bool hubs_suffice(const Start& without, double to_beat);
  void alternate_with_factors(const FactorBar& first_bar, const FactorBar& bar);
  std::vector<Model> current_models() const;
  double score(const std::vector<Model>& models) const;

  std::vector<Samples> samples_;
  EdgePrior prior_;
  SolverSettings settings_;
  Hidden hidden_;
  Runtime runtime_;
  std::vector<LatentMoments> moments_;
  Strength strength_;
  std::vector<Row> rows_;
  Indices order_;
  double objective_ = 0;
  double deviance_scale_ = 0;  // set by the first solution, so that all are on one scale
  bool hurried_ = false;       // whether the last annealing ran out of work
  Vector reliability_;         // the share of each gene's residual variance that is not noise
  Hubs hubs_;
  Vector surcharges_ = Vector::Zero(1);              // see regulator_surcharges()
  std::map<std::pair<Index, Index>, Doubt> doubts_;  // by pair, the lower gene first
};

}  // namespace rewirenet::count

#endif
