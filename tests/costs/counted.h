// Counts what the library asks of the system, without asking its meter.
#ifndef TENSORGATE_TESTS_COSTS_COUNTED_H_
#define TENSORGATE_TESTS_COSTS_COUNTED_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tests/archive/zip_builder.h"

namespace tensorgate::test {

struct Counts {
  uint64_t reads = 0;
  uint64_t read_bytes = 0;
  uint64_t inflated_bytes = 0;
  uint64_t links_read = 0;
};

// `on_read` is told the number of each read, before it.
Counts Counted(absl::FunctionRef<void()> work,
               std::function<void(uint64_t)> on_read = nullptr);

// Storage "0", deflated behind this many empty blocks of five bytes.
ZipEntry DeflatedStorage(const std::string& bytes, size_t empty_blocks = 0);

// A view of the bytes of storage "0", which has `size` of them.
std::string ByteView(int64_t size, int64_t offset,
                     const std::vector<int64_t>& shape,
                     const std::vector<int64_t>& strides);

// A pickled list that holds one value `count` times.
std::string Shared(const std::string& value, size_t count);

// A checkpoint of `value` whose pickle is deflated.
std::string Squeezed(const std::string& value);

}  // namespace tensorgate::test

#endif  // TENSORGATE_TESTS_COSTS_COUNTED_H_
