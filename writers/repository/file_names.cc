#include "writers/repository/file_names.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/one_of.h"
#include "base/opened_file.h"
#include "loaders/format_table.h"
#include "validators/companion.h"

namespace tensorgate::repository {
namespace {

struct Stem {
  std::string_view as_pickle;
  std::string_view as_safetensors;
};

constexpr Stem kStandardStems[] = {
    {"pytorch_model", "model"},
    {"diffusion_pytorch_model", "diffusion_pytorch_model"},
    {"adapter_model", "adapter_model"},
    {"pytorch_lora_weights", "pytorch_lora_weights"},
    {"open_clip_pytorch_model", "open_clip_model"},
};

// In the order in which loaders prefer them.
constexpr std::string_view kExtensions[] = {"safetensors", "bin", "pth", "pt",
                                            "ckpt"};

// Removes the last step that equals `step`, unless it is the first of all.
bool Take(std::string_view step, std::vector<std::string_view>& steps) {
  const auto found = std::find(steps.rbegin(), steps.rend() - 1, step);
  if (found == steps.rend() - 1) return false;
  steps.erase(found.base() - 1);
  return true;
}

}  // namespace

// An index is "STEM.bin.index.VARIANT.json". Older diffusers put the variant
// before "index".
std::optional<WeightsName> ParseWeightsName(std::string_view name) {
  std::vector<std::string_view> steps = absl::StrSplit(name, '.');
  if (steps.size() < 2) return std::nullopt;
  std::string_view extension = steps.back();
  steps.pop_back();
  const bool is_index = extension == "json" && Take("index", steps);
  if (is_index && Take("safetensors", steps)) {
    extension = "safetensors";
  } else if (is_index && Take("bin", steps)) {
    extension = "bin";
  }
  const auto* known = std::ranges::find(kExtensions, extension);
  if (known == std::end(kExtensions)) return std::nullopt;
  WeightsName parsed{.stem = std::string(steps.front())};
  for (size_t i = 1; i < steps.size(); ++i)
    absl::StrAppend(&parsed.variant, ".", steps[i]);
  const bool is_safetensors = extension == "safetensors";
  // timm also asks for "pytorch_model.pth".
  const bool is_pickle = extension == "bin" ||
                         (extension == "pth" && parsed.stem == "pytorch_model");
  for (const Stem& stem : kStandardStems) {
    if (is_safetensors ? parsed.stem == stem.as_safetensors
                       : is_pickle && parsed.stem == stem.as_pickle) {
      parsed.stem = stem.as_safetensors;
      parsed.is_standard = true;
      break;
    }
  }
  // diffusers looks for an index before a single file, and transformers after.
  const bool prefers_index = parsed.stem == "diffusion_pytorch_model";
  parsed.rank = {!parsed.is_standard, known - std::begin(kExtensions),
                 is_index != prefers_index};
  return parsed;
}

bool IsTrainingState(std::string_view name) {
  std::string_view stem = name.substr(0, name.find('.'));
  // With several processes, each adds its number.
  stem = stem.substr(0, stem.find_last_not_of("0123456789_") + 1);
  return IsNamedLikeModel(name) &&
         (stem.ends_with("_optim_states") ||
          IsOneOf(stem, {"optimizer", "scheduler", "scaler", "sampler",
                         "rng_state", "random_states", "training_args"}));
}

// YAML is not among them, since its tags can name Python objects.
bool IsCopiedName(std::string_view path) {
  if (IsOneOf(CompanionFormat(path), {"config", "tokenizer", "template"}))
    return true;
  const std::string name = absl::AsciiStrToLower(BaseName(path));
  if (absl::StrContains(name, '.')) {
    return HasExtension(name,
                        ".json .txt .md .rst .model .spm .vocab .bpe .tiktoken "
                        ".tokenizer");
  }
  return IsOneOf(name.substr(0, name.find_first_of("-_")),
                 {"readme", "license", "licence", "notice", "copying"});
}

bool IsEssentialName(std::string_view name) {
  return IsOneOf(name, {"config.json", "adapter_config.json", "modules.json",
                        "model_index.json", "modular_model_index.json",
                        "scheduler_config.json"});
}

}  // namespace tensorgate::repository
