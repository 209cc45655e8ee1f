// Sparse tensors read as dense, and quantized ones as F32.
#include <cstdint>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "rapidcheck/gtest.h"
#include "tensorgate/torch.h"
#include "tests/torch/checkpoints.h"

namespace tensorgate::opcodes {
namespace {

using ::testing::ElementsAre;

std::string Longs(const std::vector<int64_t>& shape,
                  const std::vector<int64_t>& values) {
  return NumpyArray(NumpyDType("i8"), shape, Bytes(Pack(values)));
}

std::string Sparse(std::string_view layout, const Values& parts) {
  return Call(
      "torch._utils._rebuild_sparse_tensor",
      {Call("torch.serialization._get_layout", {Text(layout)}), Tuple(parts)});
}

Model OpenSeed(std::string_view name) {
  return Must(OpenString(Seed(absl::StrCat("derived/", name, ".pt"))));
}

TEST(DerivedTest, GivesTheValues) {
  const std::pair<const char*, const char*> cases[] = {
      {"ok.coo_float8", "0=0,3,0"},
      {"ok.coo_hybrid", "0=2,3,0,0,0,0,0,0,0,0,0,1"},
      {"ok.coo_empty", "0=0,0,0 1="},
      {"ok.csr_csc",
       "0=0,0,0,0,2,3,0,1,0,0,4,5,0,0,6,7 1=0,0,2,3,0,0,0,1,0,0,0,0,4,5,6,7"},
      {"ok.quantized_views", "0=0.1,0.4,0.2,0.5 1="},
      {"ok.per_channel", "0=0,0.1,0.2,4,6,8 1=0,-0.1,0.1,-4,2,-4"},
      {"ok.channel_lists", "0=0.5,1,2,2,4,8 1=0.25,0.75,1.25,3,4,5"},
  };
  for (const auto& [seed, listing] : cases)
    EXPECT_EQ(Listing(OpenSeed(seed)), listing) << seed;
}

TEST(DerivedTest, OneThatIsTooLargeKeepsItsPartsAndTheVerdict) {
  const Model model = OpenSeed("unreadable-tensor.too_large");
  EXPECT_EQ(Name(model.report().verdict), "ok");
  EXPECT_EQ(Listing(model), "0=unreadable-tensor");
  const TorchGraph graph = Must(ReadTorchGraph(model));
  const TorchTensor::Sparse sparse =
      graph.tensors.at(0).sparse.value_or(TorchTensor::Sparse());
  EXPECT_EQ(sparse.layout, "sparse_coo");
  EXPECT_EQ(test::ReadBytes(sparse.parts.at(0)), Pack<int64_t>({1, 1}));
}

TEST(DerivedTest, TheGraphHasTheQuantizer) {
  const TorchGraph graph = Must(ReadTorchGraph(OpenSeed("ok.per_channel")));
  const TorchTensor& saved = graph.tensors.at(1);
  EXPECT_FALSE(saved.view);
  if (!saved.quantized) FAIL();
  EXPECT_EQ(saved.quantized->dtype, "quint4x2");
  EXPECT_EQ(test::ReadBytes(saved.quantized->integers), "\1\2\3");
  EXPECT_THAT(saved.quantized->scales, ElementsAre(0.1F, 2));
  EXPECT_TRUE(saved.quantized->has_float_zero_points);
}

TEST(DerivedTest, IndicesThatChangeAfterOpeningAreRefused) {
  const std::pair<const char*, std::string> cases[] = {
      {"ok.coo_hybrid", Pack<int64_t>({1, 0, 2, 0})},
      {"ok.csr_csc", Pack<int32_t>({0, 0, 2, 0, 1, 2})},
      {"ok.csr_csc", Pack<int32_t>({1, 0, 1, 1})}};
  for (const auto& [seed, indices] : cases) {
    std::string file = Seed(absl::StrCat("derived/", seed, ".pt"));
    const Model model = Must(OpenBytes(AsBytes(file)));
    file.at(file.find(indices) + 8) = 9;
    EXPECT_EQ(test::RuleId(model.tensors()[0].Read().status()), "index-bounds");
  }
}

// The memory limit makes the larger tensors take several bands.
RC_GTEST_PROP(DerivedTest, SparseIsTheSumOfItsEntries, (bool compressed)) {
  const int64_t rows = *rc::gen::inRange<int64_t>(1, 6);
  const int64_t columns = *rc::gen::element<int64_t>(1, 3, 20'011);
  const int64_t cell = *rc::gen::inRange<int64_t>(1, 4);
  std::vector<int64_t> want(rows * columns * cell);
  std::vector<int64_t> pointers = {0};
  std::vector<int64_t> of_row;
  std::vector<int64_t> of_column;
  std::vector<int64_t> values;
  for (int64_t line = 0; line < rows; ++line) {
    for (int count = *rc::gen::inRange(0, 5); count > 0; --count) {
      of_row.push_back(compressed ? line : *rc::gen::inRange<int64_t>(0, rows));
      of_column.push_back(
          *rc::gen::resize(100, rc::gen::inRange<int64_t>(0, columns)));
      for (int64_t i = 0; i < cell; ++i) {
        values.push_back(*rc::gen::inRange<int64_t>(-9, 10));
        want[(of_row.back() * columns + of_column.back()) * cell + i] +=
            values.back();
      }
    }
    pointers.push_back(std::ssize(of_row));
  }
  const int64_t entries = pointers.back();
  const std::string held = Longs({entries, cell}, values);
  const std::string shape = Ints({rows, columns, cell});
  of_row.insert(of_row.end(), of_column.begin(), of_column.end());
  const std::string saved =
      compressed ? Sparse("torch.sparse_csr",
                          {Longs({rows + 1}, pointers),
                           Longs({entries}, of_column), held, shape})
                 : Sparse("torch.sparse_coo",
                          {Longs({2, entries}, of_row), held, shape});
  const Model model = Must(
      OpenString(Pickle(saved), {.limits = {.max_memory_bytes = 1 << 20}}));
  RC_ASSERT(test::ReadBytes(model.tensors()[0]) == Pack(want));
}

}  // namespace

}  // namespace tensorgate::opcodes
