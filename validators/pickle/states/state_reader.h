#ifndef TENSORGATE_VALIDATORS_PICKLE_STATES_STATE_READER_H_
#define TENSORGATE_VALIDATORS_PICKLE_STATES_STATE_READER_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/budget.h"
#include "validators/pickle/arrays.h"

namespace tensorgate::pickle {

// `object-state`: native code would leave its bounds.
absl::Status Broken(std::string_view what);
// `unchecked-state`: we cannot tell whether it would.
absl::Status Unclear(std::string_view what);

// Reads the attributes and the integer arrays of a profile's objects.
class StateReader {
 public:
  using Consumer = absl::FunctionRef<absl::Status(int64_t)>;

  StateReader(const Meanings& meanings, Budget& budget)
      : meanings_(meanings), graph_(meanings.graph), budget_(budget) {}

  const Meanings& meanings() const { return meanings_; }
  const Graph& graph() const { return graph_; }
  Budget& budget() const { return budget_; }

  Family FamilyOf(Ref object) const { return meanings_.KindOf(object).family; }
  // Without its module. For what a function made, the name of its class.
  std::string_view ClassOf(Ref object) const;
  // None for what is no object.
  Ref StateOf(Ref object) const;

  // None if the key is absent, and a value of no known kind if it is repeated
  // or the dict has a computed key.
  Ref Entry(Ref dict, std::string_view key) const;
  Ref Attribute(Ref object, std::string_view name) const {
    return Entry(StateOf(object), name);
  }
  // The same, for one that had another name in older versions.
  Ref Attribute(Ref object, std::string_view name,
                std::string_view old_name) const;

  // Whether an attribute is a class or function. It would hide the method of
  // its name, such as the one that checks the width of the input.
  bool HoldsCallable(Ref object) const;

  // The number of columns that an estimator holds its input to.
  absl::StatusOr<uint64_t> WidthOf(Ref estimator) const;

  // The shape of an array or a sparse matrix of this rank. `what` names it.
  absl::StatusOr<Shape> ShapeOf(Ref array, size_t rank,
                                std::string_view what) const;
  absl::StatusOr<uint64_t> LengthOf(Ref array, std::string_view what) const;

  // An int, or NumPy's scalar for one.
  absl::StatusOr<int64_t> Integer(Ref value, std::string_view what);

  // Passes the integers of a vector, or of one field of a vector of records.
  absl::Status ForEach(Ref array, std::string_view what, Consumer consume,
                       const RecordField* field = nullptr);
  // The same, charged to the budget.
  absl::StatusOr<std::vector<int64_t>> Read(Ref array, std::string_view what,
                                            const RecordField* field = nullptr);
  // Fails unless each of them is at least zero and less than `end`.
  absl::Status CheckIndices(Ref array, std::string_view what, uint64_t end);

  // Empty for what is not an array of records.
  std::vector<RecordField> FieldsOf(Ref array) const;

 private:
  const Meanings& meanings_;
  const Graph& graph_;
  Budget& budget_;
};

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_STATES_STATE_READER_H_
