#ifndef TENSORGATE_PARSERS_OPENVINO_DETECT_H_
#define TENSORGATE_PARSERS_OPENVINO_DETECT_H_

#include "base/source.h"
#include "tensorgate/buffer.h"

namespace tensorgate::openvino {

// Whether OpenVINO may take the file for an IR, however damaged it is. `head`
// is the start of `source`. A file that `is_named_xml` is also searched behind
// leading text. ParseNetwork() refuses every file that only this reveals.
bool MayBeNetwork(ByteSpan head, const Source& source, bool is_named_xml);

}  // namespace tensorgate::openvino

#endif  // TENSORGATE_PARSERS_OPENVINO_DETECT_H_
