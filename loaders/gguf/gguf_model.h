#ifndef TENSORGATE_LOADERS_GGUF_GGUF_MODEL_H_
#define TENSORGATE_LOADERS_GGUF_GGUF_MODEL_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/model_state.h"
#include "parsers/gguf/gguf.h"
#include "tensorgate/gguf.h"

namespace tensorgate {

// What the public Gguf shows.
struct GgufModel final : FormatDetails {
  // The first part's. Lists are also shortened where they would take more than
  // `memory_for_lists` in all.
  Value::Map Metadata(size_t max_list_items) const override;

  // What Metadata() takes besides the items of lists.
  uint64_t MemoryForKeys() const;

  std::vector<GgufPart> parts;
  std::vector<GgufTensorInfo> tensors;
  // What the parts point into. Their tensors have been moved out.
  std::vector<GgufFile> files;
  uint64_t memory_for_lists = 0;
};

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_GGUF_GGUF_MODEL_H_
