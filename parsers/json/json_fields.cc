#include "parsers/json/json_fields.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/fault.h"
#include "base/made_once.h"
#include "base/rules/safetensors.h"
#include "tensorgate/text.h"

namespace tensorgate {

using Kind = JsonNode::Kind;

JsonFields::JsonFields(const JsonNode& object, std::string_view what,
                       absl::Status& status)
    : object_(object), what_(what), status_(status) {
  if (object.kind != Kind::kObject) Fail(object, "is not an object");
}

void JsonFields::Fail(const JsonNode& node, std::string_view problem) {
  if (!status_.ok()) return;
  status_ = Fault(rules::kJsonSchema, absl::StrCat(what_, " ", problem),
                  {node.offset});
}

void JsonFields::Refuse(std::string_view key, std::string_view problem) {
  const JsonNode* member = object_.Find(key);
  if (member == nullptr) return Fail(object_, "has no " + Quote(key));
  Fail(*member,
       absl::StrCat("has a value for ", Quote(key), " that ", problem));
}

bool JsonFields::Has(std::string_view key) {
  asked_.push_back(key);
  return object_.At(key).kind != Kind::kNull;
}

const JsonNode& JsonFields::Member(std::string_view key, Kind kind) {
  if (Has(key) && object_.At(key).kind == kind) return object_.At(key);
  Refuse(key, "is of the wrong type");
  return MadeOnce([] { return JsonNode(); });
}

std::string_view JsonFields::String(std::string_view key) {
  return Member(key, Kind::kString).text;
}

std::string_view JsonFields::Hex(std::string_view key, size_t digits) {
  const std::string_view text = String(key);
  if (text.find_first_not_of("0123456789abcdef") == std::string_view::npos &&
      (digits == 0 ? text.size() % 2 == 0 : text.size() == digits))
    return text;
  Refuse(key, "is not a digest in lower-case hex");
  return {};
}

bool JsonFields::Bool(std::string_view key) {
  return Member(key, Kind::kBool).integer != 0;
}

uint64_t JsonFields::Unsigned(std::string_view key) {
  uint64_t number = 0;
  if (Has(key) && object_.At(key).kind != Kind::kString &&
      absl::SimpleAtoi(absl::StripSuffix(object_.At(key).text, ".0"), &number))
    return number;
  Refuse(key, "is not a whole number");
  return 0;
}

std::span<const JsonNode> JsonFields::Array(std::string_view key) {
  return Member(key, Kind::kArray).items;
}

std::vector<std::string_view> JsonFields::Strings(std::string_view key) {
  std::vector<std::string_view> strings;
  for (const JsonNode& item : Array(key)) {
    if (item.kind != Kind::kString) Refuse(key, "is not a list of strings");
    strings.push_back(item.text);
  }
  return strings;
}

void JsonFields::ExpectNoOthers() {
  for (const JsonNode& member : object_.items) {
    if (std::ranges::count(asked_, member.key) == 0)
      return Fail(member, "has the unknown key " + Quote(member.key));
  }
}

}  // namespace tensorgate
