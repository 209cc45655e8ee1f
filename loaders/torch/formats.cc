// The four forms that torch.load reads (torch/serialization.py):
//
//   ZIP      ROOT/data.pkl, and each storage in ROOT/data/KEY; since 1.6
//   legacy   five pickles, of which the fourth is the object, then the storages
//   TAR      the members "storages", "tensors" and "pickle"; before 0.1.10
//   pickle   one pickle, with any arrays inside it
//
// objects/ reads the pickles; this folder only finds them in the file.
#include "loaders/torch/formats.h"

#include <algorithm>
#include <memory>

#include "absl/strings/str_cat.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "containers/tar_archive.h"
#include "loaders/archive.h"
#include "loaders/members.h"
#include "loaders/torch/zip_kind.h"
#include "loaders/torch/zip_loader.h"
#include "objects/publish.h"
#include "objects/streams.h"
#include "objects/tar_tables.h"
#include "objects/trial.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// Any of the four forms may have any of these extensions.
constexpr std::string_view kExtensions =
    ".pt .pth .ckpt .pkl .pickle .pth.tar .pt.tar .pt2 .ptl .joblib .dill";

Match YesIf(bool matches) { return matches ? Match::kYes : Match::kNo; }

Match MatchZip(const Probe& probe, Container* members) {
  if (members != nullptr) return YesIf(torch::MayBeTorchZip(*members->zip()));
  // A download that broke off still starts with the pickle.
  return torch::StartsWithTorchMember(probe.head) ? Match::kYes
                                                  : Match::kIfNamedSo;
}

Match MatchTar(const Probe& /*probe*/, Container* members) {
  return YesIf(objects::IsTarCheckpoint(*members->tar()));
}

objects::PickleStart RunStart(const Probe& probe) {
  return objects::RunStart(probe.head,
                           probe.head.size() == probe.source.size());
}

Match MatchLegacy(const Probe& probe) {
  return YesIf(RunStart(probe).is_legacy_magic);
}

// Protocols 0 and 1 have no magic, so we run the first bytes and see whether
// they behave like a pickle.
Match MatchPickle(const Probe& probe) {
  if (objects::StartsLikePickle(probe.head)) return Match::kYes;
  const objects::PickleStart start = RunStart(probe);
  const bool imports = start.reach == pickle::Reach::kName;
  const bool is_plausible = imports || start.builds;
  if (!start.flawed)
    return YesIf(is_plausible || start.end == probe.source.size());
  if (!start.ran_out) return Match::kNo;
  if (imports) return Match::kYes;
  return is_plausible || probe.head.size() < probe.source.size()
             ? Match::kIfNamedSo
             : Match::kNo;
}

// A tensor whose storage lies elsewhere does not count: TorchScript keeps its
// traced inputs in such a pickle.
bool HasArraysOfItsOwn(const objects::Checkpoint& checkpoint) {
  const auto has_data = [](const objects::StorageRecord& storage) {
    return storage.source != nullptr;
  };
  const auto makes_array = [](const pickle::Symbol* symbol) {
    return MakesArray(symbol->role);
  };
  return std::ranges::any_of(checkpoint.storages, has_data) ||
         std::ranges::any_of(checkpoint.meanings().symbols, makes_array);
}

absl::Status LoadStream(LoadContext& context, const Input& input) {
  const auto checkpoint =
      std::make_shared<objects::Checkpoint>(context.limits());
  objects::CheckpointReader reader(*checkpoint, context.scan());
  // The magic may end beyond what detection saw.
  objects::FirstSave first;
  const absl::StatusOr<objects::Ref> root =
      objects::ReadSave(reader, context.scan().Whole(*input.source), &first);
  checkpoint->end_of_first_save = first.end;
  if (first.is_legacy) context.set_format(kTorchLegacyFormat.name);
  ASSIGN_OR_RETURN(checkpoint->root, root);
  if (!context.mode().scan_only)
    return objects::Publish(context.model(), input, checkpoint);
  if (HasArraysOfItsOwn(*checkpoint)) context.NoteUnlistedArrays();
  return absl::OkStatus();
}

absl::Status LoadTar(LoadContext& context, const Input& input,
                     Container& members) {
  const TarArchive& archive = *members.tar();
  for (size_t index = 0; index < archive.size(); ++index) {
    const TarMember& member = archive.members()[index];
    if (objects::IsTarTable(archive, member)) continue;
    if (member.name != "sys_info") {
      context.findings().Add(rules::kExtraMember,
                             absl::StrCat("member ", Quote(member.name),
                                          " is not part of the checkpoint"),
                             {member.header_offset});
    }
    ScanMember(context.scan(), input, members, index);
  }
  const auto checkpoint =
      std::make_shared<objects::Checkpoint>(context.limits());
  objects::CheckpointReader reader(*checkpoint, context.scan());
  ASSIGN_OR_RETURN(checkpoint->root,
                   objects::ReadTarCheckpoint(
                       reader, context.scan().Whole(*input.source), archive));
  return objects::Publish(context.model(), input, checkpoint);
}

}  // namespace

constexpr Format kTorchZipFormat = {.name = "pytorch",
                                    .extensions = kExtensions,
                                    .container = &kZipFormat,
                                    .match_members = MatchZip,
                                    .load_members = torch::LoadZip,
                                    .member_names = ZipNames::kIgnoreCase,
                                    .can_be_shard = true};
constexpr Format kTorchTarFormat = {.name = "pytorch-tar",
                                    .extensions = kExtensions,
                                    .container = &kTarFormat,
                                    .match_members = MatchTar,
                                    .load_members = LoadTar,
                                    .can_be_shard = true};
constexpr Format kTorchLegacyFormat = {.name = "pytorch-legacy",
                                       .extensions = kExtensions,
                                       .match = MatchLegacy,
                                       .load = LoadStream,
                                       .can_be_shard = true};
constexpr Format kPickleFormat = {.name = "pickle",
                                  .extensions = kExtensions,
                                  .match = MatchPickle,
                                  .load = LoadStream,
                                  .can_be_shard = true,
                                  .has_magic = false};

}  // namespace tensorgate
