// A C++17 program that has an Abseil of its own, and uses the C interface.
#include <cstdio>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tensorgate/c_api.h"

#ifdef EXPECTED_ABSEIL
static_assert(ABSL_LTS_RELEASE_VERSION == EXPECTED_ABSEIL);
#endif

int main(int /*argc*/, char** argv) {
  tensorgate_report* report = nullptr;
  tensorgate_model* model = nullptr;
  tensorgate_error_free(tensorgate_check(argv[1], nullptr, &report));
  tensorgate_error* error = tensorgate_open("absent", nullptr, &model);
  absl::flat_hash_map<int, absl::Status> own;
  own[tensorgate_report_verdict(report)] =
      absl::NotFoundError(absl::StrCat("rule ", tensorgate_error_rule(error)));
  tensorgate_error_free(error);
  tensorgate_report_free(report);
  std::puts(own[TENSORGATE_OK].ToString().c_str());
}
