// Follows the hard links from the root, and parses the header of each object
// (HDF5 File Format Specification, IV.A.1.a):
//
//   u8 version, spare, u16 count, u32 references, u32 size, 4 spare, messages
//   message: u16 type, u16 size, u8 flags, 3 spare, body
//
// A continuation message names another block of messages. libhdf5 reads every
// block to its end whatever the count says, and so do we.
//
// A symbol table message leads to a B-tree whose leaves are symbol nodes:
//
//   "SNOD", u8 version, spare, u16 count, entries
#include "parsers/hdf5/objects.h"

#include <algorithm>
#include <bitset>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/rules/hdf5.h"
#include "base/status_macros.h"
#include "tensorgate/rule.h"

namespace tensorgate::hdf5 {
namespace {

enum MessageType : uint16_t {
  kPadding = 0x00,
  kDataspace = 0x01,
  kLinkInfo = 0x02,
  kDatatype = 0x03,
  kOldFillValue = 0x04,
  kFillValue = 0x05,
  kLink = 0x06,
  kExternalFiles = 0x07,
  kLayout = 0x08,
  kGroupInfo = 0x0A,
  kFilters = 0x0B,
  kAttribute = 0x0C,
  kComment = 0x0D,
  kOldTime = 0x0E,
  kContinuation = 0x10,
  kSymbolTable = 0x11,
  kTime = 0x12,
  kMessageTypes,
};

template <typename Target, typename T>
absl::Status Store(absl::StatusOr<T> parsed, Target& target) {
  ASSIGN_OR_RETURN(target, std::move(parsed));
  return absl::OkStatus();
}

class ObjectParser {
 public:
  ObjectParser(Space& space, StringReader& strings, Object& object)
      : space_(space), strings_(strings), object_(object) {}

  absl::Status Parse(uint64_t address) {
    constexpr uint64_t kPrefixBytes = 16;
    ASSIGN_OR_RETURN(Fields in, space_.Read(address, kPrefixBytes, kHeader));
    object_.offset = in.start();
    const std::string_view start = in.Text(8);
    if (start.starts_with("OHDR")) {
      object_.not_read = NotRead(
          "a version 2 object header, as h5py's track_order option writes",
          in.start());
      return absl::OkStatus();
    }
    if (!start.starts_with('\1'))
      return Malformed("an object header has an unknown version", in.start());
    blocks_.emplace_back(address + kPrefixBytes, in.U32());
    // Parsing a block may add more.
    for (size_t next = 0; next < blocks_.size();) {
      const auto [block, length] = blocks_[next++];
      ASSIGN_OR_RETURN(const Fields messages,
                       space_.Read(block, length, kHeader));
      RETURN_IF_ERROR(ParseBlock(messages));
    }
    if (object_.symbol_table) RETURN_IF_ERROR(ParseSymbolTable());
    const std::optional<DataLayout>& layout = object_.layout;
    if (!layout || layout->kind != DataLayout::Kind::kChunked ||
        layout->address == kNoAddress)
      return absl::OkStatus();
    return Store(ParseChunkTree(space_, layout->address, layout->chunk.size()),
                 object_.chunks);
  }

 private:
  static constexpr std::string_view kHeader = "an object header";

  template <typename T>
  absl::Status Add(absl::StatusOr<T> parsed, std::vector<T>& list) {
    RETURN_IF_ERROR(parsed.status());
    RETURN_IF_ERROR(space_.budget().Charge(2 * sizeof(T), kMemory));
    list.push_back(*std::move(parsed));
    return absl::OkStatus();
  }

  absl::Status ParseBlock(Fields in) {
    constexpr uint8_t kSharedOrShareable = 0x42;
    while (in.remaining() > 0) {
      const uint64_t offset = in.offset();
      const uint16_t type = in.U16();
      const uint16_t size = in.U16();
      const uint8_t flags = in.U8();
      in.Skip(3);
      const Fields body = in.Part(size);
      if (in.is_short() || size % 8 != 0)
        return Malformed("a message is not aligned, or leaves its header",
                         offset);
      // This pays for the shapes, filters and blocks that a message lists.
      RETURN_IF_ERROR(
          space_.budget().Charge(type == kPadding ? 0 : 2 * size, kMemory));
      const absl::Status parsed =
          (flags & kSharedOrShareable) != 0
              ? NotRead("a shared message, such as a named datatype", offset)
              : ParseMessage(type, body);
      // The other messages may still show something worse.
      if (RuleOf(parsed) == &rules::kHdf5Feature) {
        object_.not_read.Update(parsed);
      } else {
        RETURN_IF_ERROR(parsed);
      }
    }
    return absl::OkStatus();
  }

  // libhdf5 takes the first of two such messages, and other readers the last.
  absl::Status CheckOnlyOne(uint16_t type, const Fields& in) {
    if (type >= kMessageTypes) return absl::OkStatus();
    if (seen_[type]) {
      return Malformed(
          absl::StrCat("an object header has two messages of type ", type),
          in.start());
    }
    seen_[type] = true;
    return absl::OkStatus();
  }

