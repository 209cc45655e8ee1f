#include "objects/values.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/pickle.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "objects/contents.h"
#include "objects/numpy_values.h"
#include "parsers/pickle/instruction.h"
#include "parsers/pickle/literals.h"
#include "tensorgate/text.h"

namespace tensorgate::objects {
namespace {

absl::Dec TwoDigits(int64_t number) {
  return absl::Dec(number, absl::kZeroPad2);
}

// How many items of a tuple or a call are written out, and how much of each.
constexpr size_t kMaxParts = 32;
constexpr size_t kMaxPartBytes = 256;

std::string FloatText(double value) {
  std::array<char, 32> buffer;
  std::string text(buffer.data(),
                   std::to_chars(buffer.begin(), buffer.end(), value).ptr);
  return text.find_first_not_of("-0123456789") == std::string::npos
             ? text + ".0"
             : text;
}

// Python's repr() of a number, None or a short string.
std::optional<std::string> Repr(const pickle::Graph& graph, Ref ref) {
  if (ref.is(Kind::kNone)) return "None";
  if (ref.is(Kind::kBool)) return ref.index() != 0 ? "True" : "False";
  if (ref.is(Kind::kFloat)) return FloatText(graph.Float(ref));
  if (const std::optional<int64_t> value = graph.Int(ref))
    return absl::StrCat(*value);
  if (ref.is_text())
    return absl::StrCat("'", Prefix(graph.Text(ref), kMaxPartBytes), "'");
  if (!ref.is(Kind::kBigInt)) return std::nullopt;
  const pickle::Blob& blob = graph.blobs[ref.index()];
  return blob.length <= kMaxPartBytes ? pickle::BinaryToDecimal(blob.held)
                                      : std::nullopt;
}

std::string ListedParts(const pickle::Graph& graph,
                        std::span<const Ref> parts) {
  std::string text = absl::StrJoin(
      Prefix(parts, kMaxParts), ", ", [&](std::string* out, Ref part) {
        out->append(Repr(graph, part).value_or("..."));
      });
  return parts.size() > kMaxParts ? text + ", ..." : text;
}

Value BigIntValue(const pickle::Graph& graph, Ref ref) {
  const std::optional<std::string> digits = Repr(graph, ref);
  if (!digits)
    return absl::StrCat("<an integer of ",
                        Count(graph.blobs[ref.index()].length, "byte"), ">");
  uint64_t value = 0;
  return absl::SimpleAtoi(*digits, &value) ? Value(value) : Value(*digits);
}

Value BytesValue(const Checkpoint& checkpoint, Ref ref) {
  std::optional<std::string> bytes = ShortBytes(checkpoint, ref);
  return bytes ? Value(*std::move(bytes)) : Value("<bytes>");
}

// The datetime module pickles its fields as big-endian bytes (_getstate() in
// CPython's Lib/_pydatetime.py). A datetime is a date and then a time.
//
//   date  u16 year, u8 month, u8 day
//   time  u8 hour, u8 minute, u8 second, u24 microsecond
//
// The top bit of the month or the hour is the `fold` flag, which we drop.
constexpr int kWithoutFold = 0x7f;

absl::StatusOr<std::string> ReadDate(Cursor& in) {
  constexpr std::string_view kWhat = "a date";
  ASSIGN_OR_RETURN(const int year, in.Read<uint16_t>(kWhat, std::endian::big));
  ASSIGN_OR_RETURN(const int month, in.Read<uint8_t>(kWhat));
  ASSIGN_OR_RETURN(const int day, in.Read<uint8_t>(kWhat));
  return absl::StrCat(absl::Dec(year, absl::kZeroPad4), "-",
                      TwoDigits(month & kWithoutFold), "-", TwoDigits(day));
}

absl::StatusOr<std::string> ReadTime(Cursor& in) {
  constexpr std::string_view kWhat = "a time";
  ASSIGN_OR_RETURN(const int hour, in.Read<uint8_t>(kWhat));
  ASSIGN_OR_RETURN(const int minute, in.Read<uint8_t>(kWhat));
  ASSIGN_OR_RETURN(const int second, in.Read<uint8_t>(kWhat));
  ASSIGN_OR_RETURN(const int high, in.Read<uint8_t>(kWhat));
  ASSIGN_OR_RETURN(const int low, in.Read<uint16_t>(kWhat, std::endian::big));
  std::string text = absl::StrCat(TwoDigits(hour & kWithoutFold), ":",
                                  TwoDigits(minute), ":", TwoDigits(second));
  if (const int micros = high << 16 | low; micros != 0)
    absl::StrAppend(&text, ".", absl::Dec(micros, absl::kZeroPad6));
  return text;
}

absl::StatusOr<std::string> ReadDateOrTime(Cursor& in, Role role) {
  if (role == Role::kDate) return ReadDate(in);
  if (role == Role::kTime) return ReadTime(in);
  ASSIGN_OR_RETURN(const std::string date, ReadDate(in));
  ASSIGN_OR_RETURN(const std::string time, ReadTime(in));
  return absl::StrCat(date, "T", time);
}

// Empty unless `packed` has exactly the bytes that the class needs.
std::optional<std::string> TimeText(const Checkpoint& checkpoint, Role role,
                                    Ref packed) {
  const std::string state = ShortBytes(checkpoint, packed).value_or("");
  Cursor in(AsBytes(state));
  const absl::StatusOr<std::string> text = ReadDateOrTime(in, role);
  if (!text.ok() || !in.at_end()) return std::nullopt;
  return *text;
}

// "+02:00" for a datetime.timezone, and nothing for any other value.
std::string ZoneText(const pickle::Meanings& meanings, Ref zone) {
  if (meanings.MadeBy(zone) != Role::kTimeZone ||
      meanings.misused.contains(zone))
    return {};
  const std::span<const Ref> delta =
      meanings.Arguments(ItemAt(meanings.Arguments(zone), 0));
  if (delta.size() != 3) return {};
  constexpr int64_t kDay = 86'400;
  const int64_t seconds = (meanings.graph.Int(delta[0]) == -1 ? -kDay : 0) +
                          meanings.graph.Int(delta[1]).value_or(0) % kDay;
  return absl::StrCat(seconds < 0 ? "-" : "+",
                      TwoDigits(std::abs(seconds) / 3600), ":",
                      TwoDigits(std::abs(seconds) / 60 % 60));
}

std::string PathText(const pickle::Graph& graph, std::span<const Ref> parts) {
  constexpr size_t kLongestPath = 4096;
  std::string path;
  for (const Ref part : Prefix(parts, kLongestPath)) {
    if (path.size() > kLongestPath) break;
    if (!path.empty() && !path.ends_with('/') && !path.ends_with('\\'))
      path.push_back('/');
    path.append(Prefix(graph.Text(part), kLongestPath));
  }
  return path.empty() ? "." : path;
}

// For a call whose arguments match the allow-list.
std::optional<Value> CallValue(const Checkpoint& checkpoint, Ref ref) {
  const pickle::Graph& graph = checkpoint.graph();
  const std::span<const Ref> args = checkpoint.meanings().Arguments(ref);
  switch (const Role role = checkpoint.meanings().MadeBy(ref)) {
    case Role::kEncode:
    case Role::kBytes:
    case Role::kByteArray:
      return BytesValue(checkpoint, ref);
    case Role::kVersion:
    case Role::kLayout:
      return graph.Text(ItemAt(args, 0));
    case Role::kDevice:
      return args.size() == 1
                 ? Value(graph.Text(ItemAt(args, 0)))
                 : absl::StrCat(graph.Text(ItemAt(args, 0)), ":",
                                ListedParts(graph, DropPrefix(args, 1)));
    case Role::kPath:
      return PathText(graph, args);
    case Role::kDateTime:
    case Role::kDate:
    case Role::kTime: {
      const std::optional<std::string> text =
          TimeText(checkpoint, role, ItemAt(args, 0));
      if (!text) return std::nullopt;
      return *text + ZoneText(checkpoint.meanings(), ItemAt(args, 1));
    }
    case Role::kTimeZone:
      return "UTC" + ZoneText(checkpoint.meanings(), ref);
    case Role::kScalar:
      return ScalarValue(checkpoint, ItemAt(args, 0), ItemAt(args, 1));
    case Role::kArrayDType:
      return DTypeText(checkpoint, ref);
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<Bytes> Bytes::Find(const Checkpoint& checkpoint, Ref ref) {
  const std::optional<pickle::PickledBytes> found =
      FindBytes(checkpoint.meanings(), ref);
  if (!found) return std::nullopt;
  return Bytes(found->blob, found->is_text);
}

absl::StatusOr<uint64_t> Bytes::Length() const {
  const std::optional<uint64_t> length =
      is_text_ ? pickle::Latin1Length(blob_.held) : blob_.length;
  if (!length)
    return Fault(rules::kPickleSyntax,
                 "text that stands for bytes is not Latin-1");
  return *length;
}

absl::Status Bytes::CopyTo(MutableByteSpan out) const {
  if (!blob_.is_held()) return blob_.source->ReadAt(blob_.offset, out);
  if (is_text_) {
    pickle::EncodeLatin1(blob_.held, out);
  } else {
    std::ranges::copy(AsBytes(blob_.held), out.begin());
  }
  return absl::OkStatus();
}

absl::StatusOr<Buffer> Bytes::ToBuffer(Budget& budget) const {
  // Charged first, since measuring text is work too.
  RETURN_IF_ERROR(budget.Charge(blob_.length, "memory for decoded bytes"));
  ASSIGN_OR_RETURN(const uint64_t length, Length());
  budget.Refund(blob_.length - length);
  ASSIGN_OR_RETURN(Buffer buffer, Buffer::Allocate(length));
  RETURN_IF_ERROR(CopyTo(buffer.bytes()));
  return buffer;
}

absl::StatusOr<std::string> Bytes::ToString() const {
  ASSIGN_OR_RETURN(const uint64_t length, Length());
  std::string bytes(length, '\0');
  RETURN_IF_ERROR(
      CopyTo({reinterpret_cast<uint8_t*>(bytes.data()), bytes.size()}));
  return bytes;
}

std::optional<std::string> ShortBytes(const Checkpoint& checkpoint, Ref ref) {
  const std::optional<Bytes> bytes = Bytes::Find(checkpoint, ref);
  if (!bytes || bytes->blob().length > pickle::kMaxInlineBytes)
    return std::nullopt;
  absl::StatusOr<std::string> text = bytes->ToString();
  return text.ok() ? std::optional(*std::move(text)) : std::nullopt;
}

Value PlainValue(const Checkpoint& checkpoint, Ref ref) {
  const pickle::Graph& graph = checkpoint.graph();
  switch (ref.kind()) {
    case Kind::kNone:
      return {};
    case Kind::kBool:
      return ref.index() != 0;
    case Kind::kSmallInt:
    case Kind::kInt:
      return *graph.Int(ref);
    case Kind::kBigInt:
      return BigIntValue(graph, ref);
    case Kind::kFloat:
      return graph.Float(ref);
    case Kind::kText:
    case Kind::kString:
      return graph.Text(ref);
    case Kind::kBytes:
    case Kind::kByteArray:
      return BytesValue(checkpoint, ref);
    case Kind::kGlobal:
      return ClassName(checkpoint, ref);
    case Kind::kCall: {
      std::optional<Value> value =
          IsOpaque(checkpoint, ref) ? std::nullopt : CallValue(checkpoint, ref);
      if (value) return *std::move(value);
      return absl::StrCat(
          ClassName(checkpoint, ref), "(",
          ListedParts(graph, checkpoint.meanings().Arguments(ref)), ")");
    }
    default:
      return "<unknown>";
  }
}

void AppendKey(const Checkpoint& checkpoint, Ref key, size_t position,
               std::string& out) {
  const pickle::Graph& graph = checkpoint.graph();
  if (key.is_text()) {
    out.append(graph.Text(key));
  } else if (const std::optional<std::string> number = Repr(graph, key)) {
    out.append(*number);
  } else if (key.is(Kind::kTuple)) {
    absl::StrAppend(&out, "(", ListedParts(graph, graph.Items(key)),
                    graph.Items(key).size() == 1 ? ",)" : ")");
  } else if (key.is_container() || IsOpaque(checkpoint, key) ||
             IsTensor(checkpoint, key)) {
    absl::StrAppend(&out, position);
  } else {
    out.append(ToText(PlainValue(checkpoint, key)));
  }
}

}  // namespace tensorgate::objects
