#include <memory>
#include <random>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "rapidcheck.h"
#include "rapidcheck/gtest.h"
#include "tensorgate/convert.h"
#include "tensorgate/text.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Tensor Owned(std::string_view name, DType dtype,
             const std::vector<uint64_t>& shape, std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return Must(Tensor::FromBytes(name, dtype, shape, AsBytes(*owner), owner));
}

Tensor Bytes(std::string_view name, std::string bytes) {
  const uint64_t size = bytes.size();
  return Owned(name, DType::kU8, {size}, std::move(bytes));
}

absl::StatusOr<std::string> Written(const std::vector<Tensor>& tensors,
                                    const SafetensorsOptions& options = {}) {
  StringSink sink;
  if (absl::Status status = WriteSafetensors(tensors, sink, options);
      !status.ok())
    return status;
  return sink.contents();
}

std::string Seed(std::string_view name) {
  return ReadFile(absl::StrCat("corpus/safetensors/", name, ".safetensors"));
}

std::vector<Tensor> AnyTensors() {
  std::mt19937 random(*rc::gen::arbitrary<uint32_t>());
  std::vector<Tensor> tensors;
  for (size_t i = random() % 8; i > 0; --i) {
    const DTypeInfo& info = AllDTypes()[random() % 22];
    const std::vector<uint64_t> shape = {
        random() % 4, info.block_elements * (1 + random() % 3)};
    std::string bytes(*ByteLength(info.dtype, shape[0] * shape[1]), '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    const std::string name = *rc::gen::element<std::string>(
        "w", "é😀", "\"\\\n\x7f", std::string(1, '\0'));
    tensors.push_back(Owned(absl::StrCat(name, i), info.dtype, shape, bytes));
  }
  return tensors;
}

RC_GTEST_PROP(SafetensorsWriterTest, WriteThenReadIsTheIdentityInAnyOrder, ()) {
  std::vector<Tensor> tensors = AnyTensors();
  const std::string file = Must(Written(tensors));
  const Model model = Must(OpenString(file));
  RC_ASSERT(model.tensors().size() == tensors.size());
  for (const Tensor& before : tensors) {
    const Tensor after = Must(model.Find(before.name()));
    RC_ASSERT(absl::StrCat(after) == absl::StrCat(before));
    RC_ASSERT(ReadBytes(after) == ReadBytes(before));
    RC_ASSERT(Info(after.dtype()).block_elements > 1 ||
              *after.file_offset() % Info(after.dtype()).block_bytes == 0);
  }
  std::ranges::reverse(tensors);
  RC_ASSERT(Must(Written(tensors)) == file);
}

RC_GTEST_PROP(ConvertTest, ReshardingAtAnySizeKeepsEveryTensor,
              (uint8_t first_size, uint8_t second_size)) {
  const TempFolder folder;
  const std::string file =
      Must(Written(AnyTensors(), {.metadata = {{"k", "v"}}}));
  Model model = Must(OpenString(file));
  for (const auto& [name, size] : {std::pair{"a.safetensors", first_size},
                                   {"b.safetensors", second_size}}) {
    Must(Convert(model, folder / name,
                 {.max_shard_size_bytes = size + 1, .write = {.sync = false}}));
    model = Must(Open(folder / (std::filesystem::exists(folder / name)
                                    ? name
                                    : absl::StrCat(name, ".index.json"))));
    RC_ASSERT(model.report().findings.empty());
  }
  Must(Convert(model, folder / "merged.safetensors",
               {.write = {.sync = false}}));
  RC_ASSERT(ReadFile(folder / "merged.safetensors") == file);
}

TEST(SafetensorsWriterTest, OrdersAndPadsAsTheReferenceDoes) {
  const std::vector<Tensor> tensors = {Bytes("b", "2"), Bytes("a", "1"),
                                       Owned("z", DType::kI16, {}, "00")};
  EXPECT_EQ(
      Must(Written(tensors, {.metadata = {{"k", "é"}}})),
      SafetensorsFile(
          R"({"__metadata__":{"k":"é"},"z":{"dtype":"I16","shape":[],"data_offsets":[0,2]},)"
          R"("a":{"dtype":"U8","shape":[1],"data_offsets":[2,3]},)"
          R"("b":{"dtype":"U8","shape":[1],"data_offsets":[3,4]}} )",
          "0012"));
  EXPECT_THAT(Must(Written(tensors, {.keep_order = true})),
              testing::EndsWith("2100"));
}

TEST(SafetensorsWriterTest, NamesShardsAndReportsPhysicalOffsets) {
  const TempFolder folder;
  const std::vector<Tensor> tensors = {Bytes("a", "12"), Bytes("é", "3"),
                                       Bytes("big", "4567"), Bytes("c", "8")};
  std::vector<std::string> calls;
  std::vector<std::pair<std::string, uint64_t>> places;
  const auto progress = [&](const Progress& p) {
    calls.push_back(absl::StrCat(p.tensor.name(), " ", p.index, "/", p.total,
                                 " ", p.bytes_written, "/", p.bytes_total));
    places.emplace_back(p.file_name, p.offset);
    return folder.List().empty() || folder.List().back().starts_with(".");
  };
  Must(WriteSafetensors(tensors, folder / "m.v1.safetensors",
                        {.max_shard_size_bytes = 3, .progress = progress}));
  EXPECT_THAT(
      calls, ElementsAre("a 0/4 0/8", "é 1/4 2/8", "big 2/4 3/8", "c 3/4 7/8"));
  std::string first_bytes;
  for (const auto& [file, offset] : places)
    first_bytes += ReadFile(folder / file).at(offset);
  EXPECT_EQ(first_bytes, "1348");
  EXPECT_EQ(ReadFile(folder / "m.v1.safetensors.index.json"), R"({
  "metadata": {
    "total_size": 8
  },
  "weight_map": {
    "a": "m.v1-00001-of-00003.safetensors",
    "\u00e9": "m.v1-00001-of-00003.safetensors",
    "big": "m.v1-00002-of-00003.safetensors",
    "c": "m.v1-00003-of-00003.safetensors"
  }
})");
}

