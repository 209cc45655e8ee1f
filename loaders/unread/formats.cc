#include "loaders/unread/formats.h"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/slice.h"
#include "loaders/magics.h"

namespace tensorgate {
namespace {

template <const std::string_view& kWhat>
absl::Status Refuse(LoadContext& /*context*/, const Input& /*input*/) {
  return Fault(rules::kUnsupportedFormat,
               absl::StrCat("tensorgate does not read ", kWhat));
}

template <const std::string_view& kIdentifier>
Match MatchIdentifier(const Probe& probe) {
  return MatchFlatBuffer(probe, kIdentifier);
}

// "ggml", "ggmf", "ggjt" and "ggla", as little-endian numbers.
Match MatchGgml(const Probe& probe) {
  constexpr std::string_view kMagics[] = {"lmgg", "fmgg", "tjgg", "algg"};
  return std::ranges::count(kMagics, Prefix(AsText(probe.head), 4)) > 0
             ? Match::kYes
             : Match::kNo;
}

// For a format without a magic.
Match MatchByName(const Probe& /*probe*/) { return Match::kIfNamedSo; }

// The number 7767517, as text or as bytes.
Match MatchNcnn(const Probe& probe) {
  Cursor in(probe.head);
  const bool is_text =
      in.Consume("7767517") && (in.Consume('\n') || in.Consume('\r'));
  return is_text ||
                 Cursor(probe.head).Read<uint32_t>("the magic").value_or(0) ==
                     7767517
             ? Match::kYes
             : Match::kNo;
}

// A checkpoint is a folder, known by its tree's description or its database.
Match MatchOrbax(const Probe& probe) {
  if (Cursor(probe.head).Consume("\x0C\xDB\x3A\x2A")) return Match::kYes;
  Cursor in(probe.head);
  if (!in.Consume('{')) return Match::kNo;
  in.TakeWhile(absl::ascii_isspace);
  return in.Consume("\"tree_metadata\"") ? Match::kYes : Match::kIfNamedSo;
}

constexpr std::string_view kCaffe = "Caffe models";
constexpr std::string_view kMnn = "MNN models";
constexpr std::string_view kNcnn = "ncnn models";
constexpr std::string_view kOrbax = "Orbax checkpoints";
constexpr std::string_view kExecuTorch = "ExecuTorch programs";
constexpr std::string_view kExecuTorchIdentifier = "ET12";
constexpr std::string_view kOrt = "ONNX Runtime's own format";
constexpr std::string_view kOrtIdentifier = "ORTM";
constexpr std::string_view kGgml =
    "the ggml formats from before GGUF; convert the model to GGUF";

}  // namespace

constexpr Format kExecuTorchFormat = {
    .name = "executorch",
    .extensions = ".pte",
    .match = MatchIdentifier<kExecuTorchIdentifier>,
    .load = Refuse<kExecuTorch>,
    .is_read_by_name = true};
constexpr Format kOrtFormat = {"ort", ".ort", MatchIdentifier<kOrtIdentifier>,
                               Refuse<kOrt>};
constexpr Format kGgmlFormat = {"ggml", ".ggml", MatchGgml, Refuse<kGgml>};
constexpr Format kCaffeFormat = {.name = "caffe",
                                 .extensions = ".caffemodel",
                                 .match = MatchByName,
                                 .load = Refuse<kCaffe>,
                                 .is_read_by_name = true};
constexpr Format kMnnFormat = {.name = "mnn",
                               .extensions = ".mnn",
                               .match = MatchByName,
                               .load = Refuse<kMnn>,
                               .is_read_by_name = true};
constexpr Format kNcnnFormat = {.name = "ncnn",
                                .extensions = ".ncnn.param",
                                .match = MatchNcnn,
                                .load = Refuse<kNcnn>,
                                .is_read_by_name = true};
constexpr Format kOrbaxFormat = {
    .name = "orbax",
    .extensions = "manifest.ocdbt _CHECKPOINT_METADATA",
    .match = MatchOrbax,
    .load = Refuse<kOrbax>,
    .is_read_by_name = true};

}  // namespace tensorgate
