#ifndef REWIRENET_COUNT_FACTORS_H
#define REWIRENET_COUNT_FACTORS_H

#include "core/hidden_factors.h"
#include "count/latent_moments.h"

// Hidden factors, such as cell type or cell cycle, in what the graphs leave unexplained. They are
// found in all conditions together, because a factor that is removed from only some would change
// their edges. Each condition has its own loadings.
namespace rewirenet::count {

// The bar for at most `most` factors, as far as the genes and samples allow.
FactorBar factor_bar(const std::vector<LatentMoments>& conditions, Index most);

bool leave_a_factor(const std::vector<LatentMoments>& conditions, const Graphs& graphs,
                    FactorBar bar, const Runtime& runtime);

// Fits the factors, of which the depth becomes one, and removes them. Returns whether there are
// more than before: the graphs then have edges that stand in for them, and should be found anew.
bool update_factors(std::vector<LatentMoments>& conditions, const Graphs& graphs,
                    const FactorBar& bar, const Runtime& runtime);

}  // namespace rewirenet::count

#endif
