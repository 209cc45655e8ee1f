// Random access to compressed bytes, for every codec.
#include "containers/unpack.h"

#include <array>
#include <atomic>
#include <memory>
#include <random>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "parsers/codecs/decompressor.h"
#include "parsers/codecs/stream.h"
#include "tests/archive/packers.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

// Compressible, and different in every place.
std::string Numbered(size_t size) {
  std::string bytes;
  for (size_t i = 0; bytes.size() < size; ++i)
    bytes += std::to_string(i * i) + std::string(100, '.');
  return bytes.substr(0, size);
}

class CountedBytes final : public Source {
 public:
  explicit CountedBytes(std::string bytes) : bytes_(std::move(bytes)) {}
  uint64_t size() const override { return bytes_.size(); }
  // How often the bytes were read, on average.
  double passes() const {
    return static_cast<double>(read_) / static_cast<double>(size());
  }

 private:
  absl::Status ReadRange(uint64_t offset, MutableByteSpan out) const override {
    read_ += out.size();
    bytes_.copy(reinterpret_cast<char*>(out.data()), out.size(), offset);
    return absl::OkStatus();
  }

  std::string bytes_;
  mutable std::atomic<uint64_t> read_ = 0;
};

struct Unpacking {
  explicit Unpacking(const std::string& stream, const Limits& limits = {})
      : packed(std::make_shared<CountedBytes>(stream)),
        budget(limits),
        bytes(Must(Unpack(
            {FindCodec(AsBytes(stream)), packed, 0, stream.size()}, budget))) {}

  absl::StatusOr<std::string> Read(uint64_t offset, size_t length) const {
    std::string out(length, '\0');
    absl::Status status = bytes.source->ReadAt(
        offset, {reinterpret_cast<uint8_t*>(out.data()), out.size()});
    if (!status.ok()) return status;
    return out;
  }
  std::string ReadAll() const { return Must(Read(0, bytes.source->size())); }

  std::shared_ptr<CountedBytes> packed;
  Budget budget;
  UnpackedBytes bytes;
};

class CodecTest : public testing::TestWithParam<std::string_view> {
 protected:
  static std::string Packed(std::string_view data) {
    return Compress(GetParam(), data);
  }
};

INSTANTIATE_TEST_SUITE_P(All, CodecTest, testing::ValuesIn(kCodecNames),
                         [](const auto& info) {
                           return std::string(info.param);
                         });

TEST_P(CodecTest, GivesBackEverySizeAroundABlock) {
  for (const size_t size : {0, 1, 65535, 65536, 65537, 131072}) {
    const std::string data = Numbered(size);
    const Unpacking unpacking(Packed(data));
    EXPECT_EQ(RuleId(unpacking.bytes.damage), "ok") << size;
    EXPECT_TRUE(unpacking.ReadAll() == data) << size;
  }
}

TEST_P(CodecTest, ReadsOnIntoTheNextStreamWhereEveryToolDoes) {
  const Unpacking unpacking(Packed("one ") + Packed("two"));
  const bool is_single = GetParam() == "zlib" || GetParam() == "lzma";
  EXPECT_EQ(RuleId(unpacking.bytes.damage),
            is_single ? "bad-compression" : "ok");
  EXPECT_EQ(unpacking.ReadAll(), is_single ? "one " : "one two");
}

TEST_P(CodecTest, TakesZerosOnlyAtTheEnd) {
  for (const size_t count : {1, 4, 5000}) {
    const std::string padded = Packed("one") + std::string(count, '\0');
    EXPECT_EQ(RuleId(Unpacking(padded).bytes.damage), "ok");
    EXPECT_EQ(RuleId(Unpacking(padded + Packed("two")).bytes.damage),
              "bad-compression");
  }
}

TEST_P(CodecTest, KeepsTheBytesBeforeAFault) {
  const Unpacking unpacking(Packed("one") + std::string(64, '\xff'));
  EXPECT_EQ(RuleId(unpacking.bytes.damage), "bad-compression");
  EXPECT_EQ(unpacking.ReadAll(), "one");
}

TEST_P(CodecTest, NoticesEveryCut) {
  const std::string stream = Packed(Numbered(300));
  for (size_t length = 13; length < stream.size(); ++length) {
    EXPECT_EQ(RuleId(Unpacking(stream.substr(0, length)).bytes.damage),
              "truncated")
        << length;
  }
}

TEST_P(CodecTest, StopsAtTheLimitOnExpansion) {
  const std::string stream = Packed(std::string(1 << 20, 'a'));
  EXPECT_EQ(
      RuleId(Unpacking(stream, {.max_expanded_bytes = 1 << 20}).bytes.damage),
      "ok");
  EXPECT_EQ(RuleId(Unpacking(stream, {.max_expanded_bytes = (1 << 20) - 1})
                       .bytes.damage),
            "over-limit");
}

