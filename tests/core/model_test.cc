// Models on real files: descriptors, mappings, threads and faults.
#include <fcntl.h>
#include <sys/stat.h>

#include <atomic>
#include <filesystem>
#include <thread>

#include "absl/strings/str_cat.h"
#include "base/work.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "io/descriptor.h"
#include "io/file_source.h"
#include "io/real_path.h"
#include "io/system_calls.h"
#include "tensorgate/read_all.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

// `shift` moves the payload off its alignment.
std::string TwoTensors(float first = 1, size_t shift = 0) {
  std::string header =
      R"({"__metadata__":{"k":"v"},"w":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]},)"
      R"("n":{"dtype":"I16","shape":[],"data_offsets":[8,10]}})";
  header.append(-header.size() % 8 + shift, ' ');
  return SafetensorsFile(header,
                         Pack<float>({first, 2}) + Pack<int16_t>({-300}));
}

ptrdiff_t OpenDescriptors() {
  return std::distance(fs::directory_iterator("/proc/self/fd"), {});
}

class ModelTest : public testing::Test {
 protected:
  ~ModelTest() override { System() = real_calls; }

  const SystemCalls real_calls = System();
  TempFolder folder;
  const std::string path = folder.Write("m.safetensors", TwoTensors());
};

TEST_F(ModelTest, DescribesItsTensors) {
  const Model model = Must(Open(path));
  EXPECT_EQ(model.path(), path);
  EXPECT_EQ(model.format(), "safetensors");
  EXPECT_EQ(ToJson(model.metadata()), R"({"k":"v"})");
  ASSERT_EQ(model.tensors().size(), 2);
  EXPECT_EQ(absl::StrCat(model.tensors()[0], "; ", model.tensors()[1]),
            R"("w" F32 [1, 2]; "n" I16 [])");
  const Tensor n = Must(model.Find("n"));
  EXPECT_EQ(n.num_elements(), 1);
  EXPECT_EQ(n.byte_length(), 2);
  EXPECT_EQ(n.storage_offset(), 8);
  EXPECT_EQ(n.file_offset(), fs::file_size(path) - 2);
  EXPECT_EQ(model.Find("x").status().code(), absl::StatusCode::kNotFound);
}

TEST_F(ModelTest, OpeningReadsNoPayload) {
  const std::string big = folder.Write(
      "big.safetensors",
      SafetensorsFile(
          R"({"a":{"dtype":"U8","shape":[1000000],"data_offsets":[0,1000000]}})",
          std::string(1000000, 'x')));
  static size_t bytes_read = 0;
  System().pread = [](int file, void* out, size_t length, off_t offset) {
    return bytes_read += length, pread(file, out, length, offset);
  };
  Must(Open(big));
  EXPECT_GT(bytes_read, 0);
  EXPECT_LT(bytes_read, 20000);
}

TEST_F(ModelTest, TypedReadsRefuseWhatDoesNotFit) {
  const Model model = Must(Open(path));
  const Tensor n = Must(model.Find("n"));
  const TypedBuffer<float> floats = Must(Must(model.Find("w")).ReadF32());
  EXPECT_THAT(floats.values(), ElementsAre(1, 2));
  EXPECT_THAT(n.ReadF32().status().message(),
              HasSubstr("tensor \"n\": is I16, not F32"));
  EXPECT_FALSE(n.MapF32().ok());
  EXPECT_THAT(ReadValues<double>(n, DType::kF64), ElementsAre(-300));
  EXPECT_THAT(n.ReadAs(DType::kI8).status().message(),
              HasSubstr("m.safetensors: tensor \"n\": the value -300"));
  uint8_t bytes[3] = {};
  EXPECT_TRUE(absl::IsInvalidArgument(n.ReadInto(bytes)));
  Must(n.ReadInto({bytes, 2}));
  EXPECT_THAT(bytes, ElementsAre(0xD4, 0xFE, 0));
}

TEST_F(ModelTest, ReplacingTheFileChangesNothing) {
  const Model model = Must(Open(path));
  fs::rename(folder.Write("other", TwoTensors(99)), path);
  EXPECT_THAT(ReadValues<float>(Must(model.Find("w")), DType::kF32),
              ElementsAre(1, 2));
}

TEST_F(ModelTest, TruncatingTheFileIsAnErrorNotASignal) {
  const Tensor w = Must(Must(Open(path)).Find("w"));
  fs::resize_file(path, 20);
  EXPECT_EQ(RuleId(w.Read().status()), "truncated");
  EXPECT_EQ(RuleId(w.Map().status()), "truncated");
}

TEST_F(ModelTest, MapIsCopyOnWriteOrACopyAndSaysWhich) {
  const MapCounts before = GetMapCounts();
  TypedBuffer<float> view = Must(Must(Must(Open(path)).Find("w")).MapF32());
  EXPECT_TRUE(view.mapped());
  view.values()[0] = 7;
  EXPECT_EQ(ReadFile(path), TwoTensors());
  const TypedBuffer<float> copy =
      Must(Must(Must(Open(folder.Write("odd", TwoTensors(1, 2)))).Find("w"))
               .MapF32());
  EXPECT_FALSE(copy.mapped());
  EXPECT_THAT(copy.values(), ElementsAre(1, 2));
  EXPECT_EQ(GetMapCounts().mapped, before.mapped + 1);
  EXPECT_EQ(GetMapCounts().copied, before.copied + 1);
}

