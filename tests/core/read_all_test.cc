// Reading many tensors into the caller's memory, and through a ring.
#include "tensorgate/read_all.h"

#include <atomic>
#include <deque>
#include <filesystem>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "rapidcheck.h"
#include "rapidcheck/gtest.h"
#include "tensorgate/safetensors_writer.h"
#include "tests/torch/checkpoints.h"

namespace tensorgate::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr int64_t kSide = 800;
constexpr size_t kSmallestBuffer = 256 << 10;

// Tensors of 2.4 MiB that take every route, with small ones between them. The
// storage `damaged` declares a wrong CRC.
std::string Checkpoint(std::string_view damaged = "") {
  using namespace opcodes;  // NOLINT(google-build-using-namespace)
  std::string data(4 * kSide * kSide, '\0');
  for (size_t at = 0; at < data.size(); at += 61)
    data[at] = static_cast<char>(at % 1009 % 64);
  const auto matrix = [](std::string_view key, int64_t row, int64_t column) {
    return View(Storage(key, kSide * kSide), 0, {kSide, kSide}, {row, column});
  };
  std::vector<ZipEntry> members = {{"data/plain", data},
                                   {"data/deflated", data, /*deflate=*/true},
                                   {"data/transposed", data}};
  for (ZipEntry& member : members) {
    if (member.name.substr(5) == damaged) member.crc = 1;
  }
  return Zip(
      Dict({Text("first"), Element(1), Text("plain"), matrix("plain", kSide, 1),
            Text("empty"), View(Storage("0", 6), 0, {0}, {1}), Text("deflated"),
            matrix("deflated", kSide, 1), Text("transposed"),
            matrix("transposed", 1, kSide), Text("last"), Element(5)}),
      members);
}

struct Memory {
  explicit Memory(const std::vector<size_t>& sizes) {
    for (const size_t size : sizes)
      spans.emplace_back(buffers.emplace_back(size));
  }

  std::deque<std::vector<uint8_t>> buffers;
  std::vector<MutableByteSpan> spans;
};

// Looks at a chunk's bytes as late as it may, as an asynchronous copy could.
class LateCopier {
 public:
  LateCopier(size_t tensors, size_t held) : bytes_(tensors), held_(held) {}

  absl::Status Take(const Chunk& chunk, std::span<const MutableByteSpan> ring) {
    EXPECT_EQ(std::this_thread::get_id(), caller_);
    EXPECT_EQ(chunk.buffer, chunks_++ % ring.size());
    for (const Piece& piece : chunk.pieces) {
      const size_t start = piece.bytes.data() - ring[chunk.buffer].data();
      EXPECT_LE(start + piece.bytes.size(), ring[chunk.buffer].size());
      EXPECT_TRUE(start % 64 == 0 || piece.bytes.empty());
      EXPECT_EQ(piece.tensor, finished_);
      finished_ += piece.is_last ? 1 : 0;
    }
    pending_.emplace_back(chunk.pieces.begin(), chunk.pieces.end());
    CopyAllBut(held_);
    return absl::OkStatus();
  }

  size_t finished() const { return finished_; }
  const std::vector<std::string>& Finish() {
    CopyAllBut(0);
    return bytes_;
  }

 private:
  void CopyAllBut(size_t count) {
    for (; pending_.size() > count; pending_.pop_front()) {
      for (const Piece& piece : pending_.front()) {
        EXPECT_EQ(piece.offset, bytes_[piece.tensor].size());
        bytes_[piece.tensor] += AsText(piece.bytes);
      }
    }
  }

  const std::thread::id caller_ = std::this_thread::get_id();
  std::vector<std::string> bytes_;
  const size_t held_;
  std::deque<std::vector<Piece>> pending_;
  size_t chunks_ = 0;
  size_t finished_ = 0;
};

absl::Status Stream(std::span<const Tensor> tensors, const Memory& ring,
                    LateCopier& copier, const StreamAllOptions& options = {}) {
  return StreamAll(
      tensors, ring.spans,
      [&](const Chunk& chunk) { return copier.Take(chunk, ring.spans); },
      options);
}

RC_GTEST_PROP(StreamAllTest, GivesTheBytesOfReadAsThroughAnyRing, ()) {
  static const std::string& file = *new std::string(Checkpoint());
  const unsigned threads = *rc::gen::inRange(1U, 6U);
  const Model model = Must(OpenString(file, {.threads = threads}));
  std::vector<Tensor> tensors;
  std::vector<DType> dtypes;
  for (int count = *rc::gen::inRange(0, 4); count > 0; --count) {
    const Tensor& tensor = *rc::gen::elementOf(
        std::vector(model.tensors().begin(), model.tensors().end()));
    const bool is_cut =
        tensor.shape().size() == 2 && *rc::gen::arbitrary<bool>();
    tensors.push_back(is_cut ? Must(tensor.Slice(0, 7, 333)) : tensor);
    dtypes.push_back(*rc::gen::element(DType::kF32, DType::kF32, DType::kBF16));
  }
  const Memory ring(*rc::gen::container<std::vector<size_t>>(
      *rc::gen::inRange<size_t>(1, 5),
      rc::gen::resize(100,
                      rc::gen::inRange<size_t>(kSmallestBuffer, 3 << 20))));
  const size_t held = *rc::gen::inRange<size_t>(0, ring.spans.size());

  LateCopier copier(tensors.size(), held);
  Must(Stream(tensors, ring, copier, {dtypes, held}));
  RC_ASSERT(copier.finished() == tensors.size());
  for (size_t index = 0; const std::string& bytes : copier.Finish()) {
    const Buffer expected = Must(tensors[index].ReadAs(dtypes[index]));
    RC_ASSERT_FALSE(bool{bytes != AsText(expected.bytes())});
    ++index;
  }
}

