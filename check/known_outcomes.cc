#include "check/known_outcomes.h"

#include <string_view>

#include "base/ambient.h"
#include "base/slice.h"
#include "loaders/format_table.h"

namespace tensorgate {

KnownOutcomes::Key KnownOutcomes::KeyOf(const OpenedFile& file) {
  const std::string_view name = BaseName(file.path);
  return {*file.stamp, std::string(DropPrefix(name, name.find('.'))),
          IsNamedLikeModel(file.path)};
}

std::optional<Outcome> KnownOutcomes::Find(const OpenedFile& file) {
  if (!file.stamp) return std::nullopt;
  const Key key = KeyOf(file);
  std::optional<Outcome> outcome;
  WithLock(mutex_, [&] {
    if (const auto found = outcomes_.find(key); found != outcomes_.end())
      outcome = found->second;
  });
  if (outcome) outcome->report.path = file.path;
  return outcome;
}

void KnownOutcomes::Note(const OpenedFile& file, const Entry& entry) {
  const bool has_other_names =
      file.hard_links > 1 || entry.file.location != entry.file.real_path;
  // An archive's name is also that of its content, and parts depend on the
  // folder.
  if (!file.stamp || !has_other_names || entry.format == nullptr ||
      entry.format->open != nullptr || entry.format->parts != Parts::kNone ||
      entry.names_files)
    return;
  const Key key = KeyOf(file);
  WithLock(mutex_, [&] { outcomes_.try_emplace(key, entry.outcome()); });
}

}  // namespace tensorgate
