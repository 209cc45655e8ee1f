#ifndef TENSORGATE_LOADERS_NUMPY_OBJECTS_H_
#define TENSORGATE_LOADERS_NUMPY_OBJECTS_H_

#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "base/source.h"
#include "loaders/load_context.h"
#include "objects/checkpoint_reader.h"

namespace tensorgate {

// Judges the pickle of an object array, and adds the tensors in it beneath the
// array's `name`. `inflated` is the region's source, unless that is the file.
absl::Status LoadObjects(
    LoadContext& context, const Input& input, std::string_view name,
    const Region& region,
    const std::shared_ptr<const Source>& inflated = nullptr);

// For an array whose header or dtype we do not understand and NumPy may: tries
// what follows the header as a pickle. `array` starts with the magic.
void TryDataAsPickle(const ScanContext& scan, Region array);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_NUMPY_OBJECTS_H_
