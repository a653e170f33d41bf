#ifndef REWIRENET_MIXED_TERM_SEARCH_H
#define REWIRENET_MIXED_TERM_SEARCH_H

#include <map>
#include <optional>

#include "core/doubt.h"
#include "core/prior.h"
#include "core/runtime.h"
#include "mixed/node_fit.h"

namespace rewirenet::mixed {

// The state of the refined search, and the judgement of one term at a time. Time is counted in
// moves.
class TermSearch {
 public:
  using Fits = std::vector<NodeFit>;
  struct Move {
    Pattern pattern;
    Fits fits;
  };

  // Starts with the required edges.
  TermSearch(const Data& data, const EdgePrior& prior, const SolverSettings& settings,
             const Runtime& runtime);

  const Fits& fits() const { return fits_; }
  const Patterns& patterns() const { return patterns_; }
  const Strength& strength() const { return strength_; }
  Complexity complexity() const;
  double surcharge(const Term& term) const;
  Index moves() const { return moves_; }
  Index last_move(const Index node) const { return changed_[node]; }
  Index last_move(const Term& term) const;

  // Makes every term due for a visit.
  void reprice(const Strength& strength);
  // Whether a term is due for propose(). It then counts as visited.
  bool take_visit(const Term& term);
  // The changes whose nodes have moved since their last audit(). They then count as audited.
  Terms take_audits();

  // These two alter only the term's own status, so different terms may run in parallel.
  std::optional<Move> propose(const Term& term);
  // Returns whether the doubt about a change rose, which makes its term due for a visit.
  bool audit(const Term& term);

  void commit(const Term& term, const Pattern& pattern, Fits fits);

 private:
  // What a pattern would gain, in parts that do not depend on the prices.
  struct Trial {
    Pattern pattern;
    double deviance = 0;
    double crowding = 0;
  };
  struct Status {
    Doubt doubt;
    Index seen = -1;  // the number of moves at its last visit
    Index audited = -1;
    // Kept until one of its nodes moves, so that new prices alone need no refit.
    Index studied = -1;
    Evidence evidence;
    std::vector<Trial> trials;
  };

  Pattern pattern_of(const Term& term) const;
  Prices prices_of(const Term& term) const;
  double crowding(const NodeFit& fit) const;
  Evidence evidence_of(const Term& term) const;
  Fits refitted(const Term& term, const Pattern& pattern) const;
  double doubt_about(const Term& term, const Fits& simpler, const Fits& richer,
                     const Pattern& pattern) const;
  bool raise_doubts(const Term& term, const Pattern& pattern, const Fits& fits);
  std::optional<Move> try_pattern(const Term& term, const Pattern& pattern);

  const Data& data_;
  const EdgePrior& prior_;
  const SolverSettings& settings_;
  Vector rarity_;
  Strength strength_;
  Fits fits_;
  Patterns patterns_;
  std::map<Term, Status> status_;
  Index moves_ = 0;
  Indices changed_;  // by node
};

}  // namespace rewirenet::mixed

#endif
