#include "loaders/format_table.h"

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "base/opened_file.h"
#include "loaders/gguf/gguf_loader.h"
#include "loaders/index_loader.h"
#include "loaders/numpy/npy_loader.h"
#include "loaders/numpy/npz_loader.h"
#include "loaders/onnx/onnx_loader.h"
#include "loaders/safetensors/safetensors_loader.h"
#include "loaders/torch/formats.h"
#include "loaders/torchlean/torchlean_loader.h"
#include "loaders/unread/formats.h"

namespace tensorgate {
namespace {

// clang-format off
constexpr const Format* kFormats[] = {
    &kTorchLeanFormat,
    &kGgufFormat,
    &kSafetensorsFormat,
    &kNpyFormat,
    &kNpzFormat,
    &kTorchZipFormat,  // Claims every ZIP, so it follows the other ZIP formats.
    &kTorchTarFormat,
    &kTorchLegacyFormat,
    &kPickleFormat,
    &kIndexFormat,
    &kHdf5Format,
    &kTfLiteFormat,
    &kExecuTorchFormat,
    &kOrtFormat,
    &kGgmlFormat,
    &kCoreMlFormat,
    &kCaffeFormat,
    &kMnnFormat,
    &kNcnnFormat,
    &kOrbaxFormat,
    &kMsgpackFormat,
    &kCompressedFormat,
    &kTensorFlowFormat,
    &kOnnxTextFormat,
    &kOnnxFormat,  // Has no magic, so it stays last.
};
// clang-format on

}  // namespace

std::span<const Format* const> AllFormats() { return kFormats; }

bool HasExtension(std::string_view path, std::string_view extensions) {
  for (const std::string_view extension :
       absl::StrSplit(extensions, ' ', absl::SkipEmpty())) {
    const size_t star = extension.find('*');
    if (absl::EndsWithIgnoreCase(path, extension.substr(star + 1)) &&
        (star == std::string_view::npos ||
         absl::StrContainsIgnoreCase(BaseName(path),
                                     extension.substr(0, star))))
      return true;
  }
  return false;
}

bool HasExtensionOf(const Format& format, std::string_view path) {
  return HasExtension(path, format.extensions);
}

const Format* FormatClaimedBy(std::string_view path) {
  for (const Format* format : kFormats) {
    if (HasExtensionOf(*format, path)) return format;
  }
  return nullptr;
}

bool HasModelExtension(std::string_view path) {
  return absl::EndsWithIgnoreCase(path, ".bin") ||
         FormatClaimedBy(path) != nullptr;
}

bool HasPicklesName(std::string_view path) {
  const bool is_packed = HasExtension(path, ".z .gz .bz2 .xz .lzma .lz4 .tar");
  if (is_packed) path = path.substr(0, path.rfind('.'));
  return HasExtension(path, ".sav .pt .pth .ckpt .pkl .pickle .joblib .dill");
}

bool IsNamedLikeModel(std::string_view path) {
  return HasModelExtension(path) || HasPicklesName(path);
}

const Format* DetectFormat(const Probe& probe, std::string_view path) {
  const Format* named = nullptr;
  for (const Format* format : kFormats) {
    const Match match = format->match(probe);
    if (match == Match::kYes) return format;
    if (match == Match::kIfNamedSo && named == nullptr &&
        HasExtensionOf(*format, path))
      named = format;
  }
  return named;
}

}  // namespace tensorgate
