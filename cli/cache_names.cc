#include "cli/cache_names.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace tensorgate::cli {

std::optional<CacheName> FindCacheName(std::string_view path) {
  const std::vector<std::string_view> steps = absl::StrSplit(path, '/');
  for (size_t i = 0; i + 2 < steps.size(); ++i) {
    if (steps[i + 1] != "snapshots") continue;
    std::string_view name = steps[i];
    std::string_view kind;
    if (absl::ConsumePrefix(&name, "datasets--")) {
      kind = "datasets/";
    } else if (absl::ConsumePrefix(&name, "spaces--")) {
      kind = "spaces/";
    } else if (!absl::ConsumePrefix(&name, "models--")) {
      continue;
    }
    const std::string_view revision = steps[i + 2];
    return CacheName{
        {path.begin(), steps[i].begin()},
        absl::StrCat(kind, absl::StrReplaceAll(name, {{"--", "/"}})),
        revision,
        {revision.end(), path.end()}};
  }
  return std::nullopt;
}

std::string ShortPath(std::string_view path,
                      std::span<const std::string> given) {
  // As many digits as Git shows for a large repository.
  constexpr size_t kRevisionDigits = 12;
  const std::optional<CacheName> name = FindCacheName(path);
  if (!name) return std::string(path);
  size_t known = 0;
  for (const std::string& start : given) {
    if (path.starts_with(start)) known = std::max(known, start.size());
  }
  const std::string_view steps =
      name->cache.substr(std::min(known, name->cache.size()));
  return absl::StrCat(absl::StripPrefix(steps, "/"), name->repository, "@",
                      name->revision.substr(0, kRevisionDigits), name->file);
}

}  // namespace tensorgate::cli
