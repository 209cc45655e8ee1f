#include "parsers/pickle/reader.h"

#include "base/fault.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "parsers/pickle/machine.h"

namespace tensorgate::pickle {

absl::StatusOr<Ref> Reader::Next() {
  first_array_.reset();
  RETURN_IF_ERROR(Run(joblib_));
  return graph_.roots.back();
}

absl::Status Reader::Run(JoblibArrays joblib) {
  Machine machine(source_, graph_, arena_, budget_, joblib);
  absl::Status status;
  absl::Status flaw;
  while (status.ok() && !machine.stopped()) {
    status = records_.Next([&](Cursor& in) { return machine.Run(in, skim_); });
    if (status.ok() && machine.awaited()) status = ReadArray(machine, flaw);
    const Instruction& last = machine.last();
    if (!status.ok() || !last.cut) continue;
    const OpcodeInfo& info = Info(last.opcode);
    status = info.tail == Tail::kLine ? SkipRestOfLine()
                                      : records_.Skip(last.number, info.name);
  }
  stopped_ = status.ok();
  ran_out_ = RuleOf(status) == &rules::kTruncated;
  ambiguity_.Update(machine.ambiguity());
  flaw.Update(machine.flaw());
  // After a feature that we do not support, valid bytes can look like damage.
  // The feature is then the fault to report.
  const bool flaw_explains_failure =
      !status.ok() && absl::IsUnimplemented(flaw) &&
      ToFinding(status).rule->verdict == Verdict::kInvalid;
  if (!flaw_explains_failure) RETURN_IF_ERROR(status);
  return flaw;
}

absl::Status Reader::ReadArray(Machine& machine, absl::Status& flaw) {
  constexpr std::string_view kWhat = "an array of joblib";
  if (!first_array_) first_array_ = records_.offset();
  const InlineArray& array = *machine.awaited();
  if (array.has_objects) {
    // joblib leaves this pickle to a plain unpickler, so it nests no deeper.
    absl::Status inner = Run(JoblibArrays::kRefuse);
    if (!stopped_) return inner;
    flaw.Update(inner);
    machine.PlaceObjects(graph_.roots.back());
    graph_.roots.pop_back();
    return absl::OkStatus();
  }
  if (array.is_padded) {
    ASSIGN_OR_RETURN(const uint8_t padding, records_.Next([&](Cursor& in) {
      return in.Read<uint8_t>(kWhat);
    }));
    RETURN_IF_ERROR(records_.Skip(padding, kWhat));
  }
  Blob elements{&source_, records_.offset(), array.bytes};
  if (array.bytes > kMaxInlineBytes) {
    RETURN_IF_ERROR(records_.Skip(array.bytes, kWhat));
  } else {
    ASSIGN_OR_RETURN(elements.held, records_.Next([&](Cursor& in) {
      return in.ReadString(array.bytes, kWhat);
    }));
  }
  return machine.PlaceElements(elements);
}

absl::Status Reader::SkipRestOfLine() {
  // This second reader has no arena, so it keeps none of the line in memory.
  RecordReader line(source_, records_.offset(),
                    records_.offset() + records_.remaining(), budget_);
  bool ended = false;
  while (!ended) {
    RETURN_IF_ERROR(line.Next([&](Cursor& in) {
      const std::string_view rest = AsText(in.PeekRest());
      const size_t newline = rest.find('\n');
      ended = newline != std::string_view::npos;
      return in.Skip(ended ? newline + 1 : std::max<size_t>(rest.size(), 1),
                     "a pickle's line");
    }));
  }
  return records_.Skip(line.offset() - records_.offset(), "a pickle's line");
}

}  // namespace tensorgate::pickle
