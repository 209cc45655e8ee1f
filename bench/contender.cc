// One native contender of bench/run.py: `contender JOB INPUT OUTPUT
// [ARGUMENT]`. It does its job once for each line of input, and prints the
// seconds taken.
#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "bench/ggml.h"
#include "io/descriptor.h"
#include "libdeflate.h"
#include "tensorgate/tensorgate.h"

namespace tensorgate {
namespace {

void Require(bool holds, std::string_view complaint) {
  if (holds) return;
  std::cerr << complaint << "\n";
  std::exit(1);
}

void Require(const absl::Status& status) {
  Require(status.ok(), status.message());
}

template <typename T>
T Require(absl::StatusOr<T> result) {
  Require(result.status());
  return *std::move(result);
}

// The least that checking, or with an output converting, a ZIP file can do.
void BareLoop(const std::string& input, const std::string& output) {
  const Descriptor in(open(input.c_str(), O_RDONLY));
  const Descriptor out(
      output.empty() ? -1 : open(output.c_str(), O_WRONLY | O_CREAT, 0600));
  Buffer chunk = Require(Buffer::Allocate(256 << 10));
  uint32_t crc = 0;
  off_t offset = 0;
  for (ssize_t got = 0;
       (got = pread(in.get(), chunk.data(), chunk.size(), offset)) > 0;
       offset += got) {
    crc = libdeflate_crc32(crc, chunk.data(), got);
    Require(output.empty() || write(out.get(), chunk.data(), got) == got,
            "cannot write");
  }
  Require(offset > 0, "cannot read");
}

// What a job has opened. As in contender.py, closing it is not timed.
using Opened = std::shared_ptr<void>;

// `argument` is the number of threads, or ggml's library.
std::function<void(Opened&)> Prepare(const std::string& job,
                                     const std::string& input,
                                     const std::string& output,
                                     const std::string& argument) {
  if (job == "crc-loop") return [=](Opened&) { BareLoop(input, ""); };
  if (job == "copy-loop") return [=](Opened&) { BareLoop(input, output); };
  if (job == "ggml-open") {
    return [=, ggml = Ggml(argument.c_str())](Opened& opened) {
      opened = ggml.Open(input.c_str());
      Require(opened != nullptr, "ggml refuses the file");
    };
  }
  OpenOptions options;
  Require(absl::SimpleAtoi(argument, &options.threads),
          "threads must be a number");
  if (job == "open")
    return [=](Opened& opened) {
      opened = std::make_shared<Model>(Require(Open(input, options)));
    };
  if (job == "check")
    return [=](Opened&) {
      Require(Check(input, {.open = options}).ok(), "the model is not ok");
    };
  if (job == "convert")
    return [=](Opened&) {
      Require(Convert(Require(Open(input, options)), output,
                      {.write = {.sync = false}}));
    };
  Require(job == "read-into", "unknown job");
  const Tensor tensor = Require(Open(input, options)).tensors()[0];
  const auto ready = std::make_shared<Buffer>(Require(tensor.Read()));
  return [=](Opened&) { Require(tensor.ReadInto(ready->bytes())); };
}

}  // namespace
}  // namespace tensorgate

int main(int argc, char** argv) {
  tensorgate::Require(argc == 4 || argc == 5,
                      "usage: contender JOB INPUT OUTPUT [ARGUMENT]");
  const auto work =
      tensorgate::Prepare(argv[1], argv[2], argv[3], argc == 5 ? argv[4] : "");
  std::cout << "ready\n" << std::flush;
  for (std::string line; std::getline(std::cin, line);) {
    tensorgate::Opened opened;
    const auto start = std::chrono::steady_clock::now();
    work(opened);
    const std::chrono::duration<double> taken =
        std::chrono::steady_clock::now() - start;
    opened.reset();
    // The next run must not find its memory ready, as a real one would not.
    malloc_trim(0);
    std::cout << taken.count() << '\n' << std::flush;
  }
}
