#ifndef TENSORGATE_LOADERS_COREML_DETAILS_H_
#define TENSORGATE_LOADERS_COREML_DETAILS_H_

#include <memory>

#include "model/model_state.h"
#include "parsers/protobuf/parser.h"
#include "validators/coreml/reach.h"

namespace tensorgate::coreml {

// The metadata of a model. `operators` points into `message`.
std::unique_ptr<const FormatDetails> MakeDetails(
    std::shared_ptr<const protobuf::ParsedMessage> message,
    OperatorCounts operators);

}  // namespace tensorgate::coreml

#endif  // TENSORGATE_LOADERS_COREML_DETAILS_H_
