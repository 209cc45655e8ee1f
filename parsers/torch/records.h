// The raw records that lie between the pickles of PyTorch's two older formats.
// Their integers are little-endian.
//
// A legacy checkpoint, the default before PyTorch 1.6, is five pickles (magic,
// version, system information, saved object, storage keys), and then for each
// key an i64 element count and the storage's bytes.
//
// A TAR checkpoint, from before PyTorch 0.1.10, has two tables as members. Each
// row starts with a pickle. In `storages` an element count and the bytes follow
// it, and in `tensors` a Geometry does.
#ifndef TENSORGATE_PARSERS_TORCH_RECORDS_H_
#define TENSORGATE_PARSERS_TORCH_RECORDS_H_

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "base/cursor.h"
#include "base/layout.h"

namespace tensorgate::torch {

// The value of a legacy checkpoint's first pickle, as a little-endian integer.
inline constexpr std::string_view kLegacyMagic =
    "\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
inline constexpr int64_t kLegacyVersion = 1001;

// Where a tensor lies in its storage, in elements.
struct Geometry {
  Shape shape;
  Shape strides;
  uint64_t offset = 0;
};

// The element count before a storage's bytes.
absl::StatusOr<uint64_t> ParseElementCount(Cursor& in);

// What follows a row's pickle in the `tensors` member of a TAR checkpoint.
absl::StatusOr<Geometry> ParseGeometry(Cursor& in, const Budget& budget);

}  // namespace tensorgate::torch

#endif  // TENSORGATE_PARSERS_TORCH_RECORDS_H_
