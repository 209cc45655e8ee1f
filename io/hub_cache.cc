#include "io/hub_cache.h"

#include <unistd.h>

#include <algorithm>
#include <climits>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/resolver.h"
#include "io/real_path.h"

namespace tensorgate {
namespace {

constexpr size_t kGitDigits = 40;
constexpr size_t kSha256Digits = 64;

std::string_view Parent(std::string_view path) {
  return absl::StripSuffix(FolderPrefix(path), "/");
}

bool IsHex(std::string_view name, size_t digits) {
  return name.size() == digits &&
         std::ranges::all_of(name, absl::ascii_isxdigit);
}

bool IsNamedLikeRepository(std::string_view folder) {
  return absl::StrContains(BaseName(folder), "--");
}

// Other programs have folders of blobs too, named by other kinds of digest.
bool IsSha256Blob(std::string_view path) {
  if (!IsHex(BaseName(path), kSha256Digits) ||
      BaseName(Parent(path)) != "blobs")
    return false;
  const std::string_view repository = Parent(Parent(path));
  return IsNamedLikeRepository(repository) ||
         access(absl::StrCat(repository, "/snapshots").c_str(), F_OK) == 0;
}

// Empty unless `path` is a link.
std::string FollowOnce(const std::string& path) {
  char buffer[PATH_MAX];
  const ssize_t length = readlink(path.c_str(), buffer, sizeof buffer);
  if (length <= 0) return "";
  const std::string_view target(buffer, length);
  return LocationOf(
      absl::StrCat(target.starts_with('/') ? "" : FolderPrefix(path), target));
}

}  // namespace

std::string_view CacheRepositoryOf(std::string_view path) {
  if (IsCacheBlob(path) && BaseName(Parent(path)) == "blobs")
    return Parent(Parent(path));
  // A model may have a folder of this name too, so the repository's name
  // decides first.
  std::string_view innermost;
  for (std::string_view folder = Parent(path); !folder.empty();
       folder = Parent(folder)) {
    if (BaseName(folder) != "snapshots") continue;
    if (IsNamedLikeRepository(Parent(folder))) return Parent(folder);
    if (innermost.empty()) innermost = Parent(folder);
  }
  return innermost;
}

std::optional<std::string> SharedStoreOf(std::string_view path) {
  const std::string_view repository = CacheRepositoryOf(path);
  if (!IsNamedLikeRepository(repository)) return std::nullopt;
  return absl::StrCat(Parent(repository), "/blobs");
}

bool IsCacheBlob(std::string_view path) {
  const std::string_view name = BaseName(path);
  std::string_view folder = Parent(path);
  if (IsHex(BaseName(folder), 2)) folder = Parent(folder);
  return BaseName(folder) == "blobs" &&
         (IsHex(name, kGitDigits) || IsHex(name, kSha256Digits));
}

std::optional<std::string> BlobSha256(const std::string& path) {
  constexpr int kMostLinks = 40;
  std::string step = path;
  for (int links = 0; links <= kMostLinks && !step.empty(); ++links) {
    if (IsSha256Blob(step)) return absl::AsciiStrToLower(BaseName(step));
    step = FollowOnce(step);
  }
  return std::nullopt;
}

}  // namespace tensorgate
