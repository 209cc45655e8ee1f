#ifndef TENSORGATE_LOADERS_TENSORFLOW_FORMATS_H_
#define TENSORGATE_LOADERS_TENSORFLOW_FORMATS_H_

#include "loaders/format.h"

namespace tensorgate {

// A SavedModel, a MetaGraphDef or a GraphDef.
extern const Format kTensorFlowFormat;
// The index of a checkpoint.
extern const Format kTensorFlowCheckpointFormat;
// These are recognized so that they are reported, and never read: a shard
// without its index, and a graph that is written as text.
extern const Format kTensorFlowDataFormat;
extern const Format kTensorFlowTextFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_TENSORFLOW_FORMATS_H_
