#ifndef TENSORGATE_OBJECTS_GRAPH_WRITER_H_
#define TENSORGATE_OBJECTS_GRAPH_WRITER_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "base/budget.h"
#include "objects/scanner.h"

namespace tensorgate::objects {

// Records the objects of another format as the pickle that would build them, so
// that one policy judges both. After a failure every value is None, so that the
// caller needs to look at status() only once.
class GraphWriter {
 public:
  using Ref = pickle::Ref;

  GraphWriter(pickle::Pickles& pickles, Budget& budget)
      : graph_(pickles.graph), arena_(pickles.arena), budget_(budget) {}

  const pickle::Graph& graph() const { return graph_; }
  const absl::Status& status() const { return status_; }
  void Fail(const absl::Status& fault) { status_.Update(fault); }
  // Where the following imports and calls stand in their file.
  void set_offset(uint64_t offset) { offset_ = offset; }

  static Ref Bool(bool value) { return {pickle::Kind::kBool, value ? 1U : 0U}; }
  Ref Int(int64_t value);
  Ref BigInt(std::string_view digits);
  Ref Float(double value);
  Ref Text(std::string_view text);
  Ref Bytes(const pickle::Blob& blob);
  Ref Container(pickle::Kind kind, std::span<const Ref> items);
  Ref Tuple(std::initializer_list<Ref> items) {
    return Container(pickle::Kind::kTuple, items);
  }
  Ref Global(std::string_view module, std::string_view name);

  // `entries` is a dict of what SETITEM adds to the result, or None.
  Ref Call(Ref callee, Ref args,
           pickle::Opcode opcode = pickle::Opcode::kReduce, Ref entries = {});
  Ref New(Ref type) { return Call(type, Tuple({}), pickle::Opcode::kNewObj); }
  // Returns `object`, which came from Call().
  Ref Build(Ref object, Ref state);
  void Stop(Ref root);

 private:
  template <typename T>
  Ref Add(pickle::Kind kind, LargeVector<T>& table, const T& entry);
  std::string_view Keep(std::string_view text);

  pickle::Graph& graph_;
  Arena& arena_;
  Budget& budget_;
  uint64_t offset_ = 0;
  absl::Status status_;
};

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_GRAPH_WRITER_H_
