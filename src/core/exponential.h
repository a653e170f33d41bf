#ifndef REWIRENET_CORE_EXPONENTIAL_H
#define REWIRENET_CORE_EXPONENTIAL_H

#include <array>
#include <cstdint>
#include <cstring>

#include "core/lanes.h"

namespace rewirenet {

// exp() of each entry, to rounding error, on wider vectors than Eigen's. Beyond +-700 it is flat.
Eigen::ArrayXd exponential(const Eigen::Ref<const Eigen::ArrayXd>& exponents);

constexpr int kTaylorDegree = 12;
constexpr std::array<double, kTaylorDegree + 1> taylor_coefficients() {
  std::array<double, kTaylorDegree + 1> coefficients{1};
  for (int i = 1; i <= kTaylorDegree; ++i) coefficients[i] = coefficients[i - 1] / i;
  return coefficients;
}

// The same in place, for a cloned loop, and only within +-700. exp(x) = 2^k exp(rest), for the
// whole number k that is nearest to x / log 2.
[[gnu::always_inline]] inline void exponentiate(Lanes& x) {
  using Bits = std::uint64_t __attribute__((vector_size(sizeof(Lanes))));
  constexpr std::array kTaylor = taylor_coefficients();
  // Adding this rounds to a whole number, and leaves the exponent of 2^k in the lowest bits.
  constexpr double kRounder = 0x1.8p52 + 1023;
  constexpr double kLog2 = 0.6931471805599453;
  const Lanes rounded = x * (1 / kLog2) + kRounder;
  const Lanes rest = x - (rounded - kRounder) * kLog2;
  // Estrin's scheme, whose terms do not wait for each other as Horner's do.
  const Lanes square = rest * rest;
  const Lanes fourth = square * square;
  Lanes sum = Lanes{} + kTaylor[kTaylorDegree];
#pragma GCC unroll 3
  for (int low = kTaylorDegree - 4; low >= 0; low -= 4) {
    sum = sum * fourth + ((kTaylor[low] + kTaylor[low + 1] * rest) +
                          (kTaylor[low + 2] + kTaylor[low + 3] * rest) * square);
  }
  Bits bits;
  std::memcpy(&bits, &rounded, sizeof bits);
  bits <<= 52;
  std::memcpy(&x, &bits, sizeof x);
  x *= sum;
}

}  // namespace rewirenet

#endif
