#include "tensorgate/remote.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/ambient.h"
#include "fuzz/bundle.h"
#include "fuzz/remote/memory_transport.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "io/remote/fetched_file.h"
#include "rapidcheck/gtest.h"
#include "tests/archive/zip_builder.h"
#include "tests/support/support.h"
#include "tests/torch/checkpoints.h"
#include "validators/checksum.h"

namespace tensorgate::test {
namespace {

using fuzz::MemoryTransport;
using Files = std::map<std::string, std::string>;
using Request = MemoryTransport::Request;
using Server = std::shared_ptr<MemoryTransport>;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr uint64_t kMiB = 1 << 20;

Server Serve(Files files) {
  return std::make_shared<MemoryTransport>(std::move(files));
}

Remote At(const Server& server, const RemoteOptions& options = {}) {
  return {"place", server, options};
}

// No two stretches of it are alike.
std::string Noise(uint64_t size) {
  std::string bytes(size, '\0');
  for (uint64_t at = 0; at + sizeof at <= size; at += 509)
    std::memcpy(&bytes[at], &at, sizeof at);
  return bytes;
}

std::string Weights(uint64_t size) {
  return SafetensorsFile(
      absl::StrFormat(
          R"({"w":{"dtype":"U8","shape":[%d],"data_offsets":[0,%d]}})", size,
          size),
      Noise(size));
}

std::string Sha256(std::string_view bytes) {
  return Must(DigestOf(MemorySource(AsBytes(bytes)), Hash::kSha256));
}

// "verdict: rule rule".
std::string Summary(const Report& report) {
  std::set<std::string> ids;
  for (const FileReport& file : report.files) {
    for (std::string& id : RuleIds(file)) ids.insert(std::move(id));
  }
  return absl::StrCat(Name(report.verdict()), ": ", absl::StrJoin(ids, " "));
}

// A checkpoint of 20 storages, which is more than --quick finds the headers of.
BuiltZip Checkpoint(std::vector<ZipEntry> more = {},
                    int64_t elements = 50'000) {
  using opcodes::Text;
  std::vector<std::string> items;
  std::vector<ZipEntry> entries = {{"m/data.pkl"}, {"m/byteorder", "little"}};
  for (int i = 0; i < 20; ++i) {
    const std::string key = absl::StrCat(i);
    items.push_back(Text("t" + key));
    items.push_back(
        opcodes::View(opcodes::Storage(key, elements), 0, {elements}, {1}));
    entries.push_back({.name = "m/data/" + key,
                       .data = Noise(4 * elements),
                       .descriptor_bytes = 16});
  }
  entries[0].data = opcodes::Pickle(opcodes::Dict(items));
  for (ZipEntry& entry : more) {
    const auto same = std::ranges::find(entries, entry.name, &ZipEntry::name);
    (same == entries.end() ? entries.emplace_back() : *same) = std::move(entry);
  }
  return BuildZip(entries);
}

Files FilesOf(const Seed& seed) {
  Files files;
  for (const auto& [name, bytes] : fuzz::FilesOfBundle(seed.bytes))
    files.emplace(files.empty() ? seed.name : name, bytes);
  return files;
}

TEST(RemoteTest, EverySeedGetsTheFindingsThatItHasOnDisk) {
  for (const Seed& seed : Seeds()) {
    if (seed.name.starts_with("raw.")) continue;
    const Files files = FilesOf(seed);
    const TempFolder folder;
    for (const auto& [name, bytes] : files) folder.Write(name, bytes);
    EXPECT_EQ(Summary(Check(At(Serve(files)))), Summary(Check(folder / "")))
        << seed.name;
    const Server alone = Serve(files);
    alone->StartAt(seed.name);
    EXPECT_EQ(Summary(Check(At(alone), {.quick = true})),
              Summary(Check(folder / seed.name, {.quick = true})))
        << seed.name;
  }
}

TEST(RemoteTest, NoFailedRequestIsOverlooked) {
  for (const Seed& seed : Seeds("ok.")) {
    const Server honest = Serve(FilesOf(seed));
    honest->StartAt(seed.name);
    Check(At(honest));
    for (size_t bad = 0; bad < honest->requests.size(); ++bad) {
      const Server server = Serve(honest->files);
      server->listing = honest->listing;
      server->before = [left = bad](const Request&) mutable {
        return left-- == 0 ? absl::UnavailableError("503") : absl::OkStatus();
      };
      const Report report = Check(At(server), {.open = {.threads = 1}});
      EXPECT_EQ(report.verdict(), Verdict::kUnchecked) << seed.name << bad;
      EXPECT_THAT(Summary(report), HasSubstr("fetch-failed")) << seed.name;
    }
  }
}

RC_GTEST_PROP(FetchedFileTest, GivesTheFilesBytesAndKeepsWhatItIsTold, ()) {
  static const std::string kWhole = Noise(3 * kMiB);
  const uint64_t size = *rc::gen::inRange<uint64_t>(1, kWhole.size());
  const Server server = Serve({{"f", kWhole.substr(0, size)}});
  const auto source =
      FetchedFile(std::make_shared<Fetcher>(
                      server, *rc::gen::element<uint64_t>(0, kMiB), UINT64_MAX),
                  {"f", size}, /*is_local=*/false);
  const auto anywhere =
      rc::gen::resize(100, rc::gen::inRange<uint64_t>(0, size));
  for (int reads = 0; reads < 20; ++reads) {
    const uint64_t offset = *anywhere;
    const uint64_t length =
        std::min(size - offset, *anywhere >> *rc::gen::inRange(0, 16));
    std::vector<ByteRange> hints = {{*anywhere, length}, {*anywhere, 9}};
    std::ranges::sort(hints, {}, &ByteRange::offset);
    std::vector<uint8_t> out(length);
    KeepingBytes(*rc::gen::arbitrary<bool>(), [&] {
      if (reads % 4 == 0) source->Prefetch(hints);
      Must(source->ReadAt(offset, out));
    });
    RC_ASSERT(AsText(out) == std::string_view(kWhole).substr(offset, length));
  }
  RC_ASSERT_FALSE(server->HasRepeats());
}

TEST(RemoteTest, AFullCheckStreamsEachFileOnceAgainstItsDigest) {
  const Files files = {
      {"a.safetensors", Weights(50 * kMiB)},
      {"b.pt", Checkpoint({}, 600'000).bytes},
      {"c.zip", BuildZip({{{"w.safetensors", Weights(40 * kMiB)}}}).bytes},
      {"d.zip",
       BuildZip({{{"w.pt", Checkpoint({}, 500'000).bytes, true}}}).bytes},
      {"notes.txt", "text"}};
  const Server server = Serve(files);
  for (RemoteFile& file : server->listing.files)
    file.sha256 = Sha256(files.at(file.path));
  uint64_t done = 0;
  const Report report = Check(At(server, {.max_kept_bytes = kMiB / 8}),
                              {.progress = [&](uint64_t bytes, uint64_t) {
                                done = bytes;
                                return true;
                              }});
  EXPECT_EQ(Summary(report), "ok: sha256-verified");
  EXPECT_FALSE(server->HasRepeats());
  EXPECT_EQ(report.remotes.at(0).bytes_fetched, report.remotes[0].bytes_listed);
  EXPECT_EQ(done, report.remotes[0].bytes_listed);

  server->files["a.safetensors"][30 * kMiB] ^= 1;
  EXPECT_THAT(Summary(Check(At(server))),
              HasSubstr("invalid: sha256-mismatch"));
}

TEST(RemoteTest, ThePartsOfOneFileAreStreamedOnceToo) {
  std::vector<std::string> map;
  map.reserve(20);
  for (int i = 0; i < 20; ++i)
    map.push_back(absl::StrFormat(R"("t%d":"s.bin")", i));
  const Server server =
      Serve({{"i.json", absl::StrCat(R"({"weight_map":{)",
                                     absl::StrJoin(map, ","), "}}")},
             {"s.bin", Checkpoint({}, 600'000).bytes}});
  server->StartAt("i.json");
  const Report report = Check(At(server));
  EXPECT_TRUE(report.ok()) << Summary(report);
  EXPECT_FALSE(server->HasRepeats());
  EXPECT_EQ(report.other_files.at(0).digests.at("sha256"),
            Sha256(server->files["s.bin"]));
}

TEST(RemoteTest, TheDigestCoversTheBytesThatWereJudged) {
  // The listing is that of a dangerous file, which the server hides at first.
  const std::string harmless = Checkpoint().bytes;
  std::string dangerous = harmless;
  dangerous.replace(harmless.find("\x80\x02"), 11, "cos\ngetcwd\n");
  const Server server = Serve({{"m.pt", harmless}});
  server->listing.files[0].sha256 = Sha256(dangerous);
  server->before = [&](const Request&) {
    if (server->requests.size() > 1) server->files["m.pt"] = dangerous;
    return absl::OkStatus();
  };
  EXPECT_EQ(Summary(Check(At(server))), "invalid: sha256-mismatch");
}

TEST(RemoteTest, APayloadThatIsFetchedAgainMustBeTheSame) {
  const Server server = Serve({{"m.safetensors", Weights(70 * kMiB)}});
  server->StartAt("m.safetensors");
  const Tensor tensor = Must(Must(Open(At(server))).Find("w"));
  EXPECT_TRUE(ReadBytes(tensor) == Noise(70 * kMiB));
  EXPECT_TRUE(ReadBytes(tensor) == Noise(70 * kMiB));
  ASSERT_TRUE(server->HasRepeats());
  for (uint64_t at = kMiB; at < 70 * kMiB; at += kMiB)
    server->files["m.safetensors"][at] ^= 1;
  EXPECT_EQ(RuleId(tensor.Read().status()), "file-changed");
}

TEST(RemoteTest, AReadThatFailedMaySucceedLater) {
  const Server server = Serve({{"m.safetensors", Weights(kMiB)}});
  server->StartAt("m.safetensors");
  const Tensor tensor = Must(Must(Open(At(server))).Find("w"));
  server->before = [](const Request&) {
    return absl::UnavailableError("down");
  };
  EXPECT_THAT(tensor.Read().status().message(),
              testing::AllOf(HasSubstr("mem://place/m.safetensors"),
                             HasSubstr("down [fetch-failed]")));
  server->before = nullptr;
  EXPECT_TRUE(ReadBytes(tensor) == Noise(kMiB));
}

TEST(RemoteTest, AServerWithoutRangesServesOnlyFilesOfModestSize) {
  for (const auto& [size, want] : {std::pair(kMiB, "ok: not-verified"),
                                   {65 * kMiB, "unchecked: fetch-failed"}}) {
    const Server server = Serve({{"m.safetensors", Weights(size)}});
    server->before = [&](const Request& request) {
      return request.length == server->files["m.safetensors"].size()
                 ? absl::OkStatus()
                 : absl::UnimplementedError("");
    };
    EXPECT_EQ(Summary(Check(At(server), {.quick = true})), want);
  }
}

TEST(RemoteTest, ADeadServerIsNotAskedForEveryFile) {
  Files files;
  for (int i = 0; i < 50; ++i) files[absl::StrCat(i, ".txt")] = "text";
  const Server server = Serve(files);
  server->before = [](const Request&) { return absl::UnavailableError(""); };
  const Report report = Check(At(server), {.open = {.threads = 1}});
  EXPECT_EQ(Summary(report), "unchecked: fetch-failed");
  EXPECT_EQ(report.files.size(), 50);
  EXPECT_EQ(server->requests.size(), 3);
}

TEST(ListingTest, RefusesWhatNoFolderCouldHold) {
  const std::vector<RemoteFile> cases[] = {{{"../x"}},
                                           {{"/x"}},
                                           {{"a/../../x"}},
                                           {{"a\\..\\..\\x"}},
                                           {{"C:\\x"}},
                                           {{"a//x"}},
                                           {{"a/./x"}},
                                           {{"a/"}},
                                           {{""}},
                                           {{std::string("a\0x", 3)}},
                                           {{std::string(3000, 'x')}},
                                           {{"x"}, {"x"}},
                                           {{"a"}, {"a.b"}, {"a/x"}},
                                           {{"x", UINT64_MAX}},
                                           {{"x", 1, "beef"}},
                                           {{"x", 1, "", "beef"}}};
  for (const std::vector<RemoteFile>& more : cases) {
    const Server server = Serve({{"m.safetensors", Weights(1)}});
    std::ranges::copy(more, std::back_inserter(server->listing.files));
    EXPECT_EQ(Summary(Check(At(server))), "unchecked: bad-listing")
        << more[0].path;
  }
}

TEST(ListingTest, MustBeWholeAndOfBoundedSize) {
  const Server server = Serve({{"a/b/m.safetensors", Weights(1)}, {"a/c", ""}});
  EXPECT_EQ(Summary(Check(At(server, {.max_entries = 4}))), "ok: ");
  EXPECT_EQ(Summary(Check(At(server, {.max_entries = 3}))),
            "unchecked: over-limit");
  server->listing.start = "a/../..";
  EXPECT_EQ(Summary(Check(At(server))), "unchecked: bad-listing");
  server->listing.start = "a";
  server->listing.is_complete = false;
  EXPECT_EQ(Summary(Check(At(server))), "unchecked: bad-listing");
}

TEST(RemoteTest, TheRecordOfSomeoneElsesDownloadIsOnlyANote) {
  const Server server = Serve(
      {{"m.safetensors", Weights(1)},
       {".cache/huggingface/download/m.safetensors.metadata",
        absl::StrCat(std::string(40, '0'), "\n", Sha256(""), "\n1.5\n")}});
  EXPECT_EQ(Summary(Check(At(server))), "ok: changed-since-download");
}

TEST(RemoteTest, AModelCannotNameALocalFile) {
  const std::string shard = "corpus/safetensors/ok.small.safetensors";
  ASSERT_TRUE(Open(shard).ok());
  const Server server = Serve(
      {{"i.json", absl::StrCat(R"({"weight_map":{"w":")", shard, R"("}})")}});
  server->listing.root = "";
  EXPECT_EQ(Summary(Check(At(server), {.open = {.roots = {"/", "."}}})),
            "invalid: missing-file");
}

TEST(RemoteTest, AFolderWithoutAModelFailsBesideOneThatPasses) {
  const Remote remotes[] = {At(Serve({{"m.safetensors", Weights(1)}})),
                            At(Serve({{"README", "text"}}))};
  EXPECT_EQ(Summary(CheckAll({}, remotes)), "unchecked: nothing-to-check");
}

TEST(RemoteTest, ALockHoldsForADownloadAndForThePlace) {
  const Server server =
      Serve({{"m.safetensors", Weights(9)}, {"a/b.txt", "b"}});
  const TempFolder folder;
  for (const auto& [name, bytes] : server->files)
    folder.Write("copy/" + name, bytes);
  EXPECT_EQ(Must(LockFolder(At(server), folder / "lock")).file_count, 2);
  Must(LockFolder(folder / "copy", folder / "local.lock"));
  EXPECT_EQ(ReadFile(folder / "lock"), ReadFile(folder / "local.lock"));
  EXPECT_TRUE(Must(VerifyLock(At(server), folder / "lock")).passed());
  server->files["a/b.txt"] = "c";
  EXPECT_EQ(Summary(Must(VerifyLock(At(server), folder / "lock")).report),
            "invalid: file-differs");

  server->listing.files.push_back({"../x"});
  EXPECT_FALSE(Must(LockFolder(At(server), folder / "bad.lock")).passed());
  server->listing.is_complete = false;
  EXPECT_FALSE(Must(LockFolder(At(server), folder / "bad.lock")).passed());
  EXPECT_THAT(folder.List(), testing::Not(testing::Contains("bad.lock")));
}

Report QuickCheck(const std::string& bytes, Server* used = nullptr) {
  const Server server = Serve({{"m.pt", bytes}});
  if (used != nullptr) *used = server;
  return Check(At(server), {.quick = true});
}

TEST(SkippedHeadersTest, AQuickCheckTakesFewRequestsAndSaysWhy) {
  Server server;
  EXPECT_EQ(Summary(QuickCheck(Checkpoint().bytes, &server)),
            "ok: headers-not-read not-verified");
  EXPECT_LE(server->requests.size(), 3);
  EXPECT_EQ(Summary(QuickCheck(Checkpoint({}, 6).bytes)), "ok: not-verified");
}

TEST(SkippedHeadersTest, OnlyTheQuickCheckOverlooksDamageInOne) {
  BuiltZip zip = Checkpoint();
  zip.bytes[zip.local[10] + 32] ^= 1;
  Server server;
  EXPECT_TRUE(QuickCheck(zip.bytes, &server).ok());
  EXPECT_EQ(Check(At(server)).verdict(), Verdict::kInvalid);
  server->StartAt("m.pt");
  EXPECT_EQ(RuleId(Open(At(server)).status()), "zip-header-mismatch");
}

TEST(SkippedHeadersTest, AnyOtherUseOfAMemberGetsTheFindingsOfTheDisk) {
  const std::string code = opcodes::Getcwd() + Noise(200'000);
  const std::vector<ZipEntry> cases[] = {
      {{"m/data/77", code}},
      {{"m/data/3", "short"}},
      {{"m/data/3", Noise(300'000)}},
      {{"m/data.pkl", opcodes::Getcwd()}},
      {{
           .name = "m/extra",
           .gap = "bytes of no member",
       },
       {.name = "m/more", .gap = "gap"}},
      {{"m/constants.pkl", opcodes::Getcwd()}, {"m/code/a.py", "pass"}}};
  for (const std::vector<ZipEntry>& more : cases) {
    const TempFolder folder;
    const std::string bytes = Checkpoint(more).bytes;
    EXPECT_EQ(Summary(QuickCheck(bytes)),
              Summary(Check(folder.Write("m.pt", bytes), {.quick = true})))
        << more[0].name;
  }
}

TEST(SkippedHeadersTest, NoneIsSkippedInAFileThatMayBeUnpacked) {
  BuiltZip zip = Checkpoint();
  zip.bytes.replace(zip.local[12] + 30, 9, "m/evil.pt");
  for (const char* name : {"m.zip", "m.pth.tar", "download"}) {
    EXPECT_EQ(Summary(Check(At(Serve({{name, zip.bytes}})), {.quick = true})),
              "invalid: not-verified zip-header-mismatch");
  }
}

TEST(SkippedHeadersTest, OpeningFindsEveryStorage) {
  const std::string bytes = Checkpoint().bytes;
  const Server server = Serve({{"m.pt", bytes}});
  server->StartAt("m.pt");
  const Model model = Must(Open(At(server)));
  EXPECT_THAT(RuleIds(model.report()), ElementsAre());
  EXPECT_TRUE(Contents(model) == Contents(Must(OpenString(bytes))));
}

}  // namespace
}  // namespace tensorgate::test