TEST(StreamAllTest, NeverFinishesADamagedTensor) {
  for (const std::string name : {"plain", "deflated", "transposed"}) {
    const Model model = Must(OpenString(Checkpoint(name), {.threads = 3}));
    const std::vector<Tensor> tensors = {Must(model.Find(name)),
                                         Must(model.Find("last"))};
    for (const size_t size : {kSmallestBuffer, size_t{3} << 20}) {
      LateCopier copier(tensors.size(), 0);
      const absl::Status status = Stream(tensors, Memory({size, size}), copier);
      EXPECT_EQ(RuleId(status), "bad-crc") << name;
      EXPECT_THAT(status.message(), HasSubstr("tensor \"" + name));
      EXPECT_EQ(copier.finished(), 0) << name;
    }
  }
}

TEST(StreamAllTest, StopsWhenTheCallerDoes) {
  const Model model = Must(OpenString(Checkpoint(), {.threads = 3}));
  const Memory ring({kSmallestBuffer, kSmallestBuffer});
  int calls = 0;
  const auto fail = [&](const Chunk&) {
    return ++calls < 3 ? absl::OkStatus() : absl::AbortedError("mine");
  };
  EXPECT_EQ(StreamAll(model.tensors(), ring.spans, fail),
            absl::AbortedError("mine"));
  EXPECT_EQ(calls, 3);

  std::atomic<bool> cancel = false;
  const auto stop = [&](const Chunk&) {
    EXPECT_FALSE(cancel.exchange(true));
    return absl::OkStatus();
  };
  EXPECT_TRUE(absl::IsCancelled(
      StreamAll(model.tensors(), ring.spans, stop, {.cancel = &cancel})));
}

TEST(StreamAllTest, RefusesARingThatCannotServe) {
  const Model model = Must(OpenString(Checkpoint()));
  const auto refusal = [&](const std::vector<size_t>& sizes, size_t held) {
    LateCopier copier(model.tensors().size(), held);
    const absl::Status status =
        Stream(model.tensors(), Memory(sizes), copier, {.held_chunks = held});
    EXPECT_TRUE(absl::IsInvalidArgument(status));
    EXPECT_EQ(copier.finished(), 0);
    return std::string(status.message());
  };
  EXPECT_THAT(refusal({}, 0), HasSubstr("more buffers"));
  EXPECT_THAT(refusal({kSmallestBuffer}, 1), HasSubstr("more buffers"));
  EXPECT_THAT(refusal({1 << 20, kSmallestBuffer - 1}, 0),
              AllOf(HasSubstr("\"plain\""), HasSubstr("262144 bytes")));
}

TEST(ReadAllTest, EveryFormatGivesTheSameBytesByEveryRoute) {
  const Memory ring({1 << 20, 1 << 20});
  size_t compared = 0;
  for (const Seed& seed : Seeds("ok.")) {
    SCOPED_TRACE(seed.name);
    const absl::StatusOr<Model> model = OpenString(seed.bytes, {}, seed.name);
    if (!model.ok()) continue;
    std::vector<Tensor> tensors;
    std::vector<std::string> expected;
    std::vector<size_t> sizes;
    for (const Tensor& tensor : model->tensors()) {
      if (!tensor.readable().ok() || tensor.byte_length() > 8 << 20) continue;
      tensors.push_back(tensor);
      sizes.push_back(expected.emplace_back(ReadBytes(tensor)).size());
    }
    LateCopier copier(tensors.size(), 1);
    Must(Stream(tensors, ring, copier, {.held_chunks = 1}));
    EXPECT_EQ(copier.Finish(), expected);
    const Memory destinations(sizes);
    Must(ReadAllInto(tensors, destinations.spans));
    for (size_t index = 0; index < tensors.size(); ++index, ++compared)
      EXPECT_EQ(AsText(destinations.spans[index]), expected[index]);
  }
  EXPECT_GT(compared, 500);
}

