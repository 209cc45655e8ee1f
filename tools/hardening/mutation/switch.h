// tools/mutate puts this before each file that has mutants, in its own copy of
// the checkout. A mutated expression is still evaluated, once, and only its
// value is replaced. So a run with no mutant on can record which ones would
// have made a difference.
#ifndef TENSORGATE_TOOLS_HARDENING_MUTATION_SWITCH_H_
#define TENSORGATE_TOOLS_HARDENING_MUTATION_SWITCH_H_

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <type_traits>

namespace mutation {

// One byte for each mutant, shared with every process of a test.
inline char* MapRecord() {
  const char* path = std::getenv("MUTANT_RECORD");
  if (path == nullptr) return nullptr;
  const int file = open(path, O_RDWR);
  void* record = mmap(nullptr, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE,
                      MAP_SHARED, file, 0);
  if (record == MAP_FAILED) std::abort();
  close(file);
  return static_cast<char*>(record);
}

inline int ActiveNumber() {
  const char* number = std::getenv("MUTANT");
  return number == nullptr ? 0 : std::atoi(number);
}

// These are set before main(), and so before the command line's sandbox closes.
inline char* const record = MapRecord();
inline const int active = ActiveNumber();

constexpr bool Choose(int number, bool mutated, bool original) {
  if (std::is_constant_evaluated() || mutated == original) return original;
  if (record != nullptr) record[number] = 1;
  return number == active ? mutated : original;
}

// Whether `a < b` with a value between them. Types that cannot count have none.
template <typename A, typename B>
constexpr bool LessByTwo(const A& a, const B& b) {
  if constexpr (requires { a < b - 1; }) {
    // `a + 1` would wrap for a bound such as UINT32_MAX.
    return a < b && a < b - 1;
  } else if constexpr (std::is_enum_v<A>) {
    return static_cast<long>(a) + 1 < static_cast<long>(b);
  } else {
    return false;
  }
}

// `a < b`, which the mutant makes false for its first value or, if `wider`,
// true for one more.
template <typename A, typename B>
constexpr bool Less(int number, bool wider, const A& a, const B& b) {
  return Choose(number, wider ? a <= b : LessByTwo(a, b), a < b);
}

template <typename A, typename B>
constexpr bool Greater(int number, bool wider, const A& a, const B& b) {
  return Less(number, wider, b, a);
}

template <typename A, typename B>
constexpr bool AtMost(int number, bool wider, const A& a, const B& b) {
  return Choose(number, wider ? !LessByTwo(b, a) : a < b, a <= b);
}

template <typename A, typename B>
constexpr bool AtLeast(int number, bool wider, const A& a, const B& b) {
  return AtMost(number, wider, b, a);
}

template <typename Status>
Status Succeed(int number, Status status) {
  return Choose(number, true, status.ok()) ? Status() : status;
}

}  // namespace mutation

#endif  // TENSORGATE_TOOLS_HARDENING_MUTATION_SWITCH_H_
