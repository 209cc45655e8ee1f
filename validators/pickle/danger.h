#ifndef TENSORGATE_VALIDATORS_PICKLE_DANGER_H_
#define TENSORGATE_VALIDATORS_PICKLE_DANGER_H_

#include <string_view>

#include "parsers/pickle/graph.h"

namespace tensorgate::pickle {

// What a well-known dangerous global can do, such as "run commands"; empty for
// any other. This only chooses the wording: the allow-list gives the verdict.
std::string_view KnownDanger(const Global& global);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_DANGER_H_
