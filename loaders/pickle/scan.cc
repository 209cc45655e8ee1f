#include "loaders/pickle/scan.h"

#include <string>

#include "loaders/torch/members.h"
#include "loaders/torch/sniff.h"

namespace tensorgate {
namespace {

torch::Region RegionOf(const PickleRange& range) {
  return {&range.source,
          range.begin,
          range.end,
          {std::string(range.label), range.has_file_offsets}};
}

}  // namespace

void ScanPickles(const PickleRange& range, const OpenOptions& options,
                 Budget& budget, Findings& findings) {
  findings.Add(torch::ScanSave({options, budget, findings}, RegionOf(range)));
}

void ScanUnknownBytes(const PickleRange& range, const OpenOptions& options,
                      Budget& budget, Findings& findings) {
  torch::ScanUnexpected({options, budget, findings}, RegionOf(range));
}

}  // namespace tensorgate
