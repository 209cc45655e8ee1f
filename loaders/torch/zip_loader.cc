// Loads a ZIP checkpoint, as _load() in torch/serialization.py does.
//
//   ROOT/data.pkl        the saved object
//   ROOT/data/KEY        the bytes of each storage
//   ROOT/byteorder       "little" or "big"; optional
//   ROOT/version         and the other small members in kSettings
//
// TorchScript adds ROOT/code/, and ROOT/constants.pkl with its storages in
// ROOT/constants/. Every other member is scanned, since another loader might
// read it.

#include "loaders/torch/zip_loader.h"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/opened_file.h"
#include "base/rules/archive.h"
#include "base/rules/common.h"
#include "base/rules/remote.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "containers/zip_archive.h"
#include "containers/zip_storage.h"
#include "loaders/members.h"
#include "loaders/torch/export_loader.h"
#include "loaders/torch/script_code.h"
#include "loaders/torch/zip_kind.h"
#include "objects/publish.h"
#include "objects/streams.h"
#include "tensorgate/text.h"

namespace tensorgate::torch {
namespace {

using objects::Checkpoint;
using objects::CheckpointReader;
using objects::Ref;
using objects::Role;
using objects::StorageRecord;
using objects::StorageTable;

constexpr std::string_view kSettings[] = {
    "version",         "byteorder",
    ".format_version", ".storage_alignment",
    ".data/version",   ".data/serialization_id"};
constexpr uint64_t kNewestVersion = 10;

ScanContext WithCode(ScanContext scan, bool has_code) {
  scan.in_torchscript |= has_code;
  return scan;
}

// TorchScript wraps its lists and dicts in these, which return them as they
// are.
void DeclareHelpers(CheckpointReader& reader) {
  static constexpr pickle::Symbol kList{.role = Role::kFunction, .reduce = "l"};
  static constexpr pickle::Symbol kTag{.role = Role::kFunction, .reduce = "*t"};
  pickle::Policy& policy = reader.scanner().policy();
  for (const std::string_view name : {"build_intlist", "build_doublelist",
                                      "build_boollist", "build_tensorlist"})
    policy.Declare("torch.jit._pickle", name, kList);
  policy.Declare("torch.jit._pickle", "restore_type_tag", kTag);
}

class ZipLoader {
 public:
  ZipLoader(LoadContext& context, const Input& input, ZipArchive& archive,
            const ZipKind& kind, std::span<const ScriptClass> declared)
      : context_(context),
        input_(input),
        archive_(archive),
        kind_(kind),
        declared_(declared),
        scan_(WithCode(context.scan(), kind.is_script && declared.empty())),
        whole_(scan_.Whole(*input.source)),
        checkpoint_(std::make_shared<Checkpoint>(context.limits())),
        reader_(*checkpoint_, scan_),
        use_of_(archive.members().size(), kUnused) {}

  absl::Status Load() {
    absl::Status status = kind_.refusal.ok() ? ReadCheckpoint() : kind_.refusal;
    AccountForMembers(/*note_extras=*/status.ok());
    if (status.ok()) status = Publish(context_.model(), input_, checkpoint_);
    if (const size_t skipped = context_.mode().skip_storage_headers
                                   ? archive_.CountSkipped()
                                   : 0) {
      context_.findings().Add(
          rules::kHeadersNotRead,
          absl::StrCat("--quick: the ZIP headers of ",
                       Count(skipped, "storage"), " were not fetched"));
    }
    if (context_.mode().verify_payloads) {
      archive_.Verify(input_.file->threads(), [&](const ZipMember& member) {
        const uint32_t use = use_of_[archive_.IndexOf(member)];
        return use < checkpoint_->storages.size()
                   ? checkpoint_->storages[use].tensor
                   : std::nullopt;
      });
    }
    return status;
  }

 private:
  // What a member is used for: one of these, or the index of its storage.
  static constexpr uint32_t kUnused = UINT32_MAX;
  static constexpr uint32_t kPickle = UINT32_MAX - 1;

  const ZipMember* Find(std::string_view name) const {
    return archive_.Find(absl::StrCat(kind_.root, name));
  }

  // A member's name within the checkpoint's folder; empty if it lies outside.
  std::string_view LocalName(const ZipMember& member) const {
    return member.name.starts_with(kind_.root)
               ? DropPrefix(member.name, kind_.root.size())
               : std::string_view();
  }

