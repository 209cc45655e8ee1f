#ifndef TENSORGATE_VALIDATORS_ONNX_CONTEXT_H_
#define TENSORGATE_VALIDATORS_ONNX_CONTEXT_H_

#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "base/budget.h"
#include "base/findings.h"
#include "base/source.h"
#include "tensorgate/options.h"
#include "validators/onnx/data_files.h"

namespace tensorgate::onnx {

// What the validators of one model share.
struct Context {
  const OpenOptions& options;
  const Source& source;
  DataFiles& files;
  Budget& budget;
  Findings& findings;
  // Whether to read data files whole, for their `checksum` keys.
  bool verify_checksums;

  // Reports a fault of a data file once, however many tensors lie in that file.
  void ReportOnce(const absl::Status& fault) {
    if (!fault.ok() && reported.emplace(fault.message()).second)
      findings.Add(fault);
  }
  absl::flat_hash_set<std::string> reported;
};

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_VALIDATORS_ONNX_CONTEXT_H_
