#ifndef TENSORGATE_VALIDATORS_ONNX_CONTEXT_H_
#define TENSORGATE_VALIDATORS_ONNX_CONTEXT_H_

#include "base/budget.h"
#include "base/findings.h"
#include "base/source.h"
#include "validators/onnx/data_files.h"

namespace tensorgate::onnx {

// What the validators of one model share.
struct Context {
  const Source& source;
  DataFiles& files;
  Budget& budget;
  Findings& findings;
  // Whether to read data files whole, for their `checksum` keys.
  bool verify_checksums;
};

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_VALIDATORS_ONNX_CONTEXT_H_
