// Parses a TAR header as TarInfo.frombuf() in Python's tarfile does. A header
// is one block of 512 bytes, of which we need these fields:
//
//   offset  length
//        0     100  name
//      124      12  size, in octal or base 256
//      148       8  checksum
//      156       1  type
//      257       6  "ustar" and a NUL, in POSIX
//      345     155  prefix of the name

#include "parsers/tar/header.h"

#include <algorithm>
#include <cstddef>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/archive.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

struct Field {
  size_t offset;
  size_t length;

  std::string_view In(std::string_view block) const {
    return Prefix(DropPrefix(block, offset), length);
  }
};
constexpr Field kName{0, 100};
constexpr Field kSize{124, 12};
constexpr Field kChecksum{148, 8};
constexpr Field kType{156, 1};
constexpr Field kMagic{257, 6};
constexpr Field kPrefix{345, 155};

// Python's int(text, 8), which also takes a sign, "0o" and underscores. No
// field has enough digits to overflow.
std::optional<int64_t> ParseOctal(std::string_view text) {
  constexpr std::string_view kSpace = " \t\n\v\f\r\x1c\x1d\x1e\x1f";
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return 0;
  text = Prefix(DropPrefix(text, first),
                text.find_last_not_of(kSpace) + 1 - first);
  const bool negative = absl::ConsumePrefix(&text, "-");
  if (!negative) absl::ConsumePrefix(&text, "+");
  if (absl::ConsumePrefix(&text, "0o") || absl::ConsumePrefix(&text, "0O"))
    absl::ConsumePrefix(&text, "_");
  if (text.empty() || text.starts_with('_') || text.ends_with('_') ||
      absl::StrContains(text, "__"))
    return std::nullopt;
  int64_t value = 0;
  for (const char digit : text) {
    if (digit == '_') continue;
    if (digit < '0' || digit > '7') return std::nullopt;
    value = value * 8 + (digit - '0');
  }
  return negative ? -value : value;
}

// Octal, or GNU's base 256 after a byte 0x80, or 0xFF if it is negative.
std::optional<int64_t> ParseNumber(std::string_view field) {
  const bool negative = field.starts_with('\xff');
  if (!negative && !field.starts_with('\x80'))
    return ParseOctal(UntilNul(field));
  CheckedU64 bits;
  for (const uint8_t byte : AsBytes(DropPrefix(field, 1)))
    bits = bits * 256 + (negative ? 255 - byte : byte);
  if (!bits.AtMost(INT64_MAX)) return std::nullopt;
  const auto value = static_cast<int64_t>(bits.Saturated());
  return negative ? -value - 1 : value;
}

// Octal digits between blanks, or nothing. GNU tar reads on after a first NUL,
// and takes a header with Python's other spellings for damage, which it skips.
bool IsPlainOctal(std::string_view field) {
  if (field.starts_with('\0'))
    return field.find_first_not_of('\0') == std::string_view::npos;
  Cursor in(AsBytes(UntilNul(field)));
  const auto is_blank = [](uint8_t byte) { return byte == ' '; };
  in.TakeWhile(is_blank);
  const bool has_digits = !in.TakeWhile(absl::ascii_isdigit).empty();
  in.TakeWhile(is_blank);
  return has_digits && in.at_end();
}

TarKind KindOf(char type) {
  switch (type) {
    case '1':
    case '2':
      return TarKind::kLink;
    case '3':
    case '4':
    case '6':
      return TarKind::kDevice;
    case '5':
      return TarKind::kFolder;
    case 'S':
      return TarKind::kSparse;
    case 'L':
      return TarKind::kLongName;
    case 'K':
      return TarKind::kLongLink;
    case 'x':
    case 'X':
      return TarKind::kPax;
    case 'g':
      return TarKind::kGlobalPax;
    default:
      return TarKind::kFile;
  }
}

