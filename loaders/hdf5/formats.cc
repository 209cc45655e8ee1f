#include "loaders/hdf5/formats.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "base/cursor.h"
#include "base/rules/common.h"
#include "base/rules/torch.h"
#include "loaders/archive.h"
#include "loaders/magics.h"
#include "loaders/members.h"

namespace tensorgate {
namespace {

// The signature lies at offset 0, or after a user block at 512, 1024, 2048 and
// so on.
Match MatchHdf5(const Probe& probe) {
  for (uint64_t offset = 0; offset < probe.source.size();
       offset = std::max<uint64_t>(512, 2 * offset)) {
    if (HasAt(probe.source, offset, "\x89HDF\r\n\x1A\n")) return Match::kYes;
  }
  return Match::kNo;
}

absl::Status Refuse(LoadContext&, const Input&) {
  return Fault(rules::kUnsupportedFormat,
               "tensorgate does not read HDF5 files; a Keras model in one can "
               "run code through a Lambda layer");
}

}  // namespace

constexpr Format kHdf5Format = {.name = "hdf5",
                                .extensions = ".h5 .hdf5 .keras",
                                .match = MatchHdf5,
                                .load = Refuse,
                                .is_read_by_name = true};

}  // namespace tensorgate
