// Any bytes through the C interface. The last bytes also choose the size of the
// options, a type and wrong buffer sizes. Oracle: every result is that of the
// C++ interface, and a buffer of another size is refused.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "fuzz/oracle.h"
#include "fuzz/recipe.h"
#include "tensorgate/c_api.h"
#include "tensorgate/tensorgate.h"

namespace tensorgate::fuzz {
namespace {

void CheckSame(tensorgate_error* error, const absl::Status& status) {
  const Rule* rule = RuleOf(status);
  FUZZ_CHECK(tensorgate_error_code(error) == status.raw_code(),
             tensorgate_error_message(error), " ", status.ToString());
  FUZZ_CHECK(tensorgate_error_rule(error) == (rule != nullptr ? rule->id : ""));
  tensorgate_error_free(error);
}

void CheckSame(const tensorgate_report* report, const FileReport& want) {
  tensorgate_file file{sizeof file};
  CheckSame(tensorgate_report_file(report, 0, &file), absl::OkStatus());
  FUZZ_CHECK(file.format == want.format &&
             file.verdict == static_cast<int>(want.verdict) &&
             file.finding_count == want.findings.size());
  for (size_t index = 0; index < file.finding_count; ++index) {
    tensorgate_finding finding{sizeof finding};
    CheckSame(tensorgate_report_finding(report, 0, index, &finding),
              absl::OkStatus());
    FUZZ_CHECK(finding.message == Describe(want.findings[index]));
  }
}

void CheckTensor(const tensorgate_model* model, size_t index,
                 const Tensor& want, Recipe& recipe) {
  tensorgate_tensor tensor{sizeof tensor};
  CheckSame(tensorgate_model_tensor(model, index, &tensor), absl::OkStatus());
  FUZZ_CHECK(std::string_view(tensor.name, tensor.name_length) == want.name());
  FUZZ_CHECK(tensor.dtype == Name(want.dtype()));
  size_t found = SIZE_MAX;
  CheckSame(
      tensorgate_model_find(model, tensor.name, tensor.name_length, &found),
      absl::OkStatus());
  FUZZ_CHECK(found == index);

  const uint8_t choice = recipe.Take();
  const DType dtype = choice < 128
                          ? want.dtype()
                          : AllDTypes()[choice % AllDTypes().size()].dtype;
  const uint64_t length = ByteLength(dtype, tensor.element_count).value_or(0);
  if (length > 1 << 16 || !ParseDType(Name(dtype))) return;
  const std::string name(Name(dtype));
  std::vector<uint8_t> ours(length + 1);
  std::vector<uint8_t> theirs(length);
  tensorgate_error* too_long = tensorgate_model_read(model, index, name.c_str(),
                                                     ours.data(), ours.size());
  FUZZ_CHECK(too_long != nullptr);
  tensorgate_error_free(too_long);
  ours.pop_back();
  const absl::Status read = want.ReadAsInto(dtype, theirs);
  CheckSame(
      tensorgate_model_read(model, index, name.c_str(), ours.data(), length),
      read);
  FUZZ_CHECK(!read.ok() || ours == theirs);
}

void Exercise(ByteSpan bytes) {
  constexpr size_t kMostTensors = 16;
  Recipe recipe(bytes.last(std::min(bytes.size(), kMostTensors + 1)));
  // An older release's struct ends before the last limit, which is the default.
  const tensorgate_open_options options{
      .struct_size = sizeof options - recipe.Take() % 2 * sizeof(uint64_t),
      .threads = 1,
      .max_memory_bytes = kLimits.max_memory_bytes,
      .max_header_bytes = kLimits.max_header_bytes,
      .max_tensors = kLimits.max_tensors,
      .max_files = kLimits.max_files,
      .max_expanded_bytes = kLimits.max_expanded_bytes,
      .max_work_bytes = kLimits.max_work_bytes};
  const absl::StatusOr<Model> want =
      OpenBytes(bytes, {.limits = kLimits, .threads = 1});
  tensorgate_model* model = nullptr;
  CheckSame(tensorgate_open_bytes(bytes.data(), bytes.size(), &options, &model),
            want.status());

  const tensorgate_check_options check{sizeof check, &options};
  tensorgate_report* report = nullptr;
  CheckSame(tensorgate_check_bytes("model", bytes.data(), bytes.size(), &check,
                                   &report),
            absl::OkStatus());
  FUZZ_CHECK(tensorgate_report_verdict(report) != TENSORGATE_OK ||
             (want.ok() && want->report().verdict == Verdict::kOk));
  tensorgate_report_free(report);
  if (!want.ok()) return;

  CheckSame(tensorgate_model_report(model), want->report());
  FUZZ_CHECK(tensorgate_model_tensor_count(model) == want->tensors().size());
  for (size_t i = 0; i < std::min(want->tensors().size(), kMostTensors); ++i)
    CheckTensor(model, i, want->tensors()[i], recipe);
  const char* json = nullptr;
  CheckSame(tensorgate_model_metadata(model, &json), absl::OkStatus());
  FUZZ_CHECK(json == ToJson(want->metadata()));
  tensorgate_model_free(model);
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise({data, size});
  return 0;
}