// 600 storages of 1 KiB, each filled with its own number.
std::string SmallTensors(int damaged = -1) {
  using namespace opcodes;  // NOLINT(google-build-using-namespace)
  Values views;
  std::vector<ZipEntry> members;
  for (int index = 0; index < 600; ++index) {
    const std::string key = std::to_string(index);
    views.push_back(View(Storage(key, 256), 0, {256}, {1}));
    members.push_back(
        {"data/" + key, Pack(std::vector(256, static_cast<float>(index)))});
    if (index == damaged) members.back().crc = 1;
  }
  return Zip(List(views), members);
}

TEST(ReadAllTest, NeighboursOutliveEachOtherAndTheirModel) {
  std::vector<Buffer> kept;
  {
    const Model model = Must(OpenString(SmallTensors()));
    std::vector<DType> dtypes(model.tensors().size(), DType::kF32);
    for (size_t index = 0; index < dtypes.size(); index += 2)
      dtypes[index] = DType::kI16;
    std::vector<Buffer> all = Must(ReadAll(model.tensors(), {dtypes}));
    for (size_t index = 0; index < all.size(); index += 7)
      kept.push_back(std::move(all[index]));
  }
  for (int index = 0; const Buffer& buffer : kept) {
    EXPECT_EQ(AsText(buffer.bytes()),
              index % 2 == 0
                  ? Pack(std::vector(256, static_cast<int16_t>(index)))
                  : Pack(std::vector(256, static_cast<float>(index))));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(buffer.data()) % 64, 0);
    index += 7;
  }
}

TEST(ReadAllTest, NeighboursShareAMappingButNoBytes) {
  const float values[] = {1, 2, 3};
  std::vector<Tensor> written;
  for (const float& value : values) {
    written.push_back(Must(Tensor::FromBytes(
        std::to_string(value), DType::kF32, {},
        {reinterpret_cast<const uint8_t*>(&value), sizeof value})));
  }
  StringSink file;
  Must(WriteSafetensors(written, file));
  const TempFolder folder;
  const std::string path = folder.Write("m.safetensors", file.contents());
  const Model model = Must(Open(path));
  std::vector<Tensor> tensors(model.tensors().begin(), model.tensors().end());
  tensors.push_back(tensors[2]);

  const uint64_t before = GetMapCounts().mapped;
  std::vector<Buffer> views = Must(ReadAll(tensors, {.map = true}));
  EXPECT_EQ(GetMapCounts().mapped - before, 4);
  EXPECT_EQ(views[1].data(), views[0].data() + 4);
  views[0] = {};
  views[2].as<float>()[0] = 7;
  EXPECT_EQ(views[1].as<float>()[0], 2);
  EXPECT_EQ(views[3].as<float>()[0], 3);

  std::filesystem::resize_file(path, file.contents().size() - 1);
  EXPECT_EQ(RuleId(ReadAll(tensors, {.map = true}).status()), "truncated");
}

TEST(ReadAllTest, NamesTheNeighbourThatIsDamagedOrCutOff) {
  const absl::Status damaged =
      ReadAll(Must(OpenString(SmallTensors(300))).tensors()).status();
  EXPECT_THAT(damaged.message(),
              AllOf(HasSubstr("tensor \"300\""), HasSubstr("[bad-crc]")));

  const TempFolder folder;
  const std::string path = folder.Write("m.pt", SmallTensors());
  const Model model = Must(Open(path));
  std::filesystem::resize_file(path, *model.tensors()[300].file_offset() + 1);
  EXPECT_THAT(ReadAll(model.tensors()).status().message(),
              AllOf(HasSubstr("tensor \"300\""), HasSubstr("[truncated]")));
}

TEST(ReadAllIntoTest, ConvertsAndVerifies) {
  const Model model = Must(OpenString(Checkpoint("plain")));
  const Tensor tensors[] = {Must(model.Find("first")),
                            Must(model.Find("last"))};
  const DType dtypes[] = {DType::kI16, DType::kF64};
  const Memory out({2, 8});
  Must(ReadAllInto(tensors, out.spans, {.dtypes = dtypes}));
  EXPECT_EQ(AsText(out.spans[0]), Pack<int16_t>({1}));
  EXPECT_EQ(AsText(out.spans[1]), Pack<double>({5}));

  const Tensor damaged[] = {Must(model.Find("plain"))};
  EXPECT_EQ(RuleId(ReadAllInto(damaged, Memory({4 * kSide * kSide}).spans)),
            "bad-crc");
}

TEST(ReadAllIntoTest, WritesNothingUnlessEveryDestinationFits) {
  const Model model = Must(OpenString(Checkpoint()));
  const Tensor tensors[] = {Must(model.Find("first")),
                            Must(model.Find("last"))};
  for (const std::vector<size_t>& sizes :
       {std::vector<size_t>{4}, {4, 3}, {4, 5}, {4, 4, 4}}) {
    const Memory out(sizes);
    EXPECT_TRUE(absl::IsInvalidArgument(ReadAllInto(tensors, out.spans)));
    EXPECT_EQ(AsText(out.spans[0]), Pack<float>({0}));
  }
}

}  // namespace
}  // namespace tensorgate::test
