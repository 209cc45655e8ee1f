#include "parsers/json/json_tree.h"

#include <algorithm>
#include <utility>

#include "absl/base/no_destructor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/safetensors.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "parsers/json/json_reader.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

using Kind = JsonNode::Kind;

constexpr std::string_view kWhat = "a JSON tree";

// The recursion is bounded by the reader's depth.
class TreeParser {
 public:
  TreeParser(JsonReader& reader, Budget& budget)
      : reader_(reader), budget_(budget) {}

  absl::Status Read(JsonNode& node) {
    node.offset = reader_.offset();
    switch (reader_.Peek()) {
      case '{':
        node.kind = Kind::kObject;
        RETURN_IF_ERROR(reader_.ReadObject(
            "", [&](std::string_view key, uint64_t key_offset) {
              RETURN_IF_ERROR(CheckText(key, key_offset));
              return ReadItem(node, key);
            }));
        return CheckKeysDiffer(node);
      case '[':
        node.kind = Kind::kArray;
        return reader_.ReadArray("", [&] { return ReadItem(node, ""); });
      case '"': {
        node.kind = Kind::kString;
        ASSIGN_OR_RETURN(node.text, reader_.ReadString(""));
        return CheckText(node.text, node.offset);
      }
      default:
        return ReadScalar(node);
    }
  }

 private:
  // Most objects have one member or two, so the capacity starts at one.
  absl::Status ReadItem(JsonNode& parent, std::string_view key) {
    std::vector<JsonNode>& items = parent.items;
    if (items.size() == items.capacity()) {
      const uint64_t more = std::max<uint64_t>(items.size(), 1);
      RETURN_IF_ERROR(
          budget_.Charge(CheckedU64(more) * sizeof(JsonNode), kWhat));
      items.reserve(items.size() + more);
    }
    items.emplace_back().key = key;
    return Read(items.back());
  }

  absl::Status ReadScalar(JsonNode& node) {
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (!reader_.cursor().Consume(word)) continue;
      node.kind = Kind::kFloat;
      node.text = word;
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(node.text, reader_.SkipValue());
    if (node.text == "null") return absl::OkStatus();
    if (node.text == "true" || node.text == "false") {
      node.kind = Kind::kBool;
      node.integer = node.text == "true" ? 1 : 0;
    } else if (node.text.find_first_of(".eE") != std::string_view::npos) {
      node.kind = Kind::kFloat;
    } else if (absl::SimpleAtoi(node.text, &node.integer)) {
      node.kind = Kind::kInteger;
    } else {
      node.kind = Kind::kBigInteger;
      node.integer = 0;
    }
    return absl::OkStatus();
  }

  static absl::Status CheckText(std::string_view text, uint64_t offset) {
    if (IsUtf8(text)) return absl::OkStatus();
    return Fault(rules::kJsonSyntax,
                 absl::StrCat("the string ", Quote(text, 40), " is not UTF-8"),
                 {offset});
  }

  // Python keeps the last of two equal keys, and other readers the first.
  absl::Status CheckKeysDiffer(const JsonNode& object) {
    if (object.items.size() < 2) return absl::OkStatus();
    const Budget::Loan loan(budget_);
    std::vector<std::pair<std::string_view, uint64_t>> keys;
    RETURN_IF_ERROR(budget_.Charge(
        CheckedU64(object.items.size()) * sizeof(keys.front()), kWhat));
    keys.reserve(object.items.size());
    for (const JsonNode& member : object.items)
      keys.emplace_back(member.key, member.offset);
    std::ranges::sort(keys);
    const auto twice = std::ranges::adjacent_find(
        keys, [](const auto& a, const auto& b) { return a.first == b.first; });
    if (twice == keys.end()) return absl::OkStatus();
    return Fault(rules::kJsonSchema,
                 absl::StrCat("the key ", Quote(twice->first),
                              " occurs twice in one object"),
                 {std::next(twice)->second});
  }

  JsonReader& reader_;
  Budget& budget_;
};

}  // namespace

const JsonNode* JsonNode::Find(std::string_view name) const {
  if (kind != Kind::kObject) return nullptr;
  const auto member = std::ranges::find(items, name, &JsonNode::key);
  return member == items.end() ? nullptr : &*member;
}

const JsonNode& JsonNode::At(std::string_view name) const {
  static const absl::NoDestructor<JsonNode> kAbsent;
  const JsonNode* const member = Find(name);
  return member == nullptr ? *kAbsent : *member;
}

absl::StatusOr<JsonNode> ParseJsonTree(Cursor in, Arena& arena,
                                       Budget& budget) {
  JsonReader reader(in, arena, budget);
  JsonNode root;
  RETURN_IF_ERROR(TreeParser(reader, budget).Read(root));
  RETURN_IF_ERROR(reader.ExpectEnd());
  return root;
}

}  // namespace tensorgate
