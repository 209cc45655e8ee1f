// Links and indexes let a folder name one file any number of times, and each
// model has an allowance of its own. This bounds what they spend on it
// together.
#ifndef TENSORGATE_LOADERS_REPEATS_H_
#define TENSORGATE_LOADERS_REPEATS_H_

#include <cstdint>
#include <mutex>
#include <optional>

#include "absl/status/status.h"
#include "base/shared_map.h"
#include "base/source.h"
#include "base/work.h"
#include "tensorgate/options.h"

namespace tensorgate {

// One for a check, whose threads share it. A file without a stamp is new each
// time.
class Repeats {
 public:
  using File = std::optional<FileStamp>;

  explicit Repeats(const Limits& limits) : limits_(limits) {}

  // Fails once the repeats have cost more than one model of this file may.
  absl::Status CheckAllowed(const File& file);
  // `work` is what one look at the file spent and earned.
  void NoteLook(const File& file, WorkTotals work);

  // Whether its payloads have been found intact, as a shard.
  bool IsVerified(const File& file);
  void NoteVerified(const File& file);

 private:
  struct Record {
    uint64_t costliest = 0;
    // Of all the other looks.
    uint64_t repeated = 0;
    uint64_t earned = 0;
    bool verified = false;
  };

  Record Find(const File& file);

  const Limits limits_;
  std::mutex mutex_;
  SharedMap<FileStamp, Record> records_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_REPEATS_H_
