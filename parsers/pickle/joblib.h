// joblib pickles an object that describes an array, and writes the array itself
// after the BUILD that completes it (joblib/numpy_pickle.py):
//
//   numbers   [u8 count] [that many bytes of padding] [the elements]
//   objects   [a whole pickle, with a memo of its own]
//
// Versions before 1.2 write no padding. Those before 0.10 name another file.
#ifndef TENSORGATE_PARSERS_PICKLE_JOBLIB_H_
#define TENSORGATE_PARSERS_PICKLE_JOBLIB_H_

#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "parsers/pickle/graph.h"

namespace tensorgate::pickle {

// What a reader does with the bytes after such an object.
enum class JoblibArrays : uint8_t {
  kRefuse,     // It gives up, where loaders could read them either way.
  kRead,       // As joblib.load.
  kAsOpcodes,  // As pickle.load.
};

// Whether this is the class of such an object, in any copy of joblib.
bool IsJoblibArray(const Global& global);
// Whether it is also the one whose arrays we can read.
bool IsInlineArray(const Global& global);

// Why a pickle that has one cannot be followed.
absl::Status JoblibArrayFault(uint64_t offset);

struct InlineArray {
  Ref dtype;
  Ref shape;
  Ref order;
  bool has_objects = false;
  bool is_padded = false;
  uint64_t bytes = 0;
};

// Reads the object's `state`. It trusts the dtype, which the policy judges.
absl::StatusOr<InlineArray> DescribeInlineArray(const Graph& graph, Ref state,
                                                uint64_t offset);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_PARSERS_PICKLE_JOBLIB_H_
