// What np.savez writes: a ZIP archive with a member NAME.npy for each array.
// np.load (numpy/lib/_npyio_impl.py) takes any member with the magic for an
// array, whatever its name, and gives the bytes of the others.
#include "loaders/numpy/npz_loader.h"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/fault.h"
#include "base/opened_file.h"
#include "base/rules/common.h"
#include "base/rules/numpy.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "containers/zip_archive.h"
#include "containers/zip_names.h"
#include "containers/zip_storage.h"
#include "loaders/archive.h"
#include "loaders/format_table.h"
#include "loaders/members.h"
#include "loaders/numpy/array.h"
#include "loaders/numpy/array_adder.h"
#include "parsers/zip/directory.h"
#include "tensorgate/text.h"
#include "validators/zip/directory.h"

namespace tensorgate {
namespace {

// macOS keeps the attributes of "a.npy" in "__MACOSX/._a.npy".
bool NamesArray(std::string_view name) {
  return name.ends_with(".npy") && !name.starts_with("__MACOSX/");
}

bool NamesCheckpoint(std::string_view name) {
  return absl::EqualsIgnoreCase(BaseName(name), "data.pkl") ||
         absl::EqualsIgnoreCase(BaseName(name), "constants.pkl");
}

bool NamesOtherModel(std::string_view name) {
  return !name.ends_with(".npy") && !NamesCheckpoint(name) &&
         HasModelExtension(name);
}

Match MatchNpz(const Probe& probe, Container* members) {
  // What np.savez writes for no arrays: an end record alone.
  if (AsText(probe.head).starts_with("PK\5\6")) return Match::kYes;
  Cursor in(probe.head);
  const absl::StatusOr<ZipHeader> first = ParseZipLocalHeader(in);
  if (first.ok() && NamesCheckpoint(first->name)) return Match::kNo;
  // skops keeps its arrays beside a schema.
  if (members != nullptr &&
      std::ranges::count(members->zip()->members(), "schema.json",
                         &ZipMember::name) > 0)
    return Match::kNo;
  // A zipped repository may have an array beside its model.
  if (members != nullptr &&
      std::ranges::any_of(members->zip()->members(), NamesOtherModel,
                          &ZipMember::name))
    return Match::kIfNamedSo;
  if (first.ok() && NamesArray(first->name)) return Match::kYes;
  if (members == nullptr) return Match::kIfNamedSo;
  // An archive that was packed by hand may start with a folder or a README.
  const std::span<const ZipMember> all = members->zip()->members();
  return std::ranges::any_of(all, NamesArray, &ZipMember::name) &&
                 std::ranges::none_of(all, NamesCheckpoint, &ZipMember::name)
             ? Match::kYes
             : Match::kNo;
}

// macOS and Info-ZIP write UTF-8 without marking it.
absl::StatusOr<std::string_view> ArrayName(const ZipMember& member,
                                           LoadContext& context) {
  const std::string_view name = absl::StripSuffix(
      member.unicode_name.empty() ? member.name : member.unicode_name, ".npy");
  if (IsUtf8(name)) return name;
  return context.model().arena().Copy(FromDosText(name), context.budget());
}

class NpzLoader {
 public:
  NpzLoader(LoadContext& context, const Input& input, ZipArchive& archive)
      : context_(context),
        input_(input),
        archive_(archive),
        adder_(context, input),
        tensor_of_(archive.members().size()) {}

  absl::Status Run() {
    RETURN_IF_ERROR(context_.model().ReserveTensors(std::ranges::count_if(
        archive_.members(),
        [](const ZipMember& member) { return !member.is_folder(); })));
    for (const ZipMember& member : archive_.members()) {
      if (!member.is_folder()) RETURN_IF_ERROR(LoadMember(member));
    }
    adder_.Finish();
    if (!context_.mode().verify_payloads) return absl::OkStatus();
    archive_.Verify(input_.file->threads(), [&](const ZipMember& member) {
      return tensor_of_[archive_.IndexOf(member)];
    });
    return absl::OkStatus();
  }

 private:
  // Like np.load, this goes by a member's content and not by its name.
  absl::Status LoadMember(const ZipMember& member) {
    if (NamesCheckpoint(member.name)) {
      context_.findings().Add(
          rules::kNpzCheckpoint,
          absl::StrCat(member.label(), " makes this a PyTorch checkpoint too"),
          {member.header_offset});
    }
    std::array<uint8_t, kNpyMagic.size()> buffer{};
    const absl::StatusOr<ByteSpan> head = archive_.ReadHead(member, buffer);
    const bool has_magic = head.ok() && AsText(*head) == kNpyMagic;
    if (head.ok() && !has_magic)
      ScanMember(context_.scan(), input_, archive_, archive_.IndexOf(member));
    if (!has_magic && !NamesArray(member.name)) {
      context_.findings().Add(head.status());
      return absl::OkStatus();
    }

    ASSIGN_OR_RETURN(const std::string_view name, ArrayName(member, context_));
    tensor_of_[archive_.IndexOf(member)] = name;
    CheckKey(member, name, name);
    CheckDosKey(member, name);
    const auto read_head = [&](MutableByteSpan out) {
      return archive_.ReadHead(member, out).status();
    };
    const absl::StatusOr<NpyArray> array =
        NpyArray::Read(read_head, member.data_offset, member.size, context_);
    if (has_magic && MayHidePickle(array)) ScanUnknownArray(member);
    if (array.ok()) return AddArray(member, *array, name);
    return context_.model().AddTensor(
        {.name = name, .unreadable = WithFileOffset(member, array.status())});
  }

