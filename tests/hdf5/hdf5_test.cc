// The files are the seeds that tools/corpus/hdf5_seeds.py writes.
#include <algorithm>
#include <cstdint>
#include <memory>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/source.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "parsers/hdf5/chunks.h"
#include "parsers/hdf5/space.h"
#include "rapidcheck/gtest.h"
#include "tensorgate/tensorgate.h"
#include "tests/archive/zip_builder.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Key;

std::string SeedFile(std::string_view name) {
  return Seeds(absl::StrCat(name, ".h5")).front().bytes;
}

std::string Counting(size_t count) {
  std::vector<int16_t> values(count);
  std::iota(values.begin(), values.end(), int16_t{0});
  return Pack(values);
}

TEST(Hdf5Test, ReadsEachTypeAndLayout) {
  const struct {
    std::string_view seed;
    std::string_view name;
    std::string_view type;
    std::string bytes;
  } cases[] = {
      {"ok.plain", "w", "F32 [2]", Pack<float>({1, 2})},
      {"ok.types", "bf16", "BF16 [1]", "\xC0\x3F"},
      {"ok.types", "bf16_float", "BF16 [1]", "\xC0\x3F"},
      {"ok.types", "big", "I16 [2]", Pack<int16_t>({258, -2})},
      {"ok.types", "bool", "BOOL [2]", Pack<uint8_t>({1, 0})},
      {"ok.types", "c128", "C128 []", Pack<double>({1, 2})},
      {"ok.types", "c64", "C64 [1]", Pack<float>({1, 2})},
      {"ok.types", "empty", "F32 [0, 3]", ""},
      {"ok.types", "enum", "I8 [1]", "\4"},
      {"ok.types", "f16", "F16 []", Pack<uint16_t>({0x3E00})},
      {"ok.types", "u8", "U8 []", "\7"},
      {"ok.chunks", "w", "I16 [5, 7]", Counting(35)},
      {"ok.chunks_filtered", "w", "I16 [3, 2, 3]", Counting(18)},
      {"ok.chunks_checksum_first", "w", "I16 [7]", Counting(7)},
      {"ok.chunks_sparse", "w", "I16 [6]", Pack<int16_t>({0, 1, -1, -1, 4, 5})},
      {"ok.skipped_filter", "w", "I16 [4]", Pack<int16_t>({1, 2, 0, 0})},
      {"ok.unwritten", "w", "I16 [3]", Pack<int16_t>({0, 0, 0})},
      {"ok.fill", "w", "I16 [3]", Pack<int16_t>({5, 5, 5})},
      {"ok.fill_old", "w", "I16 [3]", Pack<int16_t>({6, 6, 6})},
      {"ok.fill_new", "w", "I16 [3]", Pack<int16_t>({7, 7, 7})},
      {"ok.fill_never", "w", "I16 [3]", Pack<int16_t>({0, 0, 0})},
      {"hdf5-user-block.zeros", "w", "F32 [2]", Pack<float>({1, 2})},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(absl::StrCat(c.seed, " ", c.name));
    const Tensor tensor = Must(Must(OpenString(SeedFile(c.seed))).Find(c.name));
    EXPECT_EQ(absl::StrCat(tensor.dtype(), " ", ShapeText(tensor.shape())),
              c.type);
    EXPECT_EQ(ReadBytes(tensor), c.bytes);
  }
}

TEST(Hdf5Test, PassesAMatlabFileOfPlainData) {
  for (const char* seed :
       {"hdf5-user-block.matlab.mat", "hdf5-user-block.matlab_fields.mat"}) {
    EXPECT_THAT(RuleIds(CheckString(Seeds(seed).front().bytes, {}, "a.mat")),
                ElementsAre("hdf5-user-block"))
        << seed;
  }
}

TEST(Hdf5Test, JudgesOctavesValuesUnderAnyName) {
  for (const char* name : {"a.h5", "a.mat", "a"}) {
    const auto verdict = [name](const char* seed) {
      return CheckString(Seeds(seed).front().bytes, {}, name).verdict;
    };
    EXPECT_EQ(verdict("unreadable-tensor.octave.h5"), Verdict::kOk) << name;
    EXPECT_EQ(verdict("other-reading.octave_handle.h5"), Verdict::kUnchecked)
        << name;
  }
}

