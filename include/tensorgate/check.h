#ifndef TENSORGATE_CHECK_H_
#define TENSORGATE_CHECK_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <atomic>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tensorgate/options.h"
#include "tensorgate/report.h"

namespace tensorgate {

// Called from any of the working threads, but by one at a time. The total may
// grow. Returning false cancels the work.
using ByteProgress =
    std::function<bool(uint64_t bytes_done, uint64_t bytes_total)>;

// A line of a checksums file.
struct Checksum {
  // Relative to `folder`; failing that, to the working folder or to the one
  // that is checked.
  std::string name;
  // 64 hex digits.
  std::string sha256;
  std::string folder;
  // The name as `sha256sum -c` reads it, if `name` differs by forgiving stray
  // blanks, a `*` or Windows' backslashes. It is used if such a file exists.
  std::string exact_name;
};

// Reads what `sha256sum` writes, with or without `--tag`.
absl::StatusOr<std::vector<Checksum>> ReadChecksums(const std::string& path);

struct CheckOptions {
  OpenOptions open;
  // Skip the checksums of the format and of the Hugging Face cache, which take
  // reading tensor payloads. What is asked for below is still done.
  bool quick = false;
  // Report NaN, infinity and all-zero tails.
  bool values = false;
  // In hex. If set, the path must name a file with this digest.
  std::string sha256;
  // If there are any, every model must be among them, and a folder must hold
  // every file that they name.
  std::vector<Checksum> checksums;
  // Globs for the files in a folder. One without a slash matches any step of a
  // path, and one with a slash matches from the folder down. A file that
  // `exclude` keeps out is still held to its line in `checksums`.
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  // What is left when either cancels is `unchecked`.
  ByteProgress progress;
  const std::atomic<bool>* cancel = nullptr;
  // Keep the text of chat templates in their findings, up to an eighth of the
  // memory limit in all.
  bool keep_templates = false;
};

// Checks a model, or every model beneath a folder: all that Open() validates,
// and the checksums. It cannot fail: whatever goes wrong is a finding. A file
// gives exactly one entry, and a folder's entries are sorted by path.
Report Check(const std::string& path, const CheckOptions& options = {});

// The same for several paths, in their order. A file that belongs to another
// one's model is reported with that model.
Report CheckAll(std::span<const std::string> paths,
                const CheckOptions& options = {});

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_CHECK_H_
