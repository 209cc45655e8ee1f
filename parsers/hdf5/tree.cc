#include "parsers/hdf5/tree.h"

#include <optional>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace tensorgate::hdf5 {
namespace {

using std::string_view_literals::operator""sv;

class TreeParser {
 public:
  TreeParser(Space& space, std::string_view signature, uint64_t key_bytes,
             uint64_t capacity)
      : space_(space),
        signature_(signature),
        key_bytes_(key_bytes),
        capacity_(capacity) {}

  absl::StatusOr<Tree> Parse(uint64_t address) && {
    RETURN_IF_ERROR(ParseNode(address, std::nullopt));
    for (const LastNode& last : last_of_level_) {
      if (last.right != kNoAddress) return WrongSibling(last.offset);
    }
    return std::move(keys_);
  }

 private:
  static constexpr std::string_view kNode = "a B-tree node";
  static constexpr uint64_t kHeaderBytes = 24;

  struct LastNode {
    uint64_t address = kNoAddress;
    uint64_t right = kNoAddress;
    uint64_t offset = 0;
  };

  static absl::Status WrongSibling(uint64_t offset) {
    return Malformed("a B-tree node's sibling is not its neighbour in the tree",
                     offset);
  }

  // Some readers list a tree by its siblings and not by its children, so both
  // ways must lead to the same nodes.
  absl::Status FollowSiblings(uint64_t address, Fields& in, LastNode& last) {
    if (in.U64() != last.address ||
        (last.address != kNoAddress && last.right != address))
      return WrongSibling(in.start());
    last = {address, in.U64(), in.start()};
    return absl::OkStatus();
  }

  // A level is one byte and falls with each call, which bounds the recursion.
  absl::Status ParseNode(uint64_t address, std::optional<int> wanted_level) {
    ASSIGN_OR_RETURN(Fields header, space_.ReadSigned(address, kHeaderBytes,
                                                      signature_, kNode));
    const int level = header.U8();
    const uint64_t count = header.U16();
    if (!wanted_level) last_of_level_.resize(level + 1);
    if (level != wanted_level.value_or(level))
      return Malformed("a B-tree node is not one level below its parent",
                       header.start());
    if (count > capacity_)
      return Malformed(absl::StrCat("a B-tree node has ", count,
                                    " children, and room for ", capacity_),
                       header.start());
    RETURN_IF_ERROR(FollowSiblings(address, header, last_of_level_[level]));

    const uint64_t used = count * (key_bytes_ + 8) + key_bytes_;
    ASSIGN_OR_RETURN(Fields in,
                     space_.Read(address + kHeaderBytes, used, kNode));
    RETURN_IF_ERROR(space_
                        .Claim(address + kHeaderBytes + used,
                               (capacity_ - count) * (key_bytes_ + 8), kNode)
                        .status());
    // The one key of an empty tree means nothing.
    if (count == 0 && !wanted_level) return absl::OkStatus();
    for (uint64_t index = 0; index <= count; ++index) {
      const uint64_t offset = in.offset();
      TreeKey key{in.Bytes(key_bytes_), offset, TreeKey::Before::kNothing,
                  kNoAddress};
      if (index < count) {
        key.before =
            level > 0 ? TreeKey::Before::kNode : TreeKey::Before::kLeaf;
        key.child = in.U64();
      }
      RETURN_IF_ERROR(space_.budget().Append(keys_, key, "memory for B-trees"));
      if (key.before == TreeKey::Before::kNode)
        RETURN_IF_ERROR(ParseNode(key.child, level - 1));
    }
    return absl::OkStatus();
  }

  Space& space_;
  const std::string_view signature_;
  const uint64_t key_bytes_;
  const uint64_t capacity_;
  std::vector<LastNode> last_of_level_;
  Tree keys_;
};

}  // namespace

absl::StatusOr<Tree> ParseGroupTree(Space& space, uint64_t address) {
  return TreeParser(space, "TREE\0"sv, 8, space.superblock().group_capacity)
      .Parse(address);
}

absl::StatusOr<Tree> ParseChunkTree(Space& space, uint64_t address,
                                    uint64_t axes) {
  return TreeParser(space, "TREE\1", 8 + 8 * axes,
                    space.superblock().chunk_capacity)
      .Parse(address);
}

}  // namespace tensorgate::hdf5
