#ifndef TENSORGATE_PARSERS_COREML_MANIFEST_H_
#define TENSORGATE_PARSERS_COREML_MANIFEST_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/source.h"
#include "tensorgate/buffer.h"

namespace tensorgate::coreml {

// What a package's Manifest.json claims.
struct Manifest {
  struct Item {
    std::string_view identifier;
    // Relative to the package's folder "Data".
    std::string_view path;
    std::string_view name;
    std::string_view author;
    uint64_t offset = 0;
  };

  std::string_view version;
  std::string_view root_identifier;
  std::vector<Item> items;
};

// Whether the file may be JSON that lists a package's items. `head` is its
// start. When in doubt, it says yes.
bool MayBeManifest(ByteSpan head, const Source& source);

// `out` points into `text` and `arena`. After a failure, it holds every item
// that could be found.
absl::Status ParseManifest(ByteSpan text, Arena& arena, Budget& budget,
                           Manifest& out);

}  // namespace tensorgate::coreml

#endif  // TENSORGATE_PARSERS_COREML_MANIFEST_H_
