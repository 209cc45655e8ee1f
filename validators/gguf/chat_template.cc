#include "validators/gguf/chat_template.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "tensorgate/text.h"
#include "validators/chat_template.h"

namespace tensorgate {

void CheckChatTemplates(const GgufArrays& arrays, const GgufEntry& entry,
                        Findings& findings) {
  // llama-cpp-python takes every key with this prefix for a template.
  if (!entry.key.starts_with("tokenizer.chat_template")) return;
  const std::string holder = absl::StrCat("key ", Quote(entry.key));
  const auto lint = [&](std::string_view jinja) {
    LintChatTemplate(jinja, holder, {entry.declared_at}, findings);
  };
  if (const absl::StatusOr<std::string_view> jinja = entry.value.AsString();
      jinja.ok()) {
    NoteChatTemplate(*jinja, holder, {entry.declared_at}, findings);
    lint(*jinja);
  }
  for (const GgufArray& array : arrays.Within(entry.value)) {
    for (const GgufStringRun& run : arrays.RunsOf(array))
      arrays.ForEachString(run, lint);
  }
}

}  // namespace tensorgate
