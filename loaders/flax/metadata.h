#ifndef TENSORGATE_LOADERS_FLAX_METADATA_H_
#define TENSORGATE_LOADERS_FLAX_METADATA_H_

#include <memory>
#include <vector>

#include "model/model_state.h"
#include "parsers/flax/tree.h"
#include "validators/flax/contents.h"

namespace tensorgate::flax {

// Gives the plain values of a tree as metadata. `values` point into its items.
std::unique_ptr<const FormatDetails> MakeDetails(
    Node root, std::vector<NamedValue> values);

}  // namespace tensorgate::flax

#endif  // TENSORGATE_LOADERS_FLAX_METADATA_H_
