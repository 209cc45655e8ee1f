#include "validators/pickle/imports.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "base/rules/pickle.h"
#include "base/slice.h"
#include "tensorgate/text.h"
#include "validators/pickle/danger.h"
#include "validators/pickle/names.h"

namespace tensorgate::pickle {
namespace {

// The parser reports that it cannot read the file that such an object names.
bool IsOldJoblibArray(const Global& global) {
  return (global.module == "joblib.numpy_pickle" ||
          global.module == "sklearn.externals.joblib.numpy_pickle") &&
         global.name == "NDArrayWrapper";
}

bool BelongsToTorchScript(const Global& global) {
  return global.module == "__torch__" ||
         global.module.starts_with("__torch__.") ||
         global.module == "torch.jit._pickle";
}

// Whether arrays can only be read if the symbol is known.
bool CarriesArrays(const Symbol& symbol) {
  return symbol.role == Role::kWrappedArray || symbol.element != nullptr ||
         symbol.family == Family::kMaskedArray;
}

std::string ListNames(std::span<const Global> globals) {
  constexpr size_t kMostShown = 12;
  std::string list = absl::StrJoin(
      Prefix(globals, kMostShown), ", ",
      [](std::string* out, const Global& global) { *out += Shown(global); });
  if (globals.size() > kMostShown)
    absl::StrAppend(&list, " and ",
                    Count(globals.size() - kMostShown, "other"));
  return list;
}

}  // namespace

void Imports::Declare(std::string_view module, std::string_view name,
                      const Symbol& symbol) {
  declared_.try_emplace({std::string(module), std::string(name)},
                        &meanings_.declared.emplace_back(symbol));
}

void Imports::Check(const Origin& origin) {
  const Graph& graph = meanings_.graph;
  while (settled_.size() < graph.globals.size())
    settled_.push_back(CheckGlobal(graph.globals[settled_.size()], origin));
  ReportUnlisted(origin);
}

const Symbol& Imports::Find(const Global& global) const {
  if (!declared_.empty() &&
      global.module.size() + global.name.size() < kLongestName) {
    const auto found =
        declared_.find({std::string(global.module), std::string(global.name)});
    if (found != declared_.end()) return *found->second;
  }
  return FindSymbol(global.module, global.name);
}

bool Imports::IsAdmitted(const Global& global) const {
  const Global start = Shortened(global);
  return !global.computed &&
         std::ranges::any_of(admitted_names_, [&](const std::string& name) {
           return name.size() < kLongestName &&
                  (name == SpelledName(start) || name == ModernName(start));
         });
}

bool Imports::CheckGlobal(const Global& global, const Origin& origin) {
  const Symbol& symbol = Find(global);
  const bool is_admitted = IsAdmitted(global);
  const bool is_off_profile =
      symbol.profile != nullptr && (is_admitted || !has_profiles_);
  meanings_.symbols.push_back(
      is_off_profile && !CarriesArrays(symbol) ? &kUnlistedSymbol : &symbol);
  if (is_admitted) {
    origin.Report({.rule = &rules::kPickleAdmitted,
                   .message = Shown(global) + " was admitted unchecked",
                   .offset = global.offset,
                   .globals = AsField(global)},
                  findings_);
    return true;
  }
  if (symbol.role == Role::kUnlisted || is_off_profile) {
    Refuse(global, origin);
    return true;
  }
  if (symbol.profile != nullptr && noted_.insert(symbol.profile).second) {
    origin.Report(rules::kPickleProfile,
                  absl::StrCat("uses the profile ", symbol.profile->name),
                  global.offset, findings_);
  }
  return false;
}

// Returns whether that is all that is wrong with the name.
bool Imports::CheckLineEnds(const Global& global, const Origin& origin) {
  Global meant = global;
  if (global.opcode == Opcode::kStackGlobal ||
      !absl::ConsumeSuffix(&meant.module, "\r") ||
      !absl::ConsumeSuffix(&meant.name, "\r"))
    return false;
  if (!std::exchange(has_broken_line_, true)) {
    origin.Report(rules::kPickleLineEnds,
                  "the pickle's line ends were changed to CRLF, so Python "
                  "cannot import " +
                      Shown(meant),
                  global.offset, findings_);
  }
  return Find(meant).role != Role::kUnlisted;
}

void Imports::Refuse(const Global& global, const Origin& origin) {
  if (IsOldJoblibArray(global) ||
      (torchscript_ && BelongsToTorchScript(global)) ||
      CheckLineEnds(global, origin))
    return;
  if (global.computed) {
    return origin.Report(
        rules::kPickleComputedGlobal,
        absl::StrCat(
            "unpickling would import a name that is not in the file, through ",
            Info(global.opcode).name),
        global.offset, findings_);
  }
  const Global start = Shortened(global);
  if (const std::string danger = KnownDanger(start); !danger.empty()) {
    return origin.Report(
        {.rule = &rules::kPickleDangerousGlobal,
         .message = absl::StrCat("unpickling would import ", Shown(global),
                                 ", ", danger, Remedy(global)),
         .offset = global.offset,
         .globals = AsField(global)},
        findings_);
  }
  ++unlisted_imports_;
  if (!name_lists_.insert(SpelledName(start)).second) return;
  unlisted_.push_back(global);
  if (unlisted_.size() == Findings::kMaxGlobals) ReportUnlisted(origin);
}

void Imports::ReportUnlisted(const Origin& origin) {
  if (unlisted_.empty()) return;
  const Global& first = unlisted_.front();
  Finding finding{.rule = &rules::kPickleGlobal, .offset = first.offset};
  if (unlisted_.size() == 1) {
    finding.message =
        absl::StrCat("unpickling would import ", Shown(first),
                     ", which is not on the allow-list", Remedy(first));
    finding.count = unlisted_imports_;
  } else {
    finding.message = absl::StrCat(
        "unpickling would import ", Count(unlisted_.size(), "name"),
        " that are not on the allow-list: ", ListNames(unlisted_),
        "; if you trust them, pass --allow-global for each, or what "
        "`check --print-globals` prints to --allow-globals-from");
  }
  for (const Global& global : std::exchange(unlisted_, {})) {
    for (std::string& name : AsField(global))
      finding.globals.push_back(std::move(name));
  }
  // Under ASan, clear() poisons slots that the prebuilt Abseil then reuses.
  name_lists_ = absl::flat_hash_set<std::string>();
  unlisted_imports_ = 0;
  origin.Report(std::move(finding), findings_);
}

}  // namespace tensorgate::pickle
