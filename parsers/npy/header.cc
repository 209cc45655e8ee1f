// Parses the header of an .npy file, as described at the top of NumPy's
// numpy/lib/_format_impl.py and read by _read_array_header() there.
//
//   "\x93NUMPY", u8 major, u8 minor, length, dictionary, data
//
// The length is a u16 in version 1 and a u32 after that. The dictionary is
// Python source text:
//
//   {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
//
// If the dtype holds Python objects anywhere, the data is a pickle. So we
// search even a dtype that we cannot read for object fields.
#include "parsers/npy/header.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/parallel.h"
#include "base/rules/common.h"
#include "base/rules/numpy.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "parsers/npy/literal.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

using Kind = PyLiteral::Kind;

absl::Status BadHeader(const PyLiteral& where, std::string_view predicate) {
  return Fault(rules::kNpyHeader,
               absl::StrCat("the array's header ", predicate), {where.offset});
}

bool IsSequence(const PyLiteral& literal) {
  return literal.kind == Kind::kTuple || literal.kind == Kind::kList;
}

// The size of a dtype's items, and whether objects are anywhere in them.
struct Footprint {
  CheckedU64 bytes;
  bool known = true;
  bool has_objects = false;

  void Add(const Footprint& field) {
    bytes += field.bytes;
    known &= field.known;
    has_objects |= field.has_objects;
  }

  Footprint Repeated(const PyLiteral& count) const {
    const std::optional<Shape> shape =
        count.kind == Kind::kInteger ? Shape{count.number} : ToShape(count);
    return {shape ? bytes * Product(*shape) : bytes, known && shape,
            has_objects};
  }
};

// A dtype is a string, a pair of dtype and shape, or a list of fields, each a
// name, a dtype and perhaps a shape.
// NOLINTNEXTLINE(misc-no-recursion): a literal's nesting is bounded.
Footprint FootprintOf(const PyLiteral& descr) {
  if (descr.kind == Kind::kString) {
    const std::optional<NpyDescr> simple = ParseNpyDescr(descr.text);
    if (simple) return {simple->item_bytes, true, simple->has_objects};
  }
  if (descr.kind == Kind::kTuple && descr.items.size() == 2)
    return FootprintOf(descr.items[0]).Repeated(descr.items[1]);
  if (descr.kind != Kind::kList) return {.known = false};
  Footprint record;
  for (const PyLiteral& field : descr.items) {
    if (!IsSequence(field) || field.items.size() < 2 ||
        field.items.size() > 3) {
      record.known = false;
      continue;
    }
    const Footprint element = FootprintOf(field.items[1]);
    record.Add(field.items.size() == 3 ? element.Repeated(field.items[2])
                                       : element);
  }
  return record;
}

std::optional<NpyDescr> ToDescr(const PyLiteral& descr) {
  if (descr.kind == Kind::kString) return ParseNpyDescr(descr.text);
  const Footprint footprint = FootprintOf(descr);
  if (!footprint.known && !footprint.has_objects) return std::nullopt;
  return NpyDescr{.has_objects = footprint.has_objects,
                  .item_bytes = footprint.bytes.Saturated()};
}

constexpr std::array<std::string_view, 3> kKeys = {"descr", "fortran_order",
                                                   "shape"};

// The value of each of kKeys.
absl::StatusOr<std::array<const PyLiteral*, 3>> FindValues(
    const PyLiteral& dictionary) {
  if (dictionary.kind != Kind::kDict)
    return BadHeader(dictionary, "is not a dictionary");
  std::array<const PyLiteral*, 3> values{};
  for (size_t i = 0; i < dictionary.items.size(); i += 2) {
    const PyLiteral& key = dictionary.items[i];
    const auto index =
        static_cast<size_t>(std::ranges::find(kKeys, key.text) - kKeys.begin());
    if (index == kKeys.size())
      return BadHeader(key,
                       absl::StrCat("has the unknown key ", Quote(key.text)));
    // Python keeps the last of two equal keys, and another reader may keep the
    // first.
    if (values[index] != nullptr)
      return BadHeader(key,
                       absl::StrCat("has the duplicate key ", Quote(key.text)));
    values[index] = &dictionary.items[i + 1];
  }
  for (size_t i = 0; i < kKeys.size(); ++i) {
    if (values[i] == nullptr)
      return BadHeader(dictionary,
                       absl::StrCat("lacks the key ", Quote(kKeys[i])));
  }
  return values;
}

