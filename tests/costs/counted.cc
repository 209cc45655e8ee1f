#include "tests/costs/counted.h"

#include <unistd.h>

#include <atomic>
#include <utility>

#include "fuzz/inflation_counter.h"
#include "io/system_calls.h"
#include "tests/torch/checkpoints.h"

namespace {

std::atomic<uint64_t> reads = 0;
std::atomic<uint64_t> read_bytes = 0;
std::atomic<uint64_t> links_read = 0;
std::function<void(uint64_t)> before_read;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming,
// misc-use-internal-linkage)
extern "C" decltype(readlink) __real_readlink;

extern "C" ssize_t __wrap_readlink(const char* path, char* out, size_t size) {
  ++links_read;
  return __real_readlink(path, out, size);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming,
// misc-use-internal-linkage)

namespace tensorgate::test {

Counts Counted(absl::FunctionRef<void()> work,
               std::function<void(uint64_t)> on_read) {
  reads = read_bytes = links_read = 0;
  before_read = std::move(on_read);
  const uint64_t inflated = fuzz::InflatedBytes();
  System().pread = [](int file, void* out, size_t length, off_t offset) {
    const uint64_t number = reads++;
    if (before_read) before_read(number);
    read_bytes += length;
    return pread(file, out, length, offset);
  };
  work();
  System().pread = pread;
  return {reads, read_bytes, fuzz::InflatedBytes() - inflated, links_read};
}

ZipEntry DeflatedStorage(const std::string& bytes, size_t empty_blocks) {
  std::string payload;
  for (; empty_blocks > 0; --empty_blocks) payload.append("\0\0\0\xFF\xFF", 5);
  return {.name = "data/0",
          .data = bytes,
          .deflate = true,
          .payload = payload + Deflate(bytes)};
}

std::string ByteView(int64_t size, int64_t offset,
                     const std::vector<int64_t>& shape,
                     const std::vector<int64_t>& strides) {
  return opcodes::View(opcodes::Storage("0", size, "torch.ByteStorage"), offset,
                       shape, strides);
}

std::string Shared(const std::string& value, size_t count) {
  opcodes::Values items(count, opcodes::Get(7));
  items[0] = opcodes::Put(value, 7);
  return opcodes::List(items);
}

std::string Squeezed(const std::string& value) {
  return opcodes::Zip(
      opcodes::kNone,
      {{.name = "data.pkl", .data = opcodes::Pickle(value), .deflate = true}});
}

}  // namespace tensorgate::test
