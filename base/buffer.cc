#include "tensorgate/buffer.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "absl/base/config.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/huge_pages.h"
#include "base/prefault.h"
#include "base/rules/common.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

constexpr size_t kCacheLine = 64;

// The hole that glibc's aligned allocation leaves is too small for the next one
// of the same size, so a heap grows with each file. Small buffers are padded
// instead, except where that would hide an overflow from the sanitizer.
#ifdef ABSL_HAVE_ADDRESS_SANITIZER
constexpr bool kPads = false;
#else
constexpr bool kPads = true;
#endif

void* AllocateWithRoomToAlign(size_t size) {
  const bool huge = size >= kHugePageBytes;
  if (kPads && !huge) return std::malloc(size + kCacheLine);
  void* base = nullptr;
  if (posix_memalign(&base, huge ? kHugePageBytes : kCacheLine,
                     std::max<size_t>(size, 1)) != 0)
    return nullptr;
  if (huge) ChoosePages(base, size);
  return base;
}

}  // namespace

absl::StatusOr<Buffer> Buffer::Allocate(uint64_t size) {
  // Beyond any address space; sanitizers abort on such a request.
  constexpr uint64_t kImpossible = uint64_t{1} << 40;
  if (size >= kImpossible) {
    return Fault(rules::kOutOfMemory,
                 absl::StrCat(HumanBytes(size), " is too large to allocate"));
  }
  void* base = AllocateWithRoomToAlign(size);
  if (base == nullptr) {
    return Fault(rules::kOutOfMemory,
                 absl::StrCat("cannot allocate ", HumanBytes(size)));
  }
  const size_t padding = -reinterpret_cast<uintptr_t>(base) % kCacheLine;
  const Release release{[](void* memory, size_t) { std::free(memory); }, size};
  return Buffer(Owner(base, release),
                {static_cast<uint8_t*>(base) + padding, size},
                /*mapped=*/false);
}

}  // namespace tensorgate
