#include "io/remote/remote_call.h"

#include <cerrno>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/ambient.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/remote.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "io/real_path.h"

namespace tensorgate {
namespace {

// No file on disk can lie beneath this.
constexpr std::string_view kRealRoot = "/dev/null/remote";
constexpr size_t kMostFailedFiles = 3;

}  // namespace

void RemoteCall::Run(absl::FunctionRef<void()> work) {
  Ambient ambient = CurrentAmbient();
  ambient.remote = this;
  ambient.keeps_bytes = true;
  RunIn(ambient, work);
}

std::optional<std::string> RemoteCall::Within(std::string_view path) const {
  const std::string& root = listing().root;
  if (IsBeneath(path, kRealRoot)) {
    path = DropPrefix(path, kRealRoot.size());
  } else if (root.empty() ? !path.starts_with('/') : IsBeneath(path, root)) {
    path = DropPrefix(path, root.size());
  } else {
    return std::nullopt;
  }
  std::vector<std::string_view> steps;
  for (const std::string_view step :
       absl::StrSplit(path, '/', absl::SkipEmpty())) {
    if (step != "..") {
      if (step != ".") steps.push_back(step);
    } else if (steps.empty()) {
      return std::nullopt;
    } else {
      steps.pop_back();
    }
  }
  return absl::StrJoin(steps, "/");
}

absl::StatusOr<std::string> RemoteCall::RealPath(std::string_view path) const {
  const std::optional<std::string> within = Within(path);
  if (!within) return SystemFault(ENOENT, "cannot open");
  return within->empty() ? std::string(kRealRoot)
                         : JoinPath(kRealRoot, *within);
}

absl::StatusOr<const RemoteTree::File*> RemoteCall::Find(
    const std::string& path) {
  if (!tree_.MayBeUnlisted(path)) return tree_.FindKnown(path);
  const RemoteTree::File* file = nullptr;
  RETURN_IF_ERROR(Attempt(path, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(file, tree_.Find(path));
    return absl::OkStatus();
  }));
  return file;
}

absl::StatusOr<OpenedFile> RemoteCall::Open(const std::string& path) {
  const std::optional<std::string> within = Within(path);
  if (!within) return SystemFault(ENOENT, "cannot open");
  if (tree_.IsFolder(*within))
    return Fault(rules::kNotRegularFile, "is a folder, not a regular file");
  ASSIGN_OR_RETURN(const RemoteTree::File* const file, Find(*within));
  if (file == nullptr) return SystemFault(ENOENT, "cannot open");
  return OpenedFile{.path = path,
                    .source = file->source,
                    .real_path = JoinPath(kRealRoot, *within),
                    .stamp = file->source->Stamp()};
}

bool RemoteCall::Stat(std::string_view path, struct stat& facts) {
  facts = {};
  if (const std::optional<std::string> within = Within(path)) {
    if (tree_.IsFolder(*within)) {
      facts.st_mode = S_IFDIR;
    } else if (const auto* file = path.ends_with('/')
                                      ? nullptr
                                      : Find(*within).value_or(nullptr)) {
      facts.st_mode = S_IFREG;
      facts.st_size = static_cast<off_t>(file->listed.size);
    }
  }
  errno = ENOENT;
  return facts.st_mode != 0;
}

std::vector<std::string> RemoteCall::NamesIn(std::string_view folder) const {
  const std::optional<std::string> within = Within(folder);
  return within ? tree_.NamesIn(*within) : std::vector<std::string>();
}

const RemoteFile* RemoteCall::Listed(std::string_view path) const {
  const std::optional<std::string> within = Within(path);
  const RemoteTree::File* file = within ? tree_.FindKnown(*within) : nullptr;
  return file != nullptr ? &file->listed : nullptr;
}

absl::Status RemoteCall::Attempt(const std::string& path,
                                 absl::FunctionRef<absl::Status()> fetch) {
  absl::Status status = ResultWithLock(mutex_, [&] {
    if (const auto known = failures_.find(path); known != failures_.end())
      return known->second;
    return failures_.size() < kMostFailedFiles
               ? absl::OkStatus()
               : Fault(rules::kFetchFailed,
                       "not fetched, since other files have failed");
  });
  if (status.ok()) status = fetch();
  if (!status.ok())
    WithLock(mutex_, [&] { failures_.try_emplace(path, status); });
  return status;
}

}  // namespace tensorgate
