// Several files in one fuzz input. The model's own file comes first, and each
// sibling follows a line `@@file NAME@@` with a newline on both sides.
#ifndef TENSORGATE_FUZZ_BUNDLE_H_
#define TENSORGATE_FUZZ_BUNDLE_H_

#include <string_view>
#include <utility>
#include <vector>

#include "base/opened_file.h"
#include "loaders/load_context.h"
#include "tensorgate/buffer.h"
#include "tensorgate/options.h"
#include "validators/resolver.h"

namespace tensorgate::fuzz {

struct Bundle {
  OpenedFile main;
  MemoryResolver siblings;
};

// The name and the bytes of each file. The first has no name.
std::vector<std::pair<std::string_view, std::string_view>> FilesOfBundle(
    std::string_view bytes);

// `name` is the first file's, and `bytes` must outlive the result unless
// `owner` keeps them.
Bundle SplitBundle(ByteSpan bytes, std::string_view name,
                   const std::shared_ptr<const void>& owner = nullptr);

// Loads a bundle as Open() does or, with `check`, as Check() does.
LoadContext::Result LoadBundle(ByteSpan bytes, std::string_view name,
                               const OpenOptions& options = {},
                               bool check = false);

}  // namespace tensorgate::fuzz

#endif  // TENSORGATE_FUZZ_BUNDLE_H_
