// Looks for pickles where no format says that there are any.
#ifndef TENSORGATE_LOADERS_TORCH_SNIFF_H_
#define TENSORGATE_LOADERS_TORCH_SNIFF_H_

#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "loaders/torch/checkpoint_reader.h"
#include "tensorgate/buffer.h"

namespace tensorgate::torch {

enum class Content : uint8_t {
  kOther,
  kLegacy,
  kPickle,  // Of protocol 2 or later, the only ones with a mark.
  kZip,
  kTar,
  kNpy,
  kCompressed,
};

// `head` is the first kSniffBytes, or all there is.
inline constexpr size_t kSniffBytes = 512;
Content Sniff(ByteSpan head);
absl::StatusOr<Content> Sniff(const Region& region);

// How far an unpickler gets in the first bytes of something.
struct PickleStart {
  bool imports = false;  // A well-formed name.
  bool builds = false;   // A container.
  bool acts = false;     // Calls or changes something.
  bool stopped = false;
  bool ran_out = false;  // Nothing was wrong so far.
  bool flawed = false;
  bool ambiguous = false;
  uint64_t end = 0;
};
PickleStart RunStart(ByteSpan head);

// Runs the region as an unpickler would, again after each STOP. If that reaches
// the import of a well-formed name, applies the policy and returns true. That
// the bytes are no pickle is not a fault.
absl::StatusOr<bool> TryAsPickle(const Environment& environment,
                                 const Region& region);

// Scans bytes that should be a pickle or a legacy checkpoint, and keeps
// nothing.
absl::Status ScanSave(const Environment& environment, const Region& region);

// Reports a failure to scan bytes that the model does not need. They make the
// file `unchecked` rather than `invalid`, and its tensors can still be read.
void ReportUnscanned(const absl::Status& status, Findings& findings);

}  // namespace tensorgate::torch

#endif  // TENSORGATE_LOADERS_TORCH_SNIFF_H_
