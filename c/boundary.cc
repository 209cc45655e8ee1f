#include "c/boundary.h"

#include <pthread.h>

#include <exception>
#include <new>
#include <span>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "c/thread_variables.h"
#include "tensorgate/tensorgate.h"

// NOLINTNEXTLINE(readability-identifier-naming)
struct tensorgate_error {
  int code;
  std::string message;
  std::string rule;
};

namespace tensorgate::c {
namespace {

// These two take no memory, and only their addresses are used.
char out_of_memory;
char other_exception;

tensorgate_error* AsError(char& marker) {
  return reinterpret_cast<tensorgate_error*>(&marker);
}

size_t SizeOf(const void* tagged) {
  size_t size = 0;
  std::memcpy(&size, tagged, sizeof size);
  return size;
}

}  // namespace

tensorgate_error* Guarded(absl::FunctionRef<absl::Status()> work) noexcept {
  if (!SetUpThreadVariables()) return AsError(out_of_memory);
  // Cancelling a thread unwinds it, which nothing may catch.
  int state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
  const absl::Cleanup restore = [state] {
    pthread_setcancelstate(state, nullptr);
  };
  try {
    const absl::Status status = work();
    if (status.ok()) return nullptr;
    const Rule* rule = RuleOf(status);
    return new tensorgate_error{status.raw_code(),
                                std::string(status.message()),
                                std::string(rule != nullptr ? rule->id : "")};
  } catch (const std::bad_alloc&) {
    return AsError(out_of_memory);
  } catch (...) {
    return AsError(other_exception);
  }
}

absl::Status RequireAll(std::initializer_list<Argument> arguments) {
  for (const auto& [name, pointer] : arguments) {
    if (pointer == nullptr)
      return absl::InvalidArgumentError(absl::StrCat("`", name, "` is NULL"));
  }
  return absl::OkStatus();
}

absl::Status CheckIndex(size_t index, size_t count, std::string_view what) {
  if (index < count) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("index ", index, " is beyond the ", Count(count, what)));
}

absl::Status CheckStructSize(const void* result) {
  constexpr size_t kLargest = 4096;
  TENSORGATE_TRY(RequireAll({{"the struct", result}}));
  const size_t size = SizeOf(result);
  if (size >= sizeof size && size <= kLargest && size % alignof(void*) == 0)
    return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "`struct_size` is ", size, "; set it to the sizeof of the struct"));
}

absl::Status CheckOptionsSize(const void* options, size_t known) {
  TENSORGATE_TRY(CheckStructSize(options));
  const std::span bytes(static_cast<const char*>(options), SizeOf(options));
  if (std::ranges::all_of(bytes.subspan(std::min(known, bytes.size())),
                          [](char byte) { return byte == 0; }))
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("an option is set that version ", kVersion, " lacks"));
}

}  // namespace tensorgate::c

using tensorgate::c::AsError;
using tensorgate::c::other_exception;
using tensorgate::c::out_of_memory;

const char* tensorgate_version() { return tensorgate::kVersion; }

int tensorgate_error_code(const tensorgate_error* error) {
  if (error == AsError(out_of_memory)) return TENSORGATE_RESOURCE_EXHAUSTED;
  if (error == AsError(other_exception))
    return static_cast<int>(absl::StatusCode::kUnknown);
  return error == nullptr ? 0 : error->code;
}

const char* tensorgate_error_message(const tensorgate_error* error) {
  if (error == AsError(out_of_memory)) return "out of memory [out-of-memory]";
  if (error == AsError(other_exception))
    return "a callback or the C++ runtime has thrown an exception";
  return error == nullptr ? "" : error->message.c_str();
}

const char* tensorgate_error_rule(const tensorgate_error* error) {
  if (error == AsError(out_of_memory)) return "out-of-memory";
  if (error == AsError(other_exception) || error == nullptr) return "";
  return error->rule.c_str();
}

void tensorgate_error_free(tensorgate_error* error) {
  if (error != AsError(out_of_memory) && error != AsError(other_exception))
    delete error;
}
