// Reading metadata and tensors through the public API.
#include <bit>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "rapidcheck/gtest.h"
#include "tensorgate/tensorgate.h"
#include "tests/gguf/kernel_oracle.h"
#include "tests/gguf/writer.h"
#include "tests/support/support.h"

namespace tensorgate::gguf_test {
namespace {

using enum GgufType;
using test::Must;
using testing::ElementsAre;
using testing::HasSubstr;

Model OpenFile(const TestFile& file, const OpenOptions& options = {}) {
  return Must(test::OpenString(Write(file), options));
}

Gguf View(const TestFile& file) { return Must(Gguf::From(OpenFile(file))); }

std::string Noise(size_t size) {
  std::string bytes(size, '\0');
  uint32_t state = 1;
  for (char& byte : bytes)
    byte = static_cast<char>((state = state * 1664525 + 1013904223) >> 24);
  return bytes;
}

TEST(GgufReadTest, GivesTheHeaderAndTheTensorsAsStored) {
  const Model model =
      OpenFile({.metadata = {{"general.alignment", U32(256)}},
                .tensors = {{"a", {2, 1, 1}, kF32, test::Pack<float>({1, 2})},
                            {"q", {32, 3}, kQ4_0, Noise(54)}},
                .alignment = 256});
  const Gguf gguf = Must(Gguf::From(model));
  EXPECT_THAT(gguf.header(), testing::FieldsAre(3, false, 2, 1, 256, 256));
  EXPECT_THAT(Must(gguf.FindTensor("q")),
              testing::FieldsAre("q", ElementsAre(32, 3), 2, DType::kQ4_0, 256,
                                 0, 106));
  EXPECT_THAT(model.tensors()[0].shape(), ElementsAre(1, 1, 2));
  EXPECT_THAT(model.tensors()[1].shape(), ElementsAre(3, 32));
  EXPECT_EQ(model.tensors()[1].file_offset(), 512);
  EXPECT_EQ(test::ReadBytes(model.tensors()[1]), Noise(54));
}

TEST(GgufReadTest, DecodesEveryValueTypeInEveryEncoding) {
  const TestMetadata metadata = {
      {"u8", Number(kUint8, 200)},
      {"i8", Number(kInt8, -2)},
      {"u16", Number(kUint16, 258)},
      {"i16", Number(kInt16, -258)},
      {"u32", U32(4000000000)},
      {"i32", Number(kInt32, -70000)},
      {"f32", Number(kFloat32, 0x3FC00000)},
      {"bool", Number(kBool, 1)},
      {"text", Text("<｜end▁of｜>")},
      {"nested",
       Array(kArray, {Texts({"a", ""}),
                      Array(kArray, {Array(kUint32, {U32(1)})}), Texts({})})},
      {"u64", Number(kUint64, -1)},
      {"i64", Number(kInt64, -5)},
      {"f64", Number(kFloat64, std::bit_cast<uint64_t>(-0.25))}};
  for (const uint32_t version : {1, 2, 3}) {
    for (const bool big_endian : {false, true}) {
      const Model model =
          OpenFile({metadata,
                    {{"h", {1}, kF16, big_endian ? "\x3C\x01" : "\x01\x3C"}},
                    version,
                    big_endian});
      EXPECT_EQ(
          ToJson(model.metadata()),
          R"({"u8":200,"i8":-2,"u16":258,"i16":-258,"u32":4000000000,"i32":-70000,"f32":1.5,"bool":true,)"
          R"("text":"<｜end▁of｜>","nested":[["a",""],[[1]],[]],"u64":18446744073709551615,"i64":-5,"f64":-0.25})");
      EXPECT_EQ(test::ReadBytes(model.tensors()[0]), "\x01\x3C");
    }
  }
}

TEST(GgufReadTest, AccessorsCheckTypeAndRange) {
  const Gguf gguf =
      View({{{"kinds", Array(kInt64, {Number(kInt64, 255), Number(kInt64, 256),
                                      Number(kInt64, -1)})},
             {"huge", Number(kUint64, 1ULL << 63)},
             {"text", Text("\xFF")}}});
  const GgufValue kinds = Must(gguf.Find("kinds"));
  EXPECT_EQ(kinds.element_type(), kInt64);
  EXPECT_EQ(Must(kinds.At(0)->AsInteger<uint8_t>()), 255);
  EXPECT_EQ(Must(kinds.At(2)->AsInteger<int8_t>()), -1);
  EXPECT_EQ(Must(gguf.Find("text")->AsString()), "\xFF");
  for (const absl::Status& status :
       {kinds.At(1)->AsInteger<uint8_t>().status(),
        kinds.At(2)->AsInteger<uint64_t>().status(),
        gguf.Find("huge")->AsInteger<int64_t>().status(),
        kinds.At(3).status()}) {
    EXPECT_TRUE(absl::IsOutOfRange(status)) << status;
  }
  for (const absl::Status& status :
       {kinds.AsInteger<int>().status(), kinds.AsDouble().status(),
        kinds.AsBool().status(), kinds.AsString().status(),
        gguf.Find("text")->At(0).status()}) {
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << status;
  }
  EXPECT_TRUE(absl::IsNotFound(gguf.Find("kind").status()));
}

TEST(GgufReadTest, FourFailuresAreFourErrors) {
  const absl::Status magic =
      test::OpenString("GGUG" + Write({}).substr(4), {}, "m.gguf").status();
  EXPECT_TRUE(absl::IsInvalidArgument(magic));
  EXPECT_THAT(magic.message(), HasSubstr("wrong magic"));
  EXPECT_EQ(test::RuleId(test::OpenString(Write({.version = 4})).status()),
            "unsupported-version");
  const Model model =
      OpenFile({.tensors = {{"fork", {8}, 156, "data"}, Zeros("w", 1)}});
  EXPECT_TRUE(
      absl::IsNotFound(Must(Gguf::From(model)).FindTensor("absent").status()));
  EXPECT_EQ(test::RuleId(model.tensors()[0].Read().status()),
            "unsupported-dtype");
  EXPECT_EQ(Must(Gguf::From(model)).tensors()[0].type_id, 156);
  EXPECT_TRUE(model.tensors()[1].Read().ok());
}

TEST(GgufReadTest, OtherFormatsHaveNoGgufView) {
  EXPECT_TRUE(absl::IsInvalidArgument(
      Gguf::From(Must(test::OpenString(test::SafetensorsFile("{}"))))
          .status()));
}

TEST(GgufReadTest, AVocabularyCostsLittleMoreThanItsBytes) {
  std::vector<std::string> tokens(150'000);
  for (size_t i = 0; i < tokens.size(); ++i) tokens[i] = absl::StrCat("Ġ", i);
  const std::string bytes = Write(
      {{{"tokenizer.ggml.tokens", Texts(tokens)}, {"later", Texts({"kept"})}}});
  const Model model = Must(test::OpenString(
      bytes,
      {.limits = {.max_memory_bytes = bytes.size() + 3 * tokens.size()}}));
  const GgufValue stored =
      Must(Must(Gguf::From(model)).Find("tokenizer.ggml.tokens"));
  ASSERT_EQ(stored.size(), tokens.size());
  for (size_t i = 0; i < tokens.size(); i += 37)
    ASSERT_EQ(Must(stored.At(i)->AsString()), tokens[i]);

  // As Values they would not fit, so even the whole list is shortened.
  const Value::Map whole = model.metadata();
  const auto& list = *whole[0].second.get<Value::List>();
  EXPECT_LE(list.items.size() * sizeof(Value), 3 * tokens.size());
  EXPECT_EQ(list.items.size() + list.omitted, tokens.size());
  EXPECT_EQ(ToJson(whole[1].second), R"(["kept"])");
  EXPECT_EQ(ToJson(model.metadata(2)[0].second),
            R"({"length":150000,"first":["Ġ0","Ġ1"]})");
}

TEST(GgufReadTest, NoDepthOfNestingExhaustsTheStack) {
  std::string bytes = Write({{{"k", Array(kUint8, {})}}});
  const std::string innermost = bytes.substr(bytes.size() - 12);
  bytes.resize(bytes.size() - 12);
  for (int i = 0; i < 100'000; ++i) bytes += test::Pack<uint32_t>({9, 1, 0});
  bytes += innermost;
  EXPECT_EQ(test::RuleId(test::OpenString(bytes).status()), "over-limit");
  const Model model =
      Must(test::OpenString(bytes, {.limits = {.max_depth = 200'000}}));
  EXPECT_THAT(ToJson(model.metadata()),
              HasSubstr(R"([{"length":1,"first":[]}])"));
}

TEST(GgufReadTest, DequantizesAcrossChunksAndOnToNarrowerFloats) {
  constexpr uint64_t kRows = 600;
  const std::string blocks = Noise(kRows * 144);
  const test::TempFolder folder;
  const Model model = Must(Open(folder.Write(
      "m.gguf", Write({.tensors = {{"q", {256, kRows}, kQ4_K, blocks}}}))));
  const Tensor& tensor = model.tensors()[0];
  EXPECT_EQ(AsText(Must(tensor.Map()).bytes()), blocks);

  const std::vector<float> want = ScalarValues(DType::kQ4_K, AsBytes(blocks));
  const std::vector<float> got = test::ReadValues<float>(tensor, DType::kF32);
  EXPECT_TRUE(std::ranges::equal(got, want, {}, CanonicalBits, CanonicalBits));

  const std::string floats = test::Pack(got);
  std::vector<uint8_t> misaligned(1 + floats.size());
  Must(tensor.ReadAsInto(DType::kF32, std::span(misaligned).subspan(1)));
  EXPECT_TRUE(AsText(misaligned).substr(1) == floats);
  const Tensor plain = Must(
      Tensor::FromBytes("f", DType::kF32, tensor.shape(), AsBytes(floats)));
  for (const DType dtype : {DType::kF16, DType::kBF16}) {
    EXPECT_TRUE(test::ReadValues<uint16_t>(tensor, dtype) ==
                test::ReadValues<uint16_t>(plain, dtype))
        << Name(dtype);
  }
}

TEST(GgufReadTest, DequantizesATensorLargerThanTheCache) {
  constexpr uint64_t kRows = 70'000;
  std::string blocks;
  for (uint64_t row = 0; row < kRows; ++row)
    blocks += std::string("\x00\x3C", 2) +
              std::string(16, row % 3 == 0 ? '\xFF' : '\0');
  const Buffer floats =
      Must(OpenFile({.tensors = {{"q", {128, kRows}, 41, blocks}}})
               .tensors()[0]
               .ReadAs(DType::kF32));
  for (size_t i = 0; i < 128 * kRows; i += 127)
    ASSERT_EQ(floats.as<float>()[i], i / 128 % 3 == 0 ? 1 : -1) << i;
}

TestValue AnyValue(GgufType type, int depth) {
  if (type == kString) return Text(*rc::gen::arbitrary<std::string>());
  if (type == kBool) return Number(type, *rc::gen::inRange(0, 2));
  if (type == kFloat32)
    return Number(type, std::bit_cast<uint32_t>(*rc::gen::arbitrary<float>()));
  if (type != kArray) return Number(type, *rc::gen::arbitrary<uint64_t>());
  TestValue array = Array(static_cast<GgufType>(*rc::gen::inRange(0, 13)), {});
  const int most = array.element_type != kArray ? 70 : depth < 3 ? 4 : 1;
  for (int left = *rc::gen::inRange(0, most); left > 0; --left)
    array.items.push_back(AnyValue(array.element_type, depth + 1));
  return array;
}

TestFile AnyFile() {
  TestFile file{.version = *rc::gen::inRange(1U, 4U),
                .big_endian = *rc::gen::arbitrary<bool>(),
                .alignment = 1U << *rc::gen::inRange(0, 9)};
  file.metadata.emplace_back("general.alignment",
                             U32(static_cast<uint32_t>(file.alignment)));
  for (int i = *rc::gen::inRange(0, 6); i > 0; --i) {
    file.metadata.emplace_back(
        absl::StrCat("key", i),
        AnyValue(*rc::gen::element(
                     kArray, static_cast<GgufType>(*rc::gen::inRange(0, 13))),
                 0));
  }
  for (int i = *rc::gen::inRange(0, 4); i > 0; --i) {
    const uint64_t blocks = *rc::gen::inRange(0, 4);
    const uint64_t rows = *rc::gen::inRange(0, 4);
    const bool quantized = !file.big_endian && *rc::gen::arbitrary<bool>();
    file.tensors.push_back({absl::StrCat("t", i),
                            {32 * blocks, rows},
                            quantized ? kQ8_0 : kI8,
                            Noise(blocks * rows * (quantized ? 34 : 32))});
  }
  return file;
}

RC_GTEST_PROP(GgufReadTest, WhatIsReadWritesTheSameFile, ()) {
  const TestFile file = AnyFile();
  const Model model = OpenFile(file);
  RC_ASSERT(model.report().verdict == Verdict::kOk);
  const Gguf gguf = Must(Gguf::From(model));
  TestFile copy{.version = gguf.header().version,
                .big_endian = gguf.header().big_endian,
                .alignment = gguf.header().alignment};
  for (const GgufEntry& entry : gguf.metadata())
    copy.metadata.emplace_back(entry.key, Copy(entry.value));
  for (const GgufTensorInfo& info : gguf.tensors()) {
    copy.tensors.push_back({std::string(info.name),
                            {info.dimensions.begin(), info.dimensions.end()},
                            info.type_id,
                            test::ReadBytes(Must(model.Find(info.name))),
                            info.offset});
  }
  RC_ASSERT(Write(copy) == Write(file));
}

RC_GTEST_PROP(GgufReadTest, ACutFileIsTruncatedOrLosesOnlyPadding, ()) {
  const TestFile file = AnyFile();
  const std::string bytes = Write(file);
  const absl::StatusOr<Model> cut = test::OpenString(
      bytes.substr(0, *rc::gen::inRange<size_t>(4, bytes.size())));
  if (cut.ok()) {
    RC_ASSERT(test::Contents(*cut) == test::Contents(OpenFile(file)));
  } else {
    RC_ASSERT(test::RuleId(cut.status()) == "truncated");
  }
}

}  // namespace
}  // namespace tensorgate::gguf_test
