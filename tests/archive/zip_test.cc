#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "base/rules/archive.h"
#include "base/rules/common.h"
#include "containers/zip_archive.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "parsers/codecs/stream.h"
#include "rapidcheck/gtest.h"
#include "tests/archive/oracles.h"
#include "tests/archive/zip_builder.h"

namespace tensorgate::test {
namespace {

using Entries = std::vector<ZipEntry>;
using ::testing::HasSubstr;

std::string Zip(const Entries& entries, const ZipEnding& ending = {}) {
  return BuildZip(entries, ending).bytes;
}

std::string Patched(std::string bytes, size_t offset, uint64_t value,
                    size_t width) {
  return bytes.replace(offset, width, LittleEndian(value, width));
}

std::string UnicodePath(std::string_view header_name, const std::string& name) {
  return "up" + LittleEndian(5 + name.size(), 2) + "\1" +
         LittleEndian(CrcOf(header_name), 4) + name;
}

NamedBytes Contents(const Entries& entries) {
  NamedBytes contents;
  for (const ZipEntry& entry : entries)
    contents.emplace_back(entry.name, entry.data);
  return contents;
}

// Zeros in place of a member's hole, and a count of the reads.
class SparseSource final : public Source {
 public:
  explicit SparseSource(std::string bytes, uint64_t hole_at = 0,
                        uint64_t hole = 0)
      : bytes_(std::move(bytes)), hole_at_(hole_at), hole_(hole) {}
  uint64_t size() const override { return bytes_.size() + hole_; }

  mutable std::atomic<uint64_t> reads = 0;
  mutable std::atomic<uint64_t> bytes_read = 0;

 private:
  absl::Status ReadRange(uint64_t offset, MutableByteSpan out) const override {
    ++reads;
    bytes_read += out.size();
    for (uint8_t& byte : out) {
      byte = offset < hole_at_ ? bytes_[offset] : 0;
      if (offset >= hole_at_ + hole_) byte = bytes_[offset - hole_];
      ++offset;
    }
    return absl::OkStatus();
  }

  std::string bytes_;
  uint64_t hole_at_;
  uint64_t hole_;
};

class ZipArchiveTest : public ::testing::Test {
 protected:
  ZipArchive Open(const Source& source, ZipNames names = ZipNames::kExact) {
    ZipArchive archive =
        ZipArchive::Open(source, arena_, budget_, findings_).value();
    findings_.Add(archive.CheckNames(names));
    return archive;
  }
  static std::optional<std::string_view> NoTensor(const ZipMember& /*member*/) {
    return std::nullopt;
  }

