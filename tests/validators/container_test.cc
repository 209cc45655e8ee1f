// The validators of containment, checksums, TAR members and whole archives.
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "tests/archive/oracles.h"
#include "tests/archive/zip_builder.h"
#include "tests/validators/table.h"
#include "validators/archive_program.h"
#include "validators/checksum.h"
#include "validators/containment.h"
#include "validators/onnx/data_files.h"
#include "validators/tar/members.h"
#include "validators/zip/directory.h"

namespace tensorgate {
namespace {

using std::string_view_literals::operator""sv;
using test::PaxRecord;
using test::TarBlock;
using test::TarEntry;

TEST(CheckRelativePathTest, KeepsAPathInsideTheFolder) {
  const auto check = [](std::string_view path) {
    return Fired(CheckRelativePath(path));
  };
  ExpectRows({
      {"plain", check("a/b.bin"), ""},
      {"the folder itself", check("./a"), ""},
      {"dots within a step", check("a..b"), ""},
      {"a digit is no drive", check("1:a"), ""},
      {"absolute", check("/a"), "unsafe-path"},
      {"parent", check("a/../b"), "unsafe-path"},
      {"hidden", check("a/.ssh/b"), "unsafe-path"},
      {"backslash", check("a\\b"), "unsafe-path"},
      {"a drive alone", check("c:"), "unsafe-path"},
      {"NUL", check("a\0b"sv), "unsafe-path"},
  });
}

TEST(CheckLinkTargetTest, WantsATargetBeneathAnAllowedFolder) {
  const auto check = [](std::string_view target) {
    return Fired(
        CheckLinkTarget(target, std::vector<std::string>{"/a", "/b/c"}));
  };
  ExpectRows({
      {"beneath the first", check("/a/x"), ""},
      {"the second itself", check("/b/c"), ""},
      {"a longer name", check("/ab"), "link-escapes"},
      {"above", check("/b"), "link-escapes"},
  });
}

TEST(OnnxLocationTest, RefusesWhatSkipsTheLoadersChecks) {
  const auto open = [](std::string_view location) {
    return Fired(
        onnx::OpenLocation(MemoryResolver(), location, false).status());
  };
  ExpectRows({
      {"harmless", open("a#b"), "missing-file"},
      {"a hash", open("#a"), "onnx-memory-location"},
      {"a hash after a dot", open("./#a"), "onnx-memory-location"},
      {"an address", open("*/_ORT_MEM_ADDR_/*"), "onnx-memory-location"},
      {"parent", open("../a"), "unsafe-path"},
  });
}

TEST(ChecksumTest, ComparesAndDigests) {
  const MemorySource abc(AsBytes("abc"));
  ExpectRows({
      {"equal", Fired(CheckCrc("it", 7, 7, 0)), ""},
      {"one bit", Fired(CheckCrc("it", 7, 6, 0)), "bad-crc"},
      {"SHA-1", DigestOf(abc, Hash::kSha1).value(),
       "a9993e364706816aba3e25717850c26c9cd0d89d"},
      {"SHA-256", DigestOf(abc, Hash::kSha256).value(),
       "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
  });
}

TEST(CheckArchiveProgramTest, KnowsEachFrameworksLayout) {
  const auto check = [](std::string_view kind, std::string_view path,
                        std::string_view other = "") {
    return Fired(CheckArchiveProgram(
        kind, path, [&](std::string_view name) { return name == other; }));
  };
  constexpr const char* kFires = "unchecked-configuration";
  ExpectRows({
      {"Stable-Baselines3", check("zip", "data"), kFires},
      {"that in a folder", check("zip", "a/data"), ""},
      {"that in a TAR", check("tar", "data"), ""},
      {"TorchServe", check("zip", "MAR-INF/MANIFEST.json"), kFires},
      {"that in a folder too", check("tar", "m/MAR-INF/MANIFEST.json"), kFires},
      {"a longer name", check("zip", "xMAR-INF/MANIFEST.json"), ""},
      {"AllenNLP", check("tar", "config.json", "weights.th"), kFires},
      {"a configuration alone", check("tar", "config.json"), ""},
  });
}

std::string CheckTar(const std::string& bytes) {
  return Fired(test::UnpackTar(bytes).findings);
}

TEST(TarPolicyTest, JudgesKindsAndNames) {
  const std::string file = TarEntry("a", "x");
  const std::string folder = TarEntry("d/", "", '5');
  const std::string end(1024, '\0');
  ExpectRows({
      {"a file", CheckTar(file + end), ""},
      {"a folder twice", CheckTar(folder + folder), ""},
      {"a file twice", CheckTar(file + file), "duplicate-name"},
      {"a file, then a folder", CheckTar(TarEntry("d", "x") + folder),
       "duplicate-name"},
      {"a folder, then a file", CheckTar(folder + TarEntry("d", "x")),
       "duplicate-name"},
      {"a link", CheckTar(TarEntry("a", "", '2')), "tar-link"},
      {"a pipe", CheckTar(TarEntry("a", "", '6')), "tar-link"},
      {"sparse", CheckTar(TarEntry("a", "", 'S')), "tar-sparse"},
      {"parent", CheckTar(TarEntry("../a", "x")), "unsafe-path"},
      {"bytes after the end", CheckTar(file + end + "x"), "unaccounted-bytes"},
      {"members after the end", CheckTar(file + end + file), "tar-structure"},
  });
}

TEST(TarPolicyTest, RefusesWhatGnuTarReadsDifferently) {
  const std::string file = TarEntry("a", "x");
  const auto pax = [](std::string_view key, std::string_view value) {
    return TarEntry("p", PaxRecord(key, value), 'x');
  };
  const std::string long_name = TarEntry("l", "b", 'L');
  std::string old_prefix = TarBlock("a", "0", '0', "d");
  old_prefix.replace(257, 8, "ustar  \0"sv);
  test::FixTarChecksum(old_prefix, 0);
  ExpectRows({
      {"one name twice", CheckTar(long_name + pax("path", "b") + file), ""},
      {"two names", CheckTar(long_name + pax("path", "c") + file),
       "tar-structure"},
      {"two PAX headers", CheckTar(pax("path", "b") + pax("uid", "1") + file),
       "tar-structure"},
      {"a NUL", CheckTar(pax("path", "b\0c"sv) + file), "tar-structure"},
      {"a file with a slash", CheckTar(TarEntry("d/", "x")), "tar-structure"},
      {"a POSIX prefix", CheckTar(TarBlock("a", "0", '0', "d")), ""},
      {"a prefix in GNU's format", CheckTar(old_prefix), "tar-structure"},
      {"a size between blanks", CheckTar(TarBlock("a", " 0 ")), ""},
      {"no size", CheckTar(TarBlock("a", "")), ""},
      {"a size after a NUL", CheckTar(TarBlock("a", "\0 1000"sv)),
       "tar-structure"},
      {"Python's spelling", CheckTar(TarBlock("a", "0o0")), "tar-structure"},
  });
}

TEST(CheckZipDirectoryTest, WantsMembersThatTileTheArchive) {
  const std::vector<test::ZipEntry> entries = {{"a", "one"}, {"b", "two"}};
  const test::BuiltZip zip = test::BuildZip(entries);
  const auto check = [&](size_t offset, std::string_view bytes) {
    std::string changed = zip.bytes;
    const MemorySource source(
        AsBytes(changed.replace(offset, bytes.size(), bytes)));
    Arena arena;
    Budget budget({});
    Findings findings;
    const absl::Status status =
        CheckZipDirectory(source, arena, budget, findings).status();
    return Fired(findings, status);
  };
  constexpr size_t kCounts = 8;
  constexpr size_t kMode = 40;
  constexpr size_t kHeaderOffset = 42;
  ExpectRows({
      {"intact", check(0, ""), ""},
      {"a file's mode", check(zip.central[0] + kMode, "\xa4\x81"), ""},
      {"a link's mode", check(zip.central[0] + kMode, "\xff\xa1"), "zip-link"},
      {"an uncounted member", check(zip.end + kCounts, "\1\0\1\0"sv),
       "unaccounted-bytes zip-ambiguous"},
      {"no local header", check(zip.local[1], "XX"), "zip-structure"},
      {"inside the directory", check(zip.central[1] + kHeaderOffset, "\x7f"),
       "overlap unaccounted-bytes"},
  });
}

}  // namespace
}  // namespace tensorgate
