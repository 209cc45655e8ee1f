#include "check/shard_names.h"

#include <charconv>
#include <system_error>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/opened_file.h"
#include "base/rules/folder.h"
#include "base/slice.h"
#include "tensorgate/text.h"

namespace tensorgate {

std::optional<ShardName> ParseShardName(std::string_view path) {
  constexpr std::string_view kOf = "-of-";
  const size_t of = path.rfind(kOf);
  if (of == std::string_view::npos || of < FolderPrefix(path).size())
    return std::nullopt;
  const size_t number = Prefix(path, of).find_last_not_of("0123456789") + 1;
  const std::string_view rest = DropPrefix(path, of + kOf.size());
  uint64_t count = 0;
  if (number == of ||
      std::from_chars(rest.data(), rest.data() + rest.size(), count).ec !=
          std::errc())
    return std::nullopt;
  return ShardName{absl::StrCat(Prefix(path, number), DropPrefix(path, of)),
                   count};
}

void WarnOfIncompleteSets(std::span<Entry> entries) {
  absl::flat_hash_map<std::string, uint64_t> present;
  for (const Entry& entry : entries) {
    if (const std::optional<ShardName> name =
            ParseShardName(entry.file.location))
      ++present[name->set];
  }
  for (Entry& entry : entries) {
    if (entry.state != Entry::State::kChecked || entry.file.named ||
        entry.names_files || entry.report.verdict != Verdict::kOk)
      continue;
    const std::optional<ShardName> name = ParseShardName(entry.file.location);
    if (!name || present[name->set] >= name->count) continue;
    entry.Add(
        Fault(rules::kIncompleteShards,
              absl::StrCat("the name promises ", Count(name->count, "shard"),
                           ", but the folder has ", present[name->set])));
    present[name->set] = name->count;  // Once for each set.
  }
}

}  // namespace tensorgate
