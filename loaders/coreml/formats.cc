// The files of Core ML. A package is a folder:
//
//   Manifest.json                              names the two below
//   Data/com.apple.CoreML/model.mlmodel        names its weight files
//   Data/com.apple.CoreML/weights/weight.bin
#include "loaders/coreml/formats.h"

#include <algorithm>
#include <string>

#include "base/rules/common.h"
#include "base/status_macros.h"
#include "loaders/archive.h"
#include "loaders/coreml/model_loader.h"
#include "loaders/format_table.h"
#include "parsers/codecs/codecs.h"
#include "parsers/coreml/blob_file.h"
#include "parsers/coreml/manifest.h"
#include "parsers/coreml/model.h"
#include "parsers/tar/header.h"
#include "validators/coreml/manifest.h"

namespace tensorgate {
namespace {

constexpr std::string_view kManifestName = "Manifest.json";

// Protobuf skips fields that it does not know, so coremltools may take a file
// that starts with anything.
Match MatchModel(const Probe& probe) {
  return coreml::LooksLikeModel(probe.source) ? Match::kYes : Match::kIfNamedSo;
}

absl::Status LoadLoneModel(LoadContext& context, const Input& input) {
  return coreml::LoadModel(context, input, {});
}

// Many programs have a file of this name, so it is no extension of the format.
// Its case does not matter, as on Apple's file systems.
Match MatchManifest(const Probe& probe) {
  const bool is_manifest =
      HasExtension(probe.path, ".mlpackage/Manifest.json") ||
      (HasExtension(probe.path, kManifestName) &&
       coreml::MayBeManifest(probe.head, probe.source));
  return is_manifest ? Match::kYes : Match::kNo;
}

absl::StatusOr<coreml::PackagePaths> ReadManifest(LoadContext& context,
                                                  const Source& source) {
  Budget& budget = context.budget();
  Arena arena;
  ASSIGN_OR_RETURN(const ByteSpan text,
                   source.FetchText(arena, budget, "the manifest"));
  coreml::Manifest manifest;
  const absl::Status parsed =
      coreml::ParseManifest(text, arena, budget, manifest);
  coreml::ValidateItemPaths(manifest, context.findings());
  RETURN_IF_ERROR(parsed);
  return coreml::FindPackagePaths(manifest);
}

absl::Status LoadPackage(LoadContext& context, const Input& input) {
  ASSIGN_OR_RETURN(const coreml::PackagePaths paths,
                   ReadManifest(context, *input.source));
  if (context.findings().refusal() != nullptr) return absl::OkStatus();
  context.WithSibling(paths.model, [&](const Input& model) {
    return coreml::LoadModel(context, model,
                             {.folder = FolderPrefix(paths.model),
                              .weights_folder = paths.weights_folder});
  });
  return absl::OkStatus();
}

// A pickle has no magic, but the readings try every file as one. They also
// follow LZMA, which is what a count of 93 looks like, and pass it only if it
// is empty. Taking such a file for LZMA would call it damaged.
bool HasAnotherMagic(const Probe& probe) {
  const Codec* codec = FindCodec(probe.head);
  const bool is_lzma = codec != nullptr && codec->name == "lzma";
  return std::ranges::any_of(AllFormats(), [&](const Format* format) {
    if (format == &kCompressedFormat && is_lzma) return false;
    if (format == &kTarFormat && IsWeightFileAndNoTar(probe.head, probe.path))
      return false;
    return format->has_magic && format->match != nullptr &&
           format->match(probe) == Match::kYes;
  });
}

// A model covers the weight file that it names, so a file that is also gzip or
// HDF5 would go unread if it were taken for one.
Match MatchWeights(const Probe& probe) {
  return coreml::LooksLikeBlobFile(probe.head) && !HasAnotherMagic(probe)
             ? Match::kYes
             : Match::kNo;
}

// A program whose constants are all small has a file with only a header, which
// it does not name.
absl::Status LoadLoneWeights(LoadContext& /*context*/, const Input& input) {
  if (input.source->size() == coreml::kBlobBlockBytes) return absl::OkStatus();
  return Fault(rules::kUnsupportedFormat,
               "Core ML weights have no names or shapes, and can be read only "
               "through the .mlmodel file that names them");
}

Match MatchCompiled(const Probe& /*probe*/) { return Match::kIfNamedSo; }

absl::Status RefuseCompiled(LoadContext& /*context*/, const Input& /*input*/) {
  return Fault(rules::kUnsupportedFormat,
               "tensorgate does not read compiled Core ML models; check the "
               ".mlpackage or .mlmodel, and compile that");
}

}  // namespace

// If the first array is zeros, the checksum's field reads as 0, and for one
// count in 255 the signed bytes add up to that. Of the loaders that are handed
// a ".bin" file only torch.load tries TAR, and it needs members with content.
bool IsWeightFileAndNoTar(ByteSpan head, std::string_view path) {
  return HasExtension(path, ".bin") && coreml::LooksLikeBlobFile(head) &&
         IsTarOfOneEmptyFile(head);
}

// The package's row comes first in the table. This one names the file in a
// folder, so that another program's manifest hides no checkpoint beside it.
constexpr Format kCoreMlFormat = {.name = "coreml",
                                  .extensions = ".mlmodel",
                                  .match = MatchModel,
                                  .load = LoadLoneModel,
                                  .has_magic = false,
                                  .parts = Parts::kRawData,
                                  .is_read_by_name = true,
                                  .name_in_folder = kManifestName};

constexpr Format kCoreMlPackageFormat = {.name = "coreml-package",
                                         .match = MatchManifest,
                                         .load = LoadPackage,
                                         .parts = Parts::kRawData};

// It starts with a count, which may equal another format's magic.
constexpr Format kCoreMlWeightsFormat = {.name = "coreml-weights",
                                         .match = MatchWeights,
                                         .load = LoadLoneWeights,
                                         .has_magic = false};

constexpr Format kCoreMlCompiledFormat = {
    .name = "coreml-compiled",
    .extensions = "coremldata.bin model.mil .espresso.net .espresso.weights",
    .match = MatchCompiled,
    .load = RefuseCompiled,
    .is_read_by_name = true};

}  // namespace tensorgate
