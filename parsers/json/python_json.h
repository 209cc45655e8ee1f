#ifndef TENSORGATE_PARSERS_JSON_PYTHON_JSON_H_
#define TENSORGATE_PARSERS_JSON_PYTHON_JSON_H_

#include "absl/status/status.h"
#include "base/budget.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// Succeeds if Python's json module reads a file of these bytes that was opened
// as UTF-8. Fails with `json-syntax`, or `over-limit` past `max_depth`. It
// keeps one byte for each open bracket, and nothing else.
absl::Status ScanPythonJson(ByteSpan json, Budget& budget);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_JSON_PYTHON_JSON_H_
