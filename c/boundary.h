// What every function of the C interface passes through.
#ifndef TENSORGATE_C_BOUNDARY_H_
#define TENSORGATE_C_BOUNDARY_H_

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "tensorgate/c_api.h"

#define TENSORGATE_TRY(expression) \
  if (absl::Status failure = (expression); !failure.ok()) return failure

namespace tensorgate::c {

// Turns the failure of `work`, or an exception, into an error.
tensorgate_error* Guarded(absl::FunctionRef<absl::Status()> work) noexcept;

struct Argument {
  std::string_view name;
  const void* pointer;
};
absl::Status RequireAll(std::initializer_list<Argument> arguments);
absl::Status CheckIndex(size_t index, size_t count, std::string_view what);

// `known` is the size of the struct in this release. An option that we do not
// know may be one that restricts, so it must be zero.
absl::Status CheckOptionsSize(const void* options, size_t known);
absl::Status CheckStructSize(const void* result);

// Takes as much as the caller's release has.
template <typename Options>
absl::Status CopyIn(const Options* given, Options& options) {
  options = {};
  if (given == nullptr) return absl::OkStatus();
  TENSORGATE_TRY(CheckOptionsSize(given, sizeof options));
  std::memcpy(&options, given, std::min(given->struct_size, sizeof options));
  return absl::OkStatus();
}

// Fills as much as both releases have.
template <typename Result>
absl::Status CopyOut(Result result, Result* out) {
  TENSORGATE_TRY(CheckStructSize(out));
  result.struct_size = out->struct_size;
  std::memcpy(out, &result, std::min(out->struct_size, sizeof result));
  return absl::OkStatus();
}

}  // namespace tensorgate::c

#endif  // TENSORGATE_C_BOUNDARY_H_
