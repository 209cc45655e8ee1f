// NumPy's generators read their buffer at a position from the state, and refill
// it only when that position equals its length (mt19937.h, philox.h).
#include <span>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "validators/pickle/states/checks.h"

namespace tensorgate::pickle {
namespace {

constexpr uint64_t kTwisterWords = 624;
constexpr uint64_t kPhiloxWords = 4;

absl::Status CheckPosition(const Graph& graph, Ref position, uint64_t length) {
  if (position.is(Kind::kUnknown)) return Unclear("no plain position");
  if (position.is(Kind::kNone) ||
      graph.Size(position).value_or(UINT64_MAX) <= length)
    return absl::OkStatus();
  return Broken(
      absl::StrCat("a position outside its buffer of ", length, " words"));
}

}  // namespace

// The state is a dict, a pair of that and a seed, or a tuple that has the
// position third.
absl::Status CheckRandomState(StateReader& reader, Ref generator) {
  const Graph& graph = reader.graph();
  Ref state = reader.StateOf(generator);
  if (state.is(Kind::kTuple)) {
    const std::span<const Ref> items = graph.Items(state);
    if (items.size() > 2) return CheckPosition(graph, items[2], kTwisterWords);
    if (!items.empty()) state = items[0];
  }
  const Ref inner = reader.Entry(state, "state");
  if (!inner.is(Kind::kNone) && !inner.is(Kind::kDict))
    return Unclear("no plain dict as its state");
  RETURN_IF_ERROR(
      CheckPosition(graph, reader.Entry(inner, "pos"), kTwisterWords));
  return CheckPosition(graph, reader.Entry(state, "buffer_pos"), kPhiloxWords);
}

}  // namespace tensorgate::pickle
