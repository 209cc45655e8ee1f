// The rows of TensorFlow's formats. Other programs name their files ".pb",
// ".meta" and ".index" too, so no row claims those extensions.
#include "loaders/tensorflow/formats.h"

#include <memory>
#include <utility>

#include "absl/strings/strip.h"
#include "base/rules/common.h"
#include "base/rules/tensorflow.h"
#include "base/status_macros.h"
#include "loaders/format_table.h"
#include "loaders/magics.h"
#include "loaders/tensorflow/checkpoint.h"
#include "loaders/tensorflow/graph_file.h"
#include "parsers/tensorflow/detect.h"
#include "parsers/tensorflow/table.h"

namespace tensorgate {
namespace {

Match MatchGraph(const Probe& probe) {
  if (tensorflow::StartsLikeGraph(probe.head)) return Match::kYes;
  if (!HasExtension(probe.path, ".pb .meta")) return Match::kNo;
  const tensorflow::Outline outline = tensorflow::ReadOutline(probe.source);
  if (outline.has_nodes) return Match::kYes;
  if (!outline.has_graph) {
    return HasExtension(probe.path, "saved_model.pb") &&
                   AsText(probe.head).starts_with('\x08')
               ? Match::kIfNamedSo
               : Match::kNo;
  }
  // An ONNX model has its producer's name where these have a graph.
  return HasExtension(probe.path, "saved_model.pb .meta") ||
                 outline.has_meta_info
             ? Match::kYes
             : Match::kNo;
}

Match MatchCheckpoint(const Probe& probe) {
  const uint64_t size = probe.source.size();
  const std::string_view magic = tensorflow::kTableMagic;
  return tensorflow::StartsLikeIndex(probe.head) ||
                 (size > magic.size() &&
                  HasAt(probe.source, size - magic.size(), magic))
             ? Match::kYes
             : Match::kNo;
}

absl::Status LoadCheckpoint(LoadContext& context, const Input& input) {
  ASSIGN_OR_RETURN(const tensorflow::BundleIndex index,
                   tensorflow::ReadIndex(context, input));
  std::string_view prefix = BaseName(input.path);
  if (!absl::ConsumeSuffix(&prefix, ".index")) {
    return Fault(rules::kMissingFile,
                 "the index of a checkpoint must be named PREFIX.index for its "
                 "data to be found");
  }
  auto details = std::make_unique<tensorflow::Details>();
  RETURN_IF_ERROR(
      tensorflow::AddCheckpoint(context, input, index, prefix, *details));
  context.model().AddDetails(std::move(details));
  return absl::OkStatus();
}

Match MatchByName(const Probe& /*probe*/) { return Match::kIfNamedSo; }

absl::Status RefuseShard(LoadContext& /*context*/, const Input& /*input*/) {
  return Fault(rules::kTensorFlowShard,
               "this is the data of a TensorFlow checkpoint, and no index that "
               "was checked names it");
}

Match MatchText(const Probe& probe) {
  const std::string_view head = AsText(probe.head);
  return HasExtension(probe.path, ".pbtxt .pb .meta") &&
                 tensorflow::StartsLikeTextGraph(
                     head, head.size() == probe.source.size())
             ? Match::kYes
             : Match::kIfNamedSo;
}

absl::Status RefuseText(LoadContext& /*context*/, const Input& /*input*/) {
  return Fault(rules::kUnsupportedFormat,
               "tensorgate does not read a TensorFlow graph that is written as "
               "text or in chunks; a graph can read and write files");
}

}  // namespace

constexpr Format kTensorFlowFormat = {.name = "tensorflow",
                                      .extensions = "saved_model.pb",
                                      .match = MatchGraph,
                                      .load = tensorflow::LoadGraphFile,
                                      .has_magic = false,
                                      .parts = Parts::kRawData,
                                      .name_in_folder = "saved_model.pb"};

constexpr Format kTensorFlowCheckpointFormat = {.name = "tensorflow-checkpoint",
                                                .match = MatchCheckpoint,
                                                .load = LoadCheckpoint,
                                                .parts = Parts::kRawData};

constexpr Format kTensorFlowDataFormat = {.name = "tensorflow-data",
                                          .extensions = ".data-000*",
                                          .match = MatchByName,
                                          .load = RefuseShard,
                                          .has_magic = false,
                                          .is_raw_data = true};

constexpr Format kTensorFlowTextFormat = {
    .name = "tensorflow-text",
    .extensions = "saved_model.pbtxt saved_model.cpb",
    .match = MatchText,
    .load = RefuseText,
    .is_read_by_name = true};

}  // namespace tensorgate