TEST_P(CodecTest, RefusesAWindowThatTheBudgetCannotHold) {
  const std::string stream = Packed(Numbered(200'000));
  Budget budget({.max_memory_bytes = 80 << 10});
  const absl::StatusOr<UnpackedBytes> bytes =
      Unpack({FindCodec(AsBytes(stream)),
              std::make_shared<CountedBytes>(stream), 0, stream.size()},
             budget);
  EXPECT_EQ(RuleId(bytes.ok() ? bytes->damage : bytes.status()), "over-limit");
}

TEST_P(CodecTest, ReadsInOrderInOneFurtherPass) {
  const std::string data = Numbered(5 << 20);
  const Unpacking unpacking(Packed(data), {.max_memory_bytes = 20 << 20});
  for (size_t offset = 0; offset < data.size(); offset += 1 << 12)
    ASSERT_EQ(Must(unpacking.Read(offset, 9)), data.substr(offset, 9));
  EXPECT_LE(unpacking.packed->passes(), 2.5);
}

TEST(UnpackTest, DeflateIsReadAnywhereFromARestartPoint) {
  const std::string data = Numbered(24 << 20);
  // The smaller budget has room for few restart points.
  for (const uint64_t memory : {uint64_t{1} << 30, uint64_t{4} << 20}) {
    const Unpacking unpacking(Compress("gzip", data),
                              {.max_memory_bytes = memory});
    // NOLINTNEXTLINE(bugprone-random-generator-seed): the test must repeat.
    std::mt19937 random(1);
    for (int i = 0; i < 24; ++i) {
      const size_t offset = random() % (data.size() - 100'000);
      ASSERT_TRUE(Must(unpacking.Read(offset, 100'000)) ==
                  data.substr(offset, 100'000));
    }
    // Starting over for each read would take twelve.
    EXPECT_LT(unpacking.packed->passes(), 7);
    EXPECT_LT(unpacking.budget.used(), std::min<uint64_t>(memory, 4 << 20));
  }
}

TEST(UnpackTest, ReadsThatWouldBeQuadraticAreOverTheLimit) {
  const std::string data = Numbered(16 << 20);
  const Unpacking unpacking(Compress("zstd", data),
                            {.max_memory_bytes = 2 << 20});
  absl::Status status;
  for (size_t end = data.size(); end > 0 && status.ok(); end -= 1 << 16)
    status = unpacking.Read(end - 1, 1).status();
  EXPECT_EQ(RuleId(status), "over-limit");
  EXPECT_LT(unpacking.packed->passes(), 64);
}

TEST(UnpackTest, DecompressesThirtyTwoBytesForEachThatIsThereOrAskedFor) {
  // The cache holds one of the two blocks, so each read decompresses one.
  const auto reads_allowed = [](size_t size) {
    const Unpacking unpacking(Compress("zstd", Numbered(size)),
                              {.max_memory_bytes = (1 << 20) - 1});
    uint64_t reads = 0;
    while (reads < 100 && unpacking.Read(reads % 2 * 65536, 1).ok()) ++reads;
    return reads;
  };
  // The 40th read comes after 41 blocks, and makes 40 bytes asked for.
  constexpr size_t kEnough = 41 * 65536 / 32 - 40;
  EXPECT_EQ(reads_allowed(kEnough), 40);
  EXPECT_EQ(reads_allowed(kEnough - 1), 39);
}

TEST(UnpackTest, WantsExactlyTheDeclaredSize) {
  const std::string stream = Compress("gzip", "abcde");
  const auto damage = [&](uint64_t declared) {
    Budget budget({});
    return RuleId(Must(Unpack({FindCodec(AsBytes(stream)),
                               std::make_shared<CountedBytes>(stream), 0,
                               stream.size(), declared},
                              budget))
                      .damage);
  };
  EXPECT_EQ(damage(4), "bad-compression");
  EXPECT_EQ(damage(5), "ok");
  EXPECT_EQ(damage(6), "bad-compression");
}

// zlib has no limit of its own to set, unlike xz and zstd.
TEST(CompressedStreamTest, RefusesADecompressorThatIsOneByteTooLarge) {
  const std::string packed = Compress("gzip", "abc");
  const MemorySource source(AsBytes(packed));
  const auto read_under = [&](uint64_t max_memory) {
    CompressedStream stream(*FindCodec(AsBytes(packed)), source, 0,
                            packed.size(), max_memory);
    std::array<uint8_t, 4> out{};
    stream.Read(out);
    return RuleId(stream.status());
  };
  const uint64_t needed = NewGzip(UINT64_MAX)->memory();
  EXPECT_EQ(read_under(needed), "ok");
  EXPECT_EQ(read_under(needed - 1), "over-limit");
}

TEST(DecompressorTest, Bzip2FailsPastItsEndUnlessItIsStartedAgain) {
  const std::string packed = Compress("bzip2", "abc");
  const std::unique_ptr<Decompressor> bzip2 = NewBzip2(UINT64_MAX);
  Must(bzip2->Start());
  std::array<uint8_t, 4> out{};
  ASSERT_TRUE(bzip2->Step(AsBytes(packed), out).ended);
  EXPECT_FALSE(bzip2->Step(AsBytes(packed), out).status.ok());
}

}  // namespace
}  // namespace tensorgate::test
