#ifndef REWIRENET_CORE_PATTERN_H
#define REWIRENET_CORE_PATTERN_H

#include <array>
#include <cstdint>

#include "core/solver.h"
#include "core/types.h"

namespace rewirenet {

// Differences of deviance below this are rounding, or a tie between equivalent networks.
constexpr double kLeastGain = 1e-3;

// Where an edge is absent and where it has equal values: a label for each condition. Label 0 is
// absence, and the others count up from 1 in order of first appearance.
class Pattern {
 public:
  using Labels = std::vector<std::uint8_t>;

  explicit Pattern(Labels labels);
  static Pattern absent(const Index conditions) { return Pattern(Labels(conditions, 0)); }
  static Pattern shared(const Index conditions) { return Pattern(Labels(conditions, 1)); }
  static Pattern free(Index conditions);
  // The zeros and exact ties among an edge's values.
  static Pattern of_values(const Vector& values);

  Index conditions() const { return length(labels_); }
  Index operator[](const Index condition) const { return labels_[condition]; }
  const Labels& labels() const { return labels_; }
  Index free_values() const { return free_values_; }
  bool present() const { return free_values_ > 0; }
  // Distinct values, zero among them, less one. Under the group coupling, at most one.
  Index changes(Coupling coupling = Coupling::kFused) const;
  // The price of saying which conditions go together: none for two conditions.
  double arrangement_price() const;

  // The same ties, with a free value in place of absence.
  Pattern freed() const;
  // The nearest values, block x conditions, that have this pattern.
  Matrix impose(const Matrix& values) const;

  bool operator==(const Pattern& other) const { return labels_ == other.labels_; }
  bool operator!=(const Pattern& other) const { return labels_ != other.labels_; }

 private:
  Labels labels_;
  Index free_values_ = 0;
  bool absent_somewhere_ = false;
};

// How many conditions have each label.
using ClassSizes = std::array<std::uint8_t, 256>;
ClassSizes class_sizes(const Pattern::Labels& labels);

// What one edge must gain in deviance. Doubts multiply the price where the likelihood overstates
// the evidence for the edge, or for its differences.
struct Prices {
  double edge = 0;
  double change = 0;
  double value = 0;
  double edge_doubt = 1;
  double change_doubt = 1;
  Coupling coupling = Coupling::kFused;
  bool required = false;

  double of(const Pattern& pattern) const;
  // The same from the sizes of the first `classes` labels, some of which may be unused.
  double of(const ClassSizes& sizes, Index classes) const;
};

// The quadratic approximation of an edge's effect on the deviance, with all else refitted:
// -2 score' x + x' information x. The vector x holds the edge's block of parameters in the first
// condition, then in the second, and so on.
struct Evidence {
  Vector score;
  Matrix information;
};

// Sums the complexity of a network, edge by edge.
class ComplexityTally {
 public:
  ComplexityTally(const Coupling coupling, const Index nodes)
      : coupling_(coupling), changes_by_source_(nodes, 0) {}

  // The share of rho that a change pays when its source has `earlier` others.
  static double change_share(const Coupling coupling, const double earlier) {
    return coupling == Coupling::kNode ? 1 / (1 + earlier) : 1.0;
  }

  void add(Index source, const Pattern& pattern, Index block_size = 1);
  const Complexity& total() const { return total_; }

 private:
  Coupling coupling_;
  Indices changes_by_source_;
  Complexity total_;
};

}  // namespace rewirenet

#endif
