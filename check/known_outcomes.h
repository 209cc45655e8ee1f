#ifndef TENSORGATE_CHECK_KNOWN_OUTCOMES_H_
#define TENSORGATE_CHECK_KNOWN_OUTCOMES_H_

#include <mutex>
#include <optional>
#include <string>
#include <tuple>

#include "base/opened_file.h"
#include "base/shared_map.h"
#include "check/entry.h"
#include "loaders/load_context.h"

namespace tensorgate {

// What loading has shown of the files that have several names, so that each is
// loaded once. Any number of threads may use one.
class KnownOutcomes {
 public:
  // Its report has the path of `file`.
  std::optional<Outcome> Find(const OpenedFile& file);
  // Keeps the outcome if it holds for the file's other names.
  void Note(const OpenedFile& file, const Entry& entry);

 private:
  // The file, and all that loaders make of its name.
  using Key = std::tuple<FileStamp, std::string, bool>;
  static Key KeyOf(const OpenedFile& file);

  std::mutex mutex_;
  SharedMap<Key, Outcome> outcomes_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_KNOWN_OUTCOMES_H_