  // np.load offers the member "a.npy" under the key "a" too, so it collides
  // with a member that is named "a".
  void CheckKey(const ZipMember& member, std::string_view name,
                std::string_view rival_name) {
    const ZipMember* rival = archive_.Find(rival_name);
    if (rival == nullptr || rival == &member) return;
    context_.findings().Add(
        rules::kDuplicateName,
        absl::StrCat("np.load gives this name to ", rival->label(), " too"),
        {member.header_offset, name});
  }

  // Python decodes an unmarked name as code page 437, even if it is UTF-8.
  void CheckDosKey(const ZipMember& member, std::string_view name) {
    if ((member.flags & kZipUtf8Flag) != 0 ||
        std::ranges::all_of(member.name, absl::ascii_isascii))
      return;
    const std::string key = FromDosText(absl::StripSuffix(member.name, ".npy"));
    for (const char* suffix : {"", ".npy", ".npy.npy"})
      CheckKey(member, name, key + suffix);
  }

  // An offset in inflated bytes is no offset in the file.
  static absl::Status WithFileOffset(const ZipMember& member,
                                     const absl::Status& fault) {
    if (!member.deflated()) return fault;
    const Finding finding = ToFinding(fault);
    return Fault(*finding.rule, finding.message, {member.data_offset});
  }

  absl::Status AddArray(const ZipMember& member, const NpyArray& array,
                        std::string_view name) {
    TensorClaim claim = array.ToClaim(name);
    ASSIGN_OR_RETURN(
        Storage* const storage,
        AddZipStorage(context_.model(), input_, member, array.header_bytes()));
    claim.storage = storage;
    const Place place{member.data_offset, name};
    const uint64_t needed = array.data_bytes().value_or(storage->length);
    if (needed > storage->length) {
      claim.unreadable =
          Fault(rules::kNpzShortArray,
                absl::StrCat("truncated: expected ", Count(needed, "data byte"),
                             ", found ", storage->length),
                place);
    } else if (needed < storage->length) {
      context_.findings().Add(
          rules::kUnaccountedBytes,
          absl::StrCat(Count(storage->length - needed, "trailing byte"),
                       " after the array"),
          place);
    }
    return array.pickled() ? AddObjects(member, array, std::move(claim))
                           : adder_.Add(array, std::move(claim));
  }

  absl::Status AddObjects(const ZipMember& member, const NpyArray& array,
                          TensorClaim claim) {
    std::shared_ptr<const Source> inflated;
    absl::StatusOr<Region> region = RegionOf(member, inflated);
    context_.findings().Add(region.status());
    if (!region.ok()) return context_.model().AddTensor(std::move(claim));
    region->begin += array.header_bytes().size();
    return adder_.AddObjects(std::move(claim), *region, inflated);
  }

  void ScanUnknownArray(const ZipMember& member) {
    std::shared_ptr<const Source> inflated;
    const absl::StatusOr<Region> region = RegionOf(member, inflated);
    context_.findings().Add(region.status());
    if (region.ok()) TryDataAsPickle(context_.scan(), *region);
  }

  absl::StatusOr<Region> RegionOf(const ZipMember& member,
                                  std::shared_ptr<const Source>& inflated) {
    return archive_.RegionOf(context_.scan().Whole(*input_.source), member,
                             input_.file->threads(), inflated);
  }

  LoadContext& context_;
  const Input& input_;
  ZipArchive& archive_;
  ArrayAdder adder_;
  std::vector<std::optional<std::string_view>> tensor_of_;
};

absl::Status LoadNpz(LoadContext& context, const Input& input,
                     Container& members) {
  return NpzLoader(context, input, *members.zip()).Run();
}

}  // namespace

bool MayHoldArrays(const Probe& probe, Budget& budget) {
  if (!StartsLikeZip(probe.head)) return false;
  Arena arena;
  Findings ignored;
  const absl::StatusOr<ZipArchive> archive =
      ZipArchive::Open(probe.source, arena, budget, ignored);
  return !archive.ok() ||
         std::ranges::any_of(archive->members(), [&](const ZipMember& member) {
           std::array<uint8_t, kNpyMagic.size()> buffer{};
           const absl::StatusOr<ByteSpan> head =
               archive->ReadHead(member, buffer);
           return !head.ok() || AsText(*head) == kNpyMagic;
         });
}

constexpr Format kNpzFormat = {.name = "npz",
                               .extensions = ".npz",
                               .container = &kZipFormat,
                               .match_members = MatchNpz,
                               .load_members = LoadNpz};

}  // namespace tensorgate