  absl::Status ReadCheckpoint() {
    archive_.DetectMissingCrcs([&](const ZipMember& member) {
      return LocalName(member) == "data.pkl" ||
             LocalName(member).starts_with("data/");
    });

    // Every tensor takes at least this much of the pickle, so a small pickle
    // cannot make us reserve much memory.
    constexpr uint64_t kBytesPerTensor = 40;
    RETURN_IF_ERROR(reader_.Reserve(std::min(
        archive_.members().size(), Find("data.pkl")->size / kBytesPerTensor)));
    absl::Status status = ReadSettings();
    if (!declared_.empty()) {
      DeclareHelpers(reader_);
      for (const ScriptClass& each : declared_) {
        reader_.scanner().policy().Declare(each.module, each.name,
                                           pickle::kPlainInstance);
      }
      status.Update(CheckDebugPickles());
    }
    status.Update(ReadPickle("data", checkpoint_->root));
    if (Find("constants.pkl") != nullptr)
      status.Update(ReadPickle("constants", checkpoint_->constants));
    if (!declared_.empty())
      status.Update(CheckAttributes(checkpoint_->graph(), declared_,
                                    context_.findings()));
    return status;
  }

  // libtorch unpickles the source ranges beside each file of code.
  absl::Status CheckDebugPickles() {
    Checkpoint ranges(context_.limits());
    CheckpointReader reader(ranges, scan_);
    DeclareHelpers(reader);
    for (const ZipMember& member : archive_.members()) {
      if (!LocalName(member).starts_with("code/") ||
          !member.name.ends_with(".debug_pkl"))
        continue;
      use_of_[archive_.IndexOf(member)] = kPickle;
      std::shared_ptr<const Source> inflated;
      ASSIGN_OR_RETURN(
          const Region region,
          archive_.RegionOf(whole_, member, input_.file->threads(), inflated));
      ranges.in_memory.emplace(inflated.get(), inflated);
      pickle::Reader pickles = reader.Open(region);
      const absl::Status status = reader.ReadPlain(pickles, region).status();
      ScanRest(reader, pickles, region, /*expected_end=*/status.ok());
      RETURN_IF_ERROR(status);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::string_view> ReadText(const ZipMember& member) {
    constexpr uint64_t kLongestSetting = 4096;
    if (member.size > kLongestSetting)
      return Fault(rules::kTorchStructure, member.label() + " is too long",
                   {member.header_offset});
    ASSIGN_OR_RETURN(
        const ByteSpan bytes,
        archive_.Read(member, ZipRole::kMetadata, context_.model().arena()));
    return absl::StripAsciiWhitespace(AsText(bytes));
  }

  absl::Status ReadSettings() {
    for (const ZipMember* member : {Find("version"), Find(".data/version")}) {
      if (member == nullptr) continue;
      ASSIGN_OR_RETURN(const std::string_view text, ReadText(*member));
      if (uint64_t version = 0;
          !absl::SimpleAtoi(text, &version) || version > kNewestVersion) {
        context_.findings().Add(rules::kUnsupportedVersion,
                                absl::StrCat("the checkpoint's version ",
                                             Quote(text), " is not known"),
                                {member->data_offset});
      }
    }
    const ZipMember* member = Find("byteorder");
    if (member == nullptr) {
      context_.findings().Add(
          rules::kByteOrderAssumed,
          "the byte order is not recorded, and is taken to be little-endian");
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(const std::string_view order, ReadText(*member));
    big_endian_ = order == "big";
    if (big_endian_ || order == "little") return absl::OkStatus();
    return Fault(rules::kTorchStructure,
                 absl::StrCat("the byte order ", Quote(order),
                              " is neither little nor big"),
                 {member->data_offset});
  }

  // Reads NAME.pkl, whose storages lie in the folder NAME.
  absl::Status ReadPickle(std::string_view name, Ref& value) {
    const ZipMember& member = *Find(absl::StrCat(name, ".pkl"));
    use_of_[archive_.IndexOf(member)] = kPickle;
    std::shared_ptr<const Source> inflated;
    ASSIGN_OR_RETURN(
        const Region region,
        archive_.RegionOf(whole_, member, input_.file->threads(), inflated));
    if (inflated != nullptr)
      checkpoint_->in_memory.emplace(inflated.get(), inflated);
    pickle::Reader pickles = reader_.Open(region);
    StorageTable table(/*is_legacy=*/false);
    const size_t first = checkpoint_->storages.size();
    const absl::StatusOr<Ref> object =
        reader_.ReadObject(pickles, region, table);
    ScanRest(reader_, pickles, region, /*expected_end=*/object.ok());
    // The storages of this pickle come first. Those of any nested save follow
    // them, and are not members of the archive.
    RETURN_IF_ERROR(
        FindStorages(absl::StrCat(kind_.root, name, "/"), first, table.size()));
    ASSIGN_OR_RETURN(value, object);
    return absl::OkStatus();
  }

  absl::Status FindStorages(std::string path, size_t first, size_t count) {
    const size_t folder_length = path.size();
    const std::span<const ZipMember> members = archive_.members();
    size_t next = 0;
    for (size_t index = first;
         index < std::min(first + count, checkpoint_->storages.size());
         ++index) {
      StorageRecord& record = checkpoint_->storages[index];
      record.big_endian = big_endian_;
      path.resize(folder_length);
      path.append(record.key);
      // Storages are mostly written in the order of their declarations.
      const ZipMember* member =
          next < members.size() && members[next].name == path
              ? &members[next]
              : archive_.Find(path);
      if (member == nullptr) continue;
      next = archive_.IndexOf(*member) + 1;
      if (uint32_t& use = use_of_[archive_.IndexOf(*member)]; use == kUnused)
        use = static_cast<uint32_t>(index);
      if (member->size != record.bytes && member->is_skipped)
        RETURN_IF_ERROR(archive_.ReadSkippedHeaders());
      ASSIGN_OR_RETURN(Storage* const storage,
                       AddZipStorage(context_.model(), input_, *member));
      record.storage = storage;
      if (member->deflated() && member->size > 0) WarnOfDeflated(*member);
      if (member->size == record.bytes) continue;
      const std::string sizes =
          absl::StrCat("it has ", Count(member->size, "byte"),
                       ", and the pickle declares ", record.bytes);
      // torch.load(mmap=True) takes the declared length from the file without
      // looking at the member's size, so it would read what follows.
      if (member->size < record.bytes) {
        storage->fault.Update(Fault(rules::kShortStorage, "truncated: " + sizes,
                                    {member->data_offset}));
      } else {
        context_.findings().Add(InStorage(
            *storage,
            Fault(rules::kLongStorage, sizes, {member->data_offset})));
      }
    }
    return absl::OkStatus();
  }

  // torch.load(mmap=True) maps a member's bytes as they lie in the file, and
  // never inflates them.
  void WarnOfDeflated(const ZipMember& member) {
    if (std::exchange(has_deflated_, true)) return;
    context_.findings().Add(
        rules::kDeflatedStorage,
        member.label() +
            " is compressed, so torch.load(mmap=True) would read it wrongly",
        {member.header_offset});
  }

  void AccountForMembers(bool note_extras) {
    for (const ZipMember& member : archive_.members()) {
      const uint32_t use = use_of_[archive_.IndexOf(member)];
      if (use == kPickle || member.is_folder()) continue;
      if (use != kUnused) {
        // A storage's key is a number. One that is a file's name, such as
        // "model.pkl", would be loaded by whoever unzips the checkpoint.
        if (absl::StrContains(BaseName(member.name), '.'))
          ScanMember(scan_, input_, archive_, archive_.IndexOf(member));
        continue;
      }
      const std::string_view name = LocalName(member);
      // Its grammar has been checked, and its name says only that it is code.
      if (!declared_.empty() && name.starts_with("code/") &&
          name.ends_with(".py"))
        continue;
      const bool is_expected = std::ranges::count(kSettings, name) > 0 ||
                               (kind_.is_script && name.starts_with("code/"));
      if (note_extras && !is_expected) {
        context_.findings().Add(
            rules::kExtraMember,
            member.label() + " is not part of the checkpoint",
            {member.header_offset});
      }
      ScanMember(scan_, input_, archive_, archive_.IndexOf(member));
    }
  }

  LoadContext& context_;
  const Input& input_;
  ZipArchive& archive_;
  const ZipKind& kind_;
  // The classes of TorchScript that has no methods.
  std::span<const ScriptClass> declared_;
  ScanContext scan_;
  Region whole_;
  std::shared_ptr<Checkpoint> checkpoint_;
  CheckpointReader reader_;
  std::vector<uint32_t> use_of_;
  bool big_endian_ = false;
  bool has_deflated_ = false;
};

}  // namespace

absl::Status LoadZip(LoadContext& context, const Input& input,
                     Container& members) {
  ZipArchive& archive = *members.zip();
  const ZipKind kind = IdentifyZip(archive, context.findings());
  context.set_format(kind.format);
  // Only a plain checkpoint is known to take its storages for mere numbers.
  if (kind.is_export || kind.is_script)
    RETURN_IF_ERROR(archive.ReadSkippedHeaders());
  if (kind.is_export) return LoadExport(context, input, archive, kind.root);
  std::vector<ScriptClass> declared;
  // Without a root folder, libtorch would take some subfolder for the archive.
  if (kind.is_script && kind.refusal.ok() && !kind.root.empty()) {
    // Code that cannot be read counts as code that runs.
    declared = ReadDeclaredClasses(archive, kind.root, context.model().arena(),
                                   context.budget())
                   .value_or(declared);
  }
  if (kind.is_script && declared.empty()) {
    context.findings().Add(
        rules::kTorchScript,
        "the archive is TorchScript, and holds code that loading it would run");
  }
  return ZipLoader(context, input, archive, kind, declared).Load();
}

}  // namespace tensorgate::torch
