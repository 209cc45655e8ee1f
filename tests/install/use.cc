// Checks, loads and converts a model, as a user of the library would.
#include <iostream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tensorgate/tensorgate.h"

namespace {

absl::Status Use(const char* source, const char* destination) {
  if (!tensorgate::Check(source).ok()) return absl::DataLossError("not ok");
  const absl::StatusOr<tensorgate::Model> model = tensorgate::Open(source);
  if (!model.ok()) return model.status();
  const absl::StatusOr<std::vector<tensorgate::Buffer>> buffers =
      tensorgate::ReadAll(model->tensors());
  if (!buffers.ok()) return buffers.status();
  std::cout << absl::StrCat("read ", buffers->size(), " tensors, first ",
                            model->tensors().front(), "\n");
  // A rule travels in a status, so both sides must use the same Abseil.
  if (tensorgate::RuleOf(tensorgate::OpenBytes({}).status()) == nullptr)
    return absl::InternalError("the rule was lost");
  return tensorgate::Convert(*model, destination);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const absl::Status status = Use(argv[1], argv[2]);
  if (!status.ok()) std::cerr << status << "\n";
  return status.ok() ? 0 : 1;
}
