#include <utility>

#include "base/fault.h"
#include "base/status_macros.h"
#include "io/file_source.h"
#include "parsers/checksums/checksums.h"
#include "tensorgate/check.h"

namespace tensorgate {
namespace {

absl::StatusOr<std::vector<ChecksumLine>> ReadLines(const std::string& path) {
  ASSIGN_OR_RETURN(const OpenedFile file, OpenFile(path));
  Budget budget({});
  Arena arena;
  ASSIGN_OR_RETURN(const ByteSpan text,
                   file.source->Fetch(0, file.source->size(), arena, budget,
                                      "the checksums"));
  return ParseChecksums(text, budget);
}

}  // namespace

absl::StatusOr<std::vector<Checksum>> ReadChecksums(const std::string& path) {
  absl::StatusOr<std::vector<ChecksumLine>> lines = ReadLines(path);
  if (!lines.ok()) return Located(path, lines.status());
  std::vector<Checksum> checksums;
  for (ChecksumLine& line : *lines) {
    checksums.push_back({std::move(line.name), std::move(line.sha256),
                         std::string(FolderPrefix(path)),
                         std::move(line.exact_name)});
  }
  return checksums;
}

}  // namespace tensorgate
