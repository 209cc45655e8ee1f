#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "cli/inspection.h"
#include "cli/json_printer.h"
#include "cli/suggestion.h"
#include "cli/terminal.h"
#include "cli/value_text.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

// Keys have dots of their own, so a whole key comes before any step into one.
const Value* Find(const Value& within, std::string_view path) {
  if (const auto* list = within.get<Value::List>()) {
    const size_t dot = path.find('.');
    size_t index = 0;
    if (!absl::SimpleAtoi(path.substr(0, dot), &index) ||
        index >= list->items.size())
      return nullptr;
    const Value& item = list->items[index];
    return dot == std::string_view::npos ? &item
                                         : Find(item, path.substr(dot + 1));
  }
  const auto* map = within.get<Value::Map>();
  if (map == nullptr) return nullptr;
  for (const auto& [key, value] : *map) {
    if (key == path) return &value;
  }
  for (const auto& [key, value] : *map) {
    std::string_view rest = path;
    if (!absl::ConsumePrefix(&rest, key) || !absl::ConsumePrefix(&rest, "."))
      continue;
    if (const Value* found = Find(value, rest)) return found;
  }
  return nullptr;
}

absl::Status NoSuchKey(const Model& model, const Value::Map& metadata,
                       std::string_view wanted) {
  std::vector<std::string> keys;
  for (const auto& [key, value] : metadata) keys.push_back(key);
  return absl::NotFoundError(
      absl::StrCat(Escape(model.path()), ": no metadata key is named ",
                   Quote(wanted), Suggestion(wanted, keys)));
}

}  // namespace

absl::Status PrintValue(const Model& model, const std::string& key,
                        bool as_json) {
  const Value metadata = model.metadata();
  const Value* value = Find(metadata, key);
  if (value == nullptr)
    return NoSuchKey(model, *metadata.get<Value::Map>(), key);
  if (IsShortened(*value)) {
    return absl::ResourceExhaustedError(
        absl::StrCat(Escape(model.path()), ": the metadata ", Quote(key),
                     " has a list that is too large to show whole"));
  }
  const Terminal& out = Terminal::Out();
  const auto* text = value->get<std::string>();
  if (text == nullptr || as_json) {
    PrintJson(*value);
    out.PrintLine();
  } else if (!out.is_terminal()) {
    // Without a line end of ours, so that --set-file can put it back.
    out.Print(*text);
  } else {
    for (const std::string_view line :
         absl::StrSplit(absl::StripSuffix(*text, "\n"), '\n'))
      out.PrintLine(Escape(line));
  }
  return absl::OkStatus();
}

}  // namespace tensorgate::cli