TEST(SafetensorsWriterTest, AShardedWriteOverwritesNothingAndCancelsCleanly) {
  const std::vector<Tensor> tensors = {Bytes("a", "1"), Bytes("b", "2")};
  for (const char* name :
       {"m-00002-of-00002.safetensors", "m.safetensors.index.json"}) {
    const TempFolder folder;
    folder.Write(name, "old");
    EXPECT_TRUE(absl::IsAlreadyExists(WriteSafetensors(
        tensors, folder / "m.safetensors", {.max_shard_size_bytes = 1})));
    EXPECT_THAT(folder.List(), ElementsAre(name));
  }
  const TempFolder folder;
  const auto stop_at_second = [](const Progress& progress) {
    return progress.index == 0;
  };
  EXPECT_TRUE(absl::IsCancelled(WriteSafetensors(
      tensors, folder / "m.safetensors",
      {.max_shard_size_bytes = 1, .progress = stop_at_second})));
  EXPECT_TRUE(absl::IsInvalidArgument(WriteSafetensors(
      tensors, folder / "m.safetensors", {.max_shard_size_bytes = 0})));
  EXPECT_THAT(folder.List(), ElementsAre());
}

TEST(SafetensorsWriterTest, RefusesByNameWhatTheFormatCannotHold) {
  const std::pair<std::vector<Tensor>, std::string> cases[] = {
      {{Bytes("a", "1"), Bytes("a", "2")}, "duplicate tensor name \"a\""},
      {{Bytes("__metadata__", "1")}, "reserves this name"},
      {{Bytes("\xff", "1")},
       "tensor \"\\xff\": safetensors needs a name that is UTF-8"},
      {{Owned("c", DType::kC128, {0}, "")},
       "tensor \"c\": safetensors has no type C128"},
      {{Owned("f", DType::kF4, {3}, "12")}, "whole byte"},
  };
  for (const auto& [tensors, message] : cases)
    EXPECT_THAT(Written(tensors).status().message(), HasSubstr(message));
  EXPECT_FALSE(Written({}, {.metadata = {{"k", "1"}, {"k", "2"}}}).ok());
  EXPECT_FALSE(Written({}, {.float_dtype = DType::kI8}).ok());
  EXPECT_FALSE(Tensor::FromBytes("a", DType::kF32, std::vector<uint64_t>{2},
                                 AsBytes("1234"))
                   .ok());
}

TEST(ConvertTest, DTypeChangesOnlyFloatsAlsoInPlace) {
  const TempFolder folder;
  const std::string path =
      folder.Write("m.safetensors",
                   Must(Written({Owned("f", DType::kF64, {}, Pack<double>({1})),
                                 Bytes("u", "7")})));
  const Model before = Must(Open(path));
  Must(Convert(before, path, {.dtype = DType::kBF16}));
  EXPECT_EQ(Contents(Must(Open(path))),
            (std::map<std::string, std::string>{{"f", "BF16 [] \x80\x3f"},
                                                {"u", "U8 [1] 7"}}));
  EXPECT_THAT(ReadValues<double>(Must(before.Find("f")), DType::kF64),
              ElementsAre(1));
  EXPECT_THAT(folder.List(), ElementsAre("m.safetensors"));
}

TEST(ConvertTest, DropsATensorOnlyWhenToldTo) {
  const TempFolder folder;
  const Model model = Must(OpenString(Seed("unsupported-dtype.future")));
  EXPECT_THAT(Convert(model, folder / "m.safetensors").message(),
              testing::ContainsRegex("tensor \"a\".*F3.*--skip-unreadable"));
  EXPECT_THAT(folder.List(), ElementsAre());
  std::string skipped;
  Must(Convert(model, folder / "m.safetensors",
               {.skip_unreadable = true,
                .on_skip = [&](const Tensor& tensor, const absl::Status&) {
                  skipped += tensor.name();
                }}));
  EXPECT_EQ(skipped, "a");
  EXPECT_EQ(Must(Open(folder / "m.safetensors")).tensors().size(), 1);
}

TEST(ConvertTest, NeverWritesUnderAnotherFormatsExtensionUnasked) {
  const TempFolder folder;
  const Model model = Must(OpenString(Seed("ok.small")));
  EXPECT_THAT(Convert(model, folder / "m.h5").message(), HasSubstr("--to"));
  EXPECT_THAT(Convert(model, folder / "m", {.to = "hdf5"}).message(),
              HasSubstr("cannot write the format \"hdf5\""));
  Must(Convert(model, folder / "m", {.to = "safetensors"}));
  EXPECT_EQ(Contents(Must(Open(folder / "m"))), Contents(model));
}

}  // namespace

}  // namespace tensorgate::test
