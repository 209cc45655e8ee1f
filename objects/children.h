// The steps that a tensor's dotted name can take out of one object.
#ifndef TENSORGATE_OBJECTS_CHILDREN_H_
#define TENSORGATE_OBJECTS_CHILDREN_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "objects/checkpoint.h"

namespace tensorgate::objects {

struct Child {
  enum class Step : uint8_t { kKey, kIndex, kNone };

  Step step;
  uint32_t position;
  Ref key;
  Ref value;
};

struct Children {
  std::vector<Child> named;
  // What a module holds besides its state_dict().
  std::vector<Child> others;
  bool of_module = false;
};

// kObjects leaves out numbers and strings, which hold no tensor and of which a
// list may have millions.
enum class ListItems : uint8_t { kAll, kObjects };

// Charges for the work, since shared objects are asked about many times.
absl::StatusOr<Children> ChildrenOf(const Checkpoint& checkpoint, Ref ref,
                                    ListItems wanted, Budget& budget);

// Appends the child's key or index, without a dot.
void AppendStep(const Checkpoint& checkpoint, const Child& child,
                std::string& name);

// Follows a key, or a dotted path of keys, from `root`. Fails with
// `missing-key` and lists the keys that there are.
absl::StatusOr<Ref> SelectSubtree(const Checkpoint& checkpoint, Ref root,
                                  std::string_view key, Budget& budget);

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_CHILDREN_H_
