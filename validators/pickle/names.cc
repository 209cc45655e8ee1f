#include "validators/pickle/names.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/slice.h"
#include "tensorgate/text.h"
#include "validators/pickle/allow_list.h"

namespace tensorgate::pickle {
namespace {

bool IsPlainName(std::string_view name) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '.';
  };
  return name.size() < kLongestName && std::ranges::all_of(name, is_plain);
}

}  // namespace

Global Shortened(Global global) {
  global.module = Prefix(global.module, kLongestName);
  global.name = Prefix(global.name, kLongestName);
  return global;
}

std::string Shown(const Global& global) {
  const std::string name = SpelledName(Shortened(global));
  return IsPlainName(name) ? name : Quote(name, kLongestName);
}

std::string Remedy(const Global& global) {
  const std::string name = SpelledName(Shortened(global));
  return IsPlainName(name)
             ? absl::StrCat("; if you trust it, pass --allow-global ", name)
             : "";
}

std::vector<std::string> AsField(const Global& global) {
  std::string name = SpelledName(Shortened(global));
  if (global.computed || name.size() >= kLongestName) return {};
  return {std::move(name)};
}

}  // namespace tensorgate::pickle
