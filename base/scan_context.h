#ifndef TENSORGATE_BASE_SCAN_CONTEXT_H_
#define TENSORGATE_BASE_SCAN_CONTEXT_H_

#include <memory>

#include "base/budget.h"
#include "base/findings.h"
#include "base/region.h"
#include "tensorgate/options.h"

namespace tensorgate {

class ModelReads;

// What all code that looks at a model's bytes shares, at any depth of nesting.
struct ScanContext {
  const OpenOptions& options;
  Budget& budget;
  Findings& findings;
  // Reports what a loader could do with bytes of any format. This is how the
  // layers below the loaders reach the one recursion.
  void (*scan_nested)(const ScanContext& scan, const Region& region) = nullptr;
  // How many containers lie around the file.
  int depth = 0;
  // Set inside an archive whose code has been reported.
  bool in_torchscript = false;
  // For the model layer: what the reads of all the tensors share.
  std::shared_ptr<ModelReads> reads;

  // The same, but reporting to `other`.
  ScanContext Into(Findings& other) const {
    return {options, budget, other, scan_nested, depth, in_torchscript, reads};
  }
  // The same, but paid for by the budget's reserve.
  ScanContext OnReserve() const {
    return {options, budget.reserve(), findings, scan_nested,
            depth,   in_torchscript,   reads};
  }
  Region Whole(const Source& source) const {
    return {&source, 0, source.size(), {}, depth};
  }
};

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_SCAN_CONTEXT_H_
