#include "parsers/hdf5/messages.h"

#include "absl/strings/str_cat.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"

namespace tensorgate::hdf5 {
namespace {

absl::StatusOr<uint8_t> ReadVersion(Fields& in, uint8_t newest,
                                    std::string_view what) {
  const uint8_t version = in.U8();
  RETURN_IF_ERROR(in.Check(what));
  if (version >= 1 && version <= newest) return version;
  return NotRead(absl::StrCat("version ", version, " of ", what), in.start());
}

}  // namespace

// u8 version, u8 rank, u8 flags, then 5 spare bytes (version 1) or u8 kind, the
// extents and, with flag 1, the largest extents.
absl::StatusOr<Dataspace> ParseDataspace(Fields in) {
  constexpr std::string_view kWhat = "a dataspace";
  constexpr uint8_t kMaxRank = 32;
  enum : uint8_t { kScalar, kSimple, kNull };
  ASSIGN_OR_RETURN(const uint8_t version, ReadVersion(in, 2, kWhat));
  const uint8_t rank = in.U8();
  const bool has_largest = (in.U8() & 1) != 0;
  uint8_t kind = rank > 0 ? kSimple : kScalar;
  if (version == 1) {
    in.Skip(5);
  } else {
    kind = in.U8();
  }
  if (rank > kMaxRank || kind > kNull || (kind == kSimple) != (rank > 0)) {
    return Malformed(absl::StrCat("a dataspace of kind ", kind, " cannot have ",
                                  Count(rank, "dimension")),
                     in.start());
  }
  Dataspace space{.shape = Shape(rank), .is_null = kind == kNull};
  for (uint64_t& extent : space.shape) extent = in.U64();
  bool is_too_large = false;
  for (const uint64_t extent : space.shape)
    is_too_large |= has_largest && extent > in.U64();
  RETURN_IF_ERROR(in.Check(kWhat));
  if (is_too_large)
    return Malformed("a dataspace is larger than its maximum", in.start());
  return space;
}

// u8 version, u8 class, and then u16 length and the data; or address and
// length; or u8 count, the tree's address and that many u32 extents.
absl::StatusOr<DataLayout> ParseLayout(Fields in) {
  using Kind = DataLayout::Kind;
  DataLayout layout{.version = in.U8()};
  const auto kind = static_cast<Kind>(in.U8());
  const bool is_known = layout.version == 3 || layout.version == 4;
  if (kind == Kind::kVirtual && layout.version >= 3) {
    layout.kind = kind;
  } else if (kind == Kind::kCompact && is_known) {
    layout.kind = kind;
    layout.length = in.U16();
    layout.offset = in.offset();
    in.Skip(layout.length);
  } else if (kind == Kind::kContiguous && is_known) {
    layout.kind = kind;
    layout.address = in.U64();
    layout.length = in.U64();
  } else if (kind == Kind::kChunked && layout.version == 3) {
    layout.kind = kind;
    layout.chunk.resize(in.U8());
    layout.address = in.U64();
    for (uint64_t& extent : layout.chunk) extent = in.U32();
  }
  RETURN_IF_ERROR(in.Check("a layout message"));
  return layout;
}

// u8 version, u8 count, and for each filter u16 id, u16 length of its name, u16
// flags, u16 count of parameters, the name and the u32 parameters. Version 1
// pads to 8 bytes, and version 2 has no names for the library's own filters.
absl::StatusOr<std::vector<Filter>> ParseFilters(Fields in) {
  constexpr std::string_view kWhat = "a filter message";
  constexpr uint8_t kMaxFilters = 32;
  constexpr uint16_t kFirstForeignId = 256;
  ASSIGN_OR_RETURN(const uint8_t version, ReadVersion(in, 2, kWhat));
  const uint8_t count = in.U8();
  if (count > kMaxFilters)
    return Malformed("a dataset has more than 32 filters", in.start());
  if (version == 1) in.Skip(6);
  std::vector<Filter> filters(count);
  for (Filter& filter : filters) {
    filter.id = in.U16();
    const bool has_name = version == 1 || filter.id >= kFirstForeignId;
    const uint16_t name_length = has_name ? in.U16() : 0;
    in.Skip(2);
    const uint64_t parameter_bytes = uint64_t{4} * in.U16();
    if (version == 1 && name_length % 8 != 0)
      return Malformed("a filter's name is not padded to 8 bytes", in.start());
    // libhdf5 reads the name up to its NUL, wherever that is.
    if (name_length > 0 && in.Text(name_length).find('\0') == std::string::npos)
      return Malformed("a filter's name has no end", in.start());
    Fields parameters = in.Part(parameter_bytes);
    if (parameter_bytes == 4) filter.parameter = parameters.U32();
    if (version == 1) in.SkipPadding(parameter_bytes);
  }
  RETURN_IF_ERROR(in.Check(kWhat));
  return filters;
}

// u32 size, and the value.
absl::StatusOr<ByteSpan> ParseOldFillValue(Fields in) {
  const ByteSpan value = in.Bytes(in.U32());
  RETURN_IF_ERROR(in.Check("a fill value message"));
  return value;
}

// u8 version; when space is allocated, when it is filled and whether there is a
// value, as three bytes or (version 3) as bits; then as in the old message.
absl::StatusOr<ByteSpan> ParseFillValue(Fields in) {
  enum : uint8_t { kOnAllocation, kNever, kIfSet };
  ASSIGN_OR_RETURN(const uint8_t version,
                   ReadVersion(in, 3, "a fill value message"));
  const uint8_t flags = in.U8();
  const uint8_t fill_time = version < 3 ? in.U8() : (flags >> 2) & 3;
  const bool has_value = version < 3 ? in.U8() != 0 : (flags & 0x30) == 0x20;
  // libhdf5 would fill a contiguous dataset, and not a chunked one.
  if (fill_time > kIfSet)
    return Malformed("a fill value has an unknown time to fill", in.start());
  // Without a value to fill in, libhdf5 fails or leaves the caller's memory as
  // it is, which h5py has set to zeros.
  if (!has_value) return ByteSpan();
  ASSIGN_OR_RETURN(const ByteSpan value, ParseOldFillValue(in));
  return fill_time == kNever ? ByteSpan() : value;
}

// u8 version, 3 spare bytes, two u16 counts, the address of a local heap, and
// for each file the offset of its name, and its range.
absl::StatusOr<std::string_view> ParseExternalFiles(Fields in, Space& space) {
  in.Skip(8);
  ASSIGN_OR_RETURN(const LocalHeap heap, LocalHeap::Parse(space, in.U64()));
  return heap.NameAt(in.U64());
}

// u8 version, u8 flags, the optional fields that they name, the name's length,
// the name, and an address or u16 length and a value.
absl::StatusOr<Link> ParseLink(Fields in) {
  constexpr std::string_view kWhat = "a link message";
  enum : uint8_t { kHasOrder = 4, kHasType = 8, kHasCharacterSet = 16 };
  enum : uint8_t { kHard = 0, kSoft = 1, kExternal = 64 };
  RETURN_IF_ERROR(ReadVersion(in, 1, kWhat).status());
  const uint8_t flags = in.U8();
  const uint8_t type = (flags & kHasType) != 0 ? in.U8() : uint8_t{kHard};
  if ((flags & kHasOrder) != 0) in.Skip(8);
  if ((flags & kHasCharacterSet) != 0) in.Skip(1);
  Link link{.name = in.Text(in.Number(uint64_t{1} << (flags & 3))),
            .declared_at = in.start()};
  if (type == kHard) {
    link.address = in.U64();
  } else if (type == kSoft) {
    link.kind = Link::Kind::kSoft;
    link.path = in.Text(in.U16());
  } else if (type == kExternal) {
    link.kind = Link::Kind::kExternal;
    link.path = Before(DropPrefix(in.Text(in.U16()), 1), '\0');
  } else {
    return NotRead(absl::StrCat("a link of the user-defined type ", type),
                   in.start());
  }
  RETURN_IF_ERROR(in.Check(kWhat));
  return link;
}

// u8 version, u8 flags, with flag 1 a u64 counter, and the addresses of a
// fractal heap and of its index.
absl::Status ParseLinkInfo(Fields in) {
  const uint8_t version = in.U8();
  if ((in.U8() & 1) != 0) in.Skip(8);
  const uint64_t heap = in.U64();
  const uint64_t index = in.U64();
  RETURN_IF_ERROR(in.Check("a link info message"));
  if (version == 0 && (heap & index) == kNoAddress) return absl::OkStatus();
  return NotRead("a group whose links are in a fractal heap", in.start());
}

// u8 version, u8 flags, the u16 lengths of the name, the datatype and the
// dataspace, (version 3) u8 character set, those three, and the data. Version 1
// pads each of the three to 8 bytes.
absl::StatusOr<Attribute> ParseAttribute(Fields in, StringReader& strings) {
  constexpr std::string_view kWhat = "an attribute";
  ASSIGN_OR_RETURN(const uint8_t version, ReadVersion(in, 3, kWhat));
  if (in.U8() != 0 && version > 1)
    return NotRead("an attribute with a shared datatype or dataspace",
                   in.start());
  Fields lengths = in.Part(6);
  if (version == 3) in.Skip(1);
  const auto next_part = [&] {
    const uint16_t length = lengths.U16();
    const Fields part = in.Part(length);
    if (version == 1) in.SkipPadding(length);
    return part;
  };
  Fields name = next_part();
  const Fields type = next_part();
  const Fields space = next_part();
  RETURN_IF_ERROR(in.Check(kWhat));

  Attribute attribute{.name = name.TerminatedText(), .declared_at = in.start()};
  // Some versions of libhdf5 go by the length, and others by the NUL.
  if (name.is_short() || name.remaining() > 0)
    return Malformed("an attribute's name does not end at its declared length",
                     in.start());
  ASSIGN_OR_RETURN(attribute.type, ParseDatatype(type));
  // MATLAB keeps the names of a struct's fields so. Other sequences stay
  // unread, since we do not know what their readers make of them.
  if (attribute.type.is_characters && attribute.name == "MATLAB_fields")
    attribute.type.kind = Datatype::Kind::kVariableString;
  ASSIGN_OR_RETURN(attribute.space, ParseDataspace(space));
  const uint64_t data_offset = in.offset();
  attribute.data =
      in.Bytes((attribute.space.elements() * attribute.type.size).Saturated());
  RETURN_IF_ERROR(in.Check(kWhat));
  if (attribute.type.is_string()) {
    ASSIGN_OR_RETURN(
        attribute.strings,
        strings.Read(attribute.type, Fields(attribute.data, data_offset)));
  }
  return attribute;
}

}  // namespace tensorgate::hdf5
