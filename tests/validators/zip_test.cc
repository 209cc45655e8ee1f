// The validators of ZIP records and member names (docs/formats/archives.md).
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "gtest/gtest.h"
#include "tests/validators/table.h"
#include "validators/containment.h"
#include "validators/zip/checks.h"

namespace tensorgate {
namespace {

using std::string_view_literals::operator""sv;

TEST(CheckMemberNameTest, KeepsMembersInsideTheFolder) {
  const auto check = [](std::string_view name) {
    return Fired(CheckMemberName(name, /*offset=*/0));
  };
  ExpectRows({
      {"relative", check("a/data.pkl"), ""},
      {"absolute", check("/a"), "unsafe-path"},
      {"absolute on Windows", check("\\a"), "unsafe-path"},
      {"a drive's root", check("C:/"), "unsafe-path"},
      {"a drive and a backslash", check("c:\\a"), "unsafe-path"},
      {"TensorFlow's name", check("w:0"), ""},
      {"a digit is no drive", check("1:/a"), ""},
      {"two letters are no drive", check("ab/c"), ""},
      {"parent alone", check(".."), "unsafe-path"},
      {"parent first", check("../a"), "unsafe-path"},
      {"parent last", check("a/.."), "unsafe-path"},
      {"parent between backslashes", check("a\\..\\b"), "unsafe-path"},
      {"dots within steps", check("a../..b/..."), ""},
      {"the folder itself", check("./a"), ""},
  });
}

TEST(IsSamePathTest, LetsOnlyStepsThatAreNotAsciiDiffer) {
  ExpectRows({
      {"equal", YesNo(IsSamePath("a/b", "a/b")), "yes"},
      {"two encodings", YesNo(IsSamePath("\x82/b", "é/b")), "yes"},
      {"an ASCII step differs", YesNo(IsSamePath("\x82/b", "é/c")), "no"},
      {"only the raw step is not ASCII", YesNo(IsSamePath("\x82", "e")), "no"},
      {"a step more", YesNo(IsSamePath("a", "a/é")), "no"},
      {"a step fewer", YesNo(IsSamePath("\x82/b", "é")), "no"},
  });
}

using Change = void (*)(ZipEnd&);

// Two members, whose directory of 2 x 46 bytes starts at byte 100.
constexpr ZipDirectoryClaim kDirectory = {.declared_at = 192,
                                          .entries_on_disk = 2,
                                          .entries = 2,
                                          .size = 92,
                                          .offset = 100};

std::string CheckEnd(ZipEnd end, uint64_t file_size, Change change) {
  change(end);
  Findings findings;
  const absl::Status status = CheckZipEnd(end, file_size, findings);
  return Fired(findings, status);
}

TEST(CheckZipEndTest, WantsTheDirectoryDirectlyBeforeTheRecord) {
  const auto check = [](Change change) {
    return CheckEnd({.classic = kDirectory, .comment_end = 214}, 214, change);
  };
  ExpectRows({
      {"sound", check([](ZipEnd&) {}), ""},
      {"a rival", check([](ZipEnd& e) { e.rival_at = 0; }), "zip-ambiguous"},
      {"a later disk", check([](ZipEnd& e) { e.classic.disk = 1; }),
       "stops at zip-unsupported"},
      {"the directory on a later disk",
       check([](ZipEnd& e) { e.classic.first_disk = 1; }),
       "stops at zip-unsupported"},
      {"a byte added", check([](ZipEnd& e) { --e.classic.offset; }),
       "stops at zip-ambiguous"},
      {"a byte lost", check([](ZipEnd& e) { ++e.classic.offset; }),
       "stops at zip-structure"},
      {"the directory's end wraps", check([](ZipEnd& e) {
         e.classic.offset = UINT64_MAX;
         e.classic.size = 193;
       }),
       "stops at zip-structure"},
      {"the record of a stored archive", check([](ZipEnd& e) {
         e.classic.offset = 0;
         e.classic.disk = 1;
         --e.comment_end;
       }),
       "stops at truncated"},
      {"two counts", check([](ZipEnd& e) { e.classic.entries_on_disk = 1; }),
       "stops at zip-structure"},
      {"a byte too few for its entries", check([](ZipEnd& e) {
         ++e.classic.offset;
         --e.classic.size;
       }),
       "stops at zip-structure"},
      {"the comment is cut", check([](ZipEnd& e) { ++e.comment_end; }),
       "truncated"},
      {"a byte follows", check([](ZipEnd& e) { --e.comment_end; }),
       "unaccounted-bytes"},
  });
}

TEST(CheckZipEndTest, WantsTheClassicAndZip64RecordsToAgree) {
  const auto check = [](Change change) {
    ZipEnd end{.classic = kDirectory,
               .zip64 = kDirectory,
               .zip64_located_at = 192,
               .comment_end = 290};
    end.classic.declared_at = 268;
    return CheckEnd(end, 290, change);
  };
  constexpr char kAmbiguous[] = "stops at zip-ambiguous";
  ExpectRows({
      {"equal", check([](ZipEnd&) {}), ""},
      {"placeholders", check([](ZipEnd& e) {
         e.classic.entries = 0xFFFF;
         e.classic.size = e.classic.offset = 0xFFFFFFFF;
       }),
       ""},
      {"entries differ", check([](ZipEnd& e) { e.classic.entries = 0xFFFE; }),
       kAmbiguous},
      {"sizes differ", check([](ZipEnd& e) { e.classic.size = 0xFFFF; }),
       kAmbiguous},
      {"offsets differ", check([](ZipEnd& e) { ++e.classic.offset; }),
       kAmbiguous},
      {"the locator points elsewhere",
       check([](ZipEnd& e) { --e.zip64_located_at; }), kAmbiguous},
  });
}

TEST(CheckZipDecodableTest, WantsAKnownMethodAndPossibleSizes) {
  const auto check = [](uint16_t method, uint64_t size, uint64_t compressed) {
    return Fired(CheckZipDecodable(
        {{.size = size, .compressed_size = compressed, .method = method}}));
  };
  // Deflate shrinks by at most 1032 to 1. The check allows a byte for rounding.
  ExpectRows({
      {"stored", check(0, 8, 8), ""},
      {"stored, a byte short", check(0, 8, 7), "zip-structure"},
      {"stored, a byte long", check(0, 8, 9), "zip-structure"},
      {"deflated and grown", check(8, 8, 13), ""},
      {"deflated at the best ratio", check(8, 10'320, 10), ""},
      {"deflated beyond it", check(8, 10'320, 9), "zip-structure"},
      {"Deflate64", check(9, 8, 8), "zip-unsupported"},
      {"bzip2", check(12, 8, 8), "zip-unsupported"},
  });
}

// APPNOTE 4.4.4: bits 0, 6 and 13 mean encryption, and bit 5 a patch.
bool HidesData(int bit) {
  return bit == 0 || bit == 5 || bit == 6 || bit == 13;
}

TEST(CheckZipUnencryptedTest, RefusesExactlyTheFlagsThatHideData) {
  for (int bit = 0; bit < 16; ++bit) {
    const ZipCentralHeader member{{.flags = static_cast<uint16_t>(1 << bit)}};
    EXPECT_EQ(Fired(CheckZipUnencrypted(member)),
              HidesData(bit) ? "zip-encrypted" : "")
        << "bit " << bit;
  }
}

TEST(CheckZipMemberTest, JudgesNameFlagsAndSizes) {
  const auto check = [](ZipHeader header, std::string_view unicode_name = "",
                        bool has_folder_attribute = false) {
    Findings findings;
    CheckZipMember({header, unicode_name, 0, has_folder_attribute}, findings);
    return Fired(findings);
  };
  ExpectRows({
      {"a file", check({"a", 1, 1}), ""},
      {"impossible sizes", check({"a", 1, 2}), "zip-structure"},
      {"encryption adds bytes", check({"a", 1, 13, 0, /*flags=*/1}),
       "zip-encrypted"},
      {"a NUL in the name", check({"a\0b"sv}), "zip-ambiguous"},
      {"a NUL in the Unicode name", check({"a"}, "a\0b"sv), "zip-ambiguous"},
      {"a folder", check({"a/"}, "", true), ""},
      {"data in a folder by name", check({"a/", 1, 1}), "zip-ambiguous"},
      {"data in a folder by attribute", check({"a", 1, 1}, "", true),
       "zip-ambiguous"},
  });
}

std::string CompareHeaders(const ZipHeader& central, const ZipHeader& local) {
  Findings findings;
  CheckZipHeadersAgree({central}, local, findings);
  return Fired(findings);
}

TEST(CheckZipHeadersAgreeTest, ComparesWhatAffectsReading) {
  // The fields are: name, size, compressed size, CRC, flags, method.
  const auto check = [](const ZipHeader& local) {
    return CompareHeaders({"é", 8, 5, 77, 0, 8}, local);
  };
  constexpr char kMismatch[] = "zip-header-mismatch";
  constexpr uint16_t kDeferred = 1 << 3;
  ExpectRows({
      {"equal", check({"é", 8, 5, 77, 0, 8}), ""},
      {"name", check({"e", 8, 5, 77, 0, 8}), kMismatch},
      {"size", check({"é", 9, 5, 77, 0, 8}), kMismatch},
      {"compressed size", check({"é", 8, 4, 77, 0, 8}), kMismatch},
      {"CRC", check({"é", 8, 5, 78, 0, 8}), kMismatch},
      {"method", check({"é", 8, 5, 77, 0, 0}), kMismatch},
      {"the name's encoding", check({"é", 8, 5, 77, 1 << 11, 8}), kMismatch},
      {"zeros and a descriptor", check({"é", 0, 0, 0, kDeferred, 8}), ""},
      {"values and a descriptor", check({"é", 8, 5, 77, kDeferred, 8}), ""},
      {"a wrong value and a descriptor", check({"é", 1, 0, 0, kDeferred, 8}),
       kMismatch},
      {"a zero without a descriptor", check({"é", 0, 5, 77, 0, 8}), kMismatch},
  });
}

TEST(CheckZipHeadersAgreeTest, IgnoresFlagsThatChangeNothingForAnAsciiName) {
  for (int bit = 0; bit < 16; ++bit) {
    const ZipHeader flagged{.name = "a",
                            .flags = static_cast<uint16_t>(1 << bit)};
    EXPECT_EQ(CompareHeaders({"a"}, flagged),
              HidesData(bit) ? "zip-header-mismatch" : "")
        << "bit " << bit;
  }
}

TEST(ZipCoverageTest, ReportsSharedAndUnclaimedBytes) {
  using Members = std::initializer_list<std::pair<uint64_t, uint64_t>>;
  const auto check = [](Members members, uint64_t directory_offset) {
    Findings findings;
    ZipCoverage coverage(findings);
    for (const auto& [begin, end] : members) {
      if (coverage.Begin("a", begin)) coverage.End(end);
    }
    coverage.Finish(directory_offset);
    return Fired(findings);
  };
  ExpectRows({
      {"no members", check({}, 0), ""},
      {"back to back", check({{0, 40}, {40, 80}}, 80), ""},
      {"a byte before", check({{1, 40}}, 40), "unaccounted-bytes"},
      {"a byte between", check({{0, 40}, {41, 80}}, 80), "unaccounted-bytes"},
      {"a byte after", check({{0, 40}}, 41), "unaccounted-bytes"},
      {"a byte shared", check({{0, 40}, {39, 40}}, 40), "overlap"},
      {"one inside another", check({{0, 80}, {10, 50}}, 80), "overlap"},
  });
}

}  // namespace
}  // namespace tensorgate
