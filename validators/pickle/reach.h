// Estimates what an unpickler would do with bytes that were not meant as a
// pickle, such as a text file.
//
// Any two lines after a "c" or an "i" read as an import. The machine records it
// and goes on, where Python would fail and stop. These functions tell such
// accidents from imports that could work.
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

// Whether importing it certainly fails, before any module is run.
bool StopsEveryUnpickler(const Global& global);

Reach FindReach(const Graph& graph);

// Whether the graph is what a list of words gives: it imports nothing that is
// known to be dangerous, calls nothing, and hands no data to what it imported.
bool IsWordList(const Graph& graph);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_REACH_H_
