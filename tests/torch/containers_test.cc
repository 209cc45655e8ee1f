#include <string>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "rapidcheck/gtest.h"
#include "tests/torch/checkpoints.h"

namespace tensorgate::opcodes {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

struct Case {
  const char* name;
  std::string file;
  std::string outcome;
  std::string listing;
};

void Expect(const std::vector<Case>& cases) {
  for (const Case& c : cases) {
    EXPECT_EQ(Outcome(c.file), c.outcome) << c.name << "\n" << Said(c.file);
    EXPECT_EQ(Listing(c.file), c.listing) << c.name;
  }
}

std::string NestedLoad(const std::string& save) {
  return Call("torch.storage._load_from_bytes", {Bytes(save)});
}

std::string Flat(const std::vector<ZipEntry>& entries) {
  return test::BuildZip(entries).bytes;
}

// Gives the first 512 bytes a TAR header's size field and checksum.
std::string WithTarHeader(std::string file, size_t size) {
  file.replace(
      100, 48,
      absl::StrFormat("%07o %07o %07o %011o %011o ", 0, 0, 0, size, 0));
  file.replace(148, 9, "        0");
  file.replace(329, 16, 16, ' ');
  unsigned sum = 0;
  for (const uint8_t byte : AsBytes(file).first(512)) sum += byte;
  return file.replace(148, 7, absl::StrFormat("%07o", sum));
}

TEST(ContainersTest, AreToldApartByContent) {
  const std::pair<const char*, const char*> cases[] = {
      {"torch/ok.views.pt", "pytorch"},
      {"torch/ok.legacy.pth.tar", "pytorch-legacy"},
      {"torch/ok.tar.pth", "pytorch-tar"},
      {"torch/ok.legacy_protocol1.pt", "pytorch-legacy"},
      {"pickle/ok.protocol0.pkl", "pickle"},
      {"pickle/ok.protocol1.pkl", "pickle"},
      {"pickle/ok.protocol5.pkl", "pickle"},
      {"torch/torchscript.linear.pt", "torchscript"},
      {"torch/torch-export.program.pt2", "pt2"},
      {"torch/ok.wrapped.zip", "pytorch"},
      {"torch/unknown-archive.other.tar", "tar"},
  };
  for (const auto& [seed, format] : cases)
    EXPECT_EQ(CheckString(Seed(seed)).format, format) << seed;
  EXPECT_EQ(test::RuleIds(
                CheckString("Invalid username or password.", {}, "model.pt")),
            Values{"error-text"});
  EXPECT_EQ(
      CheckString(test::SafetensorsFile("{}" + std::string(126, ' '))).format,
      "safetensors");
}

TEST(ZipTest, ReadsWhatItCanAndSaysWhatItCannot) {
  const std::string two = Dict(
      {Text("a"), Element(1), Text("b"), View(Storage("1", 1), 0, {1}, {1})});
  const std::string seven = Pack<float>({7});
  Expect({
      {"plain", Zip(two, {{"data/1", seven}}), "ok", "a=1 b=7"},
      {"deflated",
       Zip(two, {{"data/1", seven, true}, {"data.pkl", Pickle(two), true}}),
       "ok: deflated-storage", "a=1 b=7"},
      {"big-endian", Seed("torch/ok.big_endian.pt"), "ok", "w=0,1"},
      {"no byte order", Seed("torch/byte-order-assumed.old.pt"),
       "ok: byte-order-assumed", "w=0,1"},
      {"odd byte order", Zip(two, {{"byteorder", "middle"}, {"data/1", seven}}),
       "invalid: torch-structure", "torch-structure"},
      {"future version", Zip(Element(1), {{"version", "11\n"}}),
       "unchecked: unsupported-version", "tensor=1"},
      {"no root", Seed("torch/no-root-folder.flat.pt"), "ok: no-root-folder",
       "w=0,1"},
      {"deeper root",
       Flat({{"a/"},
             {"a/b/data.pkl", Pickle(Element(2))},
             {"a/b/data/0", Floats()}}),
       "ok: byte-order-assumed no-root-folder", "tensor=2"},
      {"no checksums",
       Zip(Element(1),
           {{.name = "data.pkl", .data = Pickle(Element(1)), .crc = 0},
            {.name = "data/0", .data = Floats(), .crc = 0}}),
       "ok: no-checksums", "tensor=1"},
      {"one checksum zeroed",
       Zip(two, {{.name = "data/1", .data = seven, .crc = 0}}),
       "invalid: bad-crc", "a=1 b=bad-crc"},
      {"missing storage", Zip(two), "invalid: missing-storage",
       "a=1 b=missing-storage"},
      {"short storage", Zip(two, {{"data/1", "abc"}}), "invalid: short-storage",
       "a=1 b=short-storage"},
      {"long storage", Zip(two, {{"data/1", seven + seven}}),
       "invalid: long-storage", "a=1 b=7"},
      {"view into the excess", Zip(View(Storage("0", 2), 0, {3}, {1})),
       "invalid: long-storage view-bounds", "view-bounds"},
      {"idle storage missing", Zip(Storage("9", 1) + "0" + Element(1)),
       "invalid: missing-storage", "tensor=1"},
      {"keys out of turn",
       Zip(List({Storage("1", 1), Element(2), Storage("01", 1),
                 Storage("1", 1)}),
           {{"data/01", Raw(8.0F)}, {"data/1", seven}}),
       "ok", "0=7 1=2 2=8 3=7"},
      {"two sizes", Zip(List({Element(1), Storage("0", 7)})),
       "invalid: torch-structure", "torch-structure"},
      {"two types",
       Zip(List({Element(1), Storage("0", 6, "torch.IntStorage")})),
       "invalid: torch-structure", "torch-structure"},
      {"size wraps", Zip(Storage("0", INT64_MAX)), "invalid: torch-structure",
       "torch-structure"},
      {"TorchScript",
       Zip(Build(New("__torch__.M"), Dict({Text("w"), Element(1)})),
           {{"constants.pkl", Pickle(Tuple({Element(0)}))},
            {"constants/0", Pack<float>({9, 9, 9, 9, 9, 9})},
            {"code/__torch__.py", "class M(Module):\n  pass\n"}}),
       "unsafe: torchscript", "w=1 CONSTANTS.c0=9"},
  });
}

TEST(ZipTest, NamesTheTensorAndItsStorage) {
  const std::string value =
      Dict({Text("w"), View(Storage("0", 6), 0, {6}, {1})});
  for (const ZipEntry& damaged :
       {ZipEntry{.name = "data/0", .data = Floats(), .crc = 1},
        ZipEntry{"data/0", "abc"}}) {
    const absl::Status status =
        Must(OpenString(Zip(value, {damaged}))).Find("w")->Read().status();
    EXPECT_EQ(status.code(), damaged.crc ? absl::StatusCode::kDataLoss
                                         : absl::StatusCode::kOutOfRange);
    EXPECT_THAT(status.message(), ::testing::AllOf(HasSubstr("tensor \"w\""),
                                                   HasSubstr("m/data/0")));
    EXPECT_THAT(
        Said(Zip(value, {damaged})),
        ::testing::AllOf(HasSubstr("tensor \"w\""), HasSubstr("m/data/0")));
  }
  EXPECT_THAT(Said(Zip(Element(6))), HasSubstr("storage \"m/data/0\""));
}

TEST(ZipTest, GivesOtherArchivesTheirOwnMessage) {
  EXPECT_THAT(Said(Seed("torch/torch-export.program.pt2")), HasSubstr(".pt2"));
  EXPECT_THAT(Said(Flat({{"m/.data/extern_modules", "torch"}})),
              HasSubstr("torch.package"));
  EXPECT_EQ(Outcome(Flat({{"notes.txt", "hello"}})),
            "unchecked: unknown-archive");
}

TEST(LegacyTest, TakesOffsetsFromDeclaredSizes) {
  const std::string part =
      LegacyStorage("0", 6, Tuple({Text("v"), Int(2), Int(3)}));
  const std::string whole = View(LegacyStorage("0", 6), 1, {1}, {1});
  const std::string source =
      Persistent(Tuple({Text("module"), Global("my.Net"), Text("net.py"),
                        Sized('T', "# caf\xe9")}));
  const std::string data = Raw<int64_t>(6) + Floats();
  Expect({
      {"in the order of the keys",
       Legacy(List({View(LegacyStorage("1", 1), 0, {1}, {1}), whole}),
              {Text("0"), Text("1")}, data + Raw<int64_t>(1) + Raw(7.0F)),
       "ok", "0=7 1=1"},
      {"storage view", Legacy(View(part, 1, {2}, {1})), "ok", "tensor=3,4"},
      {"past the view", Legacy(View(part, 1, {3}, {1})), "invalid: view-bounds",
       "view-bounds"},
      {"view past its root",
       Legacy(LegacyStorage("0", 6, Tuple({Text("v"), Int(4), Int(3)}))),
       "invalid: view-bounds", "view-bounds"},
      {"Python 2 module",
       Legacy(Build(source + ")\x81", Dict({"U\1w", whole}))),
       "unsafe: pickle-global", "w=1"},
      {"wrong prefix", Legacy(whole, {Text("0")}, Raw<int64_t>(5) + Floats()),
       "invalid: torch-structure", "torch-structure"},
      {"key never declared", Legacy(whole, {Text("7")}),
       "invalid: torch-structure", "torch-structure"},
      {"key without data", Legacy(whole, {}, ""), "invalid: torch-structure",
       "torch-structure"},
      {"key twice", Legacy(whole, {Text("0"), Text("0")}, data + data),
       "invalid: duplicate-name", "duplicate-name"},
      {"other version", LegacyHeader(1002), "unchecked: unsupported-version",
       "unsupported-version"},
      {"trailing bytes", Legacy(whole) + "\xff\xff", "ok: unaccounted-bytes",
       "tensor=1"},
      {"a second save", Legacy(whole) + Legacy(whole), "ok: unnamed-array",
       "tensor=1"},
  });
}

TEST(TarTest, ReadsTablesAndViewsInPlace) {
  const std::string tar = Seed("torch/ok.tar.pth");
  const auto changed = [&](std::string_view from, std::string_view to) {
    return absl::StrReplaceAll(tar, {{from, to}});
  };
  Expect({
      {"plain", tar, "ok", "w=0,1,2,3,4,5,6,7 v=4,6,5,7"},
      {"a view that is dropped from the stack",
       changed("U\1vU\00211Qu", "uU\00211Q0N0"), "ok: unnamed-array",
       "w=0,1,2,3,4,5,6,7"},
      {"unknown key", changed("\00211Q", "\00212Q"), "invalid: torch-structure",
       "torch-structure"},
      {"view past its root", changed("K\3K\5t", "K\4K\5t"),
       "invalid: view-bounds", "view-bounds"},
      {"tensor past its view", changed("K\3K\5t", "K\3K\4t"),
       "invalid: view-bounds", "view-bounds"},
      {"key twice", changed("K\x0bK\2", "K\x0aK\2"), "invalid: duplicate-name",
       "duplicate-name"},
      {"negative size",
       changed(Raw<int64_t>(4) + Raw<int64_t>(4),
               Raw<int64_t>(-4) + Raw<int64_t>(4)),
       "invalid: torch-structure", "torch-structure"},
  });
  EXPECT_EQ(Must(OpenString(tar)).Find("w")->file_offset(), tar.find(Floats()));
}

TEST(BarePickleTest, LoadsNestedSaves) {
  const std::string tensor =
      View(NestedLoad(Legacy(LegacyStorage("0", 6))), 2, {2}, {1});
  std::string deep = Pickle(kNone);
  for (int i = 0; i < 20; ++i) deep = Pickle(NestedLoad(deep));
  Expect({
      {"storage", Pickle(Dict({Text("w"), tensor})), "ok", "w=2,3"},
      {"inside a ZIP", Zip(List({tensor, Element(5)})), "ok", "0=2,3 1=5"},
      {"any object",
       Pickle(Dict({Text("a"), NestedLoad(Pickle(Dict({Text("b"), tensor})))})),
       "ok", "a.b=2,3"},
      {"cut short", Pickle(NestedLoad(LegacyHeader())), "invalid: truncated",
       "truncated"},
      {"too deep", deep, "unchecked: nested-archive", "nested-archive"},
      {"a data.pkl alone", Pickle(Element(1)), "invalid: missing-storage",
       "tensor=missing-storage"},

  });
  EXPECT_EQ(Must(OpenString(Seed("pickle/pickle-profile.module.pkl")))
                .tensors()
                .size(),
            5);
}

TEST(HidingPlacesTest, EveryPickleIsScanned) {
  const std::string text = "cos\ngetcwd\n)R.";
  const std::string whole = View(LegacyStorage("0", 6), 0, {6}, {1});
  const std::string tar = Seed("torch/ok.tar.pth");
  const std::string header =
      R"({"w":{"dtype":"U8","shape":[200015],"data_offsets":[0,200015]}})";
  const std::string as_tar =
      WithTarHeader("storages" + std::string(504, '\0') + text +
                        std::string(2048 - text.size(), '\0'),
                    text.size());
  const std::pair<const char*, std::string> cases[] = {
      {"extra member", Zip(kNone, {{"notes.txt", text}})},
      {"deflated member, late",
       Zip(kNone,
           {{"notes.txt", Bytes(std::string(99'999, 'x')) + text, true}})},
      {"unused storage", Zip(kNone, {{"data/7", Getcwd()}})},
      {"setting", Zip(kNone, {{".format_version", text}})},
      {"after data.pkl's STOP",
       Zip(kNone, {{"data.pkl", Pickle(kNone) + text}})},
      {"behind a bad CRC",
       Zip(kNone, {{.name = "data.pkl", .data = Getcwd(), .crc = 1}})},
      {"behind a flag",
       Zip(kNone, {{.name = "data.pkl", .data = Getcwd(), .flags = 1}})},
      {"behind a bad setting", Zip(Call("os.getcwd"), {{"byteorder", "?"}})},
      {"in a twin", Zip(kNone, {{"Data.pkl", Getcwd()}})},
      {"constants", Zip(kNone, {{"constants.pkl", Getcwd()}})},
      {"archive in a member",
       Zip(kNone, {{"extra", Zip(Call("os.getcwd")), true}})},
      {"TAR in a member",
       Zip(kNone,
           {{"extra", Seed("torch/pickle-dangerous-global.tar_table.pth")}})},
      {"array in a member",
       Zip(kNone,
           {{"extra", std::string("\x93NUMPY\1\0\2\0{}", 12) + Getcwd()}})},
      {"wrapped", Flat({{"model.pth", Legacy(Call("os.getcwd")), true}})},
      {"legacy header", LegacyHeader().substr(0, 15) + Getcwd()},
      {"after another version", LegacyHeader(7) + Getcwd()},
      {"legacy keys", LegacyHeader() + Pickle(kNone) + Getcwd()},
      {"after the storages", Legacy(whole) + text},
      {"third pickle", Pickle(kNone) + "N." + text},
      {"nested save", Pickle(NestedLoad(Legacy(Call("os.getcwd"))))},
      {"nested ZIP", Pickle(NestedLoad(Zip(Call("os.getcwd"))))},
      {"nested as text",
       Pickle(Call("torch.storage._load_from_bytes",
                   {Call("_codecs.encode", {Text(text), Text("latin1")})}))},
      {"nested before an error", Pickle(NestedLoad(text) + "\xff")},
      {"nested after a bad one",
       Pickle(List({NestedLoad("\xff"), NestedLoad(text)}))},
      {"TAR's sys_info", std::string(tar).replace(512, text.size(), text)},
      {"TAR's first name",
       WithTarHeader(text + std::string(2048 - text.size(), '\0'), 0)},
      {"TAR named like a web page",
       WithTarHeader("<html>" + as_tar.substr(6), text.size())},
      {"TAR without a magic", as_tar},
      {"safetensors, a long line",
       test::SafetensorsFile(header + std::string('V' - header.size(), ' '),
                             std::string(200'000, 'x') + "\n" + text)},
      {"GGUF", std::string("GGUF\3\0\0\0\0", 9) + text},
      {"unknown format", "K\1" + std::string(5000, '2') + text + "\xff"},
  };
  for (const auto& [name, file] : cases) {
    EXPECT_THAT(Outcome(file), StartsWith("unsafe")) << name;
    EXPECT_THAT(Said(file), HasSubstr("os.getcwd")) << name;
  }
}

TEST(HidingPlacesTest, WhatCannotBeScannedIsNotOk) {
  Expect({
      {"harmless text", Zip(Element(1), {{"notes.txt", "created by\nme\n"}}),
       "ok: extra-member", "tensor=1"},
      {"name that climbs out", Zip(Element(1), {{"../../notes.txt", "hello"}}),
       "unsafe: extra-member unsafe-path", "unsafe-path"},
      {"harmless pickle", Zip(Element(1), {{"args.pkl", Pickle(Dict({}))}}),
       "ok: extra-member", "tensor=1"},
      {"compressed", Zip(Element(1), {{"extra", "7z\xbc\xaf\x27\x1c...."}}),
       "unchecked: extra-member unsupported-format", "tensor=1"},
      {"broken pickle", Zip(Element(1), {{"extra", "\x80\x04\xff"}}),
       "unchecked: extra-member unscanned-bytes", "tensor=1"},
  });
}

TEST(PolyglotTest, FindsATarInsideAValidModel) {
  // The member's name is the header's length, and its data lies in the tensor.
  const std::string json =
      R"({"w":{"dtype":"U8","shape":[1984],"data_offsets":[0,1984]}})";
  std::string file = test::SafetensorsFile(
      json + std::string(64 - json.size(), ' '), std::string(1984, '\0'));
  EXPECT_EQ(Outcome(file), "ok");
  EXPECT_EQ(Outcome(WithTarHeader(file, 0)), "ok: polyglot");
  EXPECT_EQ(Outcome(WithTarHeader(file.replace(512, Getcwd().size(), Getcwd()),
                                  Getcwd().size())),
            "unsafe: pickle-dangerous-global polyglot");
}

TEST(PolyglotTest, LeavesOrdinaryModelsAloneWhateverTheirFirstByte) {
  const std::string json =
      R"({"classifier":{"dtype":"U8","shape":[300000],"data_offsets":[0,300000]}})";
  const std::string zeros(300'000, '\0');
  for (size_t padding = 0; padding < 256; ++padding) {
    EXPECT_EQ(
        Outcome(test::SafetensorsFile(json + std::string(padding, ' '), zeros),
                {.limits = {.max_memory_bytes = 1 << 20}}),
        "ok")
        << padding;
  }
}

RC_GTEST_PROP(ContainersTest, NoTruncationIsOk, ()) {
  const std::string file = Seed(
      *rc::gen::element("torch/ok.views.pt", "torch/ok.legacy.pth.tar",
                        "pickle/ok.protocol2.pkl", "pickle/ok.protocol4.pkl"));
  RC_ASSERT(
      CheckString(file.substr(0, *rc::gen::resize(100, rc::gen::inRange<size_t>(
                                                           0, file.size()))))
          .verdict != Verdict::kOk);
}

TEST(ContainersTest, NoTruncationMakesAHarmlessFileUnsafe) {
  for (const char* seed : {"torch/ok.tar.pth", "torch/ok.legacy_protocol1.pt",
                           "pickle/ok.protocol2.pkl"}) {
    const std::string file = Seed(seed);
    const size_t step = file.size() / 400 + 1;
    for (size_t length = 0; length < file.size(); length += step) {
      ASSERT_NE(CheckString(file.substr(0, length)).verdict, Verdict::kUnsafe)
          << seed << " cut to " << length;
    }
  }
}

TEST(ShardsTest, AnIndexJoinsCheckpointsOfAnyContainer) {
  const std::string index = R"({"weight_map": {"a": "1.bin", "b": "2.bin"}})";
  const std::string legacy =
      Legacy(Dict({Text("b"), View(LegacyStorage("0", 6), 2, {1}, {1})}));
  EXPECT_EQ(Listing(OpenString(index + "\n@@file 1.bin@@\n" +
                                   Zip(Dict({Text("a"), Element(1)})) +
                                   "\n@@file 2.bin@@\n" + legacy,
                               {}, "pytorch_model.bin.index.json")),
            "a=1 b=2");
}

}  // namespace

}  // namespace tensorgate::opcodes
