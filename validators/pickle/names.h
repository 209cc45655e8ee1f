// How findings show the name of a global.
#ifndef TENSORGATE_VALIDATORS_PICKLE_NAMES_H_
#define TENSORGATE_VALIDATORS_PICKLE_NAMES_H_

#include <cstddef>
#include <string>
#include <vector>

#include "parsers/pickle/graph.h"

namespace tensorgate::pickle {

// A longer name cannot be admitted, and is not shown whole.
inline constexpr size_t kLongestName = 512;

// A pickle can import one memoized name many times, so the work for each import
// must not grow with the name's length.
Global Shortened(Global global);

// Only a name that is safe to paste into a shell goes without quotes.
std::string Shown(const Global& global);

// The end of a message that tells how to admit it, if that is possible.
std::string Remedy(const Global& global);

// The name for Finding::globals, unless it is computed or too long.
std::vector<std::string> AsField(const Global& global);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_NAMES_H_
