// What the names in a repository mean to transformers, diffusers, peft and the
// libraries built on them.
#ifndef TENSORGATE_WRITERS_REPOSITORY_FILE_NAMES_H_
#define TENSORGATE_WRITERS_REPOSITORY_FILE_NAMES_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

namespace tensorgate::repository {

// Loaders ask for "STEM.VARIANT.safetensors", where a variant is like "fp16".
struct WeightsName {
  // As safetensors has it: "model" for "pytorch_model".
  std::string stem;
  // With its dot. May be empty.
  std::string variant;
  // Whether a loader asks for this very name.
  bool is_standard = false;
  // Among the files for one output, a loader takes the lowest.
  std::tuple<bool, ptrdiff_t, bool> rank;

  std::string File() const { return stem + variant + ".safetensors"; }
  std::string Index() const {
    return stem + ".safetensors.index" + variant + ".json";
  }
};

// Empty unless the file is named like PyTorch weights, or like their index.
std::optional<WeightsName> ParseWeightsName(std::string_view name);

// What a trainer saves in order to resume.
bool IsTrainingState(std::string_view name);

// A configuration, a tokenizer's file, or a text for people.
bool IsCopiedName(std::string_view path);

// A configuration without which the weights beside it cannot be loaded.
bool IsEssentialName(std::string_view name);

}  // namespace tensorgate::repository

#endif  // TENSORGATE_WRITERS_REPOSITORY_FILE_NAMES_H_
