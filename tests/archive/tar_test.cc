#include <string>

#include "absl/strings/str_format.h"
#include "gtest/gtest.h"
#include "parsers/tar/header.h"
#include "rapidcheck/gtest.h"
#include "tests/archive/oracles.h"

namespace tensorgate::test {
namespace {

std::string Pax(std::string_view key, std::string_view value, char type = 'x') {
  return TarEntry("header", PaxRecord(key, value), type);
}

std::string Padded(std::string data) {
  data.resize(kTarBlockBytes);
  return data;
}

TEST(TarTest, SeesTheMembersThatTarfileSees) {
  const std::string a = TarEntry("a", "data");
  const std::string long_name(300, 'n');
  const struct {
    std::string_view name;
    std::string bytes;
    NamedBytes members;
    // For those that GNU tar sees differently.
    std::string_view rules;
  } cases[] = {
      {"terminated", a + std::string(10240, '\0'), {{"a", "data"}}},
      {"not terminated", a + TarEntry("b", ""), {{"a", "data"}, {"b", ""}}},
      {"made from a folder",
       TarEntry("./", "", '5') + TarEntry("./a", "data"),
       {{"a", "data"}}},
      {"a folder's size skips nothing",
       TarBlock("d", "2000", '5') + a,
       {{"a", "data"}}},
      {"an old-style folder",
       TarBlock("d/", "2000", '\0') + a,
       {{"a", "data"}}},
      {"an unknown type is a file",
       TarEntry("a", "data", 'Z'),
       {{"a", "data"}}},
      {"prefix", TarBlock("a", "0", '0', "d"), {{"d/a", ""}}},
      {"size in base 256",
       TarBlock("a", "\x80" + std::string(10, '\0') + "\4") + Padded("data"),
       {{"a", "data"}}},
      {"size as Python reads it",
       TarBlock("a", " +0o0_4 ") + Padded("data"),
       {{"a", "data"}},
       "tar-structure"},
      {"GNU long name",
       TarEntry("@", long_name, 'L') + a + a,
       {{long_name, "data"}, {"a", "data"}}},
      {"PAX path",
       Pax("path", "pickle/") + a,
       {{"pickle", "data"}},
       "tar-structure"},
      {"Solaris PAX path",
       Pax("path", "pickle", 'X') + a,
       {{"pickle", "data"}}},
      {"PAX size hides a member",
       Pax("size", "1024") + TarEntry("b", "") + a,
       {{"b", a}}},
      {"PAX size shows a member",
       Pax("size", "0") + TarEntry("b", a),
       {{"b", ""}, {"a", "data"}}},
      {"the last record wins",
       TarEntry("h", PaxRecord("path", "b") + PaxRecord("path", "c"), 'x') + a,
       {{"c", "data"}}},
      {"the first header wins",
       Pax("path", "b") + TarEntry("@", "c", 'L') + a,
       {{"b", "data"}},
       "tar-structure"},
      {"a record in the padding",
       TarBlock("h", "1", 'x') + Padded(PaxRecord("path", "b")) + a,
       {{"b", "data"}},
       "tar-structure"},
      {"global path",
       Pax("path", "b", 'g') + a + TarEntry("@", "c", 'L') + a,
       {{"b", "data"}, {"c", "data"}},
       "tar-structure"},
      {"global comment", Pax("comment", "abc", 'g') + a, {{"a", "data"}}},
  };
  for (const auto& c : cases) {
    const Unpacked tar = UnpackTar(c.bytes);
    EXPECT_EQ(tar.rules() + tar.violation, c.rules) << c.name;
    EXPECT_EQ(tar.members, c.members) << c.name;
  }
}

TEST(TarTest, NamesEachDefectAndKeepsTheMembersBeforeIt) {
  const std::string b = TarEntry("b", "data");
  const struct {
    std::string_view name;
    std::string bytes;
    std::string_view rules;
  } cases[] = {
      {"hard link", TarEntry("b", "", '1'), "tar-link"},
      {"symbolic link", TarEntry("@", "target", 'K') + TarEntry("b", "", '2'),
       "tar-link"},
      {"pipe", TarEntry("b", "", '6'), "tar-link"},
      {"parent step", TarEntry("d/../../b", ""), "unsafe-path"},
      {"absolute", TarEntry("/b", ""), "unsafe-path"},
      {"duplicate", TarEntry("./first", ""), "duplicate-name"},
      {"duplicate by override", Pax("path", "first") + b, "duplicate-name"},
      {"wrong checksum", "c" + b.substr(1), "tar-structure"},
      {"negative size", TarBlock("b", "-1000"), "tar-structure"},
      {"negative size in base 256", TarBlock("b", std::string(12, '\xff')),
       "tar-structure"},
      {"size is no number", TarBlock("b", "8"), "tar-structure"},
      {"negative PAX size", Pax("size", "-512") + b, "tar-structure"},
      {"global size", Pax("size", "1", 'g') + b, "tar-structure"},
      {"PAX record of no length", TarEntry("h", "0 a=b\n", 'x') + b,
       "tar-structure"},
      {"folder or file", Pax("path", "b") + TarEntry("b/", "data", '\0'),
       "tar-structure"},
      {"GNU sparse", TarEntry("b", "", 'S'), "tar-sparse"},
      {"PAX sparse", Pax("GNU.sparse.name", "pickle") + b, "tar-sparse"},
      {"cut in a header", b.substr(0, 100), "truncated"},
      {"cut in the data", b.substr(0, 514), "truncated"},
      {"cut in the padding", b.substr(0, 1023), "truncated"},
      {"cut after an override", Pax("path", "b"), "truncated"},
      {"size wraps when rounded", Pax("size", "18446744073709551615") + b,
       "truncated"},
      {"member after the end", std::string(1024, '\0') + b, "tar-structure"},
  };
  for (const auto& c : cases) {
    const Unpacked tar = UnpackTar(TarEntry("first", "kept") + c.bytes);
    EXPECT_EQ(tar.rules() + tar.violation, c.rules) << c.name;
    EXPECT_EQ(tar.members.at(0).second, "kept") << c.name;
  }
}

TEST(TarTest, ChecksumAloneMakesATar) {
  // The name sums to 255 unsigned and -1 signed, and the type '0' to 48.
  const auto with = [](const std::string& field) {
    return TarBlock("\xff", "").replace(148, 8, Padded(field), 0, 8);
  };
  for (const std::string& field :
       std::vector<std::string>{"1057", "457", "\t0o1_057",
                                std::string("\x80\0\0\0\0\0\2\x2f", 8)}) {
    EXPECT_TRUE(HasTarChecksum(AsBytes(with(field)))) << field;
  }
  for (const char* field : {"1056", "", "-1057", "1057_", "10 57"})
    EXPECT_FALSE(HasTarChecksum(AsBytes(with(field)))) << field;
  EXPECT_FALSE(HasTarChecksum(AsBytes(with("1057").substr(0, 511))));
  EXPECT_FALSE(HasTarChecksum(AsBytes(std::string(512, '\0'))));
}

RC_GTEST_PROP(TarTest, KeepsItsLawsWhenAHeaderChanges, (uint8_t byte)) {
  std::string bytes = Pax("size", "3") + TarEntry("a", "abc") +
                      TarEntry("@", "long", 'L') + TarEntry("b", "data");
  const size_t header = 1024 * *rc::gen::element(0, 1, 2, 3);
  bytes[header + *rc::gen::element(0, 1, 124, 131, 134, 156, 345, 512, 521,
                                   528)] = static_cast<char>(byte);
  FixTarChecksum(bytes, header);
  RC_ASSERT(UnpackTar(bytes).violation.empty());
}

}  // namespace

}  // namespace tensorgate::test
