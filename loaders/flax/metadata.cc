#include "loaders/flax/metadata.h"

#include <algorithm>
#include <bit>
#include <string_view>
#include <utility>

namespace tensorgate::flax {
namespace {

using Kind = Token::Kind;

constexpr std::string_view kUnreadBytes = "<bytes>";

Value ToValue(const Node& node, size_t max_list_items) {
  const uint64_t number = node.token.number;
  const std::vector<Node>& items = node.items;
  const Kind kind = node.token.kind;
  if (kind == Kind::kNil) return {};
  if (kind == Kind::kBool) return number != 0;
  if (kind == Kind::kUnsigned) return number;
  if (kind == Kind::kNegative) return static_cast<int64_t>(number);
  if (kind == Kind::kFloat) return std::bit_cast<double>(number);
  if (kind == Kind::kString) return node.text;
  if (kind == Kind::kMap) {
    Value::Map map;
    for (size_t i = 0; i < items.size(); i += 2)
      map.emplace_back(KeyText(items[i]),
                       ToValue(items[i + 1], max_list_items));
    return map;
  }
  // A complex number is the list of its two parts.
  if (kind != Kind::kList && items.empty()) return kUnreadBytes;
  const size_t kept = std::min(items.size(), max_list_items);
  Value::List list{.omitted = items.size() - kept};
  for (size_t i = 0; i < kept; ++i)
    list.items.push_back(ToValue(items[i], max_list_items));
  return list;
}

class Details final : public FormatDetails {
 public:
  Details(Node root, std::vector<NamedValue> values)
      : root_(std::move(root)), values_(std::move(values)) {}

  Value::Map Metadata(size_t max_list_items) const override {
    Value::Map map;
    for (const auto& [name, node] : values_)
      map.emplace_back(name, ToValue(*node, max_list_items));
    return map;
  }

  // transformers tells from this that kernels are laid out as in Flax.
  Value::Map ConversionMetadata() const override {
    return {{"format", "flax"}};
  }

  bool IsPlaceholder(std::string_view text) const override {
    return text == kUnreadBytes;
  }

 private:
  Node root_;
  std::vector<NamedValue> values_;
};

}  // namespace

std::unique_ptr<const FormatDetails> MakeDetails(
    Node root, std::vector<NamedValue> values) {
  return std::make_unique<Details>(std::move(root), std::move(values));
}

}  // namespace tensorgate::flax
