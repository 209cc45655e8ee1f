// Reads the plain values of a checkpoint: bytes, keys, dates and the like.
#ifndef TENSORGATE_OBJECTS_VALUES_H_
#define TENSORGATE_OBJECTS_VALUES_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "objects/checkpoint.h"
#include "parsers/pickle/graph.h"
#include "tensorgate/buffer.h"
#include "tensorgate/value.h"

namespace tensorgate::objects {

// A value that is bytes in Python. Before protocol 3 those are pickled as text.
class Bytes {
 public:
  Bytes(pickle::Blob blob, bool is_text) : blob_(blob), is_text_(is_text) {}

  // Empty if `ref` is neither bytes nor text.
  static std::optional<Bytes> Find(const Checkpoint& checkpoint, Ref ref);

  // What the pickle holds, which can be longer than the value.
  const pickle::Blob& blob() const { return blob_; }

  // These fail for text beyond Latin-1.
  absl::StatusOr<Buffer> ToBuffer(Budget& budget) const;
  absl::StatusOr<std::string> ToString() const;

 private:
  absl::StatusOr<uint64_t> Length() const;
  absl::Status CopyTo(MutableByteSpan out) const;

  pickle::Blob blob_;
  bool is_text_;
};

// Bytes that are short enough to be in memory already; empty for anything else.
std::optional<std::string> ShortBytes(const Checkpoint& checkpoint, Ref ref);

// The value of what holds no other objects. What JSON has no type for becomes
// text: "2024-05-01T12:00:00", "cuda:0", "<bytes>".
Value PlainValue(const Checkpoint& checkpoint, Ref ref);

// Appends a dict key as Python's str() gives it. An object, which has no such
// text, stands as its `position` in the dict.
void AppendKey(const Checkpoint& checkpoint, Ref key, size_t position,
               std::string& out);

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_VALUES_H_
