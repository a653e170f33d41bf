#include "core/pattern.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace rewirenet {
namespace {

// Twice the log of half the multinomial coefficient of the first `classes` sizes.
double price_of_arrangement(const ClassSizes& sizes, const Index classes) {
  static const auto kLogFactorials = [] {
    std::array<double, 256> logs{};
    for (std::size_t n = 2; n < logs.size(); ++n) logs[n] = logs[n - 1] + std::log(n);
    return logs;
  }();
  Index conditions = 0;
  double alike = 0;
  for (Index label = 0; label < classes; ++label) {
    conditions += sizes[label];
    alike += kLogFactorials[sizes[label]];
  }
  return 2 * (kLogFactorials[conditions] - alike - kLogFactorials[2]);
}

double price_of_edge(const Prices& prices, const Index free_values, const bool absent_somewhere,
                     const double arrangement) {
  if (prices.required && absent_somewhere) return kInfinity;
  if (free_values == 0) return 0;
  const double presence = prices.edge_doubt * (prices.edge + prices.value);
  const Index changes = free_values - (absent_somewhere ? 0 : 1);
  if (changes == 0) return presence;
  const double paid = prices.coupling == Coupling::kGroup ? 1 : static_cast<double>(changes);
  return presence +
         prices.change_doubt * (prices.change * paid +
                                prices.value * static_cast<double>(free_values - 1) + arrangement);
}

}  // namespace

ClassSizes class_sizes(const Pattern::Labels& labels) {
  ClassSizes sizes{};
  for (const std::uint8_t label : labels) ++sizes[label];
  return sizes;
}

Pattern::Pattern(Labels labels) : labels_(std::move(labels)) {
  std::array<std::uint8_t, 256> renamed;
  std::fill_n(renamed.begin(), 1 + *std::max_element(labels_.begin(), labels_.end()), 0);
  for (std::uint8_t& label : labels_) {
    if (label == 0) absent_somewhere_ = true;
    if (label != 0 && renamed[label] == 0) renamed[label] = ++free_values_;
    label = renamed[label];
  }
}

Pattern Pattern::free(const Index conditions) {
  Labels labels(conditions);
  std::iota(labels.begin(), labels.end(), 1);
  return Pattern(std::move(labels));
}

Pattern Pattern::freed() const {
  Labels labels = labels_;
  for (std::uint8_t& label : labels) ++label;
  return Pattern(std::move(labels));
}

Matrix Pattern::impose(const Matrix& values) const {
  Matrix sums = Matrix::Zero(values.rows(), free_values_ + 1);
  for (Index k = 0; k < conditions(); ++k) {
    if (labels_[k] > 0) sums.col(labels_[k]) += values.col(k);
  }
  Matrix result(values.rows(), conditions());
  for (Index k = 0; k < conditions(); ++k) {
    result.col(k) = sums.col(labels_[k]) / std::count(labels_.begin(), labels_.end(), labels_[k]);
  }
  return result;
}

Pattern Pattern::of_values(const Vector& values) {
  Labels labels(values.size(), 0);
  for (Index k = 0; k < values.size(); ++k) {
    const double* const first = std::find(values.data(), values.data() + k, values[k]);
    if (values[k] != 0) labels[k] = first - values.data() + 1;
  }
  return Pattern(std::move(labels));
}

Index Pattern::changes(const Coupling coupling) const {
  const Index changes = free_values_ - (absent_somewhere_ ? 0 : 1);
  return coupling == Coupling::kGroup ? std::min<Index>(changes, 1) : changes;
}

double Pattern::arrangement_price() const {
  if (conditions() <= 2 || changes() == 0) return 0;
  return price_of_arrangement(class_sizes(labels_), free_values_ + 1);
}

double Prices::of(const Pattern& pattern) const {
  return price_of_edge(*this, pattern.free_values(), pattern.changes() == pattern.free_values(),
                       pattern.arrangement_price());
}

double Prices::of(const ClassSizes& sizes, const Index classes) const {
  Index used = 0;
  for (Index label = 1; label < classes; ++label) used += sizes[label] > 0 ? 1 : 0;
  return price_of_edge(*this, used, sizes[0] > 0, price_of_arrangement(sizes, classes));
}

void ComplexityTally::add(const Index source, const Pattern& pattern, const Index block_size) {
  if (!pattern.present()) return;
  total_.edges += 1;
  total_.parameters += static_cast<double>(pattern.free_values() * block_size);
  total_.surcharge += pattern.arrangement_price();
  for (Index change = 0; change < pattern.changes(coupling_); ++change) {
    total_.changes += change_share(coupling_, static_cast<double>(changes_by_source_[source]++));
  }
}

}  // namespace rewirenet
