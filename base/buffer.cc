#include "tensorgate/buffer.h"

#include <algorithm>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/huge_pages.h"
#include "base/prefault.h"
#include "base/rules/common.h"
#include "tensorgate/text.h"

namespace tensorgate {

absl::StatusOr<Buffer> Buffer::Allocate(uint64_t size) {
  constexpr size_t kCacheLine = 64;
  // Beyond any address space; sanitizers abort on such a request.
  constexpr uint64_t kImpossible = uint64_t{1} << 40;
  if (size >= kImpossible) {
    return Fault(rules::kOutOfMemory,
                 absl::StrCat(HumanBytes(size), " is too large to allocate"));
  }
  const bool huge = size >= kHugePageBytes;
  void* base = nullptr;
  if (posix_memalign(&base, huge ? kHugePageBytes : kCacheLine,
                     std::max<size_t>(size, 1)) != 0) {
    return Fault(rules::kOutOfMemory,
                 absl::StrCat("cannot allocate ", HumanBytes(size)));
  }
  if (huge) ChoosePages(base, size);
  const Release release{[](void* memory, size_t) { std::free(memory); }, size};
  return Buffer(Owner(base, release), {static_cast<uint8_t*>(base), size},
                /*mapped=*/false);
}

}  // namespace tensorgate
