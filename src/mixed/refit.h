#ifndef REWIRENET_MIXED_REFIT_H
#define REWIRENET_MIXED_REFIT_H

#include "mixed/model.h"
#include "mixed/node_fit.h"

namespace rewirenet::mixed {

struct Refit {
  std::vector<Model> models;
  double distance = 0;  // from the optimum, in standard errors
  double deviance = 0;
};

// Maximises the symmetric pseudolikelihood with each term's zeros and ties. In `fits`, where it
// starts, each node has its own copy of its terms' values.
Refit refit_symmetric(const Data& data, const Patterns& patterns, const std::vector<NodeFit>& fits,
                      const SolverSettings& settings, const Runtime& runtime);

}  // namespace rewirenet::mixed

#endif
