#ifndef TENSORGATE_VALIDATORS_PICKLE_DANGER_H_
#define TENSORGATE_VALIDATORS_PICKLE_DANGER_H_

#include <string>

#include "parsers/pickle/graph.h"

namespace tensorgate::pickle {

// Why a well-known global is dangerous, as in "which can run commands"; empty
// for any other. This only chooses the wording: the allow-list gives the
// verdict.
std::string KnownDanger(const Global& global);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_DANGER_H_
