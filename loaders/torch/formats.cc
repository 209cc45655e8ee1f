#include "loaders/torch/formats.h"

#include <memory>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/pickle.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "loaders/torch/members.h"
#include "loaders/torch/publish.h"
#include "loaders/torch/sniff.h"
#include "loaders/torch/streams.h"
#include "loaders/torch/tar_tables.h"
#include "loaders/torch/zip_loader.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

using torch::Content;

// Any of the containers goes by any of these.
constexpr std::string_view kExtensions =
    ".pt .pth .ckpt .pkl .pickle .pth.tar .pt.tar .pt2 .ptl .joblib .dill "
    ".keras";

torch::Environment EnvironmentOf(LoadContext& context) {
  return {context.options(), context.budget(), context.findings()};
}

torch::Region Whole(const Source& source) {
  return {&source, 0, source.size()};
}

Match YesIf(bool matches) { return matches ? Match::kYes : Match::kNo; }

Match MatchZip(const Probe& probe) { return YesIf(StartsLikeZip(probe.head)); }

Match MatchTar(const Probe& probe) { return YesIf(HasTarChecksum(probe.head)); }

Match MatchLegacy(const Probe& probe) {
  return YesIf(torch::StartsWithLegacyMagic(probe.head));
}

// Protocols 0 and 1 have no mark, so they must run some way without a fault.
Match MatchPickle(const Probe& probe) {
  if (torch::Sniff(probe.head) == Content::kPickle) return Match::kYes;
  const torch::PickleStart start = torch::RunStart(probe.head);
  const bool is_plausible = start.imports || start.builds;
  if (!start.flawed)
    return YesIf(is_plausible || start.end == probe.source.size());
  if (!start.ran_out) return Match::kNo;
  return start.imports ? Match::kYes
         : is_plausible || probe.head.size() < probe.source.size()
             ? Match::kIfNamedSo
             : Match::kNo;
}

absl::Status LoadStream(LoadContext& context, const Input& input) {
  const auto checkpoint = std::make_shared<torch::Checkpoint>(context.limits());
  torch::CheckpointReader reader(*checkpoint, EnvironmentOf(context));
  ASSIGN_OR_RETURN(checkpoint->root,
                   torch::ReadSave(reader, Whole(*input.source)));
  return torch::Publish(context, input, checkpoint);
}

absl::Status LoadTar(LoadContext& context, const Input& input) {
  const TarArchive archive = TarArchive::Open(
      *input.source, context.arena(), context.budget(), context.findings());
  const torch::Region whole = Whole(*input.source);
  const bool is_checkpoint = torch::IsTarCheckpoint(archive);
  for (const TarMember& member : archive.members()) {
    if (torch::IsTarTable(archive, member)) continue;
    if (is_checkpoint && member.name != "sys_info") {
      context.findings().Add(rules::kExtraMember,
                             absl::StrCat("member ", Quote(member.name),
                                          " is not part of the checkpoint"),
                             {member.header_offset});
    }
    torch::ScanUnexpected(EnvironmentOf(context),
                          torch::RegionOf(whole, member));
  }
  if (!is_checkpoint) {
    context.set_format("tar");
    return Fault(rules::kUnknownArchive,
                 "a TAR archive without the member \"storages\", so not a "
                 "PyTorch checkpoint; unpack it first");
  }
  const auto checkpoint = std::make_shared<torch::Checkpoint>(context.limits());
  torch::CheckpointReader reader(*checkpoint, EnvironmentOf(context));
  ASSIGN_OR_RETURN(checkpoint->root,
                   torch::ReadTarCheckpoint(reader, whole, archive));
  return torch::Publish(context, input, checkpoint);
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

void CheckPolyglot(LoadContext& context, const Probe& probe,
                   const Format* format) {
  if (AsText(probe.head).starts_with("PK\3\4")) return;
  // A budget of its own: a model that spends its own must not escape this.
  Budget budget(context.limits());
  budget.AddInput(probe.source.size());
  Findings& findings = context.findings();
  const torch::Environment environment{context.options(), budget, findings};
  torch::Region whole = Whole(probe.source);
  if (format != &kTorchTarFormat && HasTarChecksum(probe.head)) {
    findings.Add(rules::kPolyglot,
                 "the file is also a TAR archive, as torch.load would read it");
    whole.origin.label = "read as a TAR archive";
    torch::ScanTar(environment, whole);
  }
  if (format == &kTorchLegacyFormat || format == &kPickleFormat) return;
  whole.origin.label = "read as a pickle";
  const absl::StatusOr<bool> imports = torch::TryAsPickle(environment, whole);
  if (findings.Add(imports.status()) && *imports)
    findings.Add(rules::kPolyglot,
                 "the file is also a pickle, as torch.load would read it");
}

}  // namespace tensorgate
