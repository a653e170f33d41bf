#ifndef REWIRENET_COUNT_DEPTH_H
#define REWIRENET_COUNT_DEPTH_H

#include "count/latent_moments.h"

namespace rewirenet::count {

// Fits the variance of the sequencing depth by EM, given the graphs, and removes it. All conditions
// keep their depth, or none does: removing it from only some would change their edges. Returns
// whether they keep it, for which it must earn its price in one of them.
bool update_depths(std::vector<LatentMoments>& conditions, const Graphs& graphs,
                   const Runtime& runtime);

// Estimates the depth from the same mix of genes in every condition. Among mixed cell types, the
// conditions' own mixes differ by more than a test of their edges allows for.
void share_depth_weights(std::vector<LatentMoments>& conditions, const Runtime& runtime);

}  // namespace rewirenet::count

#endif
