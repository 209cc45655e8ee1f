#ifndef TENSORGATE_OBJECTS_METADATA_H_
#define TENSORGATE_OBJECTS_METADATA_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "objects/checkpoint.h"
#include "tensorgate/value.h"

namespace tensorgate::objects {

// The saved object without its tensors. A root that is not a dict stands under
// "value", and a foreign object is a map that begins with "__class__".
Value::Map Metadata(const Checkpoint& checkpoint, size_t max_list_items,
                    uint64_t max_text_bytes);

// Whether `text` is what Metadata() gives for a value that it leaves out.
bool IsPlaceholder(std::string_view text);

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_METADATA_H_
