// Both sides of the bounds on what a checkpoint's pickle describes.
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "gtest/gtest.h"
#include "tensorgate/torch.h"
#include "tests/torch/checkpoints.h"

namespace tensorgate::opcodes {
namespace {

// The most bytes of one value that the parser keeps in memory.
constexpr size_t kMaxInlineBytes = 64 << 10;

TEST(BoundsTest, AStorageIdHasNoFurtherItems) {
  const auto id = [](const std::string& more) {
    return Persistent(Tuple({Text("storage"), Global("torch.FloatStorage"),
                             Text("0"), Text("cpu"), Int(6), more}));
  };
  EXPECT_EQ(Outcome(Zip(id(""))), "ok");
  EXPECT_EQ(Name(CheckString(Zip(id("N"))).verdict), "invalid");
  EXPECT_EQ(Outcome(Legacy(id("N"))), "ok");
  EXPECT_EQ(Name(CheckString(Legacy(id("NN"))).verdict), "invalid");
}

TEST(BoundsTest, AStorageViewLiesInItsStorage) {
  const auto listing = [](int64_t count) {
    const std::string view = Tuple({Text("v"), Int(1), Int(count)});
    return Listing(Legacy(View(LegacyStorage("0", 6, view), 0, {1}, {1})));
  };
  EXPECT_EQ(listing(5), "tensor=1");
  EXPECT_EQ(listing(6), "view-bounds");
}

TEST(BoundsTest, ASettingIsShort) {
  const auto outcome = [](size_t size) {
    return Outcome(
        Zip(Element(0), {{"version", "3" + std::string(size - 1, '\n')}}));
  };
  EXPECT_EQ(outcome(4096), "ok");
  EXPECT_EQ(outcome(4097), "invalid: torch-structure");
}

TEST(BoundsTest, ViewFlagsAreFew) {
  const auto listing = [](size_t count) {
    Values args = ViewArguments(Storage("0", 6), 1, {1}, {1});
    args.push_back(Dict(Values(count, Text("neg") + kTrue)));
    return Listing(Zip(Call("torch._utils._rebuild_tensor_v2", args)));
  };
  EXPECT_EQ(listing(8), "tensor=-1");
  EXPECT_EQ(listing(9), "torch-tensor");
}

TEST(BoundsTest, TheLimitOnRankCoversStridesToo) {
  const std::string file = Zip(View(Storage("0", 6), 0, {1}, {1, 1}));
  EXPECT_EQ(Listing(file, {.limits = {.max_rank = 2}}), "torch-tensor");
  EXPECT_EQ(Name(CheckString(file, {.limits = {.max_rank = 1}}).verdict),
            "unchecked");
}

TEST(BoundsTest, TheLimitOnDepthCoversTheWayToAKey) {
  const auto in_a = [](const std::string& value) {
    return Dict({Text("a"), value});
  };
  const auto listing = [&](uint64_t max_depth) {
    OpenOptions options{.limits = {.max_depth = max_depth}};
    options.key = "a.a.a";
    return Listing(Zip(in_a(in_a(in_a(in_a(Element(1)))))), options);
  };
  EXPECT_EQ(listing(3), "a=1");
  EXPECT_EQ(listing(2), "over-limit");
}

TEST(BoundsTest, ACompressedSparseTensorHasThreePartsAndASize) {
  const std::string layout =
      Call("torch.serialization._get_layout", {Text("torch.sparse_csr")});
  const std::string parts = Tuple({Element(0), Element(0), Ints({1, 1})});
  EXPECT_EQ(Outcome(Zip(
                Call("torch._utils._rebuild_sparse_tensor", {layout, parts}))),
            "invalid: torch-tensor");
}

TEST(BoundsTest, AnArrayInOrderKHasAPermutationOfItsAxes) {
  const auto listing = [](const std::string& axes) {
    return Listing(Zip(Call(
        "numpy._core.numeric._frombuffer",
        {Bytes(Floats()), NumpyDType("f4"), Ints({2, 3}), Text("K"), axes})));
  };
  EXPECT_EQ(listing(Ints({1, 0})), "tensor=0,3,1,4,2,5");
  EXPECT_EQ(listing(Ints({2, 0})), "torch-tensor");
  EXPECT_EQ(listing(""), "torch-tensor");
}

TEST(BoundsTest, AWiderTypeCanOverflowTheLength) {
  const Model model =
      Must(OpenString(Zip(View(Storage("0", 6), 0, {int64_t{1} << 61}, {0})),
                      {.limits = {.max_expanded_bytes = UINT64_MAX}}));
  EXPECT_EQ(
      test::RuleId(Must(model.Find("tensor")).ReadAs(DType::kF64).status()),
      "shape-overflow");
}

TEST(BoundsTest, AKeyThatCannotBeComparedMayEqualAnother) {
  const auto outcome = [](const std::string& key) {
    return Outcome(Zip(Dict({key, kNone, Text("w"), Element(1)})));
  };
  const auto nested = [](size_t depth) {
    return Int(1) + std::string(depth, '\x85');
  };
  const auto ones = [](char opcode, size_t length) {
    return Sized(opcode, std::string(length, '\1'));
  };
  constexpr char kLong4 = '\x8b';
  constexpr char kMayBeEqual[] = "unchecked: other-reading";
  const struct {
    std::string_view name;
    std::string key;
    std::string_view want;
  } cases[] = {
      {"16 tuples deep", nested(16), "ok"},
      {"17 tuples deep", nested(17), kMayBeEqual},
      {"bytes that are kept", ones('B', kMaxInlineBytes), "ok"},
      {"a byte more", ones('B', kMaxInlineBytes + 1), kMayBeEqual},
      {"an integer that is kept", ones(kLong4, kMaxInlineBytes), "ok"},
      {"a longer one", ones(kLong4, kMaxInlineBytes + 1), kMayBeEqual},
  };
  for (const auto& c : cases) EXPECT_EQ(outcome(c.key), c.want) << c.name;
  EXPECT_EQ(Outcome(Zip(Dict({nested(17), Element(1)}))), "ok") << "alone";
}

TEST(BoundsTest, AnArraysStateEndsWithItsTuple) {
  const std::string start = NumpyDType("f4") + kFalse;
  const std::string data = Sized('T', "abcd");
  const auto outcome = [](const std::string& tuples) {
    return Outcome(Zip(List({Element(1), tuples})));
  };
  EXPECT_NE(outcome(Tuple({start, data})), "ok");
  EXPECT_EQ(outcome(Tuple({start}) + Tuple({data})), "ok");
}

TEST(BoundsTest, BytesThatCannotBeHeldAreNotRead) {
  constexpr uint64_t kLength = 1 << 20;
  // The file is emptied once it is open, so that a read would show.
  const auto rule = [](uint64_t max_memory) {
    const test::TempFolder folder;
    const std::string path =
        folder.Write("a.pt", Legacy(Bytes(std::string(kLength, 'a')), {}, ""));
    const Model model =
        Must(Open(path, {.limits = {.max_memory_bytes = max_memory}}));
    std::filesystem::resize_file(path, 0);
    return test::RuleId(ReadTorchGraph(model).status());
  };
  EXPECT_EQ(rule(kLength), "truncated");
  EXPECT_EQ(rule(kLength - 1), "over-limit");
}

TEST(BoundsTest, ADatesUnitHasAtMostTwoLetters) {
  const auto kind = [](std::string_view unit) {
    const std::string metadata =
        Tuple({kNone, Tuple({Bytes(unit), Int(1), Int(1), Int(1)})});
    const std::string dtype = Build(
        Call("numpy.dtype", {Text("M8"), kFalse, kTrue}),
        Tuple({Int(4), Text("<"), "NNN", Int(-1), Int(-1), Int(0), metadata}));
    return Must(ReadTorchGraph(Must(OpenString(Zip(dtype))))).root().kind;
  };
  EXPECT_EQ(kind("ms"), TorchNode::Kind::kValue);
  // After the count of 1, this would read as "10ms".
  EXPECT_EQ(kind("0ms"), TorchNode::Kind::kObject);
}

}  // namespace
}  // namespace tensorgate::opcodes
