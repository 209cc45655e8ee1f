// The messages of an object header (HDF5 File Format Specification, IV.A.2).
// Each parser takes a message's body, and its result points into that. A
// version that it does not know is `hdf5-feature`.
#ifndef TENSORGATE_PARSERS_HDF5_MESSAGES_H_
#define TENSORGATE_PARSERS_HDF5_MESSAGES_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/checked.h"
#include "base/layout.h"
#include "parsers/hdf5/datatype.h"
#include "parsers/hdf5/fields.h"
#include "parsers/hdf5/heaps.h"
#include "parsers/hdf5/space.h"

namespace tensorgate::hdf5 {

struct Dataspace {
  CheckedU64 elements() const { return is_null ? 0 : Product(shape); }

  Shape shape;
  // Unlike a scalar, it has no element.
  bool is_null = false;
};
absl::StatusOr<Dataspace> ParseDataspace(Fields in);

// Where the elements of a dataset lie.
struct DataLayout {
  enum class Kind : uint8_t {
    kCompact,
    kContiguous,
    kChunked,
    kVirtual,
    // A version, or an index of chunks, that is not read.
    kOther,
  };

  Kind kind = Kind::kOther;
  uint8_t version = 0;
  // Of the data, or of the tree of chunks. Absent until something is written.
  uint64_t address = kNoAddress;
  // In the file, of compact data.
  uint64_t offset = 0;
  // Of compact or contiguous data.
  uint64_t length = 0;
  // A chunk's shape, and then the size of an element.
  Shape chunk;
};
absl::StatusOr<DataLayout> ParseLayout(Fields in);

// A step that each chunk went through when it was written.
struct Filter {
  enum Id : uint16_t { kDeflate = 1, kShuffle = 2, kFletcher32 = 3 };

  uint16_t id = 0;
  // Its parameter, if it has exactly one.
  std::optional<uint32_t> parameter;
};
absl::StatusOr<std::vector<Filter>> ParseFilters(Fields in);

// What an element reads as that was never written. Empty stands for zeros.
absl::StatusOr<ByteSpan> ParseFillValue(Fields in);
absl::StatusOr<ByteSpan> ParseOldFillValue(Fields in);

// The first of the files in which a dataset keeps its elements.
absl::StatusOr<std::string_view> ParseExternalFiles(Fields in, Space& space);

struct Link {
  enum class Kind : uint8_t { kHard, kSoft, kExternal };

  Kind kind = Kind::kHard;
  std::string_view name;
  uint64_t declared_at = 0;
  // The path of a soft link, or the file of an external one.
  std::string_view path;
  // For a hard link: its target's header, and that object's index in the file.
  uint64_t address = kNoAddress;
  size_t object = 0;
  std::optional<SymbolTable> cached;
};
absl::StatusOr<Link> ParseLink(Fields in);
// Fails unless all the links of the group are messages in its header.
absl::Status ParseLinkInfo(Fields in);

struct Attribute {
  // Empty unless it is one string, and no array of them.
  std::optional<std::string_view> text() const {
    if (!space.shape.empty() || strings.empty()) return std::nullopt;
    return strings.front();
  }

  std::string_view name;
  uint64_t declared_at = 0;
  Datatype type;
  Dataspace space;
  ByteSpan data;
  // For a type of strings.
  std::vector<std::string_view> strings;
};
absl::StatusOr<Attribute> ParseAttribute(Fields in, StringReader& strings);

}  // namespace tensorgate::hdf5

#endif  // TENSORGATE_PARSERS_HDF5_MESSAGES_H_
