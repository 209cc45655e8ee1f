// The validators of PyTorch's sparse and nested tensors, whose invariants are
// those of torch.sparse, and of TorchLean's records.
#include <cstdint>
#include <string>
#include <vector>

#include "base/source.h"
#include "gtest/gtest.h"
#include "tests/validators/table.h"
#include "validators/torch/composite.h"
#include "validators/torchlean/checkpoint.h"

namespace tensorgate::torch {
namespace {

using Numbers = std::vector<int64_t>;

constexpr char kMisfit[] = "torch-tensor";
constexpr char kOutside[] = "index-bounds";

struct Indices {
  Shape shape;
  Numbers values;
  DType dtype = DType::kI64;

  absl::Status operator()(IndexConsumer consume) const {
    absl::Status status;
    for (size_t i = 0; i < values.size() && status.ok(); ++i)
      status = consume(values[i]);
    return status;
  }
};

std::string Coo(const Shape& shape, const Indices& indices,
                const Shape& values) {
  const Layout layout{.dtype = indices.dtype, .shape = indices.shape};
  return Fired(CheckCoo(shape, {layout, indices}, values));
}

TEST(CheckCooTest, WantsARowOfIndicesWithinEachSparseAxis) {
  ExpectRows({
      {"both corners", Coo({2, 3}, {{2, 2}, {0, 1, 0, 2}}, {2}), ""},
      {"past the rows", Coo({2, 3}, {{2, 2}, {0, 2, 0, 2}}, {2}), kOutside},
      {"past the columns", Coo({2, 3}, {{2, 2}, {0, 1, 0, 3}}, {2}), kOutside},
      {"negative", Coo({2}, {{1, 1}, {-1}}, {1}), kOutside},
      {"negative on a huge axis", Coo({UINT64_MAX}, {{1, 1}, {-2}}, {1}),
       kOutside},
      {"no entries", Coo({2}, {{1, 0}}, {0}), ""},
      {"I32", Coo({2}, {{1, 1}, {0}, DType::kI32}, {1}), ""},
      {"I16", Coo({2}, {{1, 1}, {0}, DType::kI16}, {1}), kMisfit},
      {"indices of rank 1", Coo({2}, {{1}, {0}}, {1}), kMisfit},
      {"indices of rank 3", Coo({2}, {{1, 1, 1}, {0}}, {1}), kMisfit},
      {"more rows than axes", Coo({2}, {{2, 1}, {0, 0}}, {1}), kMisfit},
      {"scalar values", Coo({2}, {{1, 1}, {0}}, {}), kMisfit},
      {"a value more", Coo({2}, {{1, 1}, {0}}, {2}), kMisfit},
      {"a dense axis", Coo({2, 3}, {{1, 1}, {0}}, {1, 3}), ""},
      {"another dense axis", Coo({2, 3}, {{1, 1}, {0}}, {1, 2}), kMisfit},
  });
}

constexpr Compression kCsr;
constexpr Compression kCsc = {.by_column = true};
constexpr Compression kBsr = {.blocked = true};
constexpr Compression kBsc = {.by_column = true, .blocked = true};

std::string Compressed(Compression compression, const Shape& shape,
                       const Indices& pointers, const Indices& plain,
                       const Shape& values) {
  const Layout pointer_layout{.dtype = pointers.dtype, .shape = pointers.shape};
  const Layout plain_layout{.dtype = plain.dtype, .shape = plain.shape};
  return Fired(CheckCompressed(shape, compression, {pointer_layout, pointers},
                               {plain_layout, plain}, values));
}

TEST(CheckCompressedTest, WantsPointersThatRiseAndIndicesInBounds) {
  // Two entries in three rows and four columns.
  const auto check = [](const Numbers& pointers, const Numbers& columns) {
    return Compressed(kCsr, {3, 4}, {{4}, pointers}, {{2}, columns}, {2});
  };
  // Two matrices of one row, with one entry each.
  const auto batch = [](const Numbers& pointers) {
    return Compressed(kCsr, {2, 1, 4}, {{2, 2}, pointers}, {{2, 1}, {0, 3}},
                      {2, 1});
  };
  ExpectRows({
      {"an empty row", check({0, 1, 1, 2}, {0, 3}), ""},
      {"all in the first row", check({0, 2, 2, 2}, {0, 3}), ""},
      {"starts at one", check({1, 1, 1, 2}, {0, 3}), kOutside},
      {"falls by one", check({0, 1, 0, 2}, {0, 3}), kOutside},
      {"passes the entries", check({0, 3, 3, 2}, {0, 3}), kOutside},
      {"a negative pointer", check({0, -1, 1, 2}, {0, 3}), kOutside},
      {"ends short", check({0, 1, 1, 1}, {0, 3}), kOutside},
      {"ends long", check({0, 1, 1, 3}, {0, 3}), kOutside},
      {"past the columns", check({0, 1, 1, 2}, {0, 4}), kOutside},
      {"a negative column", check({0, 1, 1, 2}, {-1, 3}), kOutside},
      {"each batch starts again", batch({0, 1, 0, 1}), ""},
      {"a batch goes on", batch({0, 1, 1, 1}), kOutside},
  });
}

TEST(CheckCompressedTest, WantsPartsThatFitTheShape) {
  const Indices pointers{{2}, {0, 1}};
  const Indices first{{1}, {0}};
  const Indices third{{1}, {2}};
  const Indices fourth{{1}, {3}};
  const Indices batch_pointers{{1, 2}, {0, 1}};
  ExpectRows({
      {"CSR", Compressed(kCsr, {1, 3}, pointers, third, {1}), ""},
      {"CSC", Compressed(kCsc, {3, 1}, pointers, third, {1}), ""},
      {"CSC past the rows", Compressed(kCsc, {3, 1}, pointers, fourth, {1}),
       kOutside},
      {"BSR", Compressed(kBsr, {2, 9}, pointers, third, {1, 2, 3}), ""},
      {"BSR past the blocks",
       Compressed(kBsr, {2, 9}, pointers, fourth, {1, 2, 3}), kOutside},
      {"BSC", Compressed(kBsc, {6, 3}, pointers, third, {1, 2, 3}), ""},
      {"BSC past the blocks",
       Compressed(kBsc, {6, 3}, pointers, fourth, {1, 2, 3}), kOutside},
      {"a partial block of rows",
       Compressed(kBsr, {3, 9}, pointers, first, {1, 2, 3}), kMisfit},
      {"a partial block of columns",
       Compressed(kBsr, {2, 10}, pointers, first, {1, 2, 3}), kMisfit},
      {"an empty block", Compressed(kBsr, {2, 9}, pointers, first, {1, 0, 3}),
       kMisfit},
      {"values without blocks", Compressed(kBsr, {1, 3}, pointers, first, {1}),
       kMisfit},
      {"float pointers",
       Compressed(kCsr, {1, 3}, {{2}, {0, 1}, DType::kF32}, first, {1}),
       kMisfit},
      {"float indices",
       Compressed(kCsr, {1, 3}, pointers, {{1}, {0}, DType::kF32}, {1}),
       kMisfit},
      {"scalar indices", Compressed(kCsr, {1, 3}, pointers, {{}, {0}}, {1}),
       kMisfit},
      {"a vector", Compressed(kCsr, {1}, pointers, first, {}), kMisfit},
      {"a pointer too few", Compressed(kCsr, {2, 3}, pointers, first, {1}),
       kMisfit},
      {"a value more", Compressed(kCsr, {1, 3}, pointers, first, {2}), kMisfit},
      {"a dense axis", Compressed(kCsr, {1, 3, 5}, pointers, first, {1, 5}),
       ""},
      {"another dense axis",
       Compressed(kCsr, {1, 3, 5}, pointers, first, {1, 4}), kMisfit},
      {"a batch",
       Compressed(kCsr, {1, 1, 3}, batch_pointers, {{1, 1}, {0}}, {1, 1}), ""},
      {"another batch",
       Compressed(kCsr, {1, 1, 3}, batch_pointers, {{2, 1}, {0, 0}}, {2, 1}),
       kMisfit},
  });
}

TEST(CheckNestedTest, KeepsEachMemberInsideTheBuffer) {
  const auto check = [](const Numbers& sizes, const Numbers& strides,
                        const Numbers& offsets) {
    return Fired(CheckNested(/*buffer_elements=*/10, sizes, strides, offsets));
  };
  ExpectRows({
      {"no members", check({}, {}, {}), ""},
      {"fills the buffer", check({2, 2, 2, 3}, {2, 1, 3, 1}, {0, 4}), ""},
      {"one element over", check({2, 2, 2, 3}, {2, 1, 3, 1}, {0, 5}), kOutside},
      {"the last scalar", check({}, {}, {9}), ""},
      {"a scalar past the end", check({}, {}, {10}), kOutside},
      {"empty, past the end", check({0}, {1}, {99}), ""},
      {"a zero stride", check({99}, {0}, {0}), ""},
      {"the extent wraps", check({5}, {int64_t{1} << 62}, {0}), kOutside},
      {"a negative offset", check({0}, {1}, {-1}), kOutside},
      {"a negative size", check({-1}, {0}, {0}), kOutside},
      {"a negative stride", check({1}, {-1}, {0}), kOutside},
      {"a stride more", check({1}, {1, 1}, {0}), kMisfit},
      {"rows of two lengths", check({1, 1, 1}, {1, 1, 1}, {0, 1}), kMisfit},
  });
}

TEST(TorchLeanCountTest, WantsTheProductOfTheShape) {
  const auto check = [](const Shape& shape, uint64_t count) {
    return Fired(torchlean::ValidateCount({.shape = shape, .count = count}));
  };
  ExpectRows({
      {"exact", check({2, 3}, 6), ""},
      {"scalar", check({}, 1), ""},
      {"one less", check({2, 3}, 5), "byte-length"},
      {"one more", check({2, 3}, 7), "byte-length"},
      {"the largest count", check({UINT64_MAX}, UINT64_MAX), ""},
      {"wraps to zero", check({uint64_t{1} << 63, 2}, 0), "shape-overflow"},
  });
}

TEST(TorchLeanNanTest, AcceptsOnlyTheQuietNanWithoutSignOrPayload) {
  // Puts the word behind some zeros, and the range between two refused NaNs.
  const auto check = [](DType dtype, uint64_t word, size_t zeros = 0) {
    const std::string outside(8, '\xFF');
    std::string words(zeros, '\0');
    words.append(reinterpret_cast<const char*>(&word), Info(dtype).block_bytes);
    const std::string bytes = outside + words + outside;
    return Fired(torchlean::ValidateNans(MemorySource(AsBytes(bytes)),
                                         outside.size(), words.size(), dtype));
  };
  using enum DType;
  constexpr char kRefused[] = "torchlean-nan";
  ExpectRows({
      {"quiet", check(kF32, 0x7FC00000), ""},
      {"infinity", check(kF32, 0x7F800000), ""},
      {"signalling", check(kF32, 0x7F800001), kRefused},
      {"a payload", check(kF32, 0x7FC00001), kRefused},
      {"a sign", check(kF32, 0xFFC00000), kRefused},
      {"quiet F64", check(kF64, 0x7FF8000000000000), ""},
      {"an F64 with a payload", check(kF64, 0x7FF8000000000001), kRefused},
      {"an F64 whose half is a NaN", check(kF64, 0x7FC00001), ""},
      {"quiet, in a later chunk", check(kF32, 0x7FC00000, 1 << 18), ""},
      {"a sign, in a later chunk", check(kF32, 0xFFC00000, 1 << 18), kRefused},
  });
}

}  // namespace
}  // namespace tensorgate::torch
