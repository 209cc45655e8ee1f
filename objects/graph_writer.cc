#include "objects/graph_writer.h"

#include <bit>
#include <optional>
#include <string>

#include "base/fault.h"
#include "base/rules/common.h"
#include "parsers/pickle/literals.h"
#include "parsers/pickle/tables.h"

namespace tensorgate::objects {
namespace {

using pickle::Kind;
using pickle::Ref;

}  // namespace

template <typename T>
Ref GraphWriter::Add(Kind kind, LargeVector<T>& table, const T& entry) {
  Fail(pickle::CheckTableSize(table.size() + 1, Ref::kMaxIndex, offset_));
  if (status_.ok()) Fail(pickle::Append(table, entry, budget_));
  return status_.ok() ? Ref(kind, table.size() - 1) : Ref();
}

std::string_view GraphWriter::Keep(std::string_view text) {
  const absl::StatusOr<std::string_view> copy = arena_.Copy(text, budget_);
  Fail(copy.status());
  return copy.value_or("");
}

Ref GraphWriter::Int(int64_t value) {
  return Add(Kind::kInt, graph_.numbers, static_cast<uint64_t>(value));
}

Ref GraphWriter::BigInt(std::string_view digits) {
  const std::string_view bytes =
      Keep(pickle::DecimalToBinary(digits).value_or(""));
  if (bytes.empty())
    Fail(Fault(rules::kOverLimit, "an integer is too long to read", {offset_}));
  return Add(Kind::kBigInt, graph_.blobs,
             pickle::Blob{.length = bytes.size(), .held = bytes});
}

Ref GraphWriter::Float(double value) {
  return Add(Kind::kFloat, graph_.numbers, std::bit_cast<uint64_t>(value));
}

Ref GraphWriter::Text(std::string_view text) {
  return Add(Kind::kText, graph_.texts, Keep(text));
}

Ref GraphWriter::Bytes(const pickle::Blob& blob) {
  return Add(Kind::kBytes, graph_.blobs, blob);
}

Ref GraphWriter::Container(Kind kind, std::span<const Ref> items) {
  const auto first = static_cast<uint32_t>(graph_.pool.size());
  const auto size = static_cast<uint32_t>(items.size());
  for (const Ref item : items) Add(kind, graph_.pool, item);
  return Add(kind, graph_.containers, pickle::Container{first, size, size});
}

Ref GraphWriter::Global(std::string_view module, std::string_view name) {
  return Add(Kind::kGlobal, graph_.globals,
             pickle::Global{Keep(module), Keep(name), offset_,
                            pickle::Opcode::kStackGlobal});
}

Ref GraphWriter::Call(Ref callee, Ref args, pickle::Opcode opcode,
                      Ref entries) {
  return Add(Kind::kCall, graph_.calls,
             pickle::Call{.callee = callee,
                          .args = args,
                          .dict_items = entries,
                          .offset = offset_,
                          .opcode = opcode});
}

Ref GraphWriter::Build(Ref object, Ref state) {
  Add(Kind::kNone, graph_.changes,
      pickle::Change{pickle::Opcode::kBuild, object, state, graph_.clock(),
                     offset_});
  if (status_.ok()) graph_.calls[object.index()].state = state;
  return object;
}

void GraphWriter::Stop(Ref root) { Add(Kind::kNone, graph_.roots, root); }

}  // namespace tensorgate::objects
