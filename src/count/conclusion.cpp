// What follows a search of the refined solver: robust checks of its edges and changes, and the
// models.

#include <algorithm>
#include <cmath>
#include <utility>

#include "count/change_tests.h"
#include "count/pattern_chooser.h"
#include "count/refined.h"

namespace rewirenet::count {
namespace {

// Of hidden factors, the part that all genes share is the depth.
void separate_depth(Model& model) {
  const Vector varying = (model.noise_variance.array() > 0).cast<double>();
  const Vector shared = model.loadings.transpose() * varying / std::max(varying.sum(), 1.0);
  model.loadings -= varying * shared.transpose();
  model.depth_variance += shared.squaredNorm();
}

}  // namespace

// Prunes what outlying or related samples alone support. Returns the number of rows altered.
Index RefinedSolver::audit() {
  std::vector<std::vector<Doubt>> found(genes());
  runtime_.parallel_for(genes(), [&](const Index gene) {
    const Row& row = rows_[gene];
    const Terms terms = terms_of(row);
    Indices family;
    for (const Term& term : terms) family.push_back(row.members[term.member]);
    family.push_back(gene);
    std::vector<std::vector<Contribution>> contributions(terms.size());
    for (Index k = 0; k < conditions() && !terms.empty(); ++k) {
      if (row.gram[k](row.size(), row.size()) <= 0) continue;
      const Matrix values = moments_[k].noisy_values(family);
      const Vector weights = Vector::NullaryExpr(
          length(terms), [&](const Index t) { return row.weights(terms[t].member, k); });
      add_contributions(k, values.leftCols(length(terms)), values.rightCols(1), weights,
                        samples_[k].individual, contributions);
    }
    for (const auto& own : contributions) found[gene].push_back(measure_doubt(own));
  });
  Index raised = 0;
  for (const Row& row : rows_) {
    const Terms terms = terms_of(row);
    bool any = false;
    for (Index t = 0; t < length(terms); ++t) {
      any =
          doubts_[std::minmax(row.members[terms[t].member], row.gene)].raise(found[row.gene][t]) ||
          any;
    }
    if (!any) continue;
    std::vector<Prices> prices;
    for (const Index member : row.members) prices.push_back(prices_of(member, row.gene));
    for (Index m = 0; m < row.size(); ++m) {
      if (row.weights.row(m).isZero(0)) prices[m].edge = kInfinity;
    }
    const NoiseModel noise = noise_model(row.gene);
    const RowSearch search(row, noise, std::move(prices), noise.freedom.sum());
    const RowFit fit = search.descend(search.current());
    if (fit.weights == row.weights) continue;
    rows_[row.gene].weights = fit.weights;
    ++raised;
  }
  return raised;
}

// Each row's terms, less the changes that a robust test does not bear out. The Gaussian deviance
// sees changes where a gene is hardly expressed, only more spread out, or far from log-normal.
std::vector<Terms> RefinedSolver::confirmed_terms() {
  std::vector<Terms> terms;
  std::vector<Term*> tested;
  Indices from;
  Indices to;
  terms.reserve(rows_.size());
  for (const Row& row : rows_) {
    Terms& own = terms.emplace_back(terms_of(row));
    const auto changes = [](const Term& term) { return term.pattern.changes() > 0; };
    if (std::none_of(own.begin(), own.end(), changes)) continue;
    for (Term& term : own) {
      tested.push_back(&term);
      from.push_back(row.members[term.member]);
      to.push_back(row.gene);
    }
  }
  const std::vector<ConditionPair> pairs = all_pairs(conditions());
  const ChangeTests tests = test_changes(samples_, moments_, from, to, pairs, runtime_);
  // Any of the pairs may show a change.
  const double bar = strength_.rho + 2 * std::log(pairs.size());
  for (Index e = 0; e < length(tested); ++e) {
    tested[e]->pattern = confirmed_pattern(tested[e]->pattern, tests[e], bar);
  }
  return terms;
}

void RefinedSolver::conclude(Outcome& outcome) {
  ComplexityTally tally(settings_.coupling, genes());
  models_.clear();
  for (const LatentMoments& moments : moments_) {
    models_.push_back(moments.model(std::vector<Links>(genes())));
    if (hidden_.depth) separate_depth(models_.back());
  }
  const std::vector<Terms> confirmed = confirmed_terms();
  for (Row row : rows_) {
    const NoiseModel noise = noise_model(row.gene);
    const Terms& terms = confirmed[row.gene];
    for (const Term& term : terms) tally.add(row.members[term.member], term.pattern);
    const RowLikelihood likelihood(row, noise);
    const RowFit empty = likelihood.evaluate({}, 0 * row.weights);
    const RowFit fit =
        likelihood.maximise(terms, likelihood.evaluate(terms, row.weights).precision);
    // Against the empty graph, and in the units of the prices.
    outcome.deviance += (fit.deviance - empty.deviance) * deviance_scale_;
    row.weights = fit.weights;
    for (Index k = 0; k < conditions(); ++k) {
      if (!moments_[k].varies(row.gene)) continue;
      models_[k].regulators[row.gene] = row.regulators(k);
      const double variance =
          fit.squares[k] > 0 ? fit.squares[k] / noise.freedom[k] : noise.level[k];
      models_[k].noise_variance[row.gene] = moments_[k].latent_variance(row.gene, variance);
    }
  }
  outcome.complexity = tally.total();
}

}  // namespace rewirenet::count
