#ifndef TENSORGATE_WRITERS_TEXT_METADATA_H_
#define TENSORGATE_WRITERS_TEXT_METADATA_H_

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "tensorgate/model.h"
#include "writers/ties.h"

namespace tensorgate {

// A model's metadata as safetensors holds it: UTF-8 strings under distinct
// keys, so other values go as JSON or escaped. The aliases are added to it.
// `on_warning`, which may be empty, is told of the values that are not whole.
std::vector<std::pair<std::string, std::string>> TextMetadata(
    const Model& model, const Aliases& aliases,
    const std::function<void(const Finding&)>& on_warning);

}  // namespace tensorgate

#endif  // TENSORGATE_WRITERS_TEXT_METADATA_H_
