// What the threads of one call share: memory, cancellation and failures.
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <functional>
#include <map>
#include <new>
#include <string>
#include <thread>

#include "base/ambient.h"
#include "base/budget.h"
#include "base/memory_lease.h"
#include "base/parallel.h"
#include "base/work.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tensorgate/tensorgate.h"
#include "tests/costs/counted.h"
#include "tests/onnx/proto_builder.h"
#include "tests/torch/checkpoints.h"

namespace tensorgate::test {
namespace {

TEST(MemoryLeaseTest, LargeTasksTakeTurnsAtAnyThreadCount) {
  constexpr Limits kLimits{.max_memory_bytes = 64 << 20};
  std::atomic<int> holders = 0;
  WithMemoryLimit(kLimits.max_memory_bytes, [&] {
    Must(ParallelFor(64, 8, [&](size_t) {
      Budget budget(kLimits);
      absl::Status charged = budget.Charge(60 << 20, "a model");
      EXPECT_EQ(++holders, 1);
      // Gives the others the chance to get in.
      for (int i = 0; i < 100; ++i) std::this_thread::yield();
      // A task's own tasks never wait for it.
      charged.Update(ParallelFor(3, 3, [](size_t) {
        TakeMemory(20 << 20);
        return absl::OkStatus();
      }));
      --holders;
      return charged;
    }));
  });
}

TEST(MemoryLeaseTest, SmallTasksRunTogether) {
  std::atomic<int> arrived = 0;
  WithMemoryLimit(64 << 20, [&] {
    Must(ParallelFor(4, 4, [&](size_t) {
      TakeMemory(2 << 20);
      for (++arrived; arrived < 4;) std::this_thread::yield();
      return absl::OkStatus();
    }));
  });
  EXPECT_EQ(arrived, 4);
}

TEST(HelperTest, AFailedAllocationReachesTheCaller) {
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<bool> thrown = false;
  const auto task = [&](size_t) {
    if (std::this_thread::get_id() != caller) {
      thrown = true;
      throw std::bad_alloc();
    }
    while (!thrown) std::this_thread::yield();
    return absl::OkStatus();
  };
  EXPECT_THROW(ParallelFor(2, 2, task).IgnoreError(), std::bad_alloc);
}

TEST(PipelineTest, AFailedAllocationLeavesNoThreadWaiting) {
  const PipelineTask tasks[] = {{0}, {0}, {1}, {2}, {3}};
  const auto pass = [](size_t) { return absl::OkStatus(); };
  const auto fail = [](size_t index) {
    if (index == 1) throw std::bad_alloc();
    return absl::OkStatus();
  };
  EXPECT_THROW(RunPipeline(tasks, 1, 4, fail, pass).IgnoreError(),
               std::bad_alloc);
  EXPECT_THROW(RunPipeline(tasks, 1, 4, pass, fail).IgnoreError(),
               std::bad_alloc);
}

TEST(PipelineTest, RunsLaterBatchesWhileOneIsDelivered) {
  const PipelineTask tasks[] = {{0}, {1}, {2}, {3}};
  std::atomic<size_t> ran = 0;
  Must(RunPipeline(
      tasks, 3, 2,
      [&](size_t) {
        ++ran;
        return absl::OkStatus();
      },
      [&](size_t batch) {
        const size_t allowed = std::min<size_t>(batch + 3, 4);
        while (ran < allowed) std::this_thread::yield();
        EXPECT_EQ(ran, allowed);
        return absl::OkStatus();
      }));
}

TEST(CancelTest, EveryCallStopsWithinAFewReads) {
  const TempFolder folder;
  constexpr int64_t kSize = 4 << 20;
  opcodes::Values views;
  for (int64_t i = 0; i < 40; ++i)
    views.push_back(ByteView(kSize, i, {kSize / 2}, {1}));
  const std::string path =
      folder.Write("m.pt", opcodes::Zip(opcodes::List(views),
                                        {{"data/0", std::string(kSize, 'x')}}));
  const Model model = Must(Open(path, {.threads = 1}));
  const std::map<std::string, std::function<bool()>> is_cancelled = {
      {"open", [&] { return absl::IsCancelled(Open(path).status()); }},
      {"check",
       [&] {
         const Report report =
             Check(path, {.open = {.threads = 1}, .values = true});
         return std::ranges::count(RuleIds(report.files.at(0)), "cancelled") >
                0;
       }},
      {"read",
       [&] { return absl::IsCancelled(ReadAll(model.tensors()).status()); }},
      {"diff",
       [&] {
         return absl::IsCancelled(Diff(model, model, {.threads = 1}).status());
       }},
      {"convert",
       [&] {
         return absl::IsCancelled(Convert(model, folder / "out.safetensors",
                                          {.write = {.sync = false}}));
       }},
  };
  for (const auto& [name, call] : is_cancelled) {
    EXPECT_FALSE(call()) << name;
    const uint64_t reads = Counted([&] { call(); }).reads;
    std::filesystem::remove(folder / "out.safetensors");
    for (uint64_t at = 0; at < reads; at += 1 + at / 2) {
      std::atomic<bool> cancel = false;
      const auto run = [&] {
        RunCancellable(&cancel, [&] {
          EXPECT_TRUE(call() || at + 1 == reads) << name << " at " << at;
        });
      };
      EXPECT_LE(Counted(run, [&](uint64_t read) { cancel = read >= at; }).reads,
                at + 1)
          << name;
      EXPECT_THAT(folder.List(), testing::ElementsAre("m.pt"));
    }
  }
}

TEST(PollingTest, AsksOnTheCallersThreadUntilToldToStop) {
  const TempFolder folder;
  const std::string path = folder.Write(
      "m.pt", opcodes::Zip(ByteView(4, 0, {4}, {1}), {{"data/0", "abcd"}}));
  const std::thread::id caller = std::this_thread::get_id();
  int asked = 0;
  bool is_asking = false;
  const auto should_stop = [&] {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    EXPECT_EQ(CurrentWork().spent, 0);
    is_asking = true;
    EXPECT_TRUE(Open(path).ok());
    is_asking = false;
    return ++asked == 2;
  };
  const auto open = [&] {
    RunPolling(should_stop,
               [&] { EXPECT_TRUE(absl::IsCancelled(Open(path).status())); });
  };
  Counted(open, [&](uint64_t) {
    if (!is_asking) std::this_thread::sleep_for(kPollingPeriod);
  });
  EXPECT_EQ(asked, 2);
  EXPECT_TRUE(Open(path).ok());
}

// Each of these would wait for ever if the caller's thread did not ask.
TEST(PollingTest, AsksWhileItWaitsForAHelper) {
  const auto until_cancelled = [](size_t = 0) {
    while (CheckNotCancelled().ok()) std::this_thread::yield();
    return CheckNotCancelled();
  };
  const auto stop = [] { return true; };
  RunPolling(stop, [&] {
    EXPECT_TRUE(RunOnLargeStack([&] { until_cancelled().IgnoreError(); }));
  });
  RunPolling(stop, [&] {
    const PipelineTask tasks[] = {{0}, {1}};
    EXPECT_TRUE(absl::IsCancelled(
        RunPipeline(tasks, 2, 2, until_cancelled, until_cancelled)));
  });
  RunPolling(stop, [&] {
    RunPolling([] { return false; },
               [&] { EXPECT_TRUE(absl::IsCancelled(until_cancelled())); });
  });
}

// Whether `has_failed` returns true in a child that is forked while this thread
// waits for a helper, and false in the parent. The helper must call `hold`,
// and so must this thread if it could otherwise take all the tasks.
bool FailsOnlyInAChild(
    absl::FunctionRef<bool(absl::FunctionRef<void()> hold)> has_failed) {
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<pid_t> child = -1;
  std::atomic<bool> is_held = false;
  const auto hold = [&] {
    const bool is_helper = std::this_thread::get_id() != caller;
    if (is_helper) is_held = true;
    while (is_helper ? child == -1 : !is_held) std::this_thread::yield();
  };
  bool failed = false;
  RunPolling(
      [&] {
        if (is_held && child == -1) child = fork();
        return false;
      },
      [&] { failed = has_failed(hold); });
  if (child == 0) _exit(failed ? 7 : 1);
  int outcome = 0;
  waitpid(child, &outcome, 0);
  return !failed && WEXITSTATUS(outcome) == 7;
}

TEST(PollingTest, AForkedChildDoesNotGoOnWithoutItsHelper) {
#ifdef TENSORGATE_SANITIZER
  GTEST_SKIP() << "the sanitizers keep their own list of threads";
#endif
  EXPECT_TRUE(FailsOnlyInAChild([](absl::FunctionRef<void()> hold) {
    const bool ran = RunOnLargeStack(hold);
    const bool goes_on = CheckNotCancelled().ok();
    EXPECT_EQ(ran, goes_on);
    return !ran && !goes_on;
  }));
}

TEST(PollingTest, AForkedChildDoesNotPassOverALostTask) {
#ifdef TENSORGATE_SANITIZER
  GTEST_SKIP() << "the sanitizers keep their own list of threads";
#endif
  EXPECT_TRUE(FailsOnlyInAChild([](absl::FunctionRef<void()> hold) {
    return absl::IsCancelled(ParallelFor(2, 2, [&](size_t) {
      hold();
      return absl::OkStatus();
    }));
  }));

  const TempFolder folder;
  for (int i = 0; i < 32; ++i)
    folder.Write(absl::StrCat(i, ".safetensors"), SafetensorsFile("{}", ""));
  Report report;
  const auto check = [&] {
    report = Check(folder / "", {.open = {.threads = 2}});
  };
  // In the last pass over the files, with several of them still to come.
  const uint64_t late_read = Counted(check).reads * 7 / 8;
  EXPECT_TRUE(FailsOnlyInAChild([&](absl::FunctionRef<void()> hold) {
    Counted(check, [&](uint64_t number) {
      if (number >= late_read) hold();
    });
    return !report.ok();
  }));
}

// The unoptimized frames of a sanitizer's build are several times as large.
#ifdef TENSORGATE_SANITIZER
constexpr size_t kSmallStackBytes = 1 << 20;
#else
constexpr size_t kSmallStackBytes = 128 << 10;
#endif

void OnSmallStack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kSmallStackBytes);
  const auto run = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &work), 0);
  pthread_join(thread, nullptr);
}

