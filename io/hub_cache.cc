#include "io/hub_cache.h"

#include <sys/stat.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/opened_file.h"
#include "io/real_path.h"

namespace tensorgate {
namespace {

constexpr size_t kGitDigits = 40;
constexpr size_t kSha256Digits = 64;

bool IsHex(std::string_view name, size_t digits) {
  return name.size() == digits &&
         std::ranges::all_of(name, absl::ascii_isxdigit);
}

bool IsNamedLikeRepository(std::string_view folder) {
  constexpr std::string_view kKinds[] = {"models--", "datasets--", "spaces--",
                                         "kernels--"};
  return std::ranges::any_of(kKinds, [folder](std::string_view kind) {
    return BaseName(folder).starts_with(kind);
  });
}

// Other programs have folders of blobs too, named by other kinds of digest.
bool IsSha256Blob(std::string_view path) {
  if (!IsHex(BaseName(path), kSha256Digits) ||
      BaseName(ParentFolder(path)) != "blobs")
    return false;
  const std::string_view repository = ParentFolder(ParentFolder(path));
  struct stat facts;
  return IsNamedLikeRepository(repository) ||
         Stat(absl::StrCat(repository, "/snapshots"), Links::kFollow, facts);
}

// huggingface_hub marks the store that it made, and adopts no other folder.
bool IsInSharedStore(std::string_view path, std::string_view cache) {
  const std::string store = absl::StrCat(cache, "/blobs");
  struct stat marker;
  return IsCacheBlob(path) && ParentFolder(ParentFolder(path)) == store &&
         Stat(store + "/.huggingface-shared-blobs", Links::kKeep, marker) &&
         S_ISREG(marker.st_mode);
}

}  // namespace

std::string_view CacheRepositoryOf(std::string_view path) {
  if (IsCacheBlob(path) && BaseName(ParentFolder(path)) == "blobs")
    return ParentFolder(ParentFolder(path));
  // A model may have a folder of this name too, so the repository's name
  // decides first.
  std::string_view innermost;
  for (std::string_view folder = ParentFolder(path); !folder.empty();
       folder = ParentFolder(folder)) {
    if (BaseName(folder) != "snapshots") continue;
    if (IsNamedLikeRepository(ParentFolder(folder)))
      return ParentFolder(folder);
    if (innermost.empty()) innermost = ParentFolder(folder);
  }
  return innermost;
}

bool IsInNamedRepository(std::string_view path) {
  return IsNamedLikeRepository(CacheRepositoryOf(path));
}

bool IsCacheLink(std::string_view link, std::string_view target) {
  const std::string_view repository = CacheRepositoryOf(link);
  if (repository.empty()) return false;
  // Any project can have folders called snapshots and blobs, so the repository
  // or the target must be named as a cache names it.
  const bool is_named = IsNamedLikeRepository(repository);
  if (IsBeneath(target, absl::StrCat(repository, "/blobs")))
    return is_named || IsCacheBlob(target);
  return is_named && IsInSharedStore(target, ParentFolder(repository));
}

bool IsCacheBlob(std::string_view path) {
  const std::string_view name = BaseName(path);
  std::string_view folder = ParentFolder(path);
  if (IsHex(BaseName(folder), 2)) folder = ParentFolder(folder);
  return BaseName(folder) == "blobs" &&
         (IsHex(name, kGitDigits) || IsHex(name, kSha256Digits));
}

std::optional<std::string> BlobSha256(const std::string& location) {
  for (const std::string& step : LinkChain(location)) {
    if (IsSha256Blob(step)) return absl::AsciiStrToLower(BaseName(step));
  }
  return std::nullopt;
}

}  // namespace tensorgate
