#include "validators/pickle/reach.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "base/slice.h"
#include "base/utf8.h"
#include "validators/pickle/danger.h"

namespace tensorgate::pickle {
namespace {

// A pickle can import one memoized name many times, so the work for each import
// must not grow with the name's length.
constexpr size_t kEnoughOfName = 256;

Global StartOf(Global global) {
  // Python runs "a.py" for ".a" too, and only then fails.
  absl::ConsumePrefix(&global.module, ".");
  global.module = Prefix(global.module, kEnoughOfName);
  global.name = Prefix(global.name, kEnoughOfName);
  return global;
}

// Hyphens are allowed, because a module can be any file, not only an
// identifier.
bool IsDottedName(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](uint8_t c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == '-' ||
           c >= 0x80;
  });
}

// Python imports this before it looks at the rest of a module's name.
std::string_view PackageOf(const Global& global) {
  return Before(StartOf(global).module, '.');
}

// Lib/pickle.py decodes the lines of INST as ASCII and those of GLOBAL as
// UTF-8, and fails before the import if it cannot.
bool CanBeDecoded(const Global& global) {
  const auto decodes = [&](std::string_view line) {
    return global.opcode == Opcode::kInst
               ? std::ranges::all_of(line, absl::ascii_isascii)
               : IsUtf8(line);
  };
  return global.opcode == Opcode::kStackGlobal ||
         (decodes(global.module) && decodes(global.name));
}

bool NamesNoPackage(const Global& global) {
  const std::string_view package = PackageOf(global);
  return package.empty() || absl::StrContains(package, '/') ||
         absl::StrContains(package, '\0');
}

Reach ReachOf(const Graph& graph, const Global& global) {
  if (StopsEveryUnpickler(global)) return Reach::kNothing;
  // No library fills the registry that the EXT opcodes look in.
  if (global.computed)
    return global.opcode == Opcode::kStackGlobal ? Reach::kName
                                                 : Reach::kNothing;
  if (NamesNoPackage(global)) return Reach::kName;
  // A name that looks like prose still imports a file of that name, so it
  // counts if any call comes after it.
  const bool may_be_called =
      !graph.calls.empty() && graph.calls.back().offset >= global.offset;
  const Global start = StartOf(global);
  if (may_be_called || (IsDottedName(start.module) && IsDottedName(start.name)))
    return Reach::kName;
  return IsDottedName(PackageOf(global)) ? Reach::kModule : Reach::kNothing;
}

// In a word list, a line such as "bus" or "apple" after two imports reads as
// BUILD or APPEND. That is harmless if both operands are imported plain words,
// since the text then supplies no data of its own.
bool JoinsTwoWords(const Graph& graph, const Change& change) {
  const auto is_word = [&](Ref value) {
    if (!value.is(Kind::kGlobal)) return false;
    const std::string_view name = graph.globals[value.index()].name;
    return !name.starts_with('_') && !absl::StrContains(name, '.');
  };
  return is_word(change.target) && is_word(change.state);
}

}  // namespace

bool StopsEveryUnpickler(const Global& global) {
  if (global.computed) return global.fails;
  // torch.load finds a storage class without looking at its module.
  return !CanBeDecoded(global) ||
         (NamesNoPackage(global) && !global.name.ends_with("Storage"));
}

Reach FindReach(const Graph& graph) {
  Reach reach = Reach::kNothing;
  for (const Global& global : graph.globals) {
    if (StopsEveryUnpickler(global)) break;
    reach = std::max(reach, ReachOf(graph, global));
  }
  return reach;
}

bool IsWordList(const Graph& graph) {
  const auto is_word = [&](const Global& global) {
    const Global start = StartOf(global);
    return ReachOf(graph, global) == Reach::kNothing ||
           (!global.computed &&
            // No part of a name from a NUL on can be imported.
            Before(start.module, '\0').size() < kEnoughOfName &&
            KnownDanger(start).empty() &&
            !absl::StrContains(start.module, "__main__"));
  };
  return graph.calls.empty() && graph.changes.size() <= 1 &&
         std::ranges::all_of(graph.changes,
                             [&](const Change& change) {
                               return JoinsTwoWords(graph, change);
                             }) &&
         std::ranges::all_of(graph.globals, is_word);
}

}  // namespace tensorgate::pickle
