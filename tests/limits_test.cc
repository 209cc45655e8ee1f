// Every limit, at its exact edge, on every `ok` seed.
#include <algorithm>
#include <cstdint>
#include <string>

#include "absl/strings/match.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "model/tensor_record.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

FileReport CheckUnder(const Seed& seed, uint64_t Limits::* field,
                      uint64_t value) {
  OpenOptions options{.threads = 1};
  options.limits.*field = value;
  return CheckString(seed.bytes, options, seed.name);
}

// The lowest value of a limit under which the seed is `ok`.
uint64_t Needed(const Seed& seed, uint64_t Limits::* field) {
  const auto fits = [&](uint64_t value) {
    return CheckUnder(seed, field, value).verdict == Verdict::kOk;
  };
  uint64_t low = 0;
  uint64_t high = 0;
  while (!fits(high)) {
    low = high + 1;
    high = 4 * high + 1;
  }
  while (low < high) {
    const uint64_t middle = (low + high) / 2;
    if (fits(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

TEST(LimitsTest, OneOverALimitIsUncheckedAndNamesTheFlag) {
  for (const LimitInfo& limit : AllLimits()) {
    // No seed is large enough to need more than its size allows of these.
    if (limit.field == &Limits::max_expanded_bytes ||
        limit.field == &Limits::max_work_bytes)
      continue;
    int refused = 0;
    for (const Seed& seed : Seeds("ok.")) {
      const uint64_t needed = Needed(seed, limit.field);
      if (needed == 0) continue;
      ++refused;
      SCOPED_TRACE(seed.name + " " + std::string(limit.flag));
      const FileReport report = CheckUnder(seed, limit.field, needed - 1);
      EXPECT_EQ(Name(report.verdict), "unchecked");
      EXPECT_THAT(
          report.findings,
          testing::Contains(testing::Field(
              &Finding::message, testing::HasSubstr(std::string(limit.flag)))));
    }
    EXPECT_GT(refused, 0) << limit.flag;
  }
}

// The parts of a derived tensor count too, and so do arrays of strings, those
// that stand for a dtype, and the tensors of a save that is nested in a model.
bool HasUnlistedParts(const Model& model) {
  return model.format() == "pt2" ||
         (model.format() == "tensorflow-checkpoint" &&
          !model.metadata().empty()) ||
         model.format() == "pytorch-distributed" ||
         (model.format() == "skops" && model.tensors().empty()) ||
         (model.format().starts_with("np") && !model.metadata().empty()) ||
         std::ranges::any_of(model.tensors(), [](const Tensor& tensor) {
           return tensor.record().storage->is_derived;
         });
}

TEST(LimitsTest, CountsAreExact) {
  for (const Seed& seed : Seeds("ok.")) {
    SCOPED_TRACE(seed.name);
    const Model model = Must(OpenString(seed.bytes, {}, seed.name));
    if (HasUnlistedParts(model)) continue;
    uint64_t rank = 0;
    uint64_t name_bytes = 0;
    for (const Tensor& tensor : model.tensors()) {
      rank = std::max<uint64_t>(rank, tensor.shape().size());
      name_bytes = std::max<uint64_t>(name_bytes, tensor.name().size());
    }
    // The name of an HDF5 group counts too.
    if (model.format() != "hdf5" || !model.tensors().empty())
      EXPECT_EQ(Needed(seed, &Limits::max_name_bytes), name_bytes);
    // The shards in an archive count as files, and are no parts on disk. A
    // model that is a folder has several kinds of part, each with its own
    // count.
    if (!model.format().starts_with("tensorflow") &&
        model.format() != "coreml-package") {
      uint64_t files = model.report().parts.size();
      if (seed.name == "ok.shards.zip") files = 2;
      if (seed.name == "ok.empty_as_tar.zip") files = 1;
      EXPECT_EQ(Needed(seed, &Limits::max_files), files);
    }
    EXPECT_EQ(Needed(seed, &Limits::max_tensors), model.tensors().size());
    EXPECT_EQ(Needed(seed, &Limits::max_rank), rank);
  }
}

TEST(LimitsTest, TheHeaderLimitCountsTheJsonAlone) {
  const Seed seed{"model.safetensors", SafetensorsFile("{}      ")};
  EXPECT_EQ(Needed(seed, &Limits::max_header_bytes), 8);
}

TEST(LimitsTest, TooManyShardsAreRefusedBeforeAnyIsOpened) {
  const Seed index{"model.safetensors.index.json",
                   R"({"weight_map":{"a":"missing-1","b":"missing-2"}})"};
  EXPECT_THAT(RuleIds(CheckUnder(index, &Limits::max_files, 1)),
              testing::ElementsAre("over-limit"));
}

TEST(LimitsTest, ExpansionIsWhatExceedsTheFreeShare) {
  // A storage of one byte, viewed 65,535 times.
  using std::string_literals::operator""s;
  const std::string pickle =
      "\x80\2ctorch._utils\n_rebuild_tensor\n((Vstorage\nctorch\nByteStorage\n"
      "V0\nVcpu\nK\1tQK\0M\xff\xff\x85K\0\x85tR."s;
  const Seed seed{"model.pt",
                  "\x80\2\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19."
                  "\x80\2M\xe9\3.\x80\2}."s +
                      pickle + "\x80\2]V0\na." + Pack<int64_t>({1}) + "x"};
  ASSERT_EQ(Name(CheckString(seed.bytes).verdict), "ok");
  EXPECT_EQ(Needed(seed, &Limits::max_expanded_bytes),
            65535 - kFreeExpansion * seed.bytes.size());
}

}  // namespace

}  // namespace tensorgate::test
