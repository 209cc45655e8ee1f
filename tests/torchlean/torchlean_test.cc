#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "rapidcheck.h"
#include "rapidcheck/gtest.h"
#include "tensorgate/convert.h"
#include "tensorgate/framing.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr FrameFormat kDemo = {"demo checkpoint", "DEMO", 3};

RC_GTEST_PROP(FramingTest, ReadsBackWhatWasWritten,
              (const std::vector<uint64_t>& fields)) {
  StringSink sink;
  Must(WriteFrameHeader(kDemo, sink));
  for (const uint64_t field : fields) Must(WriteU64(kDemo, sink, field));
  RC_ASSERT(sink.contents() == "DEMO" + Pack<uint64_t>({3}) + Pack(fields));
  FrameReader reader(kDemo, AsBytes(sink.contents()));
  Must(reader.ReadHeader());
  for (const uint64_t field : fields)
    RC_ASSERT(Must(reader.ReadU64()) ==
              Must(DecodeU64(kDemo, EncodeU64(field))));
  RC_ASSERT(absl::IsOutOfRange(reader.ReadU64().status()));
}

TEST(FramingTest, TellsAForeignFileFromAnotherVersionAndFromTruncation) {
  const TempFolder folder;
  const struct {
    std::string bytes;
    bool in_family;
    absl::StatusCode code;
    std::string message;
  } cases[] = {
      {"DEMO" + Pack<uint64_t>({3}), true, absl::StatusCode::kOk, ""},
      {"DEMO" + Pack<uint64_t>({4}), true, absl::StatusCode::kUnimplemented,
       "f: byte 4: demo checkpoint has the unsupported version 4; expected 3"},
      {"GGUF" + Pack<uint64_t>({3}), false, absl::StatusCode::kInvalidArgument,
       "not demo checkpoint"},
      {"X", false, absl::StatusCode::kInvalidArgument, "not demo checkpoint"},
      {"DEMO\x03", true, absl::StatusCode::kOutOfRange,
       "truncated: the version runs 7 bytes past the end"},
      {"DE", false, absl::StatusCode::kOutOfRange, "truncated"},
  };
  for (const auto& c : cases) {
    const std::string path = folder.Write("f", c.bytes);
    EXPECT_EQ(Must(HasFrameMagic(kDemo, path)), c.in_family) << c.message;
    const absl::Status status =
        Must(FrameReader::Open(kDemo, path)).ReadHeader();
    EXPECT_EQ(status.code(), c.code) << c.message;
    EXPECT_THAT(status.message(), HasSubstr(c.message));
  }
  EXPECT_EQ(RuleId(HasFrameMagic(kDemo, folder / "absent").status()),
            "io-error");
}

TEST(FramingTest, ChecksRangesBeforeActing) {
  StringSink sink;
  EXPECT_FALSE(WriteU64(kDemo, sink, -1).ok());
  EXPECT_THAT(WriteU64(kDemo, sink, absl::int128{UINT64_MAX} + 1).message(),
              HasSubstr("demo checkpoint: 18446744073709551616 does not fit"));
  EXPECT_EQ(sink.contents(), "");
  EXPECT_FALSE(DecodeU64(kDemo, AsBytes("123456789")).ok());
  FrameReader reader(kDemo, AsBytes("abc"));
  EXPECT_EQ(RuleId(reader.ReadExact(UINT64_MAX).status()), "truncated");
  EXPECT_EQ(Must(reader.ReadExact(3)).size(), 3);
}

TEST(TorchLeanTest, MapsScalarTagsToDTypes) {
  const std::tuple<std::string, std::string, size_t> cases[] = {
      {"bits_v1", "F64", 8},
      {"float32_bits_v1", "F32", 4},
      {"binary_5_10_15_ieee_v1", "F16", 2},
      {"binary_8_7_127_ieee_v1", "BF16", 2},
      {"binary_4_3_7_finite-max-nan_v1", "F8_E4M3", 1},
      {"binary_5_2_16_finite-unsigned-zero_v1", "F8_E5M2FNUZ", 1},
      {"complex_v1(torchlean_state_float32_bits_v1)", "C64", 8},
      {"complex_v1(torchlean_state_bits_v1)", "C128", 16},
      {"binary_4_3_7_ieee_v1", "UNKNOWN", 1},
      {"binary_5_10_14_ieee_v1", "UNKNOWN", 2},
      {"binary_2_1_1_finite_v1", "UNKNOWN", 1},
      {"complex_v1(torchlean_state_complex_v1(torchlean_state_binary_2_2_1_"
       "finite_v1))",
       "UNKNOWN", 3},
  };
  for (const auto& [suffix, dtype, word] : cases) {
    const std::string tag = "torchlean_state_" + suffix;
    const Model model = Must(OpenString(
        absl::StrCat("TLSTATE", Pack<uint64_t>({1, tag.size()}), tag,
                     Pack<uint64_t>({1, 1, 2, 2}), std::string(2 * word, 1))));
    EXPECT_EQ(absl::StrCat(model.tensors()[0]),
              absl::StrCat("\"0\" ", dtype, " [2]"));
    EXPECT_EQ(model.report().verdict,
              dtype == "UNKNOWN" ? Verdict::kUnchecked : Verdict::kOk)
        << tag;
  }
}

TEST(TorchLeanTest, EveryPrefixIsTruncated) {
  for (const char* seed : {"ok.parameters.tlf32", "ok.state_f64.bin"}) {
    const std::string file = ReadFile(absl::StrCat("corpus/torchlean/", seed));
    for (size_t length = 1; length < file.size(); ++length) {
      ASSERT_EQ(
          RuleId(OpenString(file.substr(0, length), {}, "m.tlf32").status()),
          "truncated")
          << seed << length;
    }
  }
}

TEST(TorchLeanTest, ConvertWritesF32StateAndNarrowsOnlyWhenAsked) {
  const TempFolder folder;
  const std::string parameters =
      ReadFile("corpus/torchlean/ok.parameters.tlf32");
  const Model model = Must(OpenString(parameters));
  EXPECT_THAT(ReadValues<float>(Must(model.Find("1")), DType::kF32),
              ElementsAre(7));
  Must(Convert(model, folder / "out", {.to = "torchlean"}));
  EXPECT_EQ(ReadFile(folder / "out"),
            "TLSF32B" + Pack<uint64_t>({1}) + parameters.substr(15));
  const Model wide =
      Must(OpenString(ReadFile("corpus/torchlean/ok.state_f64.bin")));
  EXPECT_THAT(
      Convert(wide, folder / "w.tlf32").message(),
      HasSubstr(
          "tensor \"0\": TorchLean holds only F32, not F64; --dtype F32"));
  Must(Convert(wide, folder / "w.tlf32", {.dtype = DType::kF32}));
  EXPECT_EQ(ReadBytes(Must(Open(folder / "w.tlf32")).tensors()[0]),
            Pack<float>({1.5, -2}));
}

}  // namespace

}  // namespace tensorgate::test
