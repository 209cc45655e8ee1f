#include "loaders/archive/tar_archive.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/checked.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/record_reader.h"
#include "base/rules/archive.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"
#include "validators/member_name.h"

namespace tensorgate {
namespace {

constexpr std::string_view kMemory = "memory for the TAR members";

uint64_t WholeBlocks(uint64_t size) {
  return CheckedU64(size).RoundUp(kTarBlockBytes).Saturated();
}

bool AllZero(ByteSpan bytes) {
  return std::ranges::all_of(bytes, [](uint8_t byte) { return byte == 0; });
}

std::string_view PlainName(std::string_view name) {
  while (absl::ConsumePrefix(&name, "./")) {
  }
  while (name.size() > 1 && absl::ConsumeSuffix(&name, "/")) {
  }
  return name;
}

}  // namespace

class TarArchive::Walk {
 public:
  Walk(TarArchive& archive, const Source& source, Arena& arena, Budget& budget,
       Findings& findings)
      : archive_(archive),
        source_(source),
        reader_(source, 0, source.size(), budget),
        arena_(arena),
        budget_(budget),
        findings_(findings) {}

  absl::Status Run() {
    while (true) {
      ASSIGN_OR_RETURN(const bool ended,
                       NextAreZeros(kTarBlockBytes, /*consume=*/false));
      if (ended) break;
      RETURN_IF_ERROR(ReadHeader());
    }
    if (extended_) {
      return Fault(rules::kTruncated,
                   "truncated: the archive stops after an extended header",
                   {reader_.offset()});
    }
    return CheckPadding();
  }

 private:
  absl::StatusOr<bool> NextAreZeros(uint64_t length, bool consume) {
    return reader_.Next([&](Cursor& in) -> absl::StatusOr<bool> {
      Cursor ahead = in;
      ASSIGN_OR_RETURN(
          const ByteSpan bytes,
          (consume ? in : ahead)
              .ReadBytes(std::min(length, in.remaining()), "a TAR block"));
      return AllZero(bytes);
    });
  }

  absl::Status CheckPadding() {
    const uint64_t end = reader_.offset();
    while (reader_.remaining() != 0) {
      ASSIGN_OR_RETURN(const bool zeros,
                       NextAreZeros(64 << 10, /*consume=*/true));
      if (zeros) continue;
      findings_.Add(rules::kUnaccountedBytes,
                    absl::StrCat("the ", Count(source_.size() - end, "byte"),
                                 " after the last member are not all padding"),
                    {end});
      break;
    }
    return absl::OkStatus();
  }

  absl::Status ReadHeader() {
    const uint64_t offset = reader_.offset();
    ASSIGN_OR_RETURN(const TarHeader header, reader_.Next(ParseTarHeader));
    if (header.kind >= TarKind::kLongName) return ReadExtension(header);
    RETURN_IF_ERROR(ReadMember(header, offset));
    pending_ = {};
    extended_ = false;
    return absl::OkStatus();
  }

  // tarfile applies a run of extended headers from the last to the first, so
  // the first to set a field wins.
  absl::Status ReadExtension(const TarHeader& header) {
    const uint64_t offset = reader_.offset();
    const uint64_t length = WholeBlocks(header.size);
    RETURN_IF_ERROR(reader_.Skip(length, "an extended header"));
    ASSIGN_OR_RETURN(const ByteSpan bytes,
                     source_.Fetch(offset, length, arena_, budget_, kMemory));
    extended_ = true;
    TarOverrides own;
    if (header.kind == TarKind::kLongName) own.name = UntilNul(AsText(bytes));
    if (header.kind == TarKind::kPax) {
      ASSIGN_OR_RETURN(own, ParsePaxRecords(Cursor(bytes, offset), global_));
    }
    if (header.kind == TarKind::kGlobalPax) {
      ASSIGN_OR_RETURN(global_,
                       ParsePaxRecords(Cursor(bytes, offset), global_));
      if (global_.size) {
        return Fault(rules::kTarStructure,
                     "a global PAX header sets a size, so readers disagree on "
                     "where members end",
                     {offset});
      }
    }
    if (!pending_.name) pending_.name = own.name;
    if (!pending_.size) pending_.size = own.size;
    pending_.sparse |= own.sparse;
    return absl::OkStatus();
  }

  // A copy even of an override: a global one may name every member, and the
  // budget then bounds the time spent on it.
  absl::StatusOr<std::string_view> NameOf(const TarHeader& header) {
    if (pending_.name) return arena_.Copy(*pending_.name, budget_);
    if (global_.name) return arena_.Copy(*global_.name, budget_);
    return arena_.Copy(
        absl::StrCat(header.prefix, header.prefix.empty() ? "" : "/",
                     header.name),
        budget_);
  }

  absl::Status ReadMember(const TarHeader& header, uint64_t offset) {
    ASSIGN_OR_RETURN(const std::string_view name, NameOf(header));
    const TarMember member{.name = PlainName(name),
                           .header_offset = offset,
                           .data_offset = reader_.offset(),
                           .size = pending_.size.value_or(header.size)};
    const std::string label = absl::StrCat("member ", Quote(member.name));
    if (header.kind == TarKind::kSparse || pending_.sparse || global_.sparse) {
      return Fault(rules::kTarSparse, absl::StrCat(label, " is a sparse file"),
                   {offset});
    }
    if (header.folder_by_name && extended_ && member.size != 0) {
      return Fault(
          rules::kTarStructure,
          absl::StrCat(
              label,
              " is a folder to some versions of Python and a file to others"),
          {offset});
    }
    findings_.Add(CheckMemberName(member.name, offset));
    if (header.kind == TarKind::kLink || header.kind == TarKind::kDevice) {
      findings_.Add(rules::kTarLink,
                    absl::StrCat(label, header.kind == TarKind::kLink
                                            ? " is a link"
                                            : " is a device or a pipe"),
                    {offset});
    }
    RETURN_IF_ERROR(Index(member, header.kind));
    if (header.kind != TarKind::kFile) return absl::OkStatus();
    if (member.size <= reader_.remaining()) {
      RETURN_IF_ERROR(budget_.Append(archive_.members_, member, kMemory));
      archive_.by_name_[member.name] = archive_.members_.size() - 1;
    }
    return reader_.Skip(WholeBlocks(member.size), label);
  }

  // Appending to an archive repeats its folders, which harms nobody.
  absl::Status Index(const TarMember& member, TarKind kind) {
    constexpr uint64_t kBytesPerName = 128;
    RETURN_IF_ERROR(budget_.Charge(kBytesPerName, kMemory));
    const auto [earlier, is_new] = kinds_.try_emplace(member.name, kind);
    if (!is_new &&
        (kind != TarKind::kFolder || earlier->second != TarKind::kFolder)) {
      findings_.Add(rules::kDuplicateName,
                    absl::StrCat("duplicate member ", Quote(member.name)),
                    {member.header_offset});
    }
    return absl::OkStatus();
  }

  TarArchive& archive_;
  const Source& source_;
  RecordReader reader_;
  Arena& arena_;
  Budget& budget_;
  Findings& findings_;
  absl::flat_hash_map<std::string_view, TarKind> kinds_;
  TarOverrides global_;
  TarOverrides pending_;
  bool extended_ = false;
};

TarArchive TarArchive::Open(const Source& source, Arena& arena, Budget& budget,
                            Findings& findings) {
  TarArchive archive;
  archive.status_ = Walk(archive, source, arena, budget, findings).Run();
  findings.Add(archive.status_);
  return archive;
}

const TarMember* TarArchive::Find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : &members_[found->second];
}

}  // namespace tensorgate
