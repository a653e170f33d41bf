#include "core/exponential.h"

namespace rewirenet {
namespace {

REWIRENET_CLONED void exponentiate_all(double* const values, const Index count) {
  for (Index i = 0; i < count; i += kLanes) {
    Lanes x;
    std::memcpy(&x, values + i, sizeof x);
    exponentiate(x);
    std::memcpy(values + i, &x, sizeof x);
  }
}

}  // namespace

Eigen::ArrayXd exponential(const Eigen::Ref<const Eigen::ArrayXd>& exponents) {
  const Index count = exponents.size();
  Eigen::ArrayXd values((count + kLanes - 1) / kLanes * kLanes);
  values.head(count) = exponents.max(-700).min(700);
  values.tail(values.size() - count).setZero();
  exponentiate_all(values.data(), values.size());
  values.conservativeResize(count);
  return values;
}

}  // namespace rewirenet
