#include "tests/archive/oracles.h"

#include <algorithm>
#include <map>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/rules/common.h"
#include "containers/tar_archive.h"
#include "libdeflate.h"
#include "tests/archive/zip_builder.h"

namespace tensorgate::test {
namespace {

void Require(bool holds, std::string_view law, Unpacked& result) {
  if (!holds && result.violation.empty()) result.violation = law;
}

std::optional<std::string> DecodeAtOnce(std::string_view file,
                                        const ZipMember& member) {
  const std::string_view payload =
      file.substr(member.data_offset, member.compressed_size);
  if (!member.deflated() || payload.empty()) return std::string(payload);
  static libdeflate_decompressor* const decompressor =
      libdeflate_alloc_decompressor();
  std::string out(member.size, '\0');
  if (libdeflate_deflate_decompress(decompressor, payload.data(),
                                    payload.size(), out.data(), out.size(),
                                    nullptr) != LIBDEFLATE_SUCCESS)
    return std::nullopt;
  return out;
}

void RequireApart(std::span<const ZipMember> members, uint64_t file_size,
                  Unpacked& result) {
  std::map<uint64_t, uint64_t> ends;
  for (const ZipMember& member : members) {
    if (member.data_offset == 0) continue;
    Require(ends.emplace(member.header_offset,
                         member.data_offset + member.compressed_size)
                .second,
            "members start apart", result);
  }
  uint64_t covered = 0;
  for (const auto& [begin, end] : ends) {
    Require(covered <= begin && begin < end && end <= file_size,
            "members lie apart and in the file", result);
    covered = end;
  }
}

void ReadMembers(ZipArchive& archive, std::string_view file, Unpacked& result) {
  std::vector<bool> damaged(archive.members().size());
  archive.Verify(1, [&](const ZipMember& member) {
    damaged[archive.IndexOf(member)] = true;
    return std::nullopt;
  });
  const bool ok = result.findings.verdict() == Verdict::kOk;
  for (const ZipMember& member : archive.members()) {
    Require(!ok || archive.Find(member.name) == &member,
            "a name finds its member", result);
    Arena arena;
    const absl::StatusOr<ByteSpan> bytes =
        archive.Read(member, ZipRole::kExtra, arena);
    if (absl::IsResourceExhausted(bytes.status())) continue;
    if (!bytes.ok()) {
      Require(!ok, "the members of an archive that is ok can be read", result);
      continue;
    }
    const std::string_view text = AsText(*bytes);
    Require(DecodeAtOnce(file, member) == text, "both libraries inflate alike",
            result);
    const bool intact = (text.empty() ? 0 : CrcOf(text)) == member.crc;
    Require(damaged[archive.IndexOf(member)] != intact,
            "verifying finds exactly the wrong CRCs", result);
    result.members.emplace_back(member.name, text);
  }
}

Unpacked ListTar(std::string_view bytes) {
  Unpacked result;
  Arena arena;
  Budget budget(kArchiveLimits);
  const TarArchive archive = TarArchive::Open(MemorySource(AsBytes(bytes)),
                                              arena, budget, result.findings);
  uint64_t covered = 0;
  for (const TarMember& member : archive.members()) {
    Require(member.data_offset > covered &&
                member.data_offset % kTarBlockBytes == 0 &&
                member.size <= bytes.size() - member.data_offset,
            "members are aligned, in order and in the file", result);
    Require(archive.Find(member.name) >= &member,
            "a name finds its last member", result);
    covered = member.end();
    result.members.emplace_back(member.name,
                                bytes.substr(member.data_offset, member.size));
  }
  Require(!result.findings.Has(rules::kInternalError), "no internal error",
          result);
  return result;
}

}  // namespace

std::string Unpacked::rules() const {
  std::vector<std::string_view> ids;
  for (const Finding& finding : findings.list()) {
    if (std::ranges::count(ids, finding.rule->id) == 0)
      ids.push_back(finding.rule->id);
  }
  return absl::StrJoin(ids, " ");
}

Unpacked UnpackZip(std::string_view bytes, ZipNames names) {
  Unpacked result;
  const MemorySource source(AsBytes(bytes));
  Arena arena;
  Budget budget(kArchiveLimits);
  budget.AddInput(bytes.size());
  absl::StatusOr<ZipArchive> archive =
      ZipArchive::Open(source, arena, budget, result.findings);
  if (archive.ok()) {
    if (const absl::Status named = archive->CheckNames(names); !named.ok())
      archive = named;
  }
  result.findings.Add(archive.status());
  if (archive.ok()) {
    RequireApart(archive->members(), bytes.size(), result);
    if (result.violation.empty()) ReadMembers(*archive, bytes, result);
  }
  Require(!result.findings.Has(rules::kInternalError), "no internal error",
          result);
  return result;
}

Unpacked UnpackTar(std::string_view bytes) {
  Unpacked result = ListTar(bytes);
  if (result.findings.verdict() != Verdict::kOk) return result;
  std::string again;
  for (const auto& [name, data] : result.members)
    again += TarEntry("x", PaxRecord("path", name), 'x') + TarEntry("x", data);
  const Unpacked second = ListTar(again);
  Require(second.members == result.members ||
              second.findings.Has(rules::kOverLimit),
          "members survive being written again", result);
  return result;
}

void FixTarChecksum(std::string& bytes, size_t offset) {
  bytes.replace(offset + 148, 8, 8, ' ');
  unsigned sum = 0;
  for (const uint8_t byte : AsBytes(bytes).subspan(offset, kTarBlockBytes))
    sum += byte;
  bytes.replace(offset + 148, 7, absl::StrFormat("%06o", sum) + '\0');
}

std::string TarBlock(std::string_view name, std::string_view size, char type,
                     std::string_view prefix) {
  std::string block(kTarBlockBytes, '\0');
  block.replace(0, name.size(), name);
  block.replace(124, size.size(), size);
  block[156] = type;
  if (!prefix.empty()) block.replace(257, 5, "ustar");
  block.replace(345, prefix.size(), prefix);
  FixTarChecksum(block, 0);
  return block;
}

std::string TarEntry(std::string_view name, std::string_view data, char type) {
  return absl::StrCat(
      TarBlock(name, absl::StrFormat("%011o", data.size()), type), data,
      std::string(-data.size() % kTarBlockBytes, '\0'));
}

std::string PaxRecord(std::string_view key, std::string_view value) {
  return absl::StrFormat("%010d %s=%s\n", 13 + key.size() + value.size(), key,
                         value);
}

}  // namespace tensorgate::test
