// joblib pickles an object that describes an array, and then writes the array's
// raw bytes between the opcodes. The scan cannot continue past them.
#ifndef TENSORGATE_PARSERS_PICKLE_JOBLIB_H_
#define TENSORGATE_PARSERS_PICKLE_JOBLIB_H_

#include <cstdint>

#include "absl/status/status.h"
#include "parsers/pickle/graph.h"

namespace tensorgate::pickle {

// Whether this is the class of such an object, in any copy of joblib.
bool IsJoblibArray(const Global& global);

// Why a pickle that has one cannot be followed.
absl::Status JoblibArrayFault(uint64_t offset);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_PARSERS_PICKLE_JOBLIB_H_
