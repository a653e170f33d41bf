#include "count/change_tests.h"
#include "count/equivalence.h"
#include "count/published.h"
#include "count/refined.h"
#include "rcpp_convert.h"

using namespace rewirenet;
using namespace rewirenet::count;

namespace {

Samples as_samples(const Rcpp::List& samples) {
  Samples result{Rcpp::as<Matrix>(samples["counts"]),
                 Rcpp::as<Matrix>(samples["covariates"]),
                 Rcpp::as<Vector>(samples["offset"]),
                 as_indices(samples["individual"]),
                 {}};
  for (const Rcpp::IntegerVector own : Rcpp::List(samples["perturbed"]))
    result.perturbed.push_back(as_indices(own));
  return result;
}

std::vector<Samples> as_conditions(const Rcpp::List& study) {
  std::vector<Samples> conditions;
  for (const Rcpp::List samples : Rcpp::List(study["conditions"]))
    conditions.push_back(as_samples(samples));
  return conditions;
}

Hidden as_hidden(const Rcpp::List& settings) {
  return {settings["estimate_depth"], Rcpp::as<int>(settings["max_factors"])};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP count_refined_solver(const Rcpp::List& study, const Rcpp::List& settings) {
  return SolverHandle(new RefinedSolver(as_conditions(study), as_prior(study["prior"]),
                                        as_settings(settings), as_hidden(settings),
                                        as_runtime(settings)));
}

// [[Rcpp::export(rng = false)]]
SEXP count_published_solver(const Rcpp::List& study, const Rcpp::List& settings) {
  return SolverHandle(new PublishedSolver(as_conditions(study), as_prior(study["prior"]),
                                          as_settings(settings), as_runtime(settings)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List count_solver_models(SEXP solver) {
  using Rcpp::Named;
  Rcpp::List result;
  for (const Model& model : dynamic_cast<const CountSolver&>(*SolverHandle(solver)).models()) {
    result.push_back(Rcpp::List::create(
        Named("edges") = wrap_links(model.regulators),
        Named("reported") = wrap_links(model.reported.empty() ? model.regulators : model.reported),
        Named("noise_variance") = model.noise_variance,
        Named("covariate_effects") = model.covariate_effects,
        Named("depth_variance") = model.depth_variance, Named("loadings") = model.loadings));
  }
  return result;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List count_posterior(const Rcpp::List& model, const Rcpp::List& samples, const int threads) {
  const Vector variance = Rcpp::as<Vector>(model["noise_variance"]);
  const Model converted{as_links(model["edges"], variance.size()), variance,
                        Rcpp::as<Matrix>(model["covariate_effects"]), model["depth_variance"],
                        Rcpp::as<Matrix>(model["loadings"])};
  const Posterior found = posterior(converted, as_samples(samples), interruptible(threads));
  return Rcpp::List::create(
      Rcpp::Named("latent") = found.latent, Rcpp::Named("depth") = found.depth,
      Rcpp::Named("factors") = found.factors, Rcpp::Named("deviance") = found.deviance);
}

// [[Rcpp::export(rng = false)]]
std::vector<bool> dag_compelled(const int nodes, const Rcpp::IntegerVector& from,
                                const Rcpp::IntegerVector& to, const std::vector<bool>& known) {
  return compelled_edges(nodes, as_indices(from), as_indices(to), known);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List count_change_tests(const Rcpp::List& study, const Rcpp::List& hidden,
                              const Rcpp::IntegerVector& from, const Rcpp::IntegerVector& to,
                              const Rcpp::IntegerMatrix& pairs, const int threads) {
  return wrap_tests(test_changes(as_conditions(study), as_hidden(hidden), as_indices(from),
                                 as_indices(to), as_pairs(pairs), interruptible(threads)),
                    pairs.cols());
}
