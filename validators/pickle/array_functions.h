#ifndef TENSORGATE_VALIDATORS_PICKLE_ARRAY_FUNCTIONS_H_
#define TENSORGATE_VALIDATORS_PICKLE_ARRAY_FUNCTIONS_H_

#include <cstddef>

#include "validators/pickle/meanings.h"

namespace tensorgate::pickle {

// Given `out` or a further argument, a function such as numpy.log writes to an
// array, which may be one whose indices were checked. So it may stand only
// where scikit-learn calls it with its input alone.
//
// Returns the first that stands elsewhere in a container from `first_container`
// on, or None.
Ref FindMisplacedArrayFunction(const Meanings& meanings,
                               size_t first_container);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_ARRAY_FUNCTIONS_H_
