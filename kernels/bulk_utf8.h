#ifndef TENSORGATE_KERNELS_BULK_UTF8_H_
#define TENSORGATE_KERNELS_BULK_UTF8_H_

#include <string_view>

namespace tensorgate {

// IsUtf8() without a branch per character, for long text that is not mostly
// ASCII, such as a vocabulary.
bool IsUtf8InBulk(std::string_view text);

}  // namespace tensorgate

#endif  // TENSORGATE_KERNELS_BULK_UTF8_H_
