#include "fuzz/bundle.h"

#include <memory>
#include <string>
#include <utility>

#include "absl/strings/str_split.h"
#include "loaders/load.h"

namespace tensorgate::fuzz {

std::vector<std::pair<std::string_view, std::string_view>> FilesOfBundle(
    std::string_view bytes) {
  std::vector<std::pair<std::string_view, std::string_view>> files;
  for (const std::string_view part : absl::StrSplit(bytes, "\n@@file ")) {
    if (files.empty()) {
      files.emplace_back("", part);
    } else {
      files.push_back(absl::StrSplit(part, absl::MaxSplits("@@\n", 1)));
    }
  }
  // Splitting a null view gives no parts at all.
  if (files.empty()) files.emplace_back("", "");
  return files;
}

Bundle SplitBundle(ByteSpan bytes, std::string_view name,
                   const std::shared_ptr<const void>& owner) {
  Bundle bundle;
  for (const auto& [sibling, text] : FilesOfBundle(AsText(bytes))) {
    auto source = std::make_shared<MemorySource>(AsBytes(text), owner);
    if (bundle.main.source == nullptr) {
      bundle.main = {.path = std::string(name), .source = std::move(source)};
    } else {
      bundle.siblings.Add(std::string(sibling), std::move(source));
    }
  }
  bundle.siblings.Add(std::string(name), bundle.main.source);
  return bundle;
}

LoadContext::Result LoadBundle(ByteSpan bytes, std::string_view name,
                               const OpenOptions& options, bool check) {
  const Bundle bundle = SplitBundle(bytes, name);
  return Load(bundle.main, bundle.siblings, options,
              {.verify_payloads = check, .close_siblings = check});
}

}  // namespace tensorgate::fuzz
