// What unpickling would do with bytes that were not meant as a pickle. The
// machine goes on where an import fails, so its graph alone says too much.
#ifndef TENSORGATE_VALIDATORS_PICKLE_REACH_H_
#define TENSORGATE_VALIDATORS_PICKLE_REACH_H_

#include <cstdint>

#include "parsers/pickle/graph.h"

namespace tensorgate::pickle {

enum class Reach : uint8_t {
  kNothing,
  kModule,  // Imports a package, and then looks for a name that none has.
  kName,    // Imports something that it can go on to use.
};

Reach FindReach(const Graph& graph);

// Whether the graph is what a list of words gives: it imports nothing that is
// known to be dangerous, calls nothing, and hands no data to what it imported.
bool IsWordList(const Graph& graph);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_REACH_H_