  absl::Status ParseMessage(uint16_t type, Fields in) {
    switch (type) {
      case kPadding:
      case kComment:
      case kOldTime:
      case kTime:
      case kGroupInfo:
        return absl::OkStatus();
      case kContinuation: {
        const std::pair<uint64_t, uint64_t> block{in.U64(), in.U64()};
        blocks_.push_back(block);
        return in.Check("a continuation message");
      }
      case kAttribute:
        return Add(ParseAttribute(in, strings_), object_.attributes);
      case kLink:
        object_.has_link_messages = true;
        return Add(ParseLink(in), object_.links);
      default:
        RETURN_IF_ERROR(CheckOnlyOne(type, in));
        return ParseSingleMessage(type, in);
    }
  }

  absl::Status ParseSingleMessage(uint16_t type, Fields in) {
    switch (type) {
      case kDataspace:
        return Store(ParseDataspace(in), object_.space);
      case kDatatype:
        return Store(ParseDatatype(in), object_.type);
      case kOldFillValue:
        return Store(ParseOldFillValue(in), object_.old_fill);
      case kFillValue:
        return Store(ParseFillValue(in), object_.fill);
      case kExternalFiles:
        return Store(ParseExternalFiles(in, space_), object_.external_file);
      case kLayout:
        return Store(ParseLayout(in), object_.layout);
      case kFilters:
        return Store(ParseFilters(in), object_.filters);
      case kLinkInfo:
        object_.has_link_info = true;
        return ParseLinkInfo(in);
      case kSymbolTable:
        object_.symbol_table = SymbolTable{in.U64(), in.U64()};
        return in.Check("a symbol table message");
      default:
        return NotRead(absl::StrCat("a header message of type ", type),
                       in.start());
    }
  }

  absl::Status ParseSymbolTable() {
    ASSIGN_OR_RETURN(const LocalHeap heap,
                     LocalHeap::Parse(space_, object_.symbol_table->heap));
    ASSIGN_OR_RETURN(const Tree tree,
                     ParseGroupTree(space_, object_.symbol_table->tree));
    for (const TreeKey& key : tree) {
      ASSIGN_OR_RETURN(const std::string_view name,
                       heap.NameAt(key.fields().U64()));
      RETURN_IF_ERROR(
          Add<GroupKey>(GroupKey{name, object_.links.size()}, object_.keys));
      if (key.before == TreeKey::Before::kLeaf)
        RETURN_IF_ERROR(ParseSymbolNode(key.child, heap));
    }
    space_.budget().Refund(tree.capacity() * sizeof(TreeKey));
    return absl::OkStatus();
  }

  absl::Status ParseSymbolNode(uint64_t address, const LocalHeap& heap) {
    const uint64_t capacity = space_.superblock().symbol_capacity;
    ASSIGN_OR_RETURN(Fields in, space_.ReadSigned(
                                    address, 8 + capacity * SymbolEntry::kBytes,
                                    "SNOD\1", "a symbol node"));
    in.Skip(1);
    const uint16_t count = in.U16();
    if (count > capacity) {
      return Malformed(absl::StrCat("a symbol node has ", count,
                                    " entries, and room for ", capacity),
                       in.start());
    }
    for (uint16_t index = 0; index < count; ++index) {
      RETURN_IF_ERROR(
          Add(ToLink(in.Part(SymbolEntry::kBytes), heap), object_.links));
    }
    return absl::OkStatus();
  }

  static absl::StatusOr<Link> ToLink(Fields in, const LocalHeap& heap) {
    ASSIGN_OR_RETURN(const SymbolEntry entry, ParseSymbolEntry(in));
    Link link{.declared_at = in.start(),
              .address = entry.header,
              .cached = entry.cached};
    ASSIGN_OR_RETURN(link.name, heap.NameAt(entry.name));
    if (entry.soft_path) {
      link.kind = Link::Kind::kSoft;
      ASSIGN_OR_RETURN(link.path, heap.NameAt(*entry.soft_path));
    }
    return link;
  }

  static constexpr std::string_view kMemory = "memory for HDF5 objects";

  Space& space_;
  StringReader& strings_;
  Object& object_;
  // The address and length of each block of messages.
  std::vector<std::pair<uint64_t, uint64_t>> blocks_;
  std::bitset<kMessageTypes> seen_;
};

}  // namespace

const Attribute* Object::FindAttribute(std::string_view name) const {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found != attributes.end() ? &*found : nullptr;
}

absl::StatusOr<Objects> ParseObjects(Space& space, StringReader& strings) {
  // The object, and its entries in the tables here and of the later passes.
  constexpr uint64_t kBytesPerObject = sizeof(Object) + 128;
  Objects objects;
  std::vector<uint64_t> addresses = {space.superblock().root.header};
  absl::flat_hash_map<uint64_t, size_t> index_of = {{addresses.front(), 0}};
  while (objects.size() < addresses.size()) {
    RETURN_IF_ERROR(
        space.budget().Charge(kBytesPerObject, "memory for HDF5 objects"));
    const uint64_t address = addresses[objects.size()];
    Object& object = objects.emplace_back();
    RETURN_IF_ERROR(ObjectParser(space, strings, object).Parse(address));
    for (Link& link : object.links) {
      if (link.kind != Link::Kind::kHard) continue;
      const auto [entry, is_new] =
          index_of.try_emplace(link.address, addresses.size());
      if (is_new) addresses.push_back(link.address);
      link.object = entry->second;
    }
  }
  return objects;
}

}  // namespace tensorgate::hdf5
