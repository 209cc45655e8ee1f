#ifndef TENSORGATE_VALIDATORS_PICKLE_CONFIGURATION_KEYS_H_
#define TENSORGATE_VALIDATORS_PICKLE_CONFIGURATION_KEYS_H_

#include <cstddef>

#include "base/findings.h"
#include "base/region.h"
#include "parsers/pickle/graph.h"

namespace tensorgate::pickle {

// Warns of keys whose value Hydra or Lightning would import and call, in the
// texts and containers from these indices on.
void CheckConfigurationKeys(const Graph& graph, size_t first_text,
                            size_t first_container, const Origin& origin,
                            Findings& findings);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_CONFIGURATION_KEYS_H_
