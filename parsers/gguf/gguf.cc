// Parses everything in a GGUF file that precedes the tensor data. The
// specification is ggml's docs/gguf.md, "File Structure", and the reader that
// matters most is gguf_init_from_reader() in its src/gguf.cpp.
//
//   file:    header, metadata entries, tensor records, padding, tensor data
//   header:  "GGUF", u32 version, tensor count, metadata count
//   entry:   string key, u32 value type, value
//   record:  string name, u32 rank, dimensions, u32 tensor type, u64 offset
//   string:  length, bytes
//
// Counts, lengths and dimensions are u64, or u32 in version 1. Dimensions come
// innermost first, and a tensor's offset counts from the start of the data.
// Nothing gives the size of the metadata, so the only way to the tensor records
// is through every value.
#include "parsers/gguf/gguf.h"

#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/record_reader.h"
#include "base/rules/common.h"
#include "base/slice.h"
#include "parsers/gguf/types.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

GgufEncoding EncodingOf(const GgufHeader& header) {
  return {.order = header.big_endian ? std::endian::big : std::endian::little,
          .count_bytes = header.version == 1 ? 4U : 8U};
}

// Layout: "GGUF", u32 version, tensor count, metadata count.
absl::StatusOr<GgufHeader> ParseHeader(Cursor& in) {
  ASSIGN_OR_RETURN(const std::string_view magic,
                   in.ReadString(kGgufMagic.size(), "the magic"));
  if (magic != kGgufMagic) {
    return Fault(
        rules::kUnknownFormat,
        absl::StrCat("wrong magic: expected \"GGUF\", found ", Quote(magic)),
        {0});
  }
  GgufHeader header;
  ASSIGN_OR_RETURN(header.version, in.Read<uint32_t>("the version"));
  // The magic is the same in both byte orders. Versions are small, so ggml
  // takes one whose low 16 bits are zero as byte-swapped, and so do we.
  header.big_endian = (header.version & 0xFFFF) == 0;
  if (header.big_endian) header.version = __builtin_bswap32(header.version);
  if (header.version < 1 || header.version > 3) {
    return Fault(rules::kUnsupportedVersion,
                 absl::StrCat("GGUF version ", header.version,
                              " is not supported; versions 1 to 3 are"),
                 {kGgufMagic.size()});
  }
  const GgufEncoding encoding = EncodingOf(header);
  ASSIGN_OR_RETURN(header.tensor_count,
                   encoding.ReadCount(in, "the tensor count"));
  ASSIGN_OR_RETURN(header.metadata_count,
                   encoding.ReadCount(in, "the metadata count"));
  // The smallest tensor record has an empty name and no dimensions. The
  // smallest entry has an empty key and a value of one byte.
  RETURN_IF_ERROR(in.CheckCount(header.tensor_count, encoding.count_bytes + 16,
                                "the tensor count"));
  RETURN_IF_ERROR(in.CheckCount(header.metadata_count, encoding.count_bytes + 5,
                                "the metadata count"));
  return header;
}

// Layout: u32 type, value.
absl::StatusOr<GgufValue> ParseValue(RecordReader& reader, Budget& budget,
                                     GgufArrays& arrays) {
  const GgufEncoding& encoding = arrays.encoding;
  ASSIGN_OR_RETURN(const GgufType type, reader.Next([&](Cursor& in) {
    return ParseGgufType(in, encoding);
  }));
  if (type == GgufType::kArray) {
    ASSIGN_OR_RETURN(const size_t index,
                     ParseGgufArray(reader, budget, arrays));
    return GgufValue(arrays, type, {}, index);
  }
  ASSIGN_OR_RETURN(const std::string_view bytes, reader.Next([&](Cursor& in) {
    return type == GgufType::kString
               ? encoding.ReadString(in, "the string")
               : in.ReadString(FixedSize(type), "the value");
  }));
  return GgufValue(arrays, type, AsBytes(bytes));
}

