#ifndef TENSORGATE_LOADERS_GGUF_GGUF_LOADER_H_
#define TENSORGATE_LOADERS_GGUF_GGUF_LOADER_H_

#include "loaders/format.h"

namespace tensorgate {

// A GGUF file or, from any of its parts, a split set.
extern const Format kGgufFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_GGUF_GGUF_LOADER_H_
