#ifndef TENSORGATE_REPORT_H_
#define TENSORGATE_REPORT_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tensorgate/rule.h"

namespace tensorgate {

struct Finding {
  const Rule* rule = nullptr;
  // The rule's severity, unless an option lowered it.
  Severity severity = Severity::kError;
  // Safe to print: text from the file is escaped and shortened.
  std::string message;
  std::optional<uint64_t> offset;
  // The name as stored, unescaped. It and `member` are cut after 4 KiB.
  std::optional<std::string> tensor;
  // The shard or data file that `offset` counts in. Empty for the model's own.
  std::string file;
  // How many times it occurred; repeats are merged.
  uint64_t count = 1;
  // The archive's member that it is about, unescaped. A member of a member is
  // "outer/inner". `offset` still counts in the file.
  std::string member;
  // The globals that it is about, unescaped and as "module.name". A model's
  // findings name at most 1,000, and none of 512 bytes or more.
  std::vector<std::string> globals;
  // The chat template that it is about, unescaped, unless that is over 1 MiB.
  // A check keeps it only with `keep_templates`.
  std::string chat_template;
  // The reason, unescaped, if a lock waives it.
  std::string waiver;
};

// One line without the path: `byte 212: tensor "w": message [rule]`.
std::string Describe(const Finding& finding);

// In hex, by "sha256", "sha512", "sha1", "git" or "blake2b".
using FileDigests = std::map<std::string, std::string>;

// The result of checking one model, which may span several files.
struct FileReport {
  std::string path;
  std::string format = "unknown";
  Verdict verdict = Verdict::kOk;
  std::vector<Finding> findings;
  // The shards and data files that belong to it.
  std::vector<std::string> parts;
  uint64_t tensor_count = 0;
  // Of the file at `path`. Only a check sets them: the size if there is such a
  // file, and the digests that it had a reason to compute.
  std::optional<uint64_t> size;
  FileDigests digests;
};

// A file that has no report of its own.
struct OtherFile {
  std::string path;
  uint64_t size = 0;
  FileDigests digests;
};

// What has been fetched from one remote place.
struct RemoteReport {
  std::string path;
  // The commit that all files came from. Empty if the place has none.
  std::string revision;
  // Of the files that were listed or asked for.
  uint64_t bytes_listed = 0;
  uint64_t bytes_fetched = 0;
  // The ranged reads, without the listing or a transport's retries.
  uint64_t requests = 0;
};

struct Report {
  std::vector<FileReport> files;
  // Files in a folder that are not models.
  std::vector<std::string> skipped;
  // The parts of the models, and whatever else was hashed. Sorted by path.
  std::vector<OtherFile> other_files;
  // One for each Remote that was checked, unless it is local.
  std::vector<RemoteReport> remotes;

  // The highest verdict of any file; kUnchecked if there is none.
  Verdict verdict() const;
  bool ok() const { return verdict() == Verdict::kOk; }
};

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_REPORT_H_
