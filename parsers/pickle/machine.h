#ifndef TENSORGATE_PARSERS_PICKLE_MACHINE_H_
#define TENSORGATE_PARSERS_PICKLE_MACHINE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/huge_pages.h"
#include "base/source.h"
#include "parsers/pickle/graph.h"
#include "parsers/pickle/instruction.h"
#include "parsers/pickle/joblib.h"
#include "parsers/pickle/memo.h"
#include "parsers/pickle/tables.h"

namespace tensorgate::pickle {

// The stack, marks and memo of one pickle, which behave as Python's do.
//
// Wherever one of Python's unpicklers would go on, so does the machine: a
// scanner that gives up first would miss what follows. Oddities that do not
// stop it are kept in flaw().
class Machine {
 public:
  Machine(const Source& source, Graph& graph, Arena& arena, Budget& budget,
          JoblibArrays joblib)
      : source_(source),
        graph_(graph),
        arena_(arena),
        budget_(budget),
        joblib_(joblib) {}
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  // Runs instructions until STOP, the end of the cursor's span, one that was
  // cut, or an array of joblib. Fails with "need more" only if it could run
  // none.
  absl::Status Run(Cursor& in, bool skim);

  bool stopped() const { return stopped_; }
  // Set if an array follows the last instruction. One of the next two puts it
  // in the place of the object that describes it.
  const std::optional<InlineArray>& awaited() const { return awaited_; }
  absl::Status PlaceElements(const Blob& elements);
  void PlaceObjects(Ref array);
  // The last instruction that was read.
  const Instruction& last() const { return op_; }
  const absl::Status& flaw() const { return flaw_; }
  // Set if the frames let unpicklers disagree on the opcodes.
  const absl::Status& ambiguity() const { return ambiguity_; }

 private:
  absl::Status Execute(const Cursor& in);
  absl::Status ExecuteRare(const Cursor& in);
  void CheckFrame(uint64_t end_of_instruction);
  absl::Status Stop();

  // The stack above the last mark.
  size_t depth() const { return stack_.size() - fence_; }
  std::span<const Ref> Top(size_t count) const {
    // Raw slice: this is hot, and every caller has checked depth().
    return std::span(stack_).last(count);
  }
  Ref Pop();
  absl::Status Push(Ref value) { return Append(stack_, value, budget_); }
  // Removes the last mark, and says how many values lay above it.
  absl::StatusOr<size_t> PopMark();
  absl::Status Get(uint64_t index);
  absl::Status Put(uint64_t index);
  absl::Status UseMemoByLine();

  // Adds `entry` to a table of the graph and pushes its Ref.
  template <typename T>
  absl::Status PushNew(Kind kind, LargeVector<T>& table, const T& entry) {
    RETURN_IF_ERROR(
        CheckTableSize(table.size() + 1, Ref::kMaxIndex, op_.offset));
    RETURN_IF_ERROR(Append(table, entry, budget_));
    return Push(Ref(kind, table.size() - 1));
  }

  // The opcodes that push one value.
  absl::Status PushInt(int64_t value);
  absl::Status PushFloat(double value);
  absl::Status PushBlob(Kind kind, const Cursor& in);
  absl::Status PushBinaryInt(const Cursor& in);
  absl::Status PushDecimalInt();
  absl::Status PushDecimalFloat();
  absl::Status PushEscapedText();
  absl::Status PushOddNumber(std::string_view flaw);
  absl::Status PushUnknown(std::string_view flaw);
  absl::Status PushGlobal(std::string_view module, std::string_view name,
                          bool computed);
  absl::Status PushStackGlobal();
  absl::Status PushPersistent();

  // Each takes its `count` items off the stack.
  absl::Status Collect(Kind kind, size_t count);
  absl::Status CollectToMark(Kind kind);
  absl::Status AddTo(Kind kind, size_t count);
  absl::Status AddToMark(Kind kind);
  absl::Status Extend(Ref ref, std::span<const Ref> items);
  absl::Status GrowPool(size_t count);
  absl::Status PushCall();
  absl::Status Instantiate();
  absl::Status Build();
  absl::Status AwaitArray(const Global& wrapper, Ref state);
  absl::Status RecordChange(Ref target, Ref state);

  [[gnu::cold]] absl::Status Malformed(std::string_view problem) const;
  [[gnu::cold]] absl::Status Underflow() const;

  const Source& source_;
  Graph& graph_;
  Arena& arena_;
  Budget& budget_;
  JoblibArrays joblib_;
  Instruction op_;
  LargeVector<Ref> stack_;
  // A fence is the size of the stack at a MARK. Opcodes cannot pop below the
  // latest one, fence_, and the earlier ones wait in outer_fences_.
  LargeVector<size_t> outer_fences_;
  size_t fence_ = 0;
  Memo memo_;
  uint64_t frame_end_ = 0;
  bool stopped_ = false;
  // Whether Run() must return: it has stopped, or awaits an array.
  bool halted_ = false;
  std::optional<InlineArray> awaited_;
  absl::Status flaw_;
  absl::Status ambiguity_;
};

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_PARSERS_PICKLE_MACHINE_H_
