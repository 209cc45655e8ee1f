// Every public header.
#ifndef TENSORGATE_TENSORGATE_H_
#define TENSORGATE_TENSORGATE_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

// IWYU pragma: begin_exports
#include "tensorgate/admit.h"
#include "tensorgate/atomic_file.h"
#include "tensorgate/buffer.h"
#include "tensorgate/cancel.h"
#include "tensorgate/check.h"
#include "tensorgate/convert.h"
#include "tensorgate/diff.h"
#include "tensorgate/dtype.h"
#include "tensorgate/framing.h"
#include "tensorgate/gguf.h"
#include "tensorgate/model.h"
#include "tensorgate/onnx.h"
#include "tensorgate/options.h"
#include "tensorgate/policy.h"
#include "tensorgate/read_all.h"
#include "tensorgate/remote.h"
#include "tensorgate/report.h"
#include "tensorgate/rule.h"
#include "tensorgate/safetensors_writer.h"
#include "tensorgate/sink.h"
#include "tensorgate/structure.h"
#include "tensorgate/tensor.h"
#include "tensorgate/text.h"
#include "tensorgate/torch.h"
#include "tensorgate/value.h"
// IWYU pragma: end_exports

namespace tensorgate {

inline constexpr char kVersion[] = "0.1.0";

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_TENSORGATE_H_
