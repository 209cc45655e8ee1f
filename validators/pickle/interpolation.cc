// OmegaConf evaluates "${key}" and "${resolver:arguments}" whenever a value is
// read (omegaconf/grammar/OmegaConfGrammarParser.g4). Its own oc.coerce imports
// a class, oc.decode and oc.create evaluate their argument again, oc.dict
// evaluates keys, and many projects register `eval`.
#include "validators/pickle/interpolation.h"

#include <algorithm>
#include <optional>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "validators/pickle/arrays.h"

namespace tensorgate::pickle {
namespace {

constexpr std::string_view kResolvers[] = {"now", "hydra", "oc.env",
                                           "oc.select"};

bool IsNameByte(char c) { return absl::ascii_isalnum(c) || c == '_'; }

// Up to the brace that closes an interpolation. Empty unless that is made of
// keys alone.
std::optional<size_t> LengthOfKey(std::string_view text) {
  size_t depth = 1;
  for (size_t i = 0; i < text.size(); ++i) {
    if (absl::StrContains(":'\"\\", text[i])) break;
    if (text[i] == '{') ++depth;
    if (text[i] == '}' && --depth == 0) return i;
  }
  return std::nullopt;
}

// What the texts of a pickle's configurations offer for joining.
class Pieces {
 public:
  explicit Pieces(const Meanings& meanings) : meanings_(meanings) {}

  bool CanJoin() const { return interpolates_ && has_dollar_ && has_brace_; }

  // Only a node's own text is evaluated. Keys, paths and bytes can still show
  // in the text that an interpolation gives.
  absl::Status Add(Ref value, bool is_evaluated) {
    const Graph& graph = meanings_.graph;
    if (meanings_.MadeBy(value) == Role::kPath) {
      for (const Ref part : meanings_.Arguments(value))
        RETURN_IF_ERROR(AddText(graph.Text(part), Form::kCut));
    }
    const std::optional<PickledBytes> bytes = FindBytes(meanings_, value);
    const std::string_view text = bytes ? bytes->blob.held : "";
    const bool interpolates =
        is_evaluated && value.is_text() && absl::StrContains(text, "${");
    interpolates_ |= interpolates;
    return AddText(text, interpolates ? Form::kEvaluated : Form::kWhole);
  }

  // A resolver's earlier results are used again: {name: {arguments: result}}.
  absl::Status AddCache(Ref cache) {
    const Graph& graph = meanings_.graph;
    const auto entries = [&](Ref mapping) {
      const bool is_plain = meanings_.MadeBy(mapping) == Role::kDefaultDict ||
                            mapping.is(Kind::kDict);
      if (!is_plain) has_dollar_ = has_brace_ = true;
      return graph.Items(mapping.is(Kind::kCall)
                             ? graph.calls[mapping.index()].dict_items
                             : mapping);
    };
    const std::span<const Ref> resolvers = entries(cache);
    RETURN_IF_ERROR(ChargeWork(resolvers.size() * sizeof(Ref)));
    for (size_t i = 1; i < resolvers.size(); i += 2) {
      const std::span<const Ref> results = entries(resolvers[i]);
      for (size_t j = 1; j < results.size(); j += 2) {
        if (results[j].is(Kind::kCall) || results[j].is_container() ||
            results[j].is_blob())
          has_dollar_ = has_brace_ = true;
        RETURN_IF_ERROR(AddText(graph.Text(results[j]), Form::kWhole));
      }
    }
    return absl::OkStatus();
  }

 private:
  // A text is joined whole, unless evaluating it or tidying a path cuts it.
  enum class Form : uint8_t { kWhole, kCut, kEvaluated };

  absl::Status AddText(std::string_view text, Form form) {
    const bool is_cut = form != Form::kWhole;
    // A code of strftime() can stand for nothing.
    const bool has_codes = absl::StrContains(text, '%');
    bool in_loose_braces = false;
    for (size_t i = 0; i < text.size(); ++i) {
      const char before = i == 0 ? '$' : text[i - 1];
      const char after = i + 1 == text.size() ? '{' : text[i + 1];
      if (text[i] == '$') {
        if (form == Form::kEvaluated && ByteAt(text, i + 1) == '{' &&
            before != '\\') {
          has_brace_ |= in_loose_braces;
          ++i;
          continue;
        }
        has_dollar_ |= after == '{' || (is_cut && !absl::ascii_isalnum(after));
      }
      // "{name}" can only become a reference to a key.
      has_brace_ |= in_loose_braces && !IsNameByte(text[i]) && text[i] != '}';
      in_loose_braces &= text[i] != '}';
      in_loose_braces |=
          text[i] == '{' &&
          (before == '$' || (is_cut && (has_codes || !IsNameByte(before))));
    }
    has_brace_ |= in_loose_braces;
    return ChargeWork(text.size() + sizeof(Ref));
  }

  const Meanings& meanings_;
  bool interpolates_ = false;
  bool has_dollar_ = false;
  bool has_brace_ = false;
};

}  // namespace

bool HasOnlyHarmlessResolvers(std::string_view text) {
  for (size_t start = text.find("${"); start != std::string_view::npos;
       start = text.find("${")) {
    text = DropPrefix(text, start + 2);
    const size_t end = text.find_first_of(":}$");
    if (ByteAt(text, end) == '$') {
      // The name is itself computed, so a colon in it may make it a resolver.
      const std::optional<size_t> length = LengthOfKey(text);
      if (!length) return !absl::StrContains(text, ':');
      text = DropPrefix(text, *length);
      continue;
    }
    const std::string_view name = absl::StripAsciiWhitespace(Prefix(text, end));
    if (ByteAt(text, end) == ':' && std::ranges::count(kResolvers, name) == 0)
      return false;
  }
  return true;
}

absl::StatusOr<Ref> FindJoinedInterpolation(const Meanings& meanings,
                                            size_t first_call) {
  const Graph& graph = meanings.graph;
  Pieces pieces(meanings);
  for (size_t index = first_call; index < graph.calls.size(); ++index) {
    const Ref node(Kind::kCall, index);
    const Family family = meanings.KindOf(node).family;
    if (family != Family::kConfiguration &&
        family != Family::kConfigurationMetadata)
      continue;
    const std::span<const Ref> state = graph.Items(graph.calls[index].state);
    RETURN_IF_ERROR(ChargeWork(state.size() * sizeof(Ref)));
    for (size_t i = 0; i + 1 < state.size(); i += 2) {
      const std::string_view name = graph.Text(state[i]);
      if (name == "resolver_cache")
        RETURN_IF_ERROR(pieces.AddCache(state[i + 1]));
      if (name != "_val" && name != "_content") continue;
      RETURN_IF_ERROR(pieces.Add(state[i + 1], true));
      for (const Ref key_or_node : graph.Items(state[i + 1]))
        RETURN_IF_ERROR(pieces.Add(key_or_node, false));
    }
    if (pieces.CanJoin()) return node;
  }
  return Ref();
}

}  // namespace tensorgate::pickle
