// Parses the three records that describe a member (APPNOTE 4.3.7, 4.3.9 and
// 4.3.12).
//
//   local header     signature, fixed fields, name, extra fields
//   data descriptor  [signature], CRC, compressed size, size
//   central header   signature, fixed fields, name, extra fields, comment
//
// An extra field is a u16 id, a u16 length and data. We read only those that
// change what a reader sees: ZIP64 sizes, the Unicode Path, and a Unix mode.

#include "parsers/zip/headers.h"

#include <initializer_list>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/archive.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "libdeflate.h"
#include "parsers/zip/fixed_record.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

constexpr uint32_t kZip64Placeholder = 0xFFFFFFFF;
constexpr uint16_t kZip64Field = 0x0001;
constexpr uint16_t kUnicodePathField = 0x7075;
constexpr uint32_t kDosFolderAttribute = 0x10;

struct [[gnu::packed]] SharedFields {
  uint16_t needed, flags, method, time, date;
  uint32_t crc, compressed_size, size;
  uint16_t name_length, extra_length;
};

struct [[gnu::packed]] LocalFields {
  static constexpr std::string_view kSignature = "PK\3\4";
  SharedFields shared;
};

struct [[gnu::packed]] CentralFields {
  static constexpr std::string_view kSignature = "PK\1\2";
  uint16_t made_by;
  SharedFields shared;
  uint16_t comment_length, disk, internal_attributes;
  uint32_t external_attributes, header_offset;
};

static_assert(4 + sizeof(LocalFields) == kZipLocalHeaderBytes);
static_assert(4 + sizeof(CentralFields) == kZipCentralHeaderBytes);

constexpr uint16_t kAsiUnixField = 0x756E;
constexpr uint8_t kUnixLink = 0xA;

struct Extras {
  std::optional<Cursor> zip64;
  std::optional<Cursor> unicode_path;
  // ASi's Unix field, whose mode unzip takes if the attributes have none.
  bool says_link = false;
};

// Bytes that form no field end the list: aligning tools pad it with them.
absl::StatusOr<Extras> ParseExtras(Cursor in, std::string_view name) {
  constexpr std::string_view kWhat = "an extra field";
  Extras extras;
  while (in.remaining() >= 4) {
    ASSIGN_OR_RETURN(const auto id, in.Read<uint16_t>(kWhat));
    ASSIGN_OR_RETURN(const auto length, in.Read<uint16_t>(kWhat));
    if (length > in.remaining()) break;
    ASSIGN_OR_RETURN(const Cursor field, in.ReadCursor(length, kWhat));
    constexpr size_t kHighByteOfMode = 5;
    extras.says_link |=
        id == kAsiUnixField &&
        ByteAt(AsText(field.PeekRest()), kHighByteOfMode) >> 4 == kUnixLink;
    if (id != kZip64Field && id != kUnicodePathField) continue;
    std::optional<Cursor>& slot =
        id == kZip64Field ? extras.zip64 : extras.unicode_path;
    if (slot) {
      return Fault(
          rules::kZipAmbiguous,
          absl::StrCat("member ", Quote(name), " has two ",
                       id == kZip64Field ? "ZIP64" : "Unicode Path", " fields"),
          {field.offset()});
    }
    slot = field;
  }
  return extras;
}

// The ZIP64 field holds, in order, the values that are placeholders.
absl::Status ResolveZip64(Cursor field, std::string_view name,
                          std::initializer_list<uint64_t*> values) {
  for (uint64_t* value : values) {
    if (*value != kZip64Placeholder) continue;
    const auto wide = field.Read<uint64_t>("a ZIP64 value");
    if (!wide.ok()) {
      return Fault(rules::kZipStructure,
                   absl::StrCat("the ZIP64 field of member ", Quote(name),
                                " is too short"),
                   {field.offset()});
    }
    *value = *wide;
  }
  return absl::OkStatus();
}

// Layout: version 1, the CRC of the header's name, the name in UTF-8.
std::string_view UnicodeName(Cursor field, std::string_view name) {
  if (!field.Consume('\1')) return {};
  const auto crc = field.Read<uint32_t>("a name's CRC");
  if (!crc.ok() || *crc != libdeflate_crc32(0, name.data(), name.size()))
    return {};
  return AsText(field.PeekRest());
}

absl::StatusOr<Extras> ParseShared(const SharedFields& fields, Cursor& in,
                                   ZipHeader& header) {
  header = {.size = fields.size,
            .compressed_size = fields.compressed_size,
            .crc = fields.crc,
            .flags = fields.flags,
            .method = fields.method};
  ASSIGN_OR_RETURN(header.name,
                   in.ReadString(fields.name_length, "a member's name"));
  ASSIGN_OR_RETURN(
      const Cursor extra,
      in.ReadCursor(fields.extra_length, "a member's extra fields"));
  return ParseExtras(extra, header.name);
}

template <typename T>
bool NextIs(Cursor& in, uint64_t expected) {
  return in.available() >= sizeof(T) &&
         in.Read<T>("a data descriptor").value_or(0) == expected;
}

template <typename Size>
std::optional<uint64_t> MatchForm(Cursor in, std::string_view signature,
                                  const ZipHeader& expected) {
  const uint64_t start = in.offset();
  if (in.Consume(signature) && NextIs<uint32_t>(in, expected.crc) &&
      NextIs<Size>(in, expected.compressed_size) &&
      NextIs<Size>(in, expected.size)) {
    return in.offset() - start;
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<ZipCentralHeader> ParseZipCentralHeader(Cursor& in) {
  ASSIGN_OR_RETURN(const auto fields,
                   ReadZipRecord<CentralFields>(in, "a central header"));
  ZipCentralHeader header;
  ASSIGN_OR_RETURN(const Extras extras, ParseShared(fields.shared, in, header));
  RETURN_IF_ERROR(in.Skip(fields.comment_length, "a member's comment"));
  header.header_offset = fields.header_offset;
  header.has_folder_attribute =
      (fields.external_attributes & kDosFolderAttribute) != 0;
  // The Unix mode is the upper half, and the file's type is its top four bits.
  header.is_link =
      fields.external_attributes >> 28 == kUnixLink || extras.says_link;
  if (extras.zip64) {
    RETURN_IF_ERROR(ResolveZip64(
        *extras.zip64, header.name,
        {&header.size, &header.compressed_size, &header.header_offset}));
  }
  if (extras.unicode_path)
    header.unicode_name = UnicodeName(*extras.unicode_path, header.name);
  return header;
}

absl::StatusOr<ZipHeader> ParseZipLocalHeader(Cursor& in) {
  ASSIGN_OR_RETURN(const auto fields,
                   ReadZipRecord<LocalFields>(in, "a local header"));
  ZipHeader header;
  ASSIGN_OR_RETURN(const Extras extras, ParseShared(fields.shared, in, header));
  if (!extras.zip64) return header;
  // A local field should hold both sizes, even if only one is a placeholder.
  if (header.compressed_size == kZip64Placeholder &&
      extras.zip64->remaining() >= 16)
    header.size = kZip64Placeholder;
  RETURN_IF_ERROR(ResolveZip64(*extras.zip64, header.name,
                               {&header.size, &header.compressed_size}));
  return header;
}

std::optional<uint64_t> MatchZipDescriptor(const Cursor& in,
                                           const ZipHeader& expected) {
  for (const std::string_view signature : {"PK\7\b", ""}) {
    if (auto length = MatchForm<uint64_t>(in, signature, expected))
      return length;
    if (auto length = MatchForm<uint32_t>(in, signature, expected))
      return length;
  }
  return std::nullopt;
}

}  // namespace tensorgate
