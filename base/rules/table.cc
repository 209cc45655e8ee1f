#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "base/made_once.h"
#include "base/rules/admission.h"
#include "base/rules/archive.h"
#include "base/rules/common.h"
#include "base/rules/coreml.h"
#include "base/rules/flax.h"
#include "base/rules/folder.h"
#include "base/rules/gguf.h"
#include "base/rules/hdf5.h"
#include "base/rules/keras.h"
#include "base/rules/numpy.h"
#include "base/rules/onnx.h"
#include "base/rules/openvino.h"
#include "base/rules/pickle.h"
#include "base/rules/remote.h"
#include "base/rules/safetensors.h"
#include "base/rules/tensorflow.h"
#include "base/rules/tflite.h"
#include "base/rules/tokenizer.h"
#include "base/rules/torch.h"
#include "base/rules/torchlean.h"
#include "tensorgate/rule.h"

namespace tensorgate {
namespace {

// clang-format off
constexpr std::span<const Rule* const> kSections[] = {
    rules::kAdmissionRules,
    rules::kArchiveRules,
    rules::kCommonRules,
    rules::kCoreMlRules,
    rules::kFlaxRules,
    rules::kFolderRules,
    rules::kGgufRules,
    rules::kHdf5Rules,
    rules::kKerasRules,
    rules::kNumpyRules,
    rules::kOnnxRules,
    rules::kOpenVinoRules,
    rules::kPickleRules,
    rules::kRemoteRules,
    rules::kSafetensorsRules,
    rules::kTensorFlowRules,
    rules::kTfLiteRules,
    rules::kTokenizerRules,
    rules::kTorchLeanRules,
    rules::kTorchRules,
};
// clang-format on

}  // namespace

std::span<const Rule* const> AllRules() {
  return MadeOnce([] {
    std::vector<const Rule*> all;
    for (const auto section : kSections)
      all.insert(all.end(), section.begin(), section.end());
    std::ranges::sort(all, {}, &Rule::id);
    return all;
  });
}

const Rule* FindRule(std::string_view id) {
  const auto table = AllRules();
  const auto found = std::ranges::lower_bound(table, id, {}, &Rule::id);
  return found != table.end() && (*found)->id == id ? *found : nullptr;
}

}  // namespace tensorgate
