// Chooses the name under which tied tensors are written.
#ifndef TENSORGATE_WRITERS_TIES_H_
#define TENSORGATE_WRITERS_TIES_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tensorgate/convert.h"

namespace tensorgate {

// What a repository's config.json says that decides which weights transformers
// ties. Empty for weights that another library loads.
struct LoaderTies {
  std::string model_type;
  std::optional<bool> tie_word_embeddings;
};

// Each name that is left out, with the name that has its bytes. safetensors'
// save_model() records them in the metadata in the same way.
using Aliases = std::vector<std::pair<std::string, std::string>>;

// Removes the tensors that `options.tied` leaves out. `loader` is null unless
// the output is part of a repository.
Aliases DropAliases(const ConvertOptions& options, const LoaderTies* loader,
                    std::vector<Tensor>& tensors);

}  // namespace tensorgate

#endif  // TENSORGATE_WRITERS_TIES_H_
