// Fails each allocation in turn, and with it all later ones, as when memory has
// run out.
#include <sys/resource.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <set>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tensorgate/c_api.h"
#include "tests/support/support.h"

namespace {

std::atomic<int64_t> allocations_left = INT64_MAX;

}  // namespace

void* operator new(size_t size) {
  void* memory = allocations_left-- > 0 ? std::malloc(size + 1) : nullptr;
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept {
  std::free(memory);
}

namespace tensorgate::test {
namespace {

// Returns how many attempts failed before one had enough memory. `step` thins
// them out.
template <typename Call>
int64_t CountFailures(int64_t step, Call call) {
  for (int64_t allowed = 0;; allowed += step) {
    allocations_left = allowed;
    tensorgate_error* error = call();
    const bool ran_out = allocations_left.exchange(INT64_MAX) < 0;
    if (!ran_out) {
      EXPECT_STREQ(tensorgate_error_message(error), "");
      return allowed / step;
    }
    EXPECT_THAT(
        tensorgate_error_rule(error),
        testing::AnyOf(testing::StrEq("out-of-memory"), testing::StrEq("")));
    EXPECT_TRUE(error == nullptr ||
                tensorgate_error_code(error) == TENSORGATE_RESOURCE_EXHAUSTED);
    tensorgate_error_free(error);
  }
}

class AllocationTest : public testing::TestWithParam<const char*> {
 protected:
  // The library's frames run no destructors, so each failure may leave a
  // descriptor open.
  static void SetUpTestSuite() {
    rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
};

TEST_P(AllocationTest, AFailureIsAnErrorAndLeavesTheModelUsable) {
  const char* path = GetParam();
  EXPECT_GT(CountFailures(5,
                          [&] {
                            tensorgate_report* report = nullptr;
                            tensorgate_error* error =
                                tensorgate_check(path, nullptr, &report);
                            tensorgate_report_free(report);
                            return error;
                          }),
            0);
  tensorgate_model* model = nullptr;
  EXPECT_GT(CountFailures(3,
                          [&] {
                            tensorgate_model_free(model);
                            return tensorgate_open(path, nullptr, &model);
                          }),
            0);
  const char* json = nullptr;
  CountFailures(1, [&] { return tensorgate_model_metadata(model, &json); });
  tensorgate_tensor tensor{sizeof tensor};
  ASSERT_EQ(tensorgate_model_tensor(model, 0, &tensor), nullptr);
  std::vector<double> values(tensor.element_count);
  CountFailures(1, [&] {
    return tensorgate_model_read(model, 0, "F64", values.data(),
                                 8 * values.size());
  });
  const TempFolder folder;
  const std::string out = folder / "out.safetensors";
  const tensorgate_convert_options options{.struct_size = sizeof options,
                                           .no_sync = 1};
  EXPECT_GT(CountFailures(1,
                          [&] {
                            return tensorgate_model_convert(model, out.c_str(),
                                                            &options);
                          }),
            0);
  EXPECT_THAT(folder.List(), testing::Contains("out.safetensors"));
  tensorgate_model_free(model);
}

TEST_F(AllocationTest, NoFormatAbortsOrHangs) {
  std::set<std::string> extensions;
  for (const Seed& seed : Seeds("ok.")) {
    if (!extensions.insert(seed.name.substr(seed.name.rfind('.'))).second)
      continue;
    EXPECT_GT(CountFailures(7,
                            [&] {
                              tensorgate_report* report = nullptr;
                              tensorgate_error* error = tensorgate_check_bytes(
                                  seed.name.c_str(), seed.bytes.data(),
                                  seed.bytes.size(), nullptr, &report);
                              tensorgate_report_free(report);
                              return error;
                            }),
              0)
        << seed.name;
  }
}

INSTANTIATE_TEST_SUITE_P(
    Formats, AllocationTest,
    testing::Values("corpus/safetensors/ok.small.safetensors",
                    "corpus/torch/ok.training.ckpt",
                    "corpus/torch/deflated-storage.rezipped.pt",
                    "corpus/torch/ok.wrapped.zip"));

}  // namespace
}  // namespace tensorgate::test
