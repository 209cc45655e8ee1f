// Applies the pickle policy to pickles that another format embeds.
#ifndef TENSORGATE_LOADERS_PICKLE_SCAN_H_
#define TENSORGATE_LOADERS_PICKLE_SCAN_H_

#include <cstdint>
#include <string_view>

#include "base/budget.h"
#include "base/findings.h"
#include "base/source.h"
#include "tensorgate/options.h"

namespace tensorgate {

struct PickleRange {
  const Source& source;  // For a span, a MemorySource.
  uint64_t begin;
  uint64_t end;
  // Put before each message, such as `member "a.npy"`. May be empty.
  std::string_view label;
  // False if offsets in `source` are not the file's, as after inflating.
  bool has_file_offsets = true;
};

// Judges the pickle at the start of the range, those after it and those nested
// in it. Everything goes to `findings`, malformed pickles and limits included.
void ScanPickles(const PickleRange& range, const OpenOptions& options,
                 Budget& budget, Findings& findings);

// The same for bytes that may be anything, such as an unexpected member: being
// no pickle is not a fault, and an archive is looked into.
void ScanUnknownBytes(const PickleRange& range, const OpenOptions& options,
                      Budget& budget, Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_PICKLE_SCAN_H_
