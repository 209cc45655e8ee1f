#ifndef TENSORGATE_PARSERS_TENSORFLOW_SNAPPY_H_
#define TENSORGATE_PARSERS_TENSORFLOW_SNAPPY_H_

#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/cursor.h"
#include "tensorgate/buffer.h"

namespace tensorgate::tensorflow {

// Unpacks all of `in`, one block of Snappy, into `arena`.
absl::StatusOr<ByteSpan> UnpackSnappy(Cursor in, Arena& arena, Budget& budget);

}  // namespace tensorgate::tensorflow

#endif  // TENSORGATE_PARSERS_TENSORFLOW_SNAPPY_H_
