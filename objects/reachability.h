#ifndef TENSORGATE_OBJECTS_REACHABILITY_H_
#define TENSORGATE_OBJECTS_REACHABILITY_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "objects/checkpoint.h"

namespace tensorgate::objects {

// How the saved object leads to each object of a checkpoint. Unlike Walker, it
// follows every reference, also those that no name can spell: dict keys,
// overwritten values and the arguments of plain values.
class Reachability {
 public:
  enum class Way : uint8_t {
    kNone,
    // Only through what a module holds besides its state_dict(), or through a
    // parameter's gradient.
    kAside,
    kDirect,
  };

  static absl::StatusOr<Reachability> Find(const Checkpoint& checkpoint,
                                           Budget& budget);

  // `ref` is a container, a call or a persistent id.
  Way To(Ref ref) const { return ways_[SlotOf(ref)]; }

 private:
  explicit Reachability(const Checkpoint& checkpoint)
      : checkpoint_(checkpoint) {}

  size_t SlotOf(Ref ref) const;
  void Add(Ref ref, Way way);
  absl::Status Follow(Ref ref, Budget& budget);

  const Checkpoint& checkpoint_;
  std::vector<Way> ways_;
  // An object is queued again if a better way to it is found, so twice at most.
  std::vector<Ref> pending_;
};

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_REACHABILITY_H_