// The "KEY=VALUE" of the next record.
std::optional<std::string_view> ReadPaxRecord(Cursor& in) {
  const std::string_view digits = in.TakeWhile(absl::ascii_isdigit);
  uint64_t length = 0;
  if (digits.size() > 20 || !absl::SimpleAtoi(digits, &length) ||
      !in.Consume(' ') || length < digits.size() + 2)
    return std::nullopt;
  const auto record = in.ReadString(length - digits.size() - 2, "a PAX record");
  if (!record.ok() || !in.Consume('\n')) return std::nullopt;
  const size_t equals = record->find('=');
  if (equals == 0 || equals == std::string_view::npos) return std::nullopt;
  return *record;
}

}  // namespace

bool HasTarChecksum(ByteSpan head) {
  if (head.size() < kTarBlockBytes) return false;
  const std::string_view block = AsText(Prefix(head, kTarBlockBytes));
  const std::string_view field = kChecksum.In(block);
  const std::optional<int64_t> declared = ParseNumber(field);
  if (!declared) return false;
  // The field itself counts as spaces. Some writers add signed bytes.
  int64_t as_unsigned = 8 * int64_t{' '};
  int64_t as_signed = as_unsigned;
  const auto add = [&](std::string_view bytes, int64_t sign) {
    for (const uint8_t byte : AsBytes(bytes)) {
      as_unsigned += sign * byte;
      as_signed += sign * static_cast<int8_t>(byte);
    }
  };
  add(block, 1);
  add(field, -1);
  return declared == as_unsigned || declared == as_signed;
}

// tarfile reads a field up to its first NUL, and takes any later block without
// a checksum for the end of the archive.
bool IsTarOfOneEmptyFile(ByteSpan head) {
  const auto is_blank = [head](const Field& field) {
    return field.In(AsText(head)).starts_with('\0');
  };
  return is_blank(kSize) && is_blank(kType) && is_blank(kPrefix) &&
         !HasTarChecksum(DropPrefix(head, kTarBlockBytes));
}

absl::StatusOr<TarHeader> ParseTarHeader(Cursor& in) {
  const Place place{in.offset()};
  ASSIGN_OR_RETURN(const std::string_view block,
                   in.ReadString(kTarBlockBytes, "a TAR header"));
  if (!HasTarChecksum(AsBytes(block))) {
    return Fault(rules::kTarStructure, "a TAR header has a wrong checksum",
                 place);
  }
  const auto type = static_cast<char>(ByteAt(kType.In(block), 0));
  TarHeader header{.kind = KindOf(type),
                   .prefix = UntilNul(kPrefix.In(block)),
                   .name = UntilNul(kName.In(block))};
  header.folder_by_name = type == '\0' && header.name.ends_with('/');
  if (header.folder_by_name) header.kind = TarKind::kFolder;
  const std::optional<int64_t> size = ParseNumber(kSize.In(block));
  if (!size || *size < 0) {
    return Fault(rules::kTarStructure,
                 absl::StrCat("the size of member ", Quote(header.name),
                              " is negative or not a number"),
                 place);
  }
  header.size = *size;
  header.is_posix = kMagic.In(block) == std::string_view("ustar\0", 6);
  header.has_plain_numbers =
      IsPlainOctal(kChecksum.In(block)) &&
      (kSize.In(block).starts_with('\x80') || IsPlainOctal(kSize.In(block)));
  return header;
}

absl::StatusOr<TarOverrides> ParsePaxRecords(Cursor in, TarOverrides base) {
  while (in.Peek() > 0) {
    const Place place{in.offset()};
    const std::optional<std::string_view> record = ReadPaxRecord(in);
    if (!record)
      return Fault(rules::kTarStructure, "a PAX record is malformed", place);
    std::string_view value = *record;
    if (absl::ConsumePrefix(&value, "path=")) {
      base.name = value;
    } else if (absl::ConsumePrefix(&value, "size=")) {
      uint64_t size = 0;
      if (!std::ranges::all_of(value, absl::ascii_isdigit) ||
          !absl::SimpleAtoi(value, &size)) {
        return Fault(rules::kTarStructure,
                     absl::StrCat("the PAX size ", Quote(value),
                                  " is negative or not a number"),
                     place);
      }
      base.size = size;
    } else if (value.starts_with("GNU.sparse.")) {
      base.sparse = true;
    }
  }
  return base;
}

}  // namespace tensorgate
