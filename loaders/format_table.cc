#include "loaders/format_table.h"

#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/opened_file.h"
#include "base/slice.h"

namespace tensorgate {
namespace {

const Format* Best(std::string_view path,
                   absl::FunctionRef<Match(const Format&)> match_of) {
  const Format* named = nullptr;
  for (const Format* format : AllFormats()) {
    const Match match = match_of(*format);
    if (match == Match::kYes) return format;
    if (match == Match::kIfNamedSo && named == nullptr &&
        HasExtensionOf(*format, path))
      named = format;
  }
  return named;
}

}  // namespace

bool HasExtension(std::string_view path, std::string_view extensions) {
  for (const std::string_view extension :
       absl::StrSplit(extensions, ' ', absl::SkipEmpty())) {
    const size_t star = extension.find('*');
    if (absl::EndsWithIgnoreCase(path, DropPrefix(extension, star + 1)) &&
        (star == std::string_view::npos ||
         absl::StrContainsIgnoreCase(BaseName(path), Prefix(extension, star))))
      return true;
  }
  return false;
}

bool HasExtensionOf(const Format& format, std::string_view path) {
  return HasExtension(path, format.extensions);
}

const Format* FormatClaimedBy(std::string_view path) {
  for (const Format* format : AllFormats()) {
    if (HasExtensionOf(*format, path)) return format;
  }
  return nullptr;
}

bool HasModelExtension(std::string_view path) {
  return absl::EndsWithIgnoreCase(path, ".bin") ||
         FormatClaimedBy(path) != nullptr;
}

bool IsMetadataOfOneRank(std::string_view path) {
  if (!absl::ConsumeSuffix(&path, ".metadata")) return false;
  return Prefix(path, path.find_last_not_of("0123456789") + 1).ends_with("__");
}

bool IsNamedLikeMetadata(std::string_view path) {
  return BaseName(path) == ".metadata" || IsMetadataOfOneRank(path);
}

bool HasPicklesName(std::string_view path) {
  if (IsNamedLikeMetadata(path)) return true;
  const bool is_packed =
      HasExtension(path, ".z .gz .bz2 .xz .lzma .lz4 .zst .tar .zip");
  if (is_packed) path = Prefix(path, path.rfind('.'));
  return HasExtension(path, ".sav .pt .pth .ckpt .pkl .pickle .joblib .dill");
}

bool IsNamedLikeArchive(std::string_view path) {
  return HasExtension(
      path, ".zip .mar .tar .tar.gz .tgz .bz2 .tbz2 .xz .txz .lzma .lz4 .zst");
}

bool IsNamedLikeModel(std::string_view path) {
  return HasModelExtension(path) || HasPicklesName(path);
}

const Format* DetectFormat(const Probe& probe, std::string_view path) {
  return Best(path, [&](const Format& format) {
    return format.match != nullptr ? format.match(probe) : Match::kNo;
  });
}

const Format* DetectFormatIn(const Format& container, const Probe& probe,
                             Container* members, std::string_view path) {
  return Best(path, [&](const Format& format) {
    return format.container == &container ? format.match_members(probe, members)
                                          : Match::kNo;
  });
}

}  // namespace tensorgate
