#ifndef REWIRENET_EQTL_NETWORK_SEARCH_H
#define REWIRENET_EQTL_NETWORK_SEARCH_H

#include <map>

#include "core/doubt.h"
#include "core/prior.h"
#include "core/row_search.h"
#include "core/runtime.h"
#include "eqtl/network.h"

namespace rewirenet::eqtl {

// Local search over a whole network, for given hidden factors: rows are searched one at a time on
// shortlists, and edges are turned round in pairs of rows.
class NetworkSearch {
 public:
  NetworkSearch(Network& network, EdgePrior prior, const SolverSettings& settings,
                const Runtime& runtime);

  // A `sceptical` search also refuses the edges that the regulator's eQTL speaks against.
  void set_prices(const Strength& strength, bool sceptical);
  // Call it when the hidden factors have changed.
  void reread_data();
  // Returns whether no move was left.
  bool run();
  // Sweeps over the rows, the most promising first. Returns whether none can improve alone.
  bool settle(int most_sweeps);
  // Replaces a row from outside the search.
  void overwrite(Row row);

  Matrix noise_variances() const;  // genes x conditions

 private:
  struct RowStatus {
    bool shortlisted = false;
    bool searched = false;
    bool reversals_tried = false;
    double promise = 0;
    Matrix searched_feedback;
    std::map<Index, Doubt> doubts;  // by regulator
  };

  struct Proposal {
    double gain = 0;  // in deviance by refitting, or infinity if the edges change
    Row row{};
  };

  Prices prices_of(Index regulator, Index gene) const;
  RowSearch search_on(const Row& row) const;
  void commit(Row row);

  void shortlist_stale_rows();
  bool raise_doubts(const Row& row, const RowFit& fit);
  RowFit search_row(const Row& row, const RowSearch& search, RowFit fit);
  Proposal propose(Index gene);
  double visit(const Index* genes, Index count);

  // In reversal.cpp.
  double force_pattern(Row& row, Index member, const Pattern& pattern, bool adapt);
  Row with_member(Index gene, Index member) const;
  bool reversal_promises(Index regulator, Index target);
  bool try_reversal(Index regulator, Index target);
  bool try_reversals();

  Network& network_;
  EdgePrior prior_;
  SolverSettings settings_;
  const Runtime& runtime_;
  NoiseModel noise_;
  Strength strength_;
  bool sceptical_ = false;
  int sweeps_ = 0;  // of this run
  std::vector<RowStatus> status_;
  Indices changes_by_regulator_;
};

}  // namespace rewirenet::eqtl

#endif
