// Runs a pickle's opcodes without importing or calling anything.
//
// A pickle is a program for a stack machine that has no jumps. The opcodes push
// values, combine those above the last MARK, and save values in a memo, until
// STOP returns the top of the stack. CPython's Lib/pickletools.py describes the
// machine, and the load_*() methods in Lib/pickle.py implement it.
//
// Three kinds of opcode run code in Python. Here they only add to the Graph,
// for validators/pickle to judge:
//
//   GLOBAL, STACK_GLOBAL, EXT*, INST       import a name     Graph::globals
//   REDUCE, NEWOBJ, NEWOBJ_EX, INST, OBJ   call a value      Graph::calls
//   BUILD                                  set its state     Graph::changes
//
// A loader may use Python's C unpickler, its pure Python one, or PyTorch's
// weights-only one. They accept different oddities, and the machine goes on
// wherever any of them would.
#include "parsers/pickle/machine.h"

#include <algorithm>
#include <bit>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/pickle.h"
#include "base/status_macros.h"
#include "parsers/pickle/literals.h"

namespace tensorgate::pickle {
namespace {

// Whether an unpickler could find a string where we have `value`.
bool MayBeText(const Graph& graph, Ref value) {
  // A long string of Python 2 is kept as bytes.
  if (value.is(Kind::kBytes)) return !graph.blobs[value.index()].is_held();
  return value.is_text() || value.is(Kind::kGlobal) || value.is(Kind::kCall) ||
         value.is(Kind::kPersistent) || value.is(Kind::kUnknown);
}

// Protocols 0 and 1 pass the class to copyreg._reconstructor().
const Global* FindWrapper(const Graph& graph, const Call& call) {
  const std::span<const Ref> args = graph.Items(call.args);
  for (const Ref named : {call.callee, args.empty() ? Ref() : args[0]}) {
    if (named.is(Kind::kGlobal) && IsJoblibArray(graph.globals[named.index()]))
      return &graph.globals[named.index()];
  }
  return nullptr;
}

}  // namespace

Machine::~Machine() {
  budget_.Refund(stack_.capacity() * sizeof(Ref) +
                 outer_fences_.capacity() * sizeof(size_t) + memo_.charged());
}

// The opcodes that checkpoints are made of, inlined into the loop.
[[gnu::always_inline]] inline absl::Status Machine::Execute(const Cursor& in) {
  switch (op_.opcode) {
    case Opcode::kMark:
      RETURN_IF_ERROR(Append(outer_fences_, fence_, budget_));
      fence_ = stack_.size();
      return absl::OkStatus();
    case Opcode::kBinGet:
    case Opcode::kLongBinGet:
      return Get(op_.number);
    case Opcode::kBinPut:
    case Opcode::kLongBinPut:
      return Put(op_.number);
    case Opcode::kMemoize:
      return Put(memo_.size());
    case Opcode::kNone:
      return Push(Ref());
    case Opcode::kNewTrue:
      return Push(Ref(Kind::kBool, 1));
    case Opcode::kNewFalse:
      return Push(Ref(Kind::kBool, 0));
    case Opcode::kBinInt1:
    case Opcode::kBinInt2:
      return Push(Ref(Kind::kSmallInt, op_.number));
    case Opcode::kBinInt:
      return PushInt(static_cast<int32_t>(op_.number));
    case Opcode::kBinUnicode:
    case Opcode::kShortBinUnicode:
    case Opcode::kBinUnicode8:
      return op_.cut ? Push(Ref(Kind::kUnknown, 0))
                     : PushNew(Kind::kText, graph_.texts, op_.text);
    case Opcode::kEmptyTuple:
      return Collect(Kind::kTuple, 0);
    case Opcode::kTuple1:
      return Collect(Kind::kTuple, 1);
    case Opcode::kTuple2:
      return Collect(Kind::kTuple, 2);
    case Opcode::kTuple3:
      return Collect(Kind::kTuple, 3);
    case Opcode::kTuple:
      return CollectToMark(Kind::kTuple);
    case Opcode::kReduce:
    case Opcode::kNewObj:
    case Opcode::kNewObjEx:
      return PushCall();
    case Opcode::kBinPersId:
      return PushPersistent();
    default:
      return ExecuteRare(in);
  }
}

absl::Status Machine::ExecuteRare(const Cursor& in) {
  switch (op_.opcode) {
    case Opcode::kProto:
      // PyTorch's weights-only unpickler takes any number.
      if (op_.number > 5 && flaw_.ok()) {
        flaw_ = Fault(
            rules::kUnsupportedVersion,
            absl::StrCat("pickle protocol ", op_.number, " is not supported"),
            {op_.offset});
      }
      return absl::OkStatus();
    case Opcode::kFrame:
      if (op_.number > in.remaining()) {
        flaw_.Update(Truncated("a pickle frame", op_.number - in.remaining(),
                               {op_.offset}));
      } else {
        frame_end_ = in.offset() + op_.number;
      }
      return absl::OkStatus();
    case Opcode::kStop:
      return Stop();
    case Opcode::kPop:
      if (depth() == 0) return PopMark().status();
      Pop();
      return absl::OkStatus();
    case Opcode::kPopMark: {
      ASSIGN_OR_RETURN(const size_t count, PopMark());
      stack_.resize(stack_.size() - count);
      return absl::OkStatus();
    }
    case Opcode::kDup:
      return depth() == 0 ? Underflow() : Push(stack_.back());
    case Opcode::kGet:
    case Opcode::kPut:
      return UseMemoByLine();
    case Opcode::kInt:
    case Opcode::kLong:
      return PushDecimalInt();
    case Opcode::kLong1:
    case Opcode::kLong4:
      return PushBinaryInt(in);
    case Opcode::kFloat:
      return PushDecimalFloat();
    case Opcode::kBinFloat:
      return PushFloat(std::bit_cast<double>(__builtin_bswap64(op_.number)));
    case Opcode::kString:
    case Opcode::kUnicode:
      return PushEscapedText();
    case Opcode::kBinString:
    case Opcode::kShortBinString:
      return op_.cut ? PushBlob(Kind::kBytes, in)
                     : PushNew(Kind::kString, graph_.texts, op_.text);
    case Opcode::kBinBytes:
    case Opcode::kShortBinBytes:
    case Opcode::kBinBytes8:
      return PushBlob(Kind::kBytes, in);
    case Opcode::kByteArray8:
      return PushBlob(Kind::kByteArray, in);
    case Opcode::kNextBuffer:
      return PushUnknown("needs a buffer that was saved outside the pickle");
    case Opcode::kReadOnlyBuffer:
      return depth() == 0 ? Underflow() : absl::OkStatus();
    case Opcode::kEmptyList:
      return Collect(Kind::kList, 0);
    case Opcode::kEmptyDict:
      return Collect(Kind::kDict, 0);
    case Opcode::kEmptySet:
      return Collect(Kind::kSet, 0);
    case Opcode::kList:
      return CollectToMark(Kind::kList);
    case Opcode::kDict:
      return CollectToMark(Kind::kDict);
    case Opcode::kFrozenSet:
      return CollectToMark(Kind::kFrozenSet);
    case Opcode::kAppend:
      return AddTo(Kind::kList, 1);
    case Opcode::kSetItem:
      return AddTo(Kind::kDict, 2);
    case Opcode::kAppends:
      return AddToMark(Kind::kList);
    case Opcode::kSetItems:
      return AddToMark(Kind::kDict);
    case Opcode::kAddItems:
      return AddToMark(Kind::kSet);
    case Opcode::kGlobal:
      return PushGlobal(op_.text, op_.second_line, false);
    case Opcode::kStackGlobal:
      return PushStackGlobal();
    case Opcode::kExt1:
    case Opcode::kExt2:
    case Opcode::kExt4:
      return PushGlobal({}, {}, true);
    case Opcode::kInst:
    case Opcode::kObj:
      return Instantiate();
    case Opcode::kBuild:
      return Build();
    case Opcode::kPersId:
      RETURN_IF_ERROR(PushNew(Kind::kText, graph_.texts, op_.text));
      return PushPersistent();
    default:
      return UnknownOpcode(op_);
  }
}

absl::Status Machine::Run(Cursor& in, bool skim) {
  // Copying the cursor for each instruction would cost a third of this loop.
  const Cursor first = in;
  const uint64_t start = in.offset();
  do {
    if (absl::Status read = ReadInstruction(in, skim, op_); !read.ok())
        [[unlikely]] {
      // Go back to the start of the instruction. If others ran before it, the
      // caller comes again from there, with more input if there is any.
      in = first;
      RETURN_IF_ERROR(in.Skip(op_.offset - start, "the pickle"));
      op_.cut = false;
      if (!NeededOffset(read)) CheckFrame(op_.offset + in.remaining());
      return in.offset() == start ? read : absl::OkStatus();
    }

    if (op_.offset < frame_end_) CheckFrame(in.offset());
    RETURN_IF_ERROR(Execute(in));
  } while (!halted_ && !op_.cut);
  return absl::OkStatus();
}

// FRAME announces the length of the next run of opcodes. The pure Python
// unpickler refuses an opcode that crosses the end of a frame (_Unframer in
// Lib/pickle.py), but unpicklers differ here, and can go on to read different
// opcodes. No pickler writes such frames.
void Machine::CheckFrame(uint64_t end_of_instruction) {
  const OpcodeInfo& info = Info(op_.opcode);
  if (op_.offset >= frame_end_ || info.name.empty()) return;
  if (op_.cut && info.tail == Tail::kLine) {
    end_of_instruction = UINT64_MAX;
  } else if (op_.cut) {
    end_of_instruction += op_.number;
  }
  const bool must_end_frame =
      op_.opcode == Opcode::kStop || op_.opcode == Opcode::kFrame;
  if (end_of_instruction == frame_end_) return;
  if (end_of_instruction < frame_end_ && !must_end_frame) return;
  ambiguity_.Update(
      Fault(rules::kPickleFraming,
            absl::StrCat(info.name, " does not fit the frame that it is in"),
            {op_.offset}));
}

absl::Status Machine::Stop() {
  if (depth() == 0) return Underflow();
  stopped_ = halted_ = true;
  return budget_.Append(graph_.roots, stack_.back(), kValueMemory);
}

Ref Machine::Pop() {
  const Ref top = stack_.back();
  stack_.pop_back();
  return top;
}

absl::StatusOr<size_t> Machine::PopMark() {
  if (outer_fences_.empty()) return Malformed("finds no MARK");
  const size_t count = depth();
  fence_ = outer_fences_.back();
  outer_fences_.pop_back();
  return count;
}

absl::Status Machine::Get(uint64_t index) {
  const std::optional<Ref> value = memo_.Get(index);
  if (!value) [[unlikely]]
    return Malformed(
        absl::StrCat("reads memo entry ", index, ", which was never set"));
  return Push(*value);
}

absl::Status Machine::Put(uint64_t index) {
  return depth() == 0 ? Underflow() : memo_.Put(index, stack_.back(), budget_);
}

absl::Status Machine::UseMemoByLine() {
  if (op_.opcode == Opcode::kPut && depth() == 0) return Underflow();
  const std::optional<uint64_t> index = ParseMemoIndex(op_.text);
  // Python's own unpickler takes an integer of any size, with any padding.
  if ((op_.cut || !index) && MayBeLargeIndex(op_.text)) {
    return Fault(rules::kOverLimit, "a memo index is too long to read",
                 {op_.offset});
  }
  if (!index) return Malformed("has no memo index");
  return op_.opcode == Opcode::kGet ? Get(*index) : Put(*index);
}

absl::Status Machine::PushInt(int64_t value) {
  const auto bits = static_cast<uint64_t>(value);
  return bits <= Ref::kMaxIndex ? Push(Ref(Kind::kSmallInt, bits))
                                : PushNew(Kind::kInt, graph_.numbers, bits);
}

absl::Status Machine::PushFloat(double value) {
  return PushNew(Kind::kFloat, graph_.numbers, std::bit_cast<uint64_t>(value));
}

absl::Status Machine::PushBlob(Kind kind, const Cursor& in) {
  return PushNew(
      kind, graph_.blobs,
      Blob{&source_, in.offset() - op_.text.size(), op_.number, op_.text});
}

absl::Status Machine::PushBinaryInt(const Cursor& in) {
  const std::optional<int64_t> value =
      op_.cut ? std::nullopt : BinaryToInt(op_.text);
  return value ? PushInt(*value) : PushBlob(Kind::kBigInt, in);
}

absl::Status Machine::PushDecimalInt() {
  std::string_view text = op_.text;
  if (op_.opcode == Opcode::kLong) {
    absl::ConsumeSuffix(&text, "L");
  } else if (text == "00" || text == "01") {
    return Push(Ref(Kind::kBool, text == "01" ? 1 : 0));
  }
  const std::optional<std::string> bytes = DecimalToBinary(text);
  if (!bytes) return PushOddNumber("has no plain decimal number");
  if (const std::optional<int64_t> value = BinaryToInt(*bytes))
    return PushInt(*value);
  ASSIGN_OR_RETURN(const std::string_view held, arena_.Copy(*bytes, budget_));
  return PushNew(Kind::kBigInt, graph_.blobs,
                 Blob{.length = held.size(), .held = held});
}

absl::Status Machine::PushDecimalFloat() {
  double value = 0;
  return !op_.cut && absl::SimpleAtod(op_.text, &value)
             ? PushFloat(value)
             : PushOddNumber("has no number");
}

absl::Status Machine::PushEscapedText() {
  const bool unicode = op_.opcode == Opcode::kUnicode;
  if (!unicode && op_.text.find_first_of("'\"") != 0)
    return Malformed("has a malformed string");
  if (op_.cut) return Push(Ref(Kind::kUnknown, 0));
  const std::optional<std::string> text = unicode
                                              ? DecodeRawUnicodeEscape(op_.text)
                                              : DecodeStringLiteral(op_.text);
  if (!text) return PushUnknown("has a malformed string");
  ASSIGN_OR_RETURN(const std::string_view held, arena_.Copy(*text, budget_));
  return PushNew(unicode ? Kind::kText : Kind::kString, graph_.texts, held);
}

// Another unpickler may read a number that we do not, so the scan goes on with
// an unknown value unless none could.
absl::Status Machine::PushOddNumber(std::string_view flaw) {
  return MayBeNumber(op_.text) ? PushUnknown(flaw) : Malformed(flaw);
}

absl::Status Machine::PushUnknown(std::string_view flaw) {
  if (flaw_.ok()) flaw_ = Malformed(flaw);
  return Push(Ref(Kind::kUnknown, 0));
}

absl::Status Machine::PushGlobal(std::string_view module, std::string_view name,
                                 bool computed) {
  const Global global{module, name, op_.offset, op_.opcode, computed};
  if (IsJoblibArray(global) &&
      (joblib_ == JoblibArrays::kRefuse || !IsInlineArray(global)))
    flaw_ = JoblibArrayFault(op_.offset);
  return PushNew(Kind::kGlobal, graph_.globals, global);
}

absl::Status Machine::PushStackGlobal() {
  if (depth() < 2) return Underflow();
  const Ref name = Pop();
  const Ref module = Pop();
  if (module.is_text() && name.is_text())
    return PushGlobal(graph_.Text(module), graph_.Text(name), false);
  RETURN_IF_ERROR(PushGlobal({}, {}, true));
  graph_.globals.back().module_value = module;
  graph_.globals.back().fails =
      !MayBeText(graph_, module) || !MayBeText(graph_, name);
  return absl::OkStatus();
}

absl::Status Machine::PushPersistent() {
  if (depth() == 0) return Underflow();
  return PushNew(Kind::kPersistent, graph_.persistent_ids,
                 PersistentId{Pop(), op_.offset});
}

absl::Status Machine::GrowPool(size_t count) {
  LargeVector<Ref>& pool = graph_.pool;
  if (count <= pool.capacity() - pool.size()) [[likely]]
    return absl::OkStatus();
  RETURN_IF_ERROR(CheckTableSize(pool.size() + count, UINT32_MAX, op_.offset));
  const size_t capacity =
      std::clamp<size_t>(2 * pool.size() + 64, pool.size() + count, UINT32_MAX);
  return Reserve(pool, capacity, budget_);
}

absl::Status Machine::Collect(Kind kind, size_t count) {
  if (count > depth()) return Underflow();
  RETURN_IF_ERROR(GrowPool(count));
  const Container container{.first = static_cast<uint32_t>(graph_.pool.size()),
                            .size = static_cast<uint32_t>(count),
                            .capacity = static_cast<uint32_t>(count)};
  for (const Ref item : Top(count)) graph_.pool.push_back(item);
  stack_.resize(stack_.size() - count);
  return PushNew(kind, graph_.containers, container);
}

absl::Status Machine::CollectToMark(Kind kind) {
  ASSIGN_OR_RETURN(const size_t count, PopMark());
  if (kind == Kind::kDict && count % 2 != 0)
    return Malformed("has a key without a value");
  return Collect(kind, count);
}

// All containers keep their items in one pool. One that outgrows its room moves
// to the end of the pool, with about twice as much.
absl::Status Machine::Extend(Ref ref, std::span<const Ref> items) {
  LargeVector<Ref>& pool = graph_.pool;
  Container& container = graph_.containers[ref.index()];
  if (items.size() > container.capacity - container.size) {
    const size_t capacity = 2 * size_t{container.size} + items.size();
    RETURN_IF_ERROR(GrowPool(capacity));
    const size_t first = pool.size();
    pool.resize(first + capacity);
    std::ranges::copy(graph_.Items(ref), pool.begin() + first);
    container.first = static_cast<uint32_t>(first);
    container.capacity = static_cast<uint32_t>(capacity);
  }
  std::ranges::copy(items, pool.begin() + container.first + container.size);
  container.size += static_cast<uint32_t>(items.size());
  container.changed_at = graph_.clock();
  return absl::OkStatus();
}

// APPEND, SETITEM and their like. Items for the result of a call are kept with
// the call. On a target of the wrong kind Python would call one of its methods,
// so that is recorded as a change for the policy to judge.
absl::Status Machine::AddTo(Kind kind, size_t count) {
  if (count >= depth()) return Underflow();
  if (count == 0) return absl::OkStatus();
  const Ref target = Top(count + 1).front();
  Ref holder = target;
  if (target.is(Kind::kCall)) {
    Call& call = graph_.calls[target.index()];
    Ref& items = kind == Kind::kDict ? call.dict_items : call.list_items;
    if (items.is(Kind::kNone)) {
      RETURN_IF_ERROR(Collect(kind, 0));
      items = Pop();
    }
    holder = items;
  }
  RETURN_IF_ERROR(
      holder.is(kind)
          ? Extend(holder, Top(count))
          : RecordChange(target, count == 1 ? stack_.back() : Ref()));
  stack_.resize(stack_.size() - count);
  return absl::OkStatus();
}

absl::Status Machine::AddToMark(Kind kind) {
  ASSIGN_OR_RETURN(const size_t count, PopMark());
  if (kind == Kind::kDict && count % 2 != 0)
    return Malformed("has a key without a value");
  return AddTo(kind, count);
}

absl::Status Machine::PushCall() {
  const bool has_kwargs = op_.opcode == Opcode::kNewObjEx;
  if (depth() < (has_kwargs ? 3 : 2)) return Underflow();
  Call call{.offset = op_.offset, .opcode = op_.opcode};
  if (has_kwargs) call.kwargs = Pop();
  call.args = Pop();
  call.callee = Pop();
  return PushNew(Kind::kCall, graph_.calls, call);
}

absl::Status Machine::Instantiate() {
  if (op_.opcode == Opcode::kInst) {
    // Python's own unpickler imports before it looks for the mark.
    RETURN_IF_ERROR(PushGlobal(op_.text, op_.second_line, false));
    std::rotate(stack_.begin() + fence_, stack_.end() - 1, stack_.end());
  }
  ASSIGN_OR_RETURN(const size_t count, PopMark());
  if (count == 0) return Underflow();
  RETURN_IF_ERROR(Collect(Kind::kTuple, count - 1));
  return PushCall();
}

absl::Status Machine::Build() {
  if (depth() < 2) return Underflow();
  Ref state = Pop();
  const Ref target = stack_.back();
  RETURN_IF_ERROR(RecordChange(target, state));
  if (!target.is(Kind::kCall)) return absl::OkStatus();
  if (const Global* wrapper = FindWrapper(graph_, graph_.calls[target.index()]))
    RETURN_IF_ERROR(AwaitArray(*wrapper, state));
  Ref& current = graph_.calls[target.index()].state;
  // Each BUILD adds to the object's attributes. The two dicts are merged into a
  // new one, since either may be in use elsewhere.
  if (current.is(Kind::kDict) && state.is(Kind::kDict)) {
    const size_t before = stack_.size();
    for (const Ref dict : {current, state}) {
      for (const Ref item : graph_.Items(dict)) RETURN_IF_ERROR(Push(item));
    }
    RETURN_IF_ERROR(Collect(Kind::kDict, stack_.size() - before));
    state = Pop();
  }
  current = state;
  return absl::OkStatus();
}

absl::Status Machine::AwaitArray(const Global& wrapper, Ref state) {
  if (joblib_ == JoblibArrays::kAsOpcodes) return absl::OkStatus();
  // joblib reads from the file, and so past what is left of the frame.
  if (joblib_ == JoblibArrays::kRefuse || !IsInlineArray(wrapper) ||
      op_.offset + 1 < frame_end_)
    return JoblibArrayFault(op_.offset);
  ASSIGN_OR_RETURN(awaited_, DescribeInlineArray(graph_, state, op_.offset));
  halted_ = true;
  return absl::OkStatus();
}

// The array is recorded as NumPy pickles one under protocol 5.
absl::Status Machine::PlaceElements(const Blob& elements) {
  RETURN_IF_ERROR(PushGlobal("numpy._core.numeric", "_frombuffer", false));
  RETURN_IF_ERROR(PushNew(Kind::kBytes, graph_.blobs, elements));
  for (const Ref part : {awaited_->dtype, awaited_->shape, awaited_->order})
    RETURN_IF_ERROR(Push(part));
  RETURN_IF_ERROR(Collect(Kind::kTuple, 4));
  op_.opcode = Opcode::kReduce;
  RETURN_IF_ERROR(PushCall());
  PlaceObjects(Pop());
  return absl::OkStatus();
}

void Machine::PlaceObjects(Ref array) {
  stack_.back() = array;
  awaited_.reset();
  halted_ = false;
}

absl::Status Machine::RecordChange(Ref target, Ref state) {
  RETURN_IF_ERROR(
      CheckTableSize(graph_.changes.size() + 1, Ref::kMaxIndex, op_.offset));
  return budget_.Append(
      graph_.changes,
      Change{op_.opcode, target, state, graph_.clock(), op_.offset},
      kValueMemory);
}

absl::Status Machine::Malformed(std::string_view problem) const {
  return Fault(
      rules::kPickleSyntax,
      absl::StrCat(
          "pickle opcode ", Info(op_.opcode).name, " ", problem,
          Info(op_.opcode).tail == Tail::kLine && op_.text.ends_with('\r')
              ? "; the line ends were changed to CRLF"
              : ""),
      {op_.offset});
}

absl::Status Machine::Underflow() const {
  return Malformed("finds too few values on the stack");
}

}  // namespace tensorgate::pickle
