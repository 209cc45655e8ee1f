// The records of TorchLean's checkpoints. Every integer is a little-endian u64.
#ifndef TENSORGATE_PARSERS_TORCHLEAN_CHECKPOINT_H_
#define TENSORGATE_PARSERS_TORCHLEAN_CHECKPOINT_H_

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "base/cursor.h"
#include "base/layout.h"
#include "tensorgate/framing.h"

namespace tensorgate::torchlean {

inline constexpr FrameFormat kParameters32 = {"TorchLean parameters", "TLPF32B",
                                              2};
inline constexpr FrameFormat kState32 = {"TorchLean F32 state", "TLSF32B", 1};
inline constexpr FrameFormat kState = {"TorchLean state", "TLSTATE", 1};
inline constexpr FrameFormat kAdam = {"TorchLean Adam state", "TLADAMF", 5};

// Fails with `unknown-format`, `unsupported-version` or `truncated`.
absl::Status ParseFrameHeader(Cursor& in, const FrameFormat& format);

// What precedes a tensor's words.
struct TensorHead {
  uint64_t declared_at = 0;
  Shape shape;
  uint64_t count = 0;
};

// Layout: rank, rank x extent, count.
absl::StatusOr<TensorHead> ParseTensorHead(Cursor& in, const Budget& budget);

struct ScalarType {
  // kUnknown if no type of ours has these words.
  DType dtype = DType::kUnknown;
  // Zero if the tag does not even tell that.
  uint64_t word_bytes = 0;
};

// What the tag of a TLSTATE file means.
ScalarType ParseScalarTag(std::string_view tag);

}  // namespace tensorgate::torchlean

#endif  // TENSORGATE_PARSERS_TORCHLEAN_CHECKPOINT_H_
