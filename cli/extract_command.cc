#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "absl/strings/match.h"
#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "tensorgate/cancel.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

class StandardOutput final : public Sink {
 public:
  absl::Status Write(ByteSpan bytes) override {
    if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size())
      return absl::OkStatus();
    std::clearerr(stdout);
    return absl::ErrnoToStatus(errno, "cannot write to standard output");
  }
};

absl::Status Extract(const ExtractArguments& arguments, const Inputs& inputs) {
  const bool to_file = !arguments.output.empty() && arguments.output != "-";
  if (!to_file && isatty(STDOUT_FILENO) != 0) {
    return absl::InvalidArgumentError(
        "raw bytes would garble the terminal; use -o FILE or a pipe");
  }
  const absl::StatusOr<Model> model =
      inputs.OpenAndReport(arguments.path, arguments.open);
  if (!model.ok()) return model.status();
  const absl::StatusOr<Tensor> tensor = model->Find(arguments.tensor);
  if (!tensor.ok()) return tensor.status();
  const DType dtype = arguments.dtype.value_or(tensor->dtype());
  const bool as_npy = absl::EndsWithIgnoreCase(arguments.output, ".npy");
  // An .npy file's one array, written as .npy, is still the whole model.
  const bool is_whole =
      as_npy && model->format() == "npy" && model->tensors().size() == 1;
  if (to_file && !is_whole) {
    if (absl::Status outside = CheckOutsideModel(*model, arguments.output);
        !outside.ok())
      return outside;
  }
  if (const std::optional<Finding> warning =
          FindUnappliedScales(*model, {&*tensor, 1}, dtype))
    PrintFinding(Terminal::Err(), Escape(arguments.path) + ": ", *warning);
  const auto write = [&](Sink& sink) {
    return as_npy ? WriteNpy(*tensor, dtype, sink)
                  : tensor->WriteTo(sink, dtype);
  };
  if (!to_file) {
    StandardOutput out;
    return write(out);
  }
  absl::Status written;
  RunCancellable(CatchInterrupts(),
                 [&] { written = WriteAtomically(arguments.output, write); });
  return written;
}

}  // namespace

int Run(const ExtractArguments& arguments, const Inputs& inputs) {
  const absl::Status extracted = Extract(arguments, inputs);
  return extracted.ok() ? kSuccess : Fail(extracted);
}

}  // namespace tensorgate::cli
