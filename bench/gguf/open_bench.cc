// Opening a GGUF file with validation, beside ggml; then reading its largest
// tensor as F32. The page cache is warm after the first round.
//   open_bench path/to/libggml-base.so model.gguf
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "absl/strings/str_format.h"
#include "bench/gguf/ggml.h"
#include "bench/gguf/race.h"
#include "tensorgate/model.h"

namespace tensorgate {
namespace {

void Require(const absl::Status& status) {
  if (status.ok()) return;
  absl::FPrintF(stderr, "%s\n", status.message());
  std::exit(1);
}

void Opening(const Ggml& ggml, const char* path) {
  const std::vector<double> seconds =
      Race(50, {[&] { Require(Open(path).status()); },
                [&] {
                  if (!ggml.OpenAndClose(path))
                    Require(absl::UnknownError("ggml refuses the file"));
                }});
  absl::PrintF("open: tensorgate %.1f ms, ggml %.1f ms, %.1fx\n",
               1e3 * seconds[0], 1e3 * seconds[1], seconds[1] / seconds[0]);
}

void Reading(const char* path) {
  const absl::StatusOr<Model> model = Open(path, {.threads = 1});
  Require(model.status());
  if (model->tensors().empty()) return;
  const Tensor tensor =
      std::ranges::max(model->tensors(), {}, &Tensor::num_elements);
  absl::StatusOr<Buffer> ready = tensor.ReadAs(DType::kF32);
  Require(ready.status());
  const std::vector<double> seconds =
      Race(7, {[&] { Require(tensor.ReadAsInto(DType::kF32, ready->bytes())); },
               [&] { Require(tensor.ReadAs(DType::kF32).status()); }});
  const double giga = tensor.num_elements() / 1e9;
  absl::PrintF(
      "read %v as F32 on one thread, in G elements/s: %.1f into a ready "
      "buffer, %.1f into a new one\n",
      tensor, giga / seconds[0], giga / seconds[1]);
}

}  // namespace
}  // namespace tensorgate

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: open_bench path/to/libggml-base.so model.gguf\n",
               stderr);
    return 2;
  }
  tensorgate::Opening(tensorgate::Ggml(argv[1]), argv[2]);
  tensorgate::Reading(argv[2]);
}
