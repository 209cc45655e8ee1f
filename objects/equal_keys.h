// Python finds keys such as 1 and complex(1, 0) equal, and then keeps only the
// later value. No pickler writes two such keys into one dict.
#ifndef TENSORGATE_OBJECTS_EQUAL_KEYS_H_
#define TENSORGATE_OBJECTS_EQUAL_KEYS_H_

#include <cstdint>
#include <span>

#include "objects/checkpoint.h"
#include "objects/children.h"

namespace tensorgate::objects {

// Whether two keys that are distinct here may be one in Python. `steps_left`
// bounds the work over all calls; when it is spent, the answer is yes.
bool MayHaveEqualKeys(const Checkpoint& checkpoint,
                      std::span<const Child> children, uint64_t& steps_left);

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_EQUAL_KEYS_H_
