#ifndef REWIRENET_COUNT_CHANGE_TESTS_H
#define REWIRENET_COUNT_CHANGE_TESTS_H

#include "core/change_test.h"
#include "count/latent_moments.h"

namespace rewirenet::count {

// Each gene's latent expression is regressed on the regulators that it has in any condition. A
// change must also show between the standardised genes, so that a gene's spread alone is none.
ChangeTests test_changes(const std::vector<Samples>& conditions, const Hidden& hidden,
                         const Indices& from, const Indices& to,
                         const std::vector<ConditionPair>& pairs, const Runtime& runtime);
// The `moments` are as before when it returns.
ChangeTests test_changes(const std::vector<Samples>& conditions,
                         std::vector<LatentMoments>& moments, const Indices& from,
                         const Indices& to, const std::vector<ConditionPair>& pairs,
                         const Runtime& runtime);

}  // namespace rewirenet::count

#endif
