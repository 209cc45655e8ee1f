// Open models: listing, reading and converting.
#include "tensorgate/model.h"

#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/hash/hash.h"
#include "c/boundary.h"
#include "c/options.h"
#include "c/report.h"

using tensorgate::c::CheckIndex;
using tensorgate::c::CopyOut;
using tensorgate::c::Guarded;
using tensorgate::c::RequireAll;
using tensorgate::c::Translate;

// A model, with the strings that C wants and it lacks.
// NOLINTNEXTLINE(readability-identifier-naming)
struct tensorgate_model {
  explicit tensorgate_model(tensorgate::Model opened)
      : model(std::move(opened)), report({.files = {model.report()}}) {
    names.reserve(model.tensors().size());
    index_of.reserve(model.tensors().size());
    for (const tensorgate::Tensor& tensor : model.tensors()) {
      index_of.emplace(tensor.name(), names.size());
      names.emplace_back(tensor.name());
    }
  }

  const tensorgate::Model model;
  const tensorgate_report report;
  std::vector<std::string> names;
  // Abseil's tables cannot be destroyed after a failed allocation.
  std::unordered_map<std::string_view, size_t, absl::Hash<std::string_view>>
      index_of;
  mutable std::mutex mutex;
  mutable std::optional<std::string> metadata;
};

namespace {

tensorgate_error* OpenWith(const tensorgate_open_options* options,
                           tensorgate_model** model,
                           absl::FunctionRef<absl::StatusOr<tensorgate::Model>(
                               const tensorgate::OpenOptions&)>
                               open) {
  if (model != nullptr) *model = nullptr;
  return Guarded([&] {
    TENSORGATE_TRY(RequireAll({{"model", static_cast<void*>(model)}}));
    tensorgate::OpenOptions own;
    TENSORGATE_TRY(Translate(options, own));
    absl::StatusOr<tensorgate::Model> opened = open(own);
    TENSORGATE_TRY(opened.status());
    *model = new tensorgate_model(*std::move(opened));
    return absl::OkStatus();
  });
}

}  // namespace

tensorgate_error* tensorgate_open(const char* path,
                                  const tensorgate_open_options* options,
                                  tensorgate_model** model) {
  return OpenWith(options, model,
                  [&](const tensorgate::OpenOptions& own)
                      -> absl::StatusOr<tensorgate::Model> {
                    TENSORGATE_TRY(RequireAll({{"path", path}}));
                    return tensorgate::Open(path, own);
                  });
}

tensorgate_error* tensorgate_open_bytes(const void* bytes, size_t size,
                                        const tensorgate_open_options* options,
                                        tensorgate_model** model) {
  return OpenWith(
      options, model,
      [&](const tensorgate::OpenOptions& own)
          -> absl::StatusOr<tensorgate::Model> {
        TENSORGATE_TRY(RequireAll({{"bytes", size > 0 ? bytes : ""}}));
        return tensorgate::OpenBytes({static_cast<const uint8_t*>(bytes), size},
                                     own);
      });
}

void tensorgate_model_free(tensorgate_model* model) { delete model; }

const tensorgate_report* tensorgate_model_report(
    const tensorgate_model* model) {
  return model == nullptr ? nullptr : &model->report;
}

tensorgate_error* tensorgate_model_metadata(const tensorgate_model* model,
                                            const char** json) {
  return Guarded([&] {
    TENSORGATE_TRY(
        RequireAll({{"model", model}, {"json", static_cast<void*>(json)}}));
    const std::scoped_lock lock(model->mutex);
    if (!model->metadata)
      model->metadata = tensorgate::ToJson(model->model.metadata());
    *json = model->metadata->c_str();
    return absl::OkStatus();
  });
}

size_t tensorgate_model_tensor_count(const tensorgate_model* model) {
  return model == nullptr ? 0 : model->names.size();
}

tensorgate_error* tensorgate_model_tensor(const tensorgate_model* model,
                                          size_t index,
                                          tensorgate_tensor* tensor) {
  return Guarded([&] {
    TENSORGATE_TRY(
        CheckIndex(index, tensorgate_model_tensor_count(model), "tensor"));
    const tensorgate::Tensor& own = model->model.tensors()[index];
    return CopyOut({.name = model->names[index].c_str(),
                    .name_length = model->names[index].size(),
                    // It views a literal, and so ends with a NUL.
                    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
                    .dtype = Name(own.dtype()).data(),
                    .rank = own.shape().size(),
                    .shape = own.shape().data(),
                    .element_count = own.num_elements(),
                    .byte_length = own.byte_length(),
                    .is_readable = own.readable().ok() ? 1 : 0},
                   tensor);
  });
}

tensorgate_error* tensorgate_model_find(const tensorgate_model* model,
                                        const char* name, size_t name_length,
                                        size_t* index) {
  return Guarded([&] {
    TENSORGATE_TRY(
        RequireAll({{"model", model}, {"name", name}, {"index", index}}));
    const std::string_view wanted(name, name_length);
    const auto found = model->index_of.find(wanted);
    if (found == model->index_of.end())
      return model->model.Find(wanted).status();
    *index = found->second;
    return absl::OkStatus();
  });
}

tensorgate_error* tensorgate_model_read(const tensorgate_model* model,
                                        size_t index, const char* dtype,
                                        void* out, size_t size) {
  return Guarded([&] {
    TENSORGATE_TRY(
        CheckIndex(index, tensorgate_model_tensor_count(model), "tensor"));
    TENSORGATE_TRY(
        RequireAll({{"out", size > 0 ? out : static_cast<const void*>("")}}));
    const tensorgate::Tensor& tensor = model->model.tensors()[index];
    std::optional<tensorgate::DType> type;
    TENSORGATE_TRY(Translate(dtype, type));
    return tensor.ReadAsInto(type.value_or(tensor.dtype()),
                             {static_cast<uint8_t*>(out), size});
  });
}

tensorgate_error* tensorgate_model_convert(
    const tensorgate_model* model, const char* destination,
    const tensorgate_convert_options* options) {
  return Guarded([&] {
    TENSORGATE_TRY(
        RequireAll({{"model", model}, {"destination", destination}}));
    tensorgate::ConvertOptions own;
    TENSORGATE_TRY(Translate(options, own));
    return tensorgate::Convert(model->model, destination, own);
  });
}
