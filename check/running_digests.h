// Hashes files from the reads that checking them makes anyway, so that the
// payloads of a format with CRCs need not be read a second time.
#ifndef TENSORGATE_CHECK_RUNNING_DIGESTS_H_
#define TENSORGATE_CHECK_RUNNING_DIGESTS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "base/opened_file.h"
#include "io/folder_walk.h"
#include "validators/checksum.h"

namespace tensorgate {

class RunningDigests {
 public:
  explicit RunningDigests(Sharding sharding) : sharding_(sharding) {}

  // Call it for all files before any is read. The rest is for any thread.
  void Anticipate(const FoundFile& file, const std::set<Hash>& kinds);

  // From now on a file that was not anticipated, which is a part that lies
  // outside the walk, gets the digests of its listing and this one.
  void AnticipateOthers(Hash kind) { for_others_ = kind; }

  // The file's source, which also feeds its digests if they were anticipated.
  // This object must outlive it.
  std::shared_ptr<const Source> Feeding(const OpenedFile& file);

  // Ends the feeding. The result has had none, some or all of the file.
  Digester Take(const OpenedFile& file, const std::set<Hash>& kinds);

 private:
  class FeedingSource;
  struct Running {
    uint64_t size = 0;
    std::set<Hash> kinds;
    std::mutex mutex;
    // Empty once it is taken.
    std::optional<Digester> digester;
  };

  // Null unless the file was anticipated with this size.
  Running* Find(const OpenedFile& file);

  const Sharding sharding_;
  std::optional<Hash> for_others_;
  std::mutex mutex_;
  std::map<std::string, Running> by_real_path_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_RUNNING_DIGESTS_H_