std::string InSafetensors(std::string_view payload) {
  std::string header = absl::StrFormat(
      R"({"w":{"dtype":"U8","shape":[%d],"data_offsets":[0,%d]}})",
      payload.size(), payload.size());
  header.resize(104, ' ');
  return SafetensorsFile(header, payload);
}

TEST(Hdf5Test, FollowsOctaveIntoAFileOfAnotherFormat) {
  const std::string to_byte_126(14, '\xFF');
  const std::pair<std::string, Verdict> cases[] = {
      {"# name: f\n# type: class", Verdict::kUnchecked},
      {"%\t# \xFFnames\n%type", Verdict::kUnchecked},
      {to_byte_126 + "IM", Verdict::kUnchecked},
      {to_byte_126 + "MI", Verdict::kUnchecked},
      {"# name: f\n type: class", Verdict::kOk},
      {"# type: class\n# name: f", Verdict::kOk},
      {"# --name\n# type", Verdict::kOk}};
  for (const auto& [payload, verdict] : cases) {
    const std::string file = InSafetensors(payload);
    for (const char* name : {"a.mat", "a.h5", "a.hdf5"})
      EXPECT_EQ(CheckString(file, {}, name).verdict, verdict) << payload;
    EXPECT_EQ(CheckString(file, {}, "a.safetensors").verdict, Verdict::kOk);
  }
}

TEST(Hdf5Test, FindsOctavesKeywordsAcrossItsReads) {
  const std::string_view text = "# name\n# type";
  for (size_t early = 0; early <= text.size(); ++early) {
    const std::string padding((64 << 10) - 112 - early, '\xFF');
    const std::string file = InSafetensors(absl::StrCat(padding, text));
    EXPECT_THAT(RuleIds(CheckString(file, {}, "a.mat")),
                ElementsAre("other-reading"))
        << early;
  }
}

TEST(Hdf5Test, ListsADatasetUnderEachOfItsPaths) {
  EXPECT_THAT(Contents(Must(OpenString(SeedFile("ok.shared_groups")))),
              ElementsAre(Key("a/a"), Key("a/b"), Key("b/a"), Key("b/b")));
}

TEST(Hdf5Test, GivesAttributesAndStringsAsMetadata) {
  const Model model = Must(OpenString(SeedFile("ok.attributes")));
  EXPECT_EQ(ToJson(model.metadata()),
            R"({"ended":"ab","zeros":"A model.","spaces":"ab",)"
            R"("names":["a","bc",""],"none":[],"null":null,"signed":[-2,3],)"
            R"("unsigned":255,"flag":true,"c64":[1.0,2.0],"c128":[3.0,4.0],)"
            R"("bytes":"xy","/w":{"unit":"m"}})");
  EXPECT_THAT(ToJson(model.metadata(1)),
              HasSubstr(R"("names":{"length":3,"first":["a"]})"));
  EXPECT_EQ(
      ToJson(
          Must(OpenString(SeedFile("unreadable-tensor.strings"))).metadata()),
      R"({"/w":{"":["a","b"]}})");
}

TEST(Hdf5Test, SaysWhatIsWrong) {
  const struct {
    std::string_view seed;
    std::string_view message;
  } cases[] = {
      {"hdf5-other-file.link", R"(external link to the file "other.h5")"},
      {"hdf5-other-file.storage", R"(in the file "notes.txt")"},
      {"hdf5-plugin.blosc", "filter 32001"},
      {"hdf5-cycle.root", R"("again" leads back)"},
      {"hdf5-feature.header_2", "track_order"},
      {"hdf5-feature.lzf", "the LZF filter"},
      {"hdf5-structure.stale_root", "caches another symbol table"},
      {"hdf5-structure.key_below_name", "out of order"},
      {"hdf5-structure.tree_skips_sibling", "not its neighbour"},
      {"hdf5-structure.two_layouts", "two messages of type 8"},
      {"hdf5-structure.chunk_twice", "out of order"},
  };
  for (const auto& c : cases) {
    const FileReport report = CheckString(SeedFile(c.seed));
    ASSERT_EQ(report.findings.size(), 1) << c.seed;
    EXPECT_THAT(report.findings.front().message, HasSubstr(c.message));
  }
}