std::string Times(int count, std::string_view text) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

std::string DeepOnnx(int branches) {
  std::string graph;
  while (branches-- > 0)
    graph = proto::Branch(absl::StrCat(proto::Len(2, "g"), graph));
  return proto::ModelOf(graph);
}

TEST(SmallStackTest, TheDeepestModelsAreCheckedAndConverted) {
  using opcodes::Raw;
  const TempFolder folder;
  const std::string gguf_array = Raw<uint32_t>(9) + Raw<uint64_t>(1);
  const std::map<std::string, std::string> files = {
      {"shallow.onnx", DeepOnnx(20)},
      {"deep.onnx", DeepOnnx(330)},
      {"groups.onnx", proto::ModelOf("", Times(990, proto::Tag(99, 3)) +
                                             Times(990, proto::Tag(99, 4)))},
      {"tuples.pkl", opcodes::Pickle("N" + Times(990, "\x85"))},
      {"arrays.gguf", "GGUF" + Raw<uint32_t>(3) + Raw<uint64_t>(0) +
                          Raw<uint64_t>(1) + Raw<uint64_t>(1) + "a" +
                          Raw<uint32_t>(9) + Times(990, gguf_array) +
                          Raw<uint32_t>(0) + Raw<uint64_t>(0)},
  };
  for (const auto& [name, bytes] : files) {
    const std::string path = folder.Write(name, bytes);
    OnSmallStack([&] {
      EXPECT_TRUE(Check(path).ok()) << name;
      const std::string out = name == "groups.onnx"     ? "out.onnx"
                              : name.ends_with(".onnx") ? "out.json"
                                                        : "out.safetensors";
      EXPECT_EQ(Convert(Must(Open(path)), folder / out), absl::OkStatus());
    });
  }
}

TEST(SmallStackTest, DeeperTextIsRefused) {
  const std::string npy =
      std::string("\x93NUMPY\1\0\x00\x10", 10) + Times(4096, "(");
  const std::string json = SafetensorsFile(R"({"w":{"x":)" + Times(5000, "["));
  for (const std::string& file : {npy, json})
    OnSmallStack(
        [&] { EXPECT_EQ(Name(CheckString(file).verdict), "invalid"); });
}

}  // namespace
}  // namespace tensorgate::test
