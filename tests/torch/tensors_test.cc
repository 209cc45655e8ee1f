#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/torch/checkpoints.h"

namespace tensorgate::opcodes {
namespace {

using ::testing::ElementsAre;

std::string Hooks() { return Call("collections.OrderedDict"); }

std::string Rebuild(std::string_view name, const Values& args) {
  return Call(absl::StrCat("torch._utils._rebuild_", name), args);
}

std::string Untyped(std::string_view dtype, int64_t count) {
  Values args = ViewArguments(Storage("0", 24, "torch.storage.UntypedStorage"),
                              0, {count}, {1});
  args.push_back(Global(dtype));
  return Rebuild("tensor_v3", args);
}

std::string Flagged(std::string_view flag) {
  Values args = ViewArguments(Storage("0", 6), 1, {2}, {1});
  args.push_back(Dict({Text(flag), kTrue}));
  return Rebuild("tensor_v2", args);
}

std::string Longs(const std::vector<int64_t>& shape,
                  const std::vector<int64_t>& values) {
  return NumpyArray(NumpyDType("i8"), shape, Bytes(Pack(values)));
}

std::string Sparse(std::string_view layout, const Values& parts) {
  return Rebuild(
      "sparse_tensor",
      {Call("torch.serialization._get_layout", {Text(layout)}), Tuple(parts)});
}

TEST(TensorsTest, ReadsViewsAsTorchWroteThem) {
  for (const char* seed : {"torch/ok.views.pt", "torch/ok.legacy.pth.tar"}) {
    const Model model = Must(OpenString(Seed(seed)));
    const auto values = [&](const char* name) {
      return test::ReadValues<float>(Must(model.Find(name)), DType::kF32);
    };
    EXPECT_EQ(values("tied"), values("whole"));
    EXPECT_THAT(values("t"), ElementsAre(0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11));
    EXPECT_THAT(values("corner"), ElementsAre(6, 7, 10, 11));
    EXPECT_THAT(values("expanded"), ElementsAre(0, 1, 0, 1));
    EXPECT_THAT(values("empty"), ElementsAre());
    EXPECT_THAT(values("neg"), ElementsAre(0, -1, -2, -3));
    EXPECT_THAT(values("u16"), ElementsAre(1, 2));
    EXPECT_THAT(values("f8"), ElementsAre(1, -2));
    EXPECT_THAT(values("f4"), ElementsAre(0.5, 1, 1.5, 2));
    EXPECT_EQ(test::ReadBytes(*model.Find("conj")), Pack<float>({1, -2}));
    EXPECT_EQ(test::ReadBytes(*model.Find("t")->Transposed()),
              test::ReadBytes(*model.Find("whole")));
    EXPECT_FALSE(model.Find("corner")->Transposed());
  }
}

TEST(TensorsTest, TakesTheDTypeFromTheStorageOrTheArgument) {
  const std::pair<std::string, DType> cases[] = {
      {Storage("0", 24, "torch.ByteStorage"), DType::kU8},
      {Storage("0", 24, "torch.CharStorage"), DType::kI8},
      {Storage("0", 12, "torch.HalfStorage"), DType::kF16},
      {Storage("0", 12, "torch.BFloat16Storage"), DType::kBF16},
      {Storage("0", 3, "torch.cuda.LongStorage"), DType::kI64},
      {Storage("0", 3, "torch.ComplexFloatStorage"), DType::kC64},
      {Untyped("torch.uint32", 6), DType::kU32},
      {Untyped("torch.float8_e5m2fnuz", 24), DType::kF8E5M2Fnuz},
      {Put(Global("torch.HalfStorage"), 9) + "0" +
           Persistent(Tuple(
               {Text("storage"), Get(9), Text("0"), Text("cpu"), Int(12)})),
       DType::kF16},
  };
  for (const auto& [value, dtype] : cases) {
    const Tensor tensor = Must(Must(OpenString(Zip(value))).Find("tensor"));
    EXPECT_EQ(tensor.dtype(), dtype);
    EXPECT_EQ(test::ReadBytes(tensor), Floats());
  }
}

TEST(TensorsTest, JudgesEveryForm) {
  const std::string two = View(Storage("0", 6), 1, {2}, {1});
  const Values view = {Storage("0", 6), Int(1), Ints({2}), Ints({1})};
  const std::string v2 = Global("torch._utils._rebuild_tensor_v2");
  const std::string args = Tuple(ViewArguments(Storage("0", 6), 1, {2}, {1}));
  const auto quantized = [](int64_t count, const Values& quantizer) {
    return Rebuild("qtensor", {Storage("0", 24, "torch.QInt8Storage"), Int(0),
                               Ints({count}), Ints({1}), Tuple(quantizer),
                               kFalse, Hooks()});
  };
  const Values per_tensor = {Global("torch.per_tensor_affine"), Float(0.5),
                             Int(0)};
  const auto per_channel = [&](int64_t axis) {
    return Values{Global("torch.per_channel_affine"),
                  List({Float(1), Float(1)}), List({Int(0), Int(0)}),
                  Int(axis)};
  };
  const auto coo = [&](int64_t last) {
    return Sparse("torch.sparse_coo",
                  {Longs({2, 2}, {0, 1, 0, last}), two, Ints({2, 3})});
  };
  const auto csr = [&](const std::vector<int64_t>& rows, int64_t last) {
    return Sparse("torch.sparse_csr",
                  {Longs({3}, rows), Longs({2}, {0, last}), two, Ints({2, 3})});
  };
  const auto nested = [&](int64_t offset) {
    return Rebuild("nested_tensor", {two, Longs({1, 1}, {1}),
                                     Longs({1, 1}, {1}), Longs({1}, {offset})});
  };
  const std::string listed = "tensor=unreadable-tensor";
  const struct {
    const char* name;
    std::string value;
    std::string verdict;
    std::string listing;
  } cases[] = {
      {"first form", Rebuild("tensor", view), "ok", "tensor=1,2"},
      {"parameter", Rebuild("parameter", {two, kTrue, Hooks()}), "ok",
       "tensor=1,2"},
      {"parameter with state",
       Rebuild("parameter_with_state",
               {two, kTrue, Hooks(), Dict({Text("mask"), Element(3)})}),
       "ok", "tensor=1,2 tensor.mask=3"},
      {"Parameter called", Call("torch.nn.parameter.Parameter", {two, kTrue}),
       "ok", "tensor=1,2"},
      {"Parameter built",
       Build(New("torch.nn.parameter.Parameter"),
             Tuple({two, kNone, kNone, kTrue, kFalse})),
       "ok", "tensor=1,2"},
      {"tensor class built", Build(Call("torch.FloatTensor"), Tuple(view)),
       "ok", "tensor=1,2"},
      {"plain subclass",
       Call("torch._tensor._rebuild_from_type_v2",
            {v2, Global("torch.Tensor"), args, Dict({})}),
       "ok", "tensor=1,2"},
      {"foreign subclass",
       Call("torch.tensor._rebuild_from_type",
            {v2, Global("my.Tensor"), args, kNone}),
       "unsafe", "tensor=1,2"},
      {"from a device",
       Rebuild("device_tensor_from_cpu_tensor",
               {two, Global("torch.float32"), Text("xla:0"), kFalse}),
       "ok", "tensor=1,2"},
      {"from NumPy",
       Rebuild("device_tensor_from_numpy",
               {Longs({1}, {4}), Global("torch.int32"), Text("xla:0"), kFalse}),
       "ok", "tensor=4"},
      {"negated", Flagged("neg"), "ok", "tensor=-1,-2"},
      {"unknown flag", Flagged("zero"), "unchecked", "tensor=torch-feature"},
      {"unknown dtype", Untyped("torch.bits16", 12), "unchecked",
       "tensor=unsupported-dtype"},
      {"future dtype", Untyped("torch.float3", 1), "unsafe",
       "tensor=unsupported-dtype"},
      {"last element", Element(5), "ok", "tensor=5"},
      {"past the end", Element(6), "invalid", "view-bounds"},
      {"past the end, unnamed", Element(6) + "0N", "invalid", "view-bounds"},
      {"wider than its bytes", Untyped("torch.uint64", 4), "invalid",
       "view-bounds"},
      {"offset wraps", Element(int64_t{1} << 62), "invalid", "view-bounds"},
      {"negative stride", View(Storage("0", 6), 1, {2}, {-1}), "invalid",
       "torch-tensor"},
      {"ranks differ", View(Storage("0", 6), 0, {2}, {}), "invalid",
       "torch-tensor"},
      {"big integer size",
       Rebuild("tensor",
               {view[0], Int(0), Tuple({"L18446744073709551617L\n"}), view[3]}),
       "invalid", "torch-tensor"},
      {"stride-0 blow-up", View(Storage("0", 6), 0, {1 << 20, 1 << 20}, {0, 0}),
       "unchecked", "tensor=over-limit"},
      {"Fortran array",
       NumpyArray(NumpyDType("f4"), {2, 3}, Bytes(Floats()), true), "ok",
       "tensor=0,2,4,1,3,5"},
      {"Python 2 array",
       NumpyArray(NumpyDType("i2", ">"), {1}, Sized('T', "\x01\xff")), "ok",
       "tensor=511"},
      {"short array", NumpyArray(NumpyDType("f4"), {7}, Bytes(Floats())),
       "invalid", "byte-length"},
      {"meta",
       Rebuild("meta_tensor_no_storage",
               {Global("torch.float32"), Ints({2}), Ints({1}), kFalse}),
       "ok", listed},
      {"quantized", quantized(24, per_tensor), "ok",
       "tensor=0,0,0,0,0,0,-64,31.5,0,0,0,32,0,0,32,32,0,0,-64,32,0,0,-48,32"},
      {"quantized past the end", quantized(25, per_tensor), "invalid",
       "view-bounds"},
      {"per channel", quantized(2, per_channel(0)), "ok", "tensor=0,0"},
      {"too few scales", quantized(3, per_channel(0)), "invalid",
       "torch-tensor"},
      {"no such axis", quantized(2, per_channel(1)), "invalid", "torch-tensor"},
      {"COO", coo(2), "ok", "tensor=1,0,0,0,0,2"},
      {"COO too far", coo(3), "invalid", "index-bounds"},
      {"COO negative", coo(-1), "invalid", "index-bounds"},
      {"COO misfit",
       Sparse("torch.sparse_coo", {Longs({2, 1}, {0, 0}), two, Ints({2, 3})}),
       "invalid", "torch-tensor"},
      {"COO with a bad part",
       Sparse("torch.sparse_coo", {Longs({1, 1}, {0}), Element(6), Ints({2})}),
       "invalid", "view-bounds"},
      {"CSR", csr({0, 1, 2}, 2), "ok", "tensor=1,0,0,0,0,2"},
      {"CSR too far", csr({0, 1, 2}, 3), "invalid", "index-bounds"},
      {"CSR rows fall", csr({0, 3, 2}, 2), "invalid", "index-bounds"},
      {"CSR rows end early", csr({0, 1, 1}, 2), "invalid", "index-bounds"},
      {"unknown layout", Sparse("torch.sparse_dia", {two, two, Ints({2})}),
       "unchecked", "tensor=torch-feature"},
      {"nested", nested(1), "ok", listed},
      {"nested too far", nested(2), "invalid", "index-bounds"},
      {"wrapper subclass",
       Call(
           "torch._tensor._rebuild_from_type_v2",
           {Global("torch._utils._rebuild_wrapper_subclass"), Global("ao.Int8"),
            Tuple({Global("ao.Int8"), Global("torch.float32"), Ints({2}),
                   Ints({1}), Int(0),
                   Call("torch.serialization._get_layout",
                        {Text("torch.strided")}),
                   Text("cpu"), kFalse}),
            Dict({Text("qdata"), two})}),
       "unsafe", listed + " tensor.qdata=1,2"},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(Name(CheckString(Zip(c.value)).verdict), c.verdict)
        << c.name << "\n"
        << Said(Zip(c.value));
    EXPECT_EQ(Listing(Zip(c.value)), c.listing) << c.name;
  }
}

TEST(TensorsTest, ListsCompositesWithoutTheirParts) {
  const FileReport report =
      CheckString(Seed("torch/unreadable-tensor.composites.pt"));
  EXPECT_EQ(report.tensor_count, 7);
  EXPECT_EQ(test::RuleIds(report), Values(2, "unreadable-tensor"));
}

TEST(TensorsTest, ArraysOutliveTheirModel) {
  for (const char* seed :
       {"torch/ok.training.ckpt", "torch/deflated-storage.rezipped.pt",
        "pickle/ok.protocol0.pkl", "pickle/ok.protocol5.pkl"}) {
    const Tensor array = Must(Must(OpenString(Seed(seed))).Find("array"));
    EXPECT_EQ(test::ReadBytes(array), Pack<int16_t>({0, 1, 2, 3, 4, 5}))
        << seed;
  }
}

}  // namespace

}  // namespace tensorgate::opcodes