TEST(Hdf5Test, DoesNotOpenAFileWhoseDatasetsMayNotAllBeListed) {
  for (const char* name : {"header_2", "dense_links", "shared_message"}) {
    const std::string file = SeedFile(absl::StrCat("hdf5-feature.", name));
    EXPECT_EQ(RuleId(OpenString(file).status()), "hdf5-feature") << name;
  }
}

TEST(Hdf5Test, LeavesChecksumsToReads) {
  const Model model = Must(OpenString(SeedFile("hdf5-checksum.deflated")));
  EXPECT_EQ(model.report().verdict, Verdict::kOk);
  EXPECT_EQ(RuleId(model.tensors().front().Read().status()), "hdf5-checksum");
}

TEST(Hdf5Test, ReadsTheSameInAnArchive) {
  const std::string file = SeedFile("ok.chunks_filtered");
  for (const bool deflate : {false, true}) {
    const ZipEntry entry[] = {
        {.name = "a.h5", .data = file, .deflate = deflate}};
    EXPECT_EQ(Contents(Must(OpenString(BuildZip(entry).bytes))),
              Contents(Must(OpenString(file))));
  }
}

RC_GTEST_PROP(Hdf5Test, ClaimsARangeOnlyIfAllOfItIsFree, ()) {
  const MemorySource source({});
  const hdf5::Superblock superblock{.end = 64, .length = 4};
  Arena arena;
  Budget budget({});
  hdf5::Space space(source, superblock, arena, budget);
  std::string owners = "####" + std::string(60, '.');
  for (int claim = 0; claim < 40; ++claim) {
    const size_t address = *rc::gen::resize(100, rc::gen::inRange(0, 64));
    const size_t length = *rc::gen::resize(100, rc::gen::inRange(1, 5));
    const bool is_free =
        owners.substr(address, length) == std::string(length, '.');
    RC_ASSERT(space.Claim(address, length, "a range").ok() == is_free);
    if (is_free) owners.replace(address, length, length, '#');
  }
}

RC_GTEST_PROP(Hdf5Test, StreamsChunksAsNaiveIndexingDoes, ()) {
  const auto up_to = [](uint64_t most) {
    return *rc::gen::resize(100, rc::gen::inRange<uint64_t>(1, most + 1));
  };
  auto grid = std::make_shared<hdf5::ChunkGrid>(
      hdf5::ChunkGrid{.element_bytes = 2, .fill = "\xFF\xFF"});
  uint64_t chunk_count = 1;
  for (uint64_t rank = up_to(4); grid->shape.size() < rank;) {
    grid->shape.push_back(up_to(6));
    grid->chunk.push_back(up_to(4));
    chunk_count *= grid->ChunksAlong(grid->shape.size() - 1);
  }
  // Each stored element holds its own place in the file.
  const uint64_t absent = up_to(8);
  const std::string file = Counting(chunk_count * grid->chunk_bytes() / 2);
  for (uint64_t index = 0; index < chunk_count; ++index) {
    if (index % 4 != absent - 1)
      grid->chunks.push_back({index, index * grid->chunk_bytes(), 0, 0});
  }
  std::vector<int16_t> want(Product(grid->shape).Saturated());
  const Shape strides = RowMajorStrides(grid->shape);
  for (size_t element = 0; element < want.size(); ++element) {
    uint64_t index = 0;
    uint64_t within = 0;
    for (size_t axis = 0; axis < strides.size(); ++axis) {
      const uint64_t at = element / strides[axis] % grid->shape[axis];
      index = index * grid->ChunksAlong(axis) + at / grid->chunk[axis];
      within = within * grid->chunk[axis] + at % grid->chunk[axis];
    }
    const uint64_t place = index * grid->chunk_bytes() / 2 + within;
    want[element] =
        index % 4 == absent - 1 ? int16_t{-1} : static_cast<int16_t>(place);
  }
  const MemorySource source(AsBytes(file));
  const auto stream = StreamChunks(source, grid, up_to(200));
  std::vector<uint8_t> got(2 * want.size());
  for (MutableByteSpan rest = got; !rest.empty();) {
    const size_t length = std::min(up_to(99), rest.size());
    Must(stream->Read(rest.first(length)));
    rest = rest.subspan(length);
  }
  RC_ASSERT(std::string(AsText(got)) == Pack(want));
}

}  // namespace
}  // namespace tensorgate::test