  Arena arena_;
  Budget budget_{Limits{}};
  Findings findings_;
};

TEST(ZipTest, ReadsWhatWritersWrite) {
  const struct {
    std::string_view name;
    Entries entries;
    ZipEnding ending;
  } cases[] = {
      {"no members", {}},
      {"torch",
       {{.name = "a/data.pkl",
         .data = "x",
         .descriptor_bytes = 16,
         .extra = std::string("FB\2\0ZZ", 6),
         .flags = 0x800}},
       {.zip64 = true}},
      {"savez_compressed",
       {{.name = "a.npy", .data = "xx", .deflate = true, .local_zip64 = true}}},
      {"streamed with ZIP64",
       {{.name = "a",
         .data = "xx",
         .descriptor_bytes = 24,
         .local_zip64 = true}}},
      {"folders",
       {{.name = "a/"},
        {.name = "b/", .deflate = true},
        {.name = "c/", .deflate = true, .payload = ""}}},
      {"aligned with zeros",
       {{.name = "a", .data = "x", .extra = std::string(7, '\0')}}},
      {"longest comment",
       {{.name = "a"}},
       {.zip64 = true, .comment = std::string(65535, 'c')}},
      {"longest name and extra",
       {{.name = std::string(65535, 'n'),
         .data = "x",
         .extra = std::string(65535, '\0')}}},
      {"a stored archive last", {{.name = "a", .data = Zip({{.name = "b"}})}}},
      {"names differ in case", {{.name = "x"}, {.name = "X"}}},
      {"a stale Unicode path",
       {{.name = "a"}, {.name = "b", .extra = UnicodePath("old", "a")}}},
  };
  for (const auto& c : cases) {
    const Unpacked zip = UnpackZip(Zip(c.entries, c.ending));
    EXPECT_EQ(zip.rules() + zip.violation, "") << c.name;
    EXPECT_EQ(zip.members, Contents(c.entries)) << c.name;
  }
}

TEST(ZipTest, NamesEachDefect) {
  const Entries two = {{.name = "a", .data = "first"},
                       {.name = "b", .data = "second", .descriptor_bytes = 16}};
  const BuiltZip z = BuildZip(two);
  const BuiltZip z64 = BuildZip(two, {.zip64 = true});
  const std::string inner = Zip({{.name = "b", .data = "x"}});
  const BuiltZip nested = BuildZip(
      Entries{{.name = "a", .data = inner}, {.name = "b", .data = "x"}});
  const std::string text(100, 't');
  const std::string wide = LittleEndian(0x80001, 4) + LittleEndian(0, 8);
  const struct {
    std::string_view name;
    std::string bytes;
    std::string_view rules;
  } cases[] = {
      {"local name", Patched(z.bytes, 30, 'c', 1), "zip-header-mismatch"},
      {"local flags", Patched(z.bytes, 6, 1, 2), "zip-header-mismatch"},
      {"local method", Patched(z.bytes, 8, 8, 2), "zip-header-mismatch"},
      {"local CRC", Patched(z.bytes, 14, 0, 4), "zip-header-mismatch"},
      {"local compressed size", Patched(z.bytes, 18, 4, 4),
       "zip-header-mismatch"},
      {"local size", Patched(z.bytes, 22, 0, 4), "zip-header-mismatch"},
      {"local size before a descriptor",
       Patched(z.bytes, z.local[1] + 22, 5, 4), "zip-header-mismatch"},
      {"local encoding", Patched(Zip({{.name = "é"}}), 6, 0x800, 2),
       "zip-header-mismatch"},
      {"local encoding of ASCII", Patched(z.bytes, 6, 0x800, 2), ""},
      {"descriptor", Patched(z.bytes, z.central[0] - 4, 7, 4),
       "zip-header-mismatch"},
      {"local signature", Patched(z.bytes, z.local[1], 0, 4), "zip-structure"},
      {"central signature", Patched(z.bytes, z.central[1], 0, 4),
       "zip-structure"},
      {"central name too long", Patched(z.bytes, z.central[1] + 28, 2, 2),
       "zip-structure"},
      {"duplicate", Zip({{.name = "a"}, {.name = "a"}}), "duplicate-name"},
      {"duplicate by Unicode path",
       Zip({{.name = "a"}, {.name = "b", .extra = UnicodePath("b", "a")}}),
       "duplicate-name zip-ambiguous"},
      {"NUL in a name", Zip({{.name = std::string("a\0b", 3)}}),
       "zip-ambiguous"},
      {"folder with data", Zip({{.name = "a/", .data = "x"}}), "zip-ambiguous"},
      {"folder attribute with data",
       Patched(z.bytes, z.central[0] + 38, 0x10, 4), "zip-ambiguous"},
      {"two ZIP64 fields",
       Zip({{.name = "a", .central_zip64 = true, .extra = wide}}),
       "zip-ambiguous"},
      {"short ZIP64 field",
       Zip({{.name = "a", .extra = LittleEndian(1, 4), .size = 0xFFFFFFFF}}),
       "zip-structure"},
      {"one header for two", Patched(z.bytes, z.central[1] + 42, 0, 4),
       "overlap unaccounted-bytes"},
      {"member inside another",
       Patched(nested.bytes, nested.central[1] + 42, nested.data[0], 4),
       "overlap unaccounted-bytes"},
      {"data in the directory",
       Zip({{.name = "a", .data = "x"}}).replace(26, 1, "\2"),
       "zip-header-mismatch overlap"},
      {"header past the end", Patched(z.bytes, z.central[1] + 42, 1 << 30, 4),
       "unaccounted-bytes overlap"},
      {"encrypted", Zip({{.name = "a", .flags = 1}}), "zip-encrypted"},
      {"patch", Zip({{.name = "a", .flags = 0x20}}), "zip-encrypted"},
      {"strong encryption", Zip({{.name = "a", .flags = 0x40}}),
       "zip-encrypted"},
      {"bzip2", Zip({{.name = "a", .method = 12}}), "zip-unsupported"},
      {"second disk", Patched(z.bytes, z.end + 4, 1, 2), "zip-unsupported"},
      {"stored with two sizes", Zip({{.name = "a", .data = "x", .size = 2}}),
       "zip-structure"},
      {"impossible ratio",
       Zip({{.name = "a", .data = "x", .deflate = true, .size = 1 << 20}}),
       "zip-structure"},
      {"bomb",
       Zip({{.name = "a",
             .deflate = true,
             .size = 1 << 26,
             .payload = std::string(1 << 16, 'z')}}),
       "over-limit"},
      {"inflates longer",
       Zip({{.name = "a", .data = text, .deflate = true, .size = 99}}),
       "bad-deflate"},
      {"inflates shorter",
       Zip({{.name = "a", .data = text, .deflate = true, .size = 101}}),
       "bad-deflate"},
      {"bytes after the stream",
       Zip({{.name = "a",
             .data = text,
             .deflate = true,
             .payload = Deflate(text) + "x"}}),
       "bad-deflate"},
      {"stream cut",
       Zip({{.name = "a",
             .data = text,
             .deflate = true,
             .payload = Deflate(text).substr(0, 3)}}),
       "bad-deflate"},
      {"not a stream",
       Zip({{.name = "a",
             .data = text,
             .deflate = true,
             .payload = "\xff\xff"}}),
       "bad-deflate"},
      {"flipped bit", Patched(z.bytes, z.data[1], 'S', 1), "bad-crc"},
      {"deflated with a wrong CRC",
       Zip({{.name = "a", .data = text, .deflate = true, .crc = 1}}),
       "bad-crc"},
      {"gap", Zip({{.name = "a"}, {.name = "b", .gap = "hidden"}}),
       "unaccounted-bytes"},
      {"trailing bytes", z.bytes + "\n", "unaccounted-bytes"},
      {"two archives joined", z.bytes + z.bytes, "zip-ambiguous"},
      {"bytes lost inside", z.bytes.substr(0, 31) + z.bytes.substr(33),
       "zip-structure"},
      {"end record in the comment",
       Zip(two, {.comment = Patched(Zip({}), 16, z.bytes.size(), 4)}),
       "zip-ambiguous unaccounted-bytes"},
      {"count hides a member", Patched(z.bytes, z.end + 8, 0x10001, 4),
       "zip-ambiguous unaccounted-bytes"},
      {"count too large", Patched(z.bytes, z.end + 8, 0x30003, 4),
       "zip-structure"},
      {"counts differ", Patched(z.bytes, z.end + 8, 1, 2), "zip-structure"},
      {"ZIP64 count differs", Patched(z64.bytes, z64.end + 10, 1, 2),
       "zip-ambiguous"},
      {"ZIP64 locator elsewhere", Patched(z64.bytes, z64.end - 12, 0, 8),
       "zip-ambiguous"},
      {"ZIP64 record missing", Patched(z64.bytes, z64.zip64_end, 0, 4),
       "zip-structure"},
      {"ZIP64 directory wraps",
       Patched(z64.bytes, z64.zip64_end + 40, UINT64_MAX, 8), "zip-structure"},
  };
  for (const auto& c : cases) {
    const Unpacked zip = UnpackZip(c.bytes);
    EXPECT_EQ(zip.rules() + zip.violation, c.rules) << c.name;
  }
}

TEST(ZipTest, EveryCutIsTruncated) {
  const std::string bytes = Zip({{.name = "a",
                                  .data = Zip({{.name = "b"}}) + "x",
                                  .descriptor_bytes = 16}},
                                {.zip64 = true, .comment = "note"});
  const size_t inner_end = 31 + Zip({{.name = "b"}}).size();
  for (size_t length = 0; length < bytes.size(); ++length) {
    // Cut just there, the file is the inner archive behind other bytes.
    EXPECT_EQ(UnpackZip(bytes.substr(0, length)).rules(),
              length == inner_end ? "zip-ambiguous" : "truncated")
        << length;
  }
}

TEST_F(ZipArchiveTest, FoldsNamesForPyTorch) {
  const auto rules = [](const char* first, const char* second) {
    return UnpackZip(Zip({{.name = first}, {.name = second}}),
                     ZipNames::kIgnoreCase)
        .rules();
  };
  EXPECT_EQ(rules("m/data.pkl", "M/DATA.pkl"), "duplicate-name");
  EXPECT_EQ(rules("m\\data.pkl", "m/data.pkl"), "duplicate-name");
  EXPECT_EQ(rules("m/data.pkl", "m\\data.pkl"), "zip-ambiguous");
  const SparseSource source(Zip({{.name = "Model\\Data.pkl"}}));
  const ZipArchive archive = Open(source, ZipNames::kIgnoreCase);
  ASSERT_NE(archive.Find("MODEL/data.pkl"), nullptr);
  EXPECT_EQ(archive.Find("model/data.pkl")->name, "Model/Data.pkl");
  EXPECT_EQ(archive.Find("data.pkl"), nullptr);
}

TEST_F(ZipArchiveTest, ReadsPastFourGiB) {
  constexpr uint64_t kHole = 5ULL << 30;
  const BuiltZip zip = BuildZip(
      Entries{{.name = "big",
               .descriptor_bytes = 24,
               .central_zip64 = true,
               .hole = kHole},
              {.name = "after", .data = "tail", .central_zip64 = true}},
      {.zip64 = true});
  const SparseSource source(zip.bytes, zip.data[0], kHole);
  ZipArchive archive = Open(source);
  EXPECT_EQ(archive.Find("big")->size, kHole);
  EXPECT_EQ(
      AsText(archive.Read(*archive.Find("after"), ZipRole::kMetadata, arena_)
                 .value()),
      "tail");
  EXPECT_EQ(
      RuleOf(
          archive.Read(*archive.Find("big"), ZipRole::kExtra, arena_).status()),
      &rules::kOverLimit);
  EXPECT_TRUE(findings_.list().empty());
  EXPECT_LT(source.bytes_read, 100'000);
}

TEST_F(ZipArchiveTest, SmallMembersShareReads) {
  Entries entries;
  for (int i = 0; i < 5000; ++i)
    entries.push_back({.name = std::to_string(i),
                       .data = std::string(100, 'x'),
                       .descriptor_bytes = 16});
  const SparseSource source(Zip(entries));
  Open(source).Verify(1, NoTensor);
  EXPECT_TRUE(findings_.list().empty());
  EXPECT_LT(source.reads, 12);
}

TEST_F(ZipArchiveTest, VerifiesLongMembersInPartsAndOnce) {
  const std::string data((8 << 20) + 5, 'x');
  const BuiltZip zip = BuildZip(
      Entries{{.name = "good", .data = data}, {.name = "bad", .data = data}});
  const std::string bytes =
      Patched(zip.bytes, zip.data[1] + data.size() - 1, 'y', 1);
  const MemorySource source(AsBytes(bytes));
  ZipArchive archive = Open(source);
  for (int i = 0; i < 2; ++i)
    archive.Verify(2, [](const ZipMember& member) { return member.name; });
  ASSERT_EQ(findings_.list().size(), 1);
  EXPECT_EQ(findings_.list()[0].tensor, "bad");
  EXPECT_EQ(findings_.list()[0].count, 1);
}

TEST_F(ZipArchiveTest, GivesTheBytesOfDamagedMetadataAndRefusesTheModel) {
  const SparseSource source(Zip({{.name = "a", .data = "code", .crc = 7}}));
  ZipArchive archive = Open(source);
  EXPECT_EQ(
      AsText(archive.Read(archive.members()[0], ZipRole::kMetadata, arena_)
                 .value()),
      "code");
  ASSERT_NE(findings_.refusal(), nullptr);
  EXPECT_THAT(Describe(*findings_.refusal()),
              HasSubstr("byte 31: member \"a\" is corrupt"));
}

TEST_F(ZipArchiveTest, VerifiesMetadataInPlaceAndOnce) {
  const SparseSource source(Zip({{.name = "a", .data = "code", .crc = 7}}));
  ZipArchive archive = Open(source);
  std::shared_ptr<const Source> inflated;
  EXPECT_TRUE(archive
                  .RegionOf({&source, 0, source.size()}, archive.members()[0],
                            1, inflated)
                  .ok());
  EXPECT_EQ(inflated, nullptr);
  archive.Verify(1, NoTensor);
  ASSERT_EQ(findings_.list().size(), 1);
  EXPECT_EQ(findings_.list()[0].rule, &rules::kBadMetadataCrc);
}

TEST_F(ZipArchiveTest, ZeroCrcsMeanNoneOnlyIfAllAreZero) {
  const SparseSource source(Zip(
      {{.name = "a", .data = "x", .crc = 0}, {.name = "added", .data = "y"}}));
  ZipArchive mixed = Open(source);
  mixed.DetectMissingCrcs([](const ZipMember&) { return true; });
  EXPECT_TRUE(mixed.members()[0].has_crc);
  ZipArchive without = Open(source);
  without.DetectMissingCrcs(
      [](const ZipMember& member) { return member.name == "a"; });
  without.Verify(1, NoTensor);
  EXPECT_TRUE(without.members()[1].has_crc);
  EXPECT_TRUE(findings_.Has(rules::kNoChecksums));
  EXPECT_EQ(findings_.verdict(), Verdict::kOk);
}

RC_GTEST_PROP(InflateTest, GivesTheSameBytesInReadsOfAnySize,
              (const std::string& unit)) {
  std::string data;
  for (int i = *rc::gen::inRange(0, 2000); i > 0; --i)
    data += unit + std::to_string(i * 7919);
  const SparseSource source("pad" + Deflate(data));
  const auto stream = Inflate(source, 3, source.size() - 3).value();
  const size_t step = *rc::gen::inRange<size_t>(1, 5000);
  std::vector<uint8_t> out(data.size());
  for (size_t at = 0; at < out.size(); at += step) {
    RC_ASSERT(stream
                  ->Read(MutableByteSpan(out).subspan(
                      at, std::min(step, out.size() - at)))
                  .ok());
  }
  RC_ASSERT(stream->Finish().ok());
  RC_ASSERT(AsText(out) == data);
}

RC_GTEST_PROP(ZipTest, AChangedByteIsNoticedOrHarmless, (bool zip64)) {
  Entries entries(*rc::gen::inRange(1, 5));
  for (char name = 'a'; ZipEntry& entry : entries) {
    const int form = *rc::gen::resize(100, rc::gen::inRange(0, 40));
    entry = {.name = {name++},
             .data = *rc::gen::arbitrary<std::string>(),
             .deflate = (form & 1) != 0,
             .descriptor_bytes = form < 8 ? 0 : 8 + form / 8 * 4,
             .local_zip64 = (form & 2) != 0,
             .central_zip64 = (form & 4) != 0};
  }
  const std::string bytes = Zip(entries, {.zip64 = zip64});
  const Unpacked intact = UnpackZip(bytes);
  RC_ASSERT((intact.rules() + intact.violation).empty());
  RC_ASSERT(intact.members == Contents(entries));
  const size_t offset =
      *rc::gen::resize(100, rc::gen::inRange<size_t>(0, bytes.size()));
  const Unpacked changed =
      UnpackZip(Patched(bytes, offset, *rc::gen::arbitrary<uint8_t>(), 1));
  RC_ASSERT(changed.violation.empty());
  RC_ASSERT(changed.findings.verdict() != Verdict::kOk ||
            changed.members == intact.members);
}

}  // namespace

}  // namespace tensorgate::test
