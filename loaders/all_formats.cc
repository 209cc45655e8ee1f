#include "loaders/archive.h"
#include "loaders/coreml/formats.h"
#include "loaders/distributed/formats.h"
#include "loaders/flax/formats.h"
#include "loaders/format_table.h"
#include "loaders/gguf/gguf_loader.h"
#include "loaders/hdf5/formats.h"
#include "loaders/index/index_loader.h"
#include "loaders/keras/formats.h"
#include "loaders/nemo/nemo_loader.h"
#include "loaders/numpy/npy_loader.h"
#include "loaders/numpy/npz_loader.h"
#include "loaders/onnx/onnx_loader.h"
#include "loaders/openvino/formats.h"
#include "loaders/safetensors/safetensors_loader.h"
#include "loaders/skops/skops_loader.h"
#include "loaders/tensorflow/formats.h"
#include "loaders/tflite/formats.h"
#include "loaders/torch/formats.h"
#include "loaders/torchlean/torchlean_loader.h"
#include "loaders/unread/formats.h"

namespace tensorgate {
namespace {

// A format in a container is indented. Those are tried, in this order, once the
// container is open.
// clang-format off
constexpr const Format* kFormats[] = {
    &kCoreMlPackageFormat,  // Goes by its name, whatever else the file is.
    &kTorchLeanFormat,
    &kGgufFormat,
    &kSafetensorsFormat,
    &kNpyFormat,
    &kCoreMlWeightsFormat,
    &kDistributedDataFormat,
    &kZipFormat,
        &kNpzFormat,
        &kTorchZipFormat,
        &kSkopsFormat,
        &kKerasFormat,
    &kTarFormat,
        &kNemoFormat,
        &kTorchTarFormat,
    &kTorchLegacyFormat,
    &kDistributedFormat,
    &kPickleFormat,
    &kKerasShardsFormat,
    &kIndexFormat,
    &kHdf5Format,
    &kTfLiteFormat,
    &kExecuTorchFormat,
    &kOrtFormat,
    &kGgmlFormat,
    &kOpenVinoFormat,
    &kCoreMlFormat,
    &kCoreMlCompiledFormat,
    &kCaffeFormat,
    &kMnnFormat,
    &kNcnnFormat,
    &kOrbaxFormat,
    &kFlaxFormat,
    &kCompressedFormat,
    &kTensorFlowFormat,
    &kTensorFlowCheckpointFormat,
    &kTensorFlowDataFormat,
    &kTensorFlowTextFormat,
    &kOnnxTextFormat,
    &kOnnxFormat,  // Has no magic, so it stays last.
};
// clang-format on

}  // namespace

std::span<const Format* const> AllFormats() { return kFormats; }

}  // namespace tensorgate
