#ifndef TENSORGATE_OBJECTS_JOBLIB_READING_H_
#define TENSORGATE_OBJECTS_JOBLIB_READING_H_

#include <cstdint>

#include "base/region.h"
#include "base/scan_context.h"

namespace tensorgate::objects {

// Reports what pickle.load could do with a pickle of joblib's, whose arrays it
// takes for opcodes. `region` starts with that pickle, and `first_array` is
// where the two readings part.
void FollowAsPlainPickle(const ScanContext& scan, const Region& region,
                         uint64_t first_array);

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_JOBLIB_READING_H_
