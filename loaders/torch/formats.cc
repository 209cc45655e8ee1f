#include "loaders/torch/formats.h"

#include <memory>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "loaders/torch/zip_loader.h"
#include "objects/members.h"
#include "objects/publish.h"
#include "objects/sniff.h"
#include "objects/streams.h"
#include "objects/tar_tables.h"
#include "objects/trial.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

using torch::Content;

// Any of the containers goes by any of these.
constexpr std::string_view kExtensions =
    ".pt .pth .ckpt .pkl .pickle .pth.tar .pt.tar .pt2 .ptl .joblib .dill "
    ".keras";

Region Whole(const Source& source) { return {&source, 0, source.size()}; }

Match YesIf(bool matches) { return matches ? Match::kYes : Match::kNo; }

Match MatchZip(const Probe& probe) { return YesIf(StartsLikeZip(probe.head)); }

Match MatchTar(const Probe& probe) { return YesIf(HasTarChecksum(probe.head)); }

torch::PickleStart RunStart(const Probe& probe) {
  return torch::RunStart(probe.head, probe.head.size() == probe.source.size());
}

Match MatchLegacy(const Probe& probe) {
  return YesIf(RunStart(probe).is_legacy_magic);
}

// Protocols 0 and 1 have no mark, so they must run some way without a fault.
Match MatchPickle(const Probe& probe) {
  if (torch::Sniff(probe.head) == Content::kPickle) return Match::kYes;
  const torch::PickleStart start = RunStart(probe);
  const bool imports = start.reach == pickle::Reach::kName;
  const bool is_plausible = imports || start.builds;
  if (!start.flawed)
    return YesIf(is_plausible || start.end == probe.source.size());
  if (!start.ran_out) return Match::kNo;
  return imports ? Match::kYes
         : is_plausible || probe.head.size() < probe.source.size()
             ? Match::kIfNamedSo
             : Match::kNo;
}

absl::Status LoadStream(LoadContext& context, const Input& input) {
  const auto checkpoint = std::make_shared<torch::Checkpoint>(context.limits());
  torch::CheckpointReader reader(*checkpoint, context.scan());
  // The magic may end beyond what detection saw.
  bool is_legacy = false;
  const absl::StatusOr<torch::Ref> root =
      torch::ReadSave(reader, Whole(*input.source), &is_legacy);
  if (is_legacy) context.set_format(kTorchLegacyFormat.name);
  ASSIGN_OR_RETURN(checkpoint->root, root);
  return torch::Publish(context.model(), input, checkpoint);
}

absl::Status LoadTar(LoadContext& context, const Input& input) {
  const TarArchive archive =
      TarArchive::Open(*input.source, context.model().arena(), context.budget(),
                       context.findings());
  const Region whole = Whole(*input.source);
  const bool is_checkpoint = torch::IsTarCheckpoint(archive);
  for (const TarMember& member : archive.members()) {
    if (torch::IsTarTable(archive, member)) continue;
    if (is_checkpoint && member.name != "sys_info") {
      context.findings().Add(rules::kExtraMember,
                             absl::StrCat("member ", Quote(member.name),
                                          " is not part of the checkpoint"),
                             {member.header_offset});
    }
    torch::ScanUnexpected(context.scan(), torch::RegionOf(whole, member));
  }
  if (!is_checkpoint) {
    context.set_format("tar");
    return Fault(rules::kUnknownArchive,
                 "a TAR archive without the member \"storages\", so not a "
                 "PyTorch checkpoint; unpack it first");
  }
  const auto checkpoint = std::make_shared<torch::Checkpoint>(context.limits());
  torch::CheckpointReader reader(*checkpoint, context.scan());
  ASSIGN_OR_RETURN(checkpoint->root,
                   torch::ReadTarCheckpoint(reader, whole, archive));
  return torch::Publish(context.model(), input, checkpoint);
}

}  // namespace

constexpr Format kTorchZipFormat = {"pytorch", kExtensions, MatchZip,
                                    torch::LoadZip, /*can_be_shard=*/true};
constexpr Format kTorchTarFormat = {"pytorch-tar", kExtensions, MatchTar,
                                    LoadTar, /*can_be_shard=*/true};
constexpr Format kTorchLegacyFormat = {"pytorch-legacy", kExtensions,
                                       MatchLegacy, LoadStream,
                                       /*can_be_shard=*/true};
constexpr Format kPickleFormat = {"pickle", kExtensions, MatchPickle,
                                  LoadStream, /*can_be_shard=*/true};

}  // namespace tensorgate
