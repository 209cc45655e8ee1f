// What several formats' `match` functions share.
#ifndef TENSORGATE_LOADERS_MAGICS_H_
#define TENSORGATE_LOADERS_MAGICS_H_

#include <cstdint>
#include <string_view>

#include "base/source.h"
#include "loaders/format.h"

namespace tensorgate {

// `magic` has at most eight bytes.
bool HasAt(const Source& source, uint64_t offset, std::string_view magic);

// A FlatBuffer starts with the offset of its root and then its identifier.
Match MatchFlatBuffer(const Probe& probe, std::string_view identifier);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_MAGICS_H_