TEST_F(ModelTest, CloseIsIdempotentAndBuffersOutliveIt) {
  const ptrdiff_t before = OpenDescriptors();
  Model model = Must(Open(path));
  const Tensor w = Must(model.Find("w"));
  const Buffer view = Must(w.Map());
  const Buffer copy = Must(w.Read());
  EXPECT_EQ(OpenDescriptors(), before + 1);
  model.Close();
  model.Close();
  EXPECT_EQ(OpenDescriptors(), before);
  EXPECT_TRUE(absl::IsFailedPrecondition(w.Read().status()));
  EXPECT_TRUE(absl::IsFailedPrecondition(w.Map().status()));
  EXPECT_THAT(view.as<float>(), ElementsAre(1, 2));
  EXPECT_THAT(copy.as<float>(), ElementsAre(1, 2));
}

TEST_F(ModelTest, TensorsAndReadersKeepTheDescriptorAlive) {
  const ptrdiff_t before = OpenDescriptors();
  {
    const Tensor renamed =
        Must(Must(Open(path)).Find("n")).WithName("a").WithName("b");
    EXPECT_EQ(renamed.name(), "b");
    const TensorReader reader = renamed.reader();
    EXPECT_EQ(Must(reader()).as<int16_t>()[0], -300);
    EXPECT_EQ(OpenDescriptors(), before + 1);
  }
  EXPECT_EQ(OpenDescriptors(), before);
}

TEST_F(ModelTest, ThreadsReadAtOnceAndSeeCloseCleanly) {
  Model model = Must(Open(path));
  std::atomic<int> good_reads = 0;
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&] {
      absl::StatusOr<Buffer> read;
      for (; (read = model.tensors()[0].Read()).ok(); ++good_reads)
        EXPECT_EQ(read->as<float>()[1], 2);
      EXPECT_TRUE(absl::IsFailedPrecondition(read.status())) << read.status();
    });
  }
  while (good_reads < 2000) std::this_thread::yield();
  model.Close();
}

ssize_t ReadOneByteOrBeInterrupted(int file, void* out, size_t /*length*/,
                                   off_t offset) {
  static int calls = 0;
  return ++calls % 2 == 0 ? (errno = EINTR, -1) : pread(file, out, 1, offset);
}

TEST_F(ModelTest, ShortAndInterruptedReadsAreRetried) {
  System().pread = ReadOneByteOrBeInterrupted;
  EXPECT_THAT(ReadValues<float>(Must(Must(Open(path)).Find("w")), DType::kF32),
              ElementsAre(1, 2));
}

TEST_F(ModelTest, ShortAndInterruptedReadsAreChargedOnce) {
  System().pread = ReadOneByteOrBeInterrupted;
  const Descriptor file(open(path.c_str(), O_RDONLY));
  uint8_t bytes[16];
  const absl::Status status = Metered([&] {
    EarnWork(sizeof(bytes) + kWorkPerRead);
    return ReadFully(file.get(), 0, bytes);
  });
  EXPECT_EQ(status, absl::OkStatus());
  EXPECT_EQ(AsText(bytes), TwoTensors().substr(0, sizeof(bytes)));
}

TEST_F(ModelTest, InterruptedLookupsAreRetried) {
  const std::string link = folder / "link";
  ASSERT_EQ(symlink(path.c_str(), link.c_str()), 0);
  const std::string real_path = Must(RealPath(path));
  thread_local int calls = 0;
  System().fstatat = [](int at, const char* name, struct stat* out, int flags) {
    return ++calls % 2 == 1 ? (errno = EINTR, -1)
                            : fstatat(at, name, out, flags);
  };
  System().readlink = [](const char* name, char* out, size_t size) -> ssize_t {
    return ++calls % 2 == 1 ? (errno = EINTR, -1) : readlink(name, out, size);
  };
  System().readdir = [](DIR* stream) -> dirent* {
    if (++calls % 2 == 0) return readdir(stream);
    errno = EINTR;
    return nullptr;
  };
  EXPECT_EQ(Check(folder / "").verdict(), Verdict::kOk);
  EXPECT_EQ(Must(RealPath(link)), real_path);
  EXPECT_TRUE(StampAt(link).has_value());
  EXPECT_EQ(Must(Open(link)).tensors().size(), 2);
}

TEST_F(ModelTest, ReadAllConvertsMapsAndStops) {
  const Model model = Must(Open(path));
  const DType dtypes[] = {DType::kF32, DType::kI32};
  const std::vector<Buffer> buffers =
      Must(ReadAll(model.tensors(), {.dtypes = dtypes, .map = true}));
  EXPECT_EQ(AsText(buffers[0].bytes()), Pack<float>({1, 2}));
  EXPECT_TRUE(buffers[0].mapped());
  EXPECT_EQ(AsText(buffers[1].bytes()), Pack<int32_t>({-300}));
  EXPECT_FALSE(buffers[1].mapped());

  EXPECT_TRUE(Must(ReadAll({})).empty());
  EXPECT_TRUE(absl::IsInvalidArgument(
      ReadAll(model.tensors().first(1), {.dtypes = dtypes}).status()));
  const std::atomic<bool> cancel = true;
  EXPECT_TRUE(absl::IsCancelled(
      ReadAll(model.tensors(), {.cancel = &cancel}).status()));
}

TEST_F(ModelTest, WhatIsNotARegularFileIsRefusedWithoutBlocking) {
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  EXPECT_EQ(RuleId(Open(folder / "pipe").status()), "not-regular-file");
  EXPECT_EQ(RuleId(Open(folder / "").status()), "not-regular-file");
  const absl::Status missing = Open(folder / "absent").status();
  EXPECT_TRUE(absl::IsNotFound(missing));
  EXPECT_EQ(RuleId(missing), "io-error");
}

}  // namespace

}  // namespace tensorgate::test
