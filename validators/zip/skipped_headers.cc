#include "validators/zip/skipped_headers.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "base/checked.h"

namespace tensorgate {
namespace {

// A member of this size puts the next header into a request of its own.
constexpr uint64_t kLargeBytes = 16 << 10;
constexpr uint64_t kAffordableRequests = 8;
constexpr uint64_t kAffordableBytes = 2 << 20;

bool IsNamedLikeStorage(std::string_view name, std::string_view root) {
  return absl::ConsumePrefix(&name, root) &&
         absl::ConsumePrefix(&name, "data/") && !name.empty() &&
         std::ranges::all_of(name, absl::ascii_isdigit);
}

// Whether the room up to the next member is what an honest one would take.
bool FillsRoom(const ZipMember& member, uint64_t room) {
  constexpr uint64_t kMostPadding = UINT16_MAX + kZipLongestDescriptor;
  const uint64_t least =
      (CheckedU64(member.size) + kZipLocalHeaderBytes + member.name.size())
          .Saturated();
  return least <= room && room - least <= kMostPadding;
}

}  // namespace

bool SkipStorageHeaders(const ZipLocalReader& reader) {
  std::string_view root = reader.size() > 0 ? reader.member(0).name : "";
  if (!absl::ConsumeSuffix(&root, "data.pkl")) return false;
  std::vector<ZipMember*> storages;
  uint64_t requests = 0;
  uint64_t bytes = 0;
  for (size_t index = 0; index < reader.size(); ++index) {
    ZipMember& member = reader.member(index);
    const uint64_t room = reader.StartOf(index + 1) - reader.StartOf(index);
    if (member.method != kZipStored || !member.unicode_name.empty() ||
        !IsNamedLikeStorage(member.name, root) || !FillsRoom(member, room))
      continue;
    storages.push_back(&member);
    room > kLargeBytes ? ++requests : bytes += room;
  }
  if (requests <= kAffordableRequests && bytes <= kAffordableBytes)
    return false;
  for (ZipMember* member : storages) member->is_skipped = true;
  return true;
}

}  // namespace tensorgate
