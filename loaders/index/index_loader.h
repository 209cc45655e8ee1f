#ifndef TENSORGATE_LOADERS_INDEX_INDEX_LOADER_H_
#define TENSORGATE_LOADERS_INDEX_INDEX_LOADER_H_

#include "loaders/format.h"

namespace tensorgate {

// A JSON index and the shards that it names, of whatever format, as one model.
extern const Format kIndexFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_INDEX_INDEX_LOADER_H_
