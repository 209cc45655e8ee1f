#ifndef TENSORGATE_VALIDATORS_COREML_LAYER_SHAPES_H_
#define TENSORGATE_VALIDATORS_COREML_LAYER_SHAPES_H_

#include <optional>
#include <string_view>

#include "base/layout.h"
#include "parsers/coreml/model.h"

namespace tensorgate::coreml {

// The shape that a layer's parameters give to its weights called `field`. Empty
// if they give none, as for an activation or a custom layer.
std::optional<Shape> ShapeInLayer(Message layer, std::string_view field);

}  // namespace tensorgate::coreml

#endif  // TENSORGATE_VALIDATORS_COREML_LAYER_SHAPES_H_
