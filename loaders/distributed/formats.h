#ifndef TENSORGATE_LOADERS_DISTRIBUTED_FORMATS_H_
#define TENSORGATE_LOADERS_DISTRIBUTED_FORMATS_H_

#include "loaders/format.h"

namespace tensorgate {

// The .metadata of torch.distributed.checkpoint and the .distcp files that it
// names, as one model.
extern const Format kDistributedFormat;

// A .distcp file by itself, which is no model.
extern const Format kDistributedDataFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_DISTRIBUTED_FORMATS_H_
