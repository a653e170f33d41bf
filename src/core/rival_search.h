#ifndef REWIRENET_CORE_RIVAL_SEARCH_H
#define REWIRENET_CORE_RIVAL_SEARCH_H

#include "core/pattern.h"

namespace rewirenet {

struct Rival {
  Pattern pattern;
  double improvement;  // in deviance plus price, over the current pattern
};

// The most promising pattern other than `current`. Patterns with changes are skipped where
// none of them could come within `slack` of an unchanged one.
Rival best_rival(const Evidence& evidence, const Pattern& current, const Prices& prices,
                 double slack);

}  // namespace rewirenet

#endif
