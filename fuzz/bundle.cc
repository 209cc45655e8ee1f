#include "fuzz/bundle.h"

#include <memory>
#include <string>
#include <utility>

#include "absl/strings/str_split.h"
#include "loaders/load.h"

namespace tensorgate::fuzz {

Bundle SplitBundle(ByteSpan bytes, std::string_view name,
                   const std::shared_ptr<const void>& owner) {
  Bundle bundle;
  for (const std::string_view part :
       absl::StrSplit(AsText(bytes), "\n@@file ")) {
    if (bundle.main.source == nullptr) {
      bundle.main = {
          .path = std::string(name),
          .source = std::make_shared<MemorySource>(AsBytes(part), owner)};
      continue;
    }
    const std::pair<std::string_view, std::string_view> file =
        absl::StrSplit(part, absl::MaxSplits("@@\n", 1));
    bundle.siblings.Add(
        std::string(file.first),
        std::make_shared<MemorySource>(AsBytes(file.second), owner));
  }
  // Splitting a null view gives no parts at all.
  if (bundle.main.source == nullptr) return SplitBundle(AsBytes(""), name);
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
