// What is reported, printed or written stays in proportion to the file.
#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "base/findings.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tensorgate/tensorgate.h"
#include "tests/costs/counted.h"
#include "tests/torch/checkpoints.h"

namespace tensorgate::test {
namespace {

using opcodes::Dict;
using opcodes::Element;
using opcodes::Text;
using testing::HasSubstr;

uint64_t TextBytes(const std::vector<Finding>& findings) {
  uint64_t bytes = 0;
  for (const Finding& finding : findings)
    bytes += finding.message.size() + finding.tensor.value_or("").size() +
             finding.member.size();
  return bytes;
}

TEST(OutputCostTest, ALongNameIsRefusedAndCutInTheReport) {
  const FileReport report = CheckString(Squeezed(
      Dict({Text(std::string(1 << 20, '\1')), Shared(Element(0), 60)})));
  EXPECT_EQ(Name(report.verdict), "unchecked");
  EXPECT_THAT(report.findings.back().message, HasSubstr("--max-name-size"));
  EXPECT_LT(TextBytes(report.findings), 5 << 10);
}

TEST(OutputCostTest, ManyNamesWithinTheLimitAreWork) {
  const std::string file = Squeezed(
      Dict({Text(std::string(16'000, '\1')), Shared(Element(0), 5000)}));
  const FileReport report = CheckString(file);
  EXPECT_THAT(report.findings.back().message, HasSubstr("--max-work"));
  EXPECT_LT(report.tensor_count * 16'000, 40 << 20);
}

TEST(OutputCostTest, FindingsKeepLittleTextAndLoseNoRule) {
  Findings findings;
  for (const std::string_view id :
       {"truncated", "duplicate-name", "unsafe-path"}) {
    for (int i = 0; i < 100; ++i)
      findings.Add(*FindRule(id), "bad",
                   {.tensor = absl::StrCat(i, std::string(9000, 'x'))});
  }
  EXPECT_LT(TextBytes(findings.list()), Findings::kMaxTextBytes + (9 << 10));
  EXPECT_EQ(Name(findings.verdict()), "unsafe");
  uint64_t count = 0;
  for (const Finding& finding : findings.list()) count += finding.count;
  EXPECT_EQ(count, 300);
}

TEST(OutputCostTest, MetadataHasNoMoreTextThanTheWorkAllows) {
  const std::string file =
      Squeezed(Dict({Text("short"), Text("kept"), Text("long"),
                     Text(std::string(1 << 20, '\1')),
                     Text(std::string(1 << 20, 'k')), Text("lost")}));
  EXPECT_GT(ToJson(Must(OpenString(file)).metadata()).size(), 7 << 20);
  EXPECT_EQ(
      ToJson(Must(OpenString(file, {.limits = {.max_work_bytes = 8 << 20}}))
                 .metadata()),
      R"({"short":"kept","long":"<omitted>","...":"<omitted>"})");
}

TEST(OutputCostTest, JsonIsWrittenInPieces) {
  struct PieceSink final : Sink {
    absl::Status Write(ByteSpan bytes) override {
      largest = std::max(largest, bytes.size());
      all += AsText(bytes);
      return absl::OkStatus();
    }
    size_t largest = 0;
    std::string all;
  } sink;
  std::string euros;
  while (euros.size() < 1 << 20) euros += "€";
  const Value value =
      Value::Map{{"text", euros},
                 {"list", Value::List{std::vector(200'000, Value(true))}}};
  Must(WriteJson(value, sink, 2));
  EXPECT_LT(sink.largest, 256 << 10);
  EXPECT_TRUE(sink.all == ToJson(value, 2));
  EXPECT_THAT(sink.all, HasSubstr(euros));
}

TEST(OutputCostTest, MoreTensorsThanOnePieceOfTheSortAreStillInOrder) {
  constexpr uint64_t kCount = 100'001;
  const Tensor one = Must(Tensor::FromBytes("w", DType::kU8, {}, AsBytes("x")));
  std::vector<Tensor> tensors;
  tensors.reserve(kCount);
  for (uint64_t i = 0; i < kCount; ++i)
    tensors.push_back(one.WithName(absl::StrCat(i * 7919 % kCount)));
  StringSink file;
  Must(WriteSafetensors(tensors, file));
  const Model model = Must(OpenBytes(AsBytes(file.contents())));
  EXPECT_EQ(model.tensors().size(), kCount);
  EXPECT_TRUE(std::ranges::is_sorted(model.tensors(), {}, &Tensor::name));
}

TEST(OutputCostTest, AShardedConversionWritesLargeMetadataOnce) {
  const std::string tokenizer(1 << 20, 'x');
  const Model model = Must(OpenString(Squeezed(Dict(
      {Text("tok"), Text(tokenizer), Text("w"), Shared(Element(1), 20)}))));
  const TempFolder folder;
  Must(Convert(model, folder / "m.safetensors",
               {.max_shard_size_bytes = 4, .write = {.sync = false}}));
  uint64_t written = 0;
  for (const std::string& name : folder.List())
    written += std::filesystem::file_size(folder / name);
  EXPECT_LT(written, tokenizer.size() + (16 << 10));
  EXPECT_EQ(
      ToJson(Must(Open(folder / "m-00020-of-00020.safetensors")).metadata()),
      R"({"format":"pt"})");
  EXPECT_TRUE(
      ToJson(Must(Open(folder / "m.safetensors.index.json")).metadata()) ==
      absl::StrCat(R"({"format":"pt","tok":")", tokenizer, R"("})"));
}

}  // namespace
}  // namespace tensorgate::test
