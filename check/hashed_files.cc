#include "check/hashed_files.h"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/ambient.h"
#include "base/parallel.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "io/folder_walk.h"

namespace tensorgate {
namespace {

constexpr std::pair<Hash, std::string_view> kReportedNames[] = {
    {Hash::kSha256, "sha256"},
    {Hash::kSha512, "sha512"},
    {Hash::kGit, "git"},
    {Hash::kSha1, "sha1"},
    {Hash::kBlake2b, "blake2b"}};

// Links to one file share a digest. A link that we refused to follow must not
// get the digest of its target.
std::string_view KeyOf(const FoundFile& file) {
  return file.fault.ok() ? file.real_path : file.location;
}

absl::StatusOr<Digests> ComputeOne(HashedFile& hashed, const Limits& limits,
                                   FileShares& shares) {
  RETURN_IF_ERROR(CheckNotCancelled());
  ASSIGN_OR_RETURN(const OpenedFile opened, OpenFound(*hashed.file));
  hashed.size = opened.source->size();
  Digester digester = shares.running().Take(opened, hashed.kinds);
  absl::Status read;
  RETURN_IF_ERROR(MeteredFor(opened, limits, [&] {
    KeepingBytes(false, [&] {
      read = digester.ReadTo(hashed.size, *Tracked(opened, shares).source);
    });
  }));
  RETURN_IF_ERROR(read);
  return digester.Finish();
}

OtherFile Described(const FoundFile& file, const HashedFile* hashed) {
  if (hashed == nullptr || !hashed->digests.ok()) return {file.path, file.size};
  OtherFile described{file.path, hashed->size};
  for (const auto& [kind, name] : kReportedNames) {
    const auto digest = hashed->digests->find(kind);
    if (digest != hashed->digests->end() && !digest->second.empty())
      described.digests.emplace(name, digest->second);
  }
  return described;
}

}  // namespace

const HashedFile& HashedFiles::Request(const FoundFile& file,
                                       const std::set<Hash>& kinds) {
  HashedFile& hashed =
      files_.try_emplace(KeyOf(file), HashedFile{&file}).first->second;
  hashed.kinds.insert(kinds.begin(), kinds.end());
  shares_.Of(file.real_path, file.size);
  return hashed;
}

void HashedFiles::Compute(const Limits& limits, unsigned threads) {
  std::vector<HashedFile*> queue;
  queue.reserve(files_.size());
  for (auto& [key, hashed] : files_) queue.push_back(&hashed);
  // Start with the largest files, so that the threads finish at about the same
  // time.
  std::ranges::stable_sort(queue, std::greater(), [](const HashedFile* hashed) {
    return hashed->file->size;
  });
  ParallelFor(queue.size(), threads, [&](size_t i) {
    queue[i]->digests = ComputeOne(*queue[i], limits, shares_);
    return absl::OkStatus();
  }).IgnoreError();
}

const HashedFile* HashedFiles::Find(const FoundFile& file) const {
  const auto found = files_.find(KeyOf(file));
  return found == files_.end() ? nullptr : &found->second;
}

void HashedFiles::AddTo(Report& report, std::span<const Entry> entries) const {
  std::map<std::string_view, FileReport*> reported;
  for (FileReport& file : report.files) reported[file.path] = &file;
  std::map<std::string_view, const FoundFile*> others;
  for (const Entry& entry : entries) {
    for (const FoundFile& part : entry.parts) others[part.path] = &part;
    const FoundFile& file = entry.file;
    if (!file.fault.ok()) continue;
    if (const auto own = reported.find(file.path); own == reported.end()) {
      if (Find(file) != nullptr) others[file.path] = &file;
    } else if (!file.named || Exists(file.real_path)) {
      OtherFile described = Described(file, Find(file));
      own->second->size = described.size;
      own->second->digests = std::move(described.digests);
    }
  }
  for (const auto& [path, file] : others) {
    if (!reported.contains(path))
      report.other_files.push_back(Described(*file, Find(*file)));
  }
}

}  // namespace tensorgate
