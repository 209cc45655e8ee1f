// Reads one NumPy array, be it an .npy file or a member of an .npz archive: its
// header, and the pickle that holds its data if it is an array of objects.
#ifndef TENSORGATE_LOADERS_NUMPY_ARRAY_H_
#define TENSORGATE_LOADERS_NUMPY_ARRAY_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/slice.h"
#include "base/source.h"
#include "loaders/load_context.h"
#include "objects/checkpoint_reader.h"
#include "parsers/npy/header.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// An array's header, as it is stored and as it was understood.
class NpyArray {
 public:
  // Fills its argument with the first bytes of the array's file or member.
  using ReadHead = absl::FunctionRef<absl::Status(MutableByteSpan)>;

  // `size` bytes can be read, and faults place the first of them at `offset`.
  static absl::StatusOr<NpyArray> Read(ReadHead read_head, uint64_t offset,
                                       uint64_t size, LoadContext& context);

  ByteSpan header_bytes() const {
    return Prefix(head_.bytes(), header_length_);
  }

  // Whether np.load would unpickle the data.
  bool pickled() const { return known() && header_.descr->has_objects; }
  bool known() const { return header_.descr.has_value(); }

  // Empty if it is pickled, its dtype is not known, or the number overflows.
  std::optional<uint64_t> data_bytes() const;

  // The caller adds the storage. It is unreadable unless it is an array of
  // numbers or has fields().
  TensorClaim ToClaim(std::string_view name) const;

  // Those of a record. An array of strings has one, with an empty path.
  std::span<const NpyField> fields() const { return header_.fields; }
  // The field in every record: U8, with a last axis for an element's bytes.
  Layout BytesOf(const NpyField& field) const;

 private:
  absl::Status WhyUnreadable() const;

  Buffer head_;  // May go on into the data.
  uint64_t header_length_ = 0;
  uint64_t offset_ = 0;
  NpyHeader header_;
};

// Python may understand a header or a dtype that we do not, and unpickle what
// follows it.
inline bool MayHidePickle(const absl::StatusOr<NpyArray>& array) {
  return array.ok() ? !array->known() : !absl::IsOutOfRange(array.status());
}

// The fault for a dtype string, or for a structured dtype if `text` is empty.
absl::Status UnsupportedNpyDType(std::string_view text);

// For an array whose header or dtype we do not understand and NumPy may: tries
// what follows the header as a pickle. `array` starts with the magic.
void TryDataAsPickle(const ScanContext& scan, Region array);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_NUMPY_ARRAY_H_
