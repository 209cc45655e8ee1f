// Tries bytes as a pickle where no format says that they are one. There are
// three outcomes:
//
//   - Every unpickler would fail before it imports anything: no finding.
//   - Something would be imported: the policy judges it.
//   - We give up, as at a limit: that is an error, and never "no pickle".
#ifndef TENSORGATE_OBJECTS_TRIAL_H_
#define TENSORGATE_OBJECTS_TRIAL_H_

#include <cstddef>
#include <cstdint>

#include "absl/status/statusor.h"
#include "objects/checkpoint_reader.h"
#include "tensorgate/buffer.h"
#include "validators/pickle/reach.h"

namespace tensorgate::objects {

// Whether we gave up for a reason of our own, such as a limit, where a real
// unpickler might go on. An unknown protocol is not such a reason, since our
// reader continues past it.
bool IsOurFailure(const absl::Status& status);

// How far an unpickler gets in the first bytes of something.
struct PickleStart {
  pickle::Reach reach = pickle::Reach::kNothing;
  bool is_word_list = false;
  bool builds = false;  // A container.
  bool stopped = false;
  bool is_legacy_magic = false;
  bool ran_out = false;  // Nothing was wrong so far.
  bool flawed = false;
  // An unpickler may go on in a way that these bytes do not show.
  bool undecided = false;
  uint64_t end = 0;

  // Whether nothing is imported, however often the stream is unpickled.
  bool is_no_pickle() const {
    return reach == pickle::Reach::kNothing && !stopped && !undecided;
  }
};
// `is_all` says that no bytes follow `head`.
PickleStart RunStart(ByteSpan head, bool is_all);

struct Trial {
  pickle::Reach reach = pickle::Reach::kNothing;
  bool is_word_list = false;
  bool has_tensors = false;
  size_t pickles = 0;
};

// Runs the region as an unpickler would, again after each STOP, and applies the
// policy if that imports anything. That the bytes are no pickle is not a fault.
absl::StatusOr<Trial> TryAsPickle(const ScanContext& scan,
                                  const Region& region);

// Whether the bytes are a legacy checkpoint, or a pickle with the mark of
// protocol 2 or later. `head` is at least the first 512, or all there are.
bool StartsLikePickle(ByteSpan head);

// Labels such as "cat\ndog\n" read as an import. That may be overlooked only in
// a file that is no model and is not named like one.
enum class WordLists : uint8_t { kCount, kOverlook };

// Whether joblib.load could decompress a file that starts so, and import
// something from what it gets.
bool MayHoldCompressedPickle(ByteSpan head, WordLists word_lists);

// Reports a failure to scan bytes that the model does not need. They make the
// file `unchecked` rather than `invalid`, and its tensors can still be read.
void ReportUnscanned(const absl::Status& status, Findings& findings);

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_TRIAL_H_