absl::StatusOr<GgufEntry> ParseEntry(RecordReader& reader, Budget& budget,
                                     GgufArrays& arrays) {
  const uint64_t declared_at = reader.offset();
  ASSIGN_OR_RETURN(const std::string_view key, reader.Next([&](Cursor& in) {
    return arrays.encoding.ReadString(in, "a metadata key");
  }));
  const absl::StatusOr<GgufValue> value = ParseValue(reader, budget, arrays);
  if (!value.ok())
    return Within(absl::StrCat("key ", Quote(key)), value.status());
  return GgufEntry{key, *value, declared_at};
}

// Layout: u32 rank, dimensions, u32 type, u64 offset.
absl::StatusOr<GgufTensorInfo> ParseTensorFields(Cursor& in,
                                                 const GgufEncoding& encoding,
                                                 const Budget& budget) {
  const uint64_t rank_at = in.offset();
  ASSIGN_OR_RETURN(const uint32_t rank,
                   in.Read<uint32_t>("the rank", encoding.order));
  RETURN_IF_ERROR(in.CheckCount(rank, encoding.count_bytes, "the rank"));
  RETURN_IF_ERROR(budget.Check(&Limits::max_rank, rank, "the rank", {rank_at}));
  GgufTensorInfo info;
  for (uint32_t axis = 0; axis < rank; ++axis) {
    ASSIGN_OR_RETURN(const uint64_t dimension,
                     encoding.ReadCount(in, "a dimension"));
    info.dimensions.push_back(dimension);
  }
  ASSIGN_OR_RETURN(info.type_id,
                   in.Read<uint32_t>("the tensor type", encoding.order));
  ASSIGN_OR_RETURN(info.offset,
                   in.Read<uint64_t>("the data offset", encoding.order));
  info.dtype = DTypeOfGgmlId(info.type_id);
  return info;
}

absl::StatusOr<GgufTensorInfo> ParseTensorInfo(RecordReader& reader,
                                               const GgufEncoding& encoding,
                                               Budget& budget) {
  const uint64_t declared_at = reader.offset();
  ASSIGN_OR_RETURN(const std::string_view name, reader.Next([&](Cursor& in) {
    return encoding.ReadString(in, "a tensor name");
  }));
  absl::StatusOr<GgufTensorInfo> info = reader.Next(
      [&](Cursor& in) { return ParseTensorFields(in, encoding, budget); });
  if (!info.ok()) return At(info.status(), {.tensor = name});
  info->name = name;
  info->declared_at = declared_at;
  RETURN_IF_ERROR(budget.Charge(info->dimensions.capacity() * sizeof(uint64_t),
                                "memory for shapes"));
  return info;
}

}  // namespace

absl::Status ParseGguf(const Source& source, Arena& arena, Budget& budget,
                       GgufFile& file) {
  file.size = source.size();
  RecordReader reader(source, 0, file.size, budget, &arena);
  ASSIGN_OR_RETURN(file.header, reader.Next(ParseHeader));
  file.arrays->encoding = EncodingOf(file.header);
  for (uint64_t i = 0; i < file.header.metadata_count; ++i) {
    ASSIGN_OR_RETURN(const GgufEntry entry,
                     ParseEntry(reader, budget, *file.arrays));
    RETURN_IF_ERROR(budget.Append(file.metadata, entry, "memory for metadata"));
  }
  RETURN_IF_ERROR(budget.Check(&Limits::max_tensors, file.header.tensor_count,
                               "the tensor count", {8}));
  for (uint64_t i = 0; i < file.header.tensor_count; ++i) {
    ASSIGN_OR_RETURN(GgufTensorInfo info,
                     ParseTensorInfo(reader, file.arrays->encoding, budget));
    RETURN_IF_ERROR(
        budget.Append(file.tensors, std::move(info), "memory for tensors"));
  }
  file.table_end = reader.offset();
  return absl::OkStatus();
}

const GgufEntry* FindGgufEntry(std::span<const GgufEntry> metadata,
                               std::string_view key) {
  for (const GgufEntry& entry : metadata) {
    if (entry.key.starts_with(key) && (entry.key.size() == key.size() ||
                                       ByteAt(entry.key, key.size()) == '\0'))
      return &entry;
  }
  return nullptr;
}

}  // namespace tensorgate
