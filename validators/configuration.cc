#include "validators/configuration.h"

#include <algorithm>
#include <initializer_list>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/resolver.h"
#include "base/rules/folder.h"
#include "parsers/json/string_search.h"
#include "tensorgate/text.h"
#include "validators/chat_template.h"
#include "validators/pickle/danger.h"

namespace tensorgate {
namespace {

bool IsOneOf(std::string_view text,
             std::initializer_list<std::string_view> choices) {
  return std::ranges::count(choices, text) > 0;
}

std::string_view PackageOf(std::string_view module) {
  return module.substr(0, module.find('.'));
}

class ConfigurationCheck {
 public:
  ConfigurationCheck(std::string_view name, Findings& findings)
      : lists_modules_(absl::EqualsIgnoreCase(name, "modules.json")),
        lists_components_(absl::EqualsIgnoreCase(name, "model_index.json")),
        findings_(findings) {}

  void Visit(const JsonString& string) {
    if (string.is_key) return VisitKey(string);
    if (IsUnder(string, "chat_template")) VisitTemplate(string);
    if (IsPath(string)) Contain(string, string.outer_key);
    if (string.outer_key == "base_model_name_or_path") VisitBase(string);
    if (NamesCode(string)) {
      findings_.Add(
          rules::kRemoteCode,
          absl::StrCat(Quote(string.last_key), " names the code ",
                       Quote(string.text), ", which a loader may import"),
          {string.offset});
    }
  }

 private:
  static bool IsUnder(const JsonString& string, std::string_view key) {
    return string.outer_key == key || string.last_key == key;
  }

  void VisitKey(const JsonString& key) {
    if (!IsOneOf(key.text, {"auto_map", "custom_pipelines"})) return;
    findings_.Add(
        rules::kRemoteCode,
        absl::StrCat(
            Quote(key.text),
            " names remote code, which trust_remote_code=True would run"),
        {key.offset});
  }

  // One template, a map of them, or a list of {"name": ..., "template": ...}.
  void VisitTemplate(const JsonString& string) {
    constexpr std::string_view kHolder = "key \"chat_template\"";
    if (string.last_key != "name")
      NoteChatTemplate(string.text, kHolder, {string.offset}, findings_);
    LintChatTemplate(string.text, kHolder, {string.offset}, findings_);
  }

  // Keys such as "tokenizer_file" often keep a path from the machine that
  // saved them, but transformers replaces those with the folder's own files.
  bool IsPath(const JsonString& string) const {
    return IsOneOf(string.outer_key,
                   {"fast_tokenizer_files", "configuration_files",
                    "transformers_weights", "init_inputs"}) ||
           (lists_modules_ && string.outer_key == "path");
  }

  bool Contain(const JsonString& path, std::string_view key) {
    const absl::Status contained = CheckRelativePath(path.text);
    return contained.ok() ||
           findings_.Add(At(Within(absl::StrCat("key ", Quote(key)), contained),
                            {path.offset}));
  }

  // from_pretrained() loads an adapter's base without being asked to.
  void VisitBase(const JsonString& base) {
    if (base.text.empty() || !Contain(base, base.outer_key)) return;
    findings_.Add(rules::kBaseModel,
                  absl::StrCat("loading this adapter also loads ",
                               Quote(base.text), ", which was not checked"),
                  {base.offset});
  }

  bool NamesCode(const JsonString& string) const {
    const std::string_view text = string.text;
    if (string.last_key == "parent_library")
      return !IsOneOf(PackageOf(text), {"transformers", "diffusers", "peft"});
    if (string.outer_key == "megatron_core") return text != "megatron.core";
    // A name with a slash is a repository of kernels.
    if (string.last_key.ends_with("attn_implementation") ||
        string.outer_key.ends_with("attn_implementation"))
      return absl::StrContains(text, '/');
    if (lists_modules_ && string.outer_key == "type")
      return PackageOf(text) != "sentence_transformers";
    // A component is [library, class], and the library may be any of the
    // pipelines of diffusers, which have no dot in their names.
    return lists_components_ && !string.outer_key.starts_with('_') &&
           (absl::StrContains(text, '.') ||
            !KnownDanger(pickle::Global{.module = text}).empty());
  }

  bool lists_modules_;
  bool lists_components_;
  Findings& findings_;
};

}  // namespace

bool IsConfigurationName(std::string_view name) {
  const auto has = [name](std::string_view word) {
    return absl::StrContainsIgnoreCase(name, word);
  };
  return absl::EndsWithIgnoreCase(name, ".json") &&
         (has("config") || has("chat_template") || has("special_tokens_map") ||
          has("model_index") || absl::EqualsIgnoreCase(name, "modules.json"));
}

void CheckConfiguration(std::string_view name, ByteSpan json,
                        Findings& findings) {
  ConfigurationCheck check(name, findings);
  ForEachJsonString(Cursor(json),
                    [&](const JsonString& string) { check.Visit(string); });
}

}  // namespace tensorgate
