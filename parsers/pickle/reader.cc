#include "parsers/pickle/reader.h"

#include "base/fault.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "parsers/pickle/machine.h"

namespace tensorgate::pickle {

absl::StatusOr<Ref> Reader::Next() {
  Machine machine(source_, graph_, arena_, budget_);
  absl::Status status;
  while (status.ok() && !machine.stopped()) {
    status = records_.Next([&](Cursor& in) { return machine.Run(in, skim_); });
    const Instruction& last = machine.last();
    if (!status.ok() || !last.cut) continue;
    const OpcodeInfo& info = Info(last.opcode);
    status = info.tail == Tail::kLine ? SkipRestOfLine()
                                      : records_.Skip(last.number, info.name);
  }
  stopped_ = status.ok();
  ran_out_ = RuleOf(status) == &rules::kTruncated;
  ambiguity_.Update(machine.ambiguity());
  // After a feature that we do not support, such as a joblib array, valid bytes
  // can look like damage. The feature is then the fault to report.
  const bool flaw_explains_failure =
      !status.ok() && absl::IsUnimplemented(machine.flaw()) &&
      ToFinding(status).rule->verdict == Verdict::kInvalid;
  if (!flaw_explains_failure) RETURN_IF_ERROR(status);
  RETURN_IF_ERROR(machine.flaw());
  return graph_.roots.back();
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
