#include "check/digests_at_hand.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/ambient.h"
#include "base/opened_file.h"
#include "base/slice.h"
#include "io/file_source.h"
#include "io/hub_cache.h"
#include "io/real_path.h"
#include "io/remote/remote_call.h"
#include "parsers/store/download_record.h"
#include "parsers/store/manifest.h"

namespace tensorgate {
namespace {

constexpr std::string_view kRecords = ".cache/huggingface/download/";

// The Hub's ETag is the SHA-256 of a large file and the Git hash of a small
// one. Another server may send anything, such as an MD5 or a version number.
std::optional<ExpectedDigest> DigestInEtag(std::string_view etag,
                                           std::string_view witness) {
  constexpr size_t kGitDigits = 40;
  constexpr size_t kSha256Digits = 64;
  if ((etag.size() != kGitDigits && etag.size() != kSha256Digits) ||
      !std::ranges::all_of(etag, absl::ascii_isxdigit))
    return std::nullopt;
  return ExpectedDigest{absl::AsciiStrToLower(etag), witness,
                        etag.size() == kGitDigits ? Hash::kGit : Hash::kSha256};
}

// A cache names each blob by its ETag. Other programs have folders of blobs
// too, as does the store that repositories share, with other kinds of digest.
std::optional<ExpectedDigest> DigestInCachePath(std::string_view path) {
  if (!IsCacheBlob(path) || BaseName(ParentFolder(path)) != "blobs")
    return std::nullopt;
  if (!IsInNamedRepository(path) &&
      !Exists(absl::StrCat(CacheRepositoryOf(path), "/snapshots")))
    return std::nullopt;
  return DigestInEtag(BaseName(path), "the name of its cache blob");
}

// huggingface_hub discards a record that it cannot read, so we ignore one too.
// No link is followed, since it could lead anywhere.
std::optional<ExpectedDigest> ReadRecord(const std::string& path,
                                         const FoundFile& file) {
  const absl::StatusOr<OpenedFile> opened = OpenRealPath(path);
  if (!opened.ok()) return std::nullopt;
  std::array<uint8_t, 1024> buffer;
  const std::optional<DownloadRecord> record = ParseDownloadRecord(
      AsText(opened->source->ReadUpTo(0, buffer).value_or(ByteSpan())));
  const std::optional<FileStamp> stamp = StampAt(file.real_path);
  if (!record || !stamp) return std::nullopt;
  std::optional<ExpectedDigest> digest =
      DigestInEtag(record->etag, "the record of its download");
  if (!digest) return std::nullopt;
  // huggingface_hub allows a second more, but a script may well patch a file
  // within a second of downloading it.
  const auto [seconds, nanoseconds] = stamp->modified;
  // A remote file has no time, and a download of it would be newer.
  digest->outdated =
      CurrentAmbient().remote != nullptr ||
      static_cast<double>(seconds) + static_cast<double>(nanoseconds) / 1e9 >
          record->seconds;
  return digest;
}

}  // namespace

std::set<Hash> KindsFor(std::span<const ExpectedDigest> expected) {
  std::set<Hash> kinds;
  for (const ExpectedDigest& digest : expected) kinds.insert(digest.kind);
  if (kinds.contains(Hash::kGit)) kinds.insert(Hash::kSha1);
  return kinds;
}

std::optional<ExpectedDigest> DigestInStorePath(std::string_view path) {
  std::string name(BaseName(path));
  std::string_view folder = ParentFolder(path);
  if (BaseName(folder) != "blobs") {
    name = absl::StrCat(BaseName(folder), ":", name);
    folder = ParentFolder(folder);
  }
  if (BaseName(folder) != "blobs") return std::nullopt;
  const std::optional<BlobDigest> digest = ParseBlobDigest(name);
  if (!digest ||
      (digest->algorithm != "sha256" && digest->algorithm != "sha512"))
    return std::nullopt;
  return ExpectedDigest{
      absl::AsciiStrToLower(digest->encoded), "its name in the store",
      digest->algorithm == "sha256" ? Hash::kSha256 : Hash::kSha512};
}

std::vector<ExpectedDigest> DigestsInNames(const FoundFile& file) {
  std::vector<ExpectedDigest> digests;
  const auto add = [&](std::optional<ExpectedDigest> digest) {
    if (digest &&
        std::ranges::count(digests, digest->hex, &ExpectedDigest::hex) == 0)
      digests.push_back(*std::move(digest));
  };
  for (const std::string& step : LinkChain(file.location)) {
    add(DigestInCachePath(step));
    add(DigestInStorePath(step));
  }
  // The folder of blobs may be a link to one with another name.
  add(DigestInStorePath(file.path));
  return digests;
}

std::vector<ExpectedDigest> DigestsInListing(std::string_view real_path) {
  std::vector<ExpectedDigest> digests;
  const RemoteCall* remote = CurrentAmbient().remote;
  const RemoteFile* file =
      remote != nullptr ? remote->Listed(real_path) : nullptr;
  if (file == nullptr) return digests;
  for (const auto& [hex, kind] : {std::pair(file->sha256, Hash::kSha256),
                                  std::pair(file->git_hash, Hash::kGit)}) {
    if (!hex.empty())
      digests.push_back({absl::AsciiStrToLower(hex), "the listing", kind});
  }
  return digests;
}

std::vector<ExpectedDigest> DownloadRecords::Of(const FoundFile& file) {
  std::vector<ExpectedDigest> digests;
  if (!file.fault.ok()) return digests;
  for (const size_t length : DestinationsOf(FolderPrefix(file.location))) {
    const std::string path =
        absl::StrCat(Prefix(file.location, length), kRecords,
                     DropPrefix(file.location, length), ".metadata");
    if (std::optional<ExpectedDigest> digest = ReadRecord(path, file))
      digests.push_back(*std::move(digest));
  }
  return digests;
}

const std::vector<size_t>& DownloadRecords::DestinationsOf(
    std::string_view folder) {
  // Each costs a look-up for every file below it. The outermost are kept, so
  // that a download cannot hide its own records by holding others.
  constexpr size_t kMostNested = 4;
  std::vector<std::string_view> unknown;
  while (!folder.empty() && !destinations_.contains(folder)) {
    unknown.push_back(folder);
    folder = FolderPrefix(DropSuffix(folder, 1));
  }
  const std::vector<size_t>* above = &destinations_[folder];
  for (; !unknown.empty(); unknown.pop_back()) {
    std::vector<size_t>& here = destinations_[unknown.back()];
    here = *above;
    if (here.size() < kMostNested &&
        IsFolder(absl::StrCat(unknown.back(), kRecords)))
      here.push_back(unknown.back().size());
    above = &here;
  }
  return *above;
}

}  // namespace tensorgate
