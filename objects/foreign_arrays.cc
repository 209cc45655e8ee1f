// Libraries wrap NumPy's own reduction in helpers of theirs, so most such
// arrays are known by their parts, whatever holds them: a numeric dtype beside
// bytes.
//
//   JAX     _reconstruct_array(function, arguments, state, extras)
//   dill    _create_array(function, arguments, state, attributes)
//   masked  _mareconstruct(...), and then BUILD with state + (mask, fill)
//
// Here `state` is (version, shape, dtype, is Fortran order, bytes). An ndarray
// of records has that state too. The profiles know the first two helpers, and
// array_fields.cc reads most masked arrays and records; this finds the rest.
#include "objects/foreign_arrays.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "objects/contents.h"
#include "objects/values.h"

namespace tensorgate::objects {
namespace {

// No form of array has more parts, and shared objects are asked about often.
constexpr size_t kMostParts = 16;

// These make an array from bare bytes or numbers, with no dtype object.
constexpr std::pair<std::string_view, std::string_view> kConstructors[] = {
    {"array", "array"},      {"array", "_array_reconstructor"},
    {"numpy", "array"},      {"numpy", "asarray"},
    {"numpy", "frombuffer"}, {"numpy", "fromstring"},
    {"numpy", "ndarray"},    {"torch", "as_tensor"},
    {"torch", "frombuffer"}, {"torch", "tensor"},
    {"torch", "Tensor"}};

bool IsConstructor(const pickle::Global& global) {
  return std::ranges::count(kConstructors,
                            std::pair(global.module, global.name)) > 0;
}

// These make an empty array, which BUILD then fills.
bool NeedsState(const pickle::Symbol& symbol) {
  return symbol.role == Role::kArray ||
         symbol.family == pickle::Family::kMaskedArray;
}

std::span<const Ref> PartsOf(const Checkpoint& checkpoint, Ref container) {
  const std::span<const Ref> items = checkpoint.graph().Items(container);
  return items.size() <= kMostParts ? items : std::span<const Ref>();
}

// Arrays of text, of dates and of objects are values, and go with the metadata.
bool IsDTypeOfNumbers(const Checkpoint& checkpoint, Ref ref) {
  if (checkpoint.meanings().MadeBy(ref) != Role::kArrayDType) return false;
  const pickle::ArrayDType* type = checkpoint.meanings().DTypeOf(ref);
  return type == nullptr ||
         std::string_view("biufcV").find(type->kind) != std::string_view::npos;
}

bool IsBytes(const Checkpoint& checkpoint, Ref ref) {
  return !ref.is_text() && Bytes::Find(checkpoint, ref).has_value();
}

bool IsListOfNumbers(const pickle::Graph& graph, Ref ref) {
  constexpr int kDeepest = 8;
  for (int depth = 0; depth < kDeepest && ref.is(Kind::kList); ++depth) {
    if (graph.Items(ref).empty()) return false;
    ref = graph.Items(ref).front();
    if (graph.Int(ref) || ref.is(Kind::kFloat)) return true;
  }
  return false;
}

std::optional<Ref> BytesBesideDType(const Checkpoint& checkpoint,
                                    Ref container) {
  const std::span<const Ref> parts = PartsOf(checkpoint, container);
  const auto dtype = std::ranges::find_if(
      parts, [&](Ref part) { return IsDTypeOfNumbers(checkpoint, part); });
  if (dtype == parts.end()) return std::nullopt;
  for (const Ref part : parts) {
    if (IsBytes(checkpoint, part)) return part;
  }
  // Python 2 has no bytes, so there only the place in the state tells.
  if (parts.end() - dtype > 2 && dtype[2].is(Kind::kString) &&
      checkpoint.graph().Int(dtype[1]))
    return dtype[2];
  return std::nullopt;
}

}  // namespace

bool MayHaveForeignArrays(const Checkpoint& checkpoint) {
  return std::ranges::any_of(checkpoint.graph().globals, IsConstructor) ||
         std::ranges::any_of(
             checkpoint.meanings().symbols, [](const pickle::Symbol* symbol) {
               return symbol->role == Role::kArrayDType || NeedsState(*symbol);
             });
}

std::optional<Ref> ForeignArrayData(const Checkpoint& checkpoint, Ref ref) {
  if (ref.is(Kind::kTuple)) return BytesBesideDType(checkpoint, ref);
  if (!ref.is(Kind::kCall) || IsTensor(checkpoint, ref)) return std::nullopt;
  const Role role = checkpoint.meanings().MadeBy(ref);
  if (!IsOpaque(checkpoint, ref) && !pickle::MakesTensor(role))
    return std::nullopt;
  const pickle::Graph& graph = checkpoint.graph();
  const pickle::Call& call = graph.calls[ref.index()];
  if (call.state.is(Kind::kNone) &&
      NeedsState(checkpoint.meanings().KindOf(ref)))
    return ref;
  const bool is_constructor = call.callee.is(Kind::kGlobal) &&
                              IsConstructor(graph.globals[call.callee.index()]);
  for (const Ref holder : {call.args, call.kwargs, call.state}) {
    if (const std::optional<Ref> data = BytesBesideDType(checkpoint, holder))
      return data;
    for (const Ref part : PartsOf(checkpoint, holder)) {
      if (is_constructor &&
          (IsBytes(checkpoint, part) || IsListOfNumbers(graph, part)))
        return part;
      // An attribute's tuple has a name of its own, under which it is met.
      if (!part.is(Kind::kTuple) || holder.is(Kind::kDict)) continue;
      if (const std::optional<Ref> data = BytesBesideDType(checkpoint, part))
        return data;
    }
  }
  return std::nullopt;
}

}  // namespace tensorgate::objects