absl::StatusOr<NpyHeader> ParseDictionary(Cursor in, Budget& budget) {
  ASSIGN_OR_RETURN(const PyLiteral dictionary, ParsePyLiteral(in, budget));
  ASSIGN_OR_RETURN(const auto values, FindValues(dictionary));
  const auto [descr, fortran_order, extents] = values;
  if (descr->kind != Kind::kString && !IsSequence(*descr))
    return BadHeader(*descr, "has a descr that is no dtype");
  if (fortran_order->kind != Kind::kBool)
    return BadHeader(*fortran_order,
                     "has a fortran_order that is neither True nor False");
  const std::optional<Shape> shape = ToShape(*extents);
  if (!shape)
    return BadHeader(*extents, "has a shape that is not a tuple of integers");
  RETURN_IF_ERROR(budget.Check(&Limits::max_rank, shape->size(),
                               "the array's rank", {extents->offset}));
  NpyHeader header{.descr = ToDescr(*descr),
                   .descr_text = descr->text,
                   .fortran_order = fortran_order->number != 0,
                   .shape = *shape};
  if (header.descr && !header.descr->has_objects) {
    ASSIGN_OR_RETURN(header.fields, FlattenFields(*descr, budget));
  }
  return header;
}

}  // namespace

absl::StatusOr<uint64_t> ParseNpyPrefix(Cursor& in) {
  const Place place{in.offset()};
  ASSIGN_OR_RETURN(const std::string_view magic,
                   in.ReadString(kNpyMagic.size(), "the NumPy magic"));
  if (magic != kNpyMagic)
    return Fault(rules::kNpyHeader, "the NumPy magic is missing", place);
  ASSIGN_OR_RETURN(const int major, in.Read<uint8_t>("the version"));
  ASSIGN_OR_RETURN(const int minor, in.Read<uint8_t>("the version"));
  if (major < 1 || major > 3 || minor != 0) {
    return Fault(rules::kUnsupportedVersion,
                 absl::StrCat("NumPy format version ", major, ".", minor,
                              " is not one of 1.0, 2.0 and 3.0"),
                 place);
  }
  uint64_t length = 0;
  if (major == 1) {
    ASSIGN_OR_RETURN(length, in.Read<uint16_t>("the header's length"));
  } else {
    ASSIGN_OR_RETURN(length, in.Read<uint32_t>("the header's length"));
  }
  if (length > in.remaining())
    return Truncated("the array's header", length - in.remaining(),
                     {in.offset()});
  return length;
}

absl::StatusOr<NpyHeader> ParseNpyDictionary(Cursor in, Budget& budget) {
  // Each bracket may recurse, and a header of numbers has two.
  constexpr ptrdiff_t kFewBrackets = 32;
  constexpr uint64_t kWorkPerThread = 32 << 10;
  const auto opens = [](uint8_t c) { return c == '(' || c == '[' || c == '{'; };
  if (std::ranges::count_if(in.PeekRest(), opens) <= kFewBrackets)
    return ParseDictionary(in, budget);
  RETURN_IF_ERROR(ChargeWork(kWorkPerThread));
  absl::StatusOr<NpyHeader> header;
  if (RunOnLargeStack([&] { header = ParseDictionary(in, budget); }))
    return header;
  return Fault(rules::kOutOfMemory,
               "cannot start the thread that a deeply nested header needs");
}

}  // namespace tensorgate
