// A local heap is "HEAP", version 0, the size of its data, the offset of its
// first free block, and the address of its data. A free block starts with the
// offset of the next one and its own size.
//
// A collection of the global heap is "GCOL", version 1, its size, and objects:
// u16 index, 6 bytes that do not matter here, u64 size, and data padded to 8.
// Index 0 is free space, whose size includes its header.
#include "parsers/hdf5/heaps.h"

#include "absl/strings/str_cat.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"

namespace tensorgate::hdf5 {
namespace {

using std::string_view_literals::operator""sv;

// libhdf5 allocates a record for each free block, without looking for a loop.
bool HasSoundFreeList(const Fields& data, uint64_t block) {
  constexpr uint64_t kEndOfList = 1;
  constexpr uint64_t kSmallestBlock = 16;
  for (uint64_t room = data.remaining() / kSmallestBlock; block != kEndOfList;
       --room) {
    Fields in = data;
    in.Skip(block);
    const uint64_t next = in.U64();
    const uint64_t size = in.U64();
    if (room == 0 || in.is_short() || size > data.remaining() - block)
      return false;
    block = next;
  }
  return true;
}

std::string_view WithoutPadding(std::string_view text, Padding padding) {
  if (padding == Padding::kTerminated) return Before(text, '\0');
  const char filler = padding == Padding::kSpaces ? ' ' : '\0';
  return Prefix(text, text.find_last_not_of(filler) + 1);
}

}  // namespace

absl::StatusOr<LocalHeap> LocalHeap::Parse(Space& space, uint64_t address) {
  ASSIGN_OR_RETURN(Fields in,
                   space.ReadSigned(address, 32, "HEAP\0"sv, "a local heap"));
  in.Skip(3);
  const uint64_t size = in.U64();
  const uint64_t first_free = in.U64();
  ASSIGN_OR_RETURN(const Fields data,
                   space.Read(in.U64(), size, "a local heap's data"));
  if (!HasSoundFreeList(data, first_free))
    return Malformed("a local heap's free list loops or leaves the heap",
                     in.start());
  return LocalHeap(data);
}

absl::StatusOr<std::string_view> LocalHeap::NameAt(uint64_t offset) const {
  Fields in = data_;
  in.Skip(offset);
  const std::string_view name = in.TerminatedText();
  if (in.is_short())
    return Malformed("a name does not end within its local heap", in.start());
  // Any number of entries can share one long name, which is then compared.
  RETURN_IF_ERROR(ChargeWork(4 * name.size()));
  return name;
}

absl::Status StringReader::ParseCollection(uint64_t address) {
  constexpr std::string_view kWhat = "a global heap collection";
  constexpr uint64_t kHeaderBytes = 16;
  constexpr uint64_t kBytesPerObject = 96;
  ASSIGN_OR_RETURN(Fields header,
                   space_.ReadSigned(address, kHeaderBytes, "GCOL\1", kWhat));
  header.Skip(3);
  // A size below that of the header wraps, and is then too large to read.
  ASSIGN_OR_RETURN(Fields in, space_.Read(address + kHeaderBytes,
                                          header.U64() - kHeaderBytes, kWhat));
  while (in.remaining() >= kHeaderBytes && !in.is_short()) {
    const uint64_t offset = in.offset();
    const uint16_t index = in.U16();
    in.Skip(6);
    const uint64_t size = in.U64();
    if (index == 0) {
      in.Skip(size - kHeaderBytes);
      continue;
    }
    RETURN_IF_ERROR(
        space_.budget().Charge(kBytesPerObject, "memory for the global heap"));
    // libhdf5 would keep the later of the two.
    if (!objects_.try_emplace({address, index}, in.Text(size)).second)
      return Malformed(absl::StrCat(kWhat, " has two objects of index ", index),
                       offset);
    in.SkipPadding(size);
  }
  return in.Check(kWhat);
}

absl::StatusOr<std::string_view> StringReader::ReadVariable(Fields in) {
  const uint32_t length = in.U32();
  const uint64_t address = in.U64();
  if (address == 0) return "";
  if (collections_.insert(address).second)
    RETURN_IF_ERROR(ParseCollection(address));
  const auto found = objects_.find(std::pair(address, in.U32()));
  // Older versions of libhdf5 copy the whole object into `length` bytes.
  if (found == objects_.end() || found->second.size() != length)
    return Malformed(
        "a string is not in the global heap, or has another "
        "length there",
        in.start());
  RETURN_IF_ERROR(ChargeWork(length));
  return Before(found->second, '\0');
}

absl::StatusOr<std::vector<std::string_view>> StringReader::Read(
    const Datatype& type, Fields in) {
  const uint64_t count = in.remaining() / type.size;
  RETURN_IF_ERROR(space_.budget().Charge(
      CheckedU64(count) * sizeof(std::string_view), "memory for strings"));
  std::vector<std::string_view> strings(count);
  for (std::string_view& text : strings) {
    if (type.kind == Datatype::Kind::kFixedString) {
      text = WithoutPadding(in.Text(type.size), type.padding);
    } else {
      ASSIGN_OR_RETURN(text, ReadVariable(in.Part(type.size)));
    }
  }
  return strings;
}

}  // namespace tensorgate::hdf5
