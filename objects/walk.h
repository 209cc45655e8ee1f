#ifndef TENSORGATE_OBJECTS_WALK_H_
#define TENSORGATE_OBJECTS_WALK_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/budget.h"
#include "objects/checkpoint.h"
#include "objects/children.h"
#include "objects/foreign_arrays.h"

namespace tensorgate::objects {

// Finds the dotted name of every tensor beneath an object, without recursion.
//
// A shared object is walked under each of its names, but only while that yields
// tensors. One that leads back to an object above it is walked once, since the
// paths through a cycle can be exponentially many.
class Walker {
 public:
  // Is called for each tensor, and for each array that foreign_arrays.h
  // recognizes.
  using Visitor =
      absl::FunctionRef<absl::Status(std::string_view name, Ref array)>;

  Walker(const Checkpoint& checkpoint, Budget& budget)
      : checkpoint_(checkpoint),
        budget_(budget),
        seeks_foreign_(MayHaveForeignArrays(checkpoint)),
        key_steps_left_(checkpoint.max_steps()) {}

  // Names begin with `root_name`, if there is one.
  absl::Status Walk(Ref root, const std::optional<std::string>& root_name,
                    Visitor visit);

  // Walks, once each, what the modules met so far hold besides their state.
  absl::Status WalkLeftOut(Visitor visit);

  // The name of the first dict that has tensors, and keys that Python may find
  // equal.
  const std::optional<std::string>& with_equal_keys() const {
    return with_equal_keys_;
  }

 private:
  struct Frame {
    Ref ref;
    std::vector<Child> children;
    size_t next = 0;
    size_t name_length = 0;
    bool has_name = false;
    bool in_module = false;
    bool has_tensors = false;
    // The shallowest open object that something beneath this one refers to.
    size_t shallowest_open = SIZE_MAX;
  };

  struct LeftOut {
    std::string name;
    bool has_name;
    std::vector<Child> children;
  };

  // What is known of an object: one of these, or kOpen plus its depth.
  enum : uint32_t {
    kNew,
    kFinished,    // It is not walked again.
    kRepeatable,  // It has tensors, and is walked under each further name.
    kOpen,        // It is being walked.
  };

  absl::Status Run(Visitor visit);
  absl::Status Enter(Ref ref, bool has_name, Visitor visit);
  absl::Status Defer(std::vector<Child> children, bool has_name);
  void Leave();
  uint32_t& Mark(Ref ref);
  bool MayHoldTensors(Ref ref) const;

  const Checkpoint& checkpoint_;
  Budget& budget_;
  const bool seeks_foreign_;
  uint64_t key_steps_left_;
  std::optional<std::string> with_equal_keys_;
  std::vector<uint32_t> marks_;
  std::vector<Frame> path_;
  std::string name_;
  std::vector<LeftOut> left_out_;
  bool repeats_ = true;
};

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_WALK_H_
