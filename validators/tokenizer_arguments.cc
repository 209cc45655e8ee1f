#include "validators/tokenizer_arguments.h"

#include <algorithm>
#include <array>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/rules/common.h"
#include "base/slice.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

constexpr std::array kFileArguments = {"vocab", "merges", "sudachi_config_path",
                                       "sudachi_resource_dir"};
// The options that name MeCab's dictionaries, settings and output file. Their
// long forms, such as --dicdir, contain these too.
constexpr std::array kMecabFileOptions = {"-d", "-u", "-r", "-o"};
// Saving leaves stale paths under these keys of tokenizer_config.json. They are
// harmless, because transformers uses the folder's own files instead.
constexpr std::array kReplacedOnLoading = {
    "tokenizer_file",        "special_tokens_map_file", "added_tokens_file",
    "tokenizer_config_file", "chat_template_file",      "full_tokenizer_file"};

bool OpensFile(std::string_view argument, std::string_view value) {
  if (argument == "mecab_option") {
    return std::ranges::any_of(kMecabFileOptions, [value](const char* option) {
      return absl::StrContains(value, option);
    });
  }
  return argument.ends_with("_file") || argument.ends_with("_spm") ||
         absl::c_linear_search(kFileArguments, argument);
}

bool IsFileArgument(std::string_view lower_name, const JsonString& string) {
  const std::string_view key = string.last_key;
  if (string.outer_key == "init_inputs")
    return !string.is_key || key != "init_inputs";
  if (!string.is_value) return false;
  // sentence-transformers passes arguments on to the model's loader too.
  if (lower_name.starts_with("sentence_")) return OpensFile(key, string.text);
  // A tokenizer looks this one up in the model's folder.
  if (key == "gguf_file") return false;
  if (lower_name == "special_tokens_map.json")
    return OpensFile(key, string.text) || key == "name_or_path";
  return lower_name == "tokenizer_config.json" && OpensFile(key, string.text) &&
         !absl::c_linear_search(kReplacedOnLoading, key);
}

void Refuse(const JsonString& name, Findings& findings) {
  if (name.text.empty()) return;
  findings.Add(
      rules::kUnsafePath,
      absl::StrCat("key ", Quote(name.last_key), ": a loader may open ",
                   Quote(name.text),
                   " without regard to the model's folder; remove the key"),
      {name.offset});
}

// A saved tokenizer can be tens of megabytes. This byte search rules out an
// ordinary one, whose "vocab" is a map or a list, without decoding its strings.
bool MayHaveStringAsVocab(std::string_view json) {
  if (absl::StrContains(json, "\\u006") || absl::StrContains(json, "\\u007"))
    return true;  // A letter of the key may be escaped.
  for (std::string_view rest : absl::StrSplit(json, "vocab\"")) {
    rest = absl::StripLeadingAsciiWhitespace(rest);
    if (absl::ConsumePrefix(&rest, ":") &&
        absl::StripLeadingAsciiWhitespace(rest).starts_with('"'))
      return true;
  }
  return false;
}

}  // namespace

void CheckTokenizerArgument(std::string_view lower_name,
                            const JsonString& string, Findings& findings) {
  if (IsFileArgument(lower_name, string)) Refuse(string, findings);
}

// transformers searches the whole path for "tokenizer.VERSION.json".
bool IsSavedTokenizer(std::string_view lower_path) {
  constexpr std::string_view kStem = "tokenizer.";
  const size_t stem = lower_path.find(kStem);
  return lower_path.ends_with("tokenizer.json") ||
         (stem != std::string_view::npos &&
          absl::StrContains(DropPrefix(lower_path, stem + kStem.size()),
                            ".json"));
}

void CheckSavedTokenizer(ByteSpan json, Findings& findings) {
  if (!MayHaveStringAsVocab(AsText(json))) return;
  ForEachJsonString(Cursor(json), [&](const JsonString& string) {
    if (string.is_value && string.last_key == "vocab") Refuse(string, findings);
  });
}

}  // namespace tensorgate
