// Tells from their first bytes what a member or the rest of a stream holds.
#ifndef TENSORGATE_OBJECTS_SNIFF_H_
#define TENSORGATE_OBJECTS_SNIFF_H_

#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "objects/checkpoint_reader.h"
#include "tensorgate/buffer.h"

namespace tensorgate::torch {

enum class Content : uint8_t {
  kOther,
  kPickle,  // A legacy checkpoint, or a pickle with the mark of protocol 2 on.
  kZip,
  kTar,
  kNpy,
  kCompressed,
};

// `head` is at least the first kSniffBytes, or all there is.
inline constexpr size_t kSniffBytes = 512;
Content Sniff(ByteSpan head);
absl::StatusOr<Content> Sniff(const Region& region);

// Labels such as "cat\ndog\n" read as an import. That may be overlooked only in
// a file that is no model and is not named like one.
enum class WordLists : uint8_t { kCount, kOverlook };

// Whether joblib.load could decompress a file that starts so, and import
// something from what it gets.
bool MayHoldCompressedPickle(ByteSpan head, WordLists word_lists);

// Scans bytes that should be a pickle or a legacy checkpoint, and keeps
// nothing.
absl::Status ScanSave(const ScanContext& scan, const Region& region);

// Reports a failure to scan bytes that the model does not need. They make the
// file `unchecked` rather than `invalid`, and its tensors can still be read.
void ReportUnscanned(const absl::Status& status, Findings& findings);

}  // namespace tensorgate::torch

#endif  // TENSORGATE_OBJECTS_SNIFF_H_
