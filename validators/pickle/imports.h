#ifndef TENSORGATE_VALIDATORS_PICKLE_IMPORTS_H_
#define TENSORGATE_VALIDATORS_PICKLE_IMPORTS_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "base/findings.h"
#include "base/region.h"
#include "tensorgate/options.h"
#include "validators/pickle/meanings.h"

namespace tensorgate::pickle {

// The policy's first pass: gives each global its symbol, and reports those that
// are on no list.
class Imports {
 public:
  Imports(Meanings& meanings, const OpenOptions& options, Findings& findings)
      : meanings_(meanings),
        admitted_names_(options.allow_globals),
        findings_(findings),
        has_profiles_(options.profiles) {}

  void set_torchscript(bool torchscript) { torchscript_ = torchscript; }
  void TurnOffProfiles() { has_profiles_ = false; }
  void Declare(std::string_view module, std::string_view name,
               const Symbol& symbol);

  // Judges the globals that the graph has gained since the last call.
  void Check(const Origin& origin);

  // Whether how this global is used needs no finding: the user has admitted it,
  // or importing it has one already.
  bool IsSettled(Ref global) const {
    return global.is(Kind::kGlobal) && settled_[global.index()];
  }
  // Whether an import certainly failed, because a line end is part of its name.
  bool has_broken_line() const { return has_broken_line_; }

 private:
  // Returns whether the global is settled.
  bool CheckGlobal(const Global& global, const Origin& origin);
  const Symbol& Find(const Global& global) const;
  bool IsAdmitted(const Global& global) const;
  bool CheckLineEnds(const Global& global, const Origin& origin);
  void Refuse(const Global& global, const Origin& origin);
  void ReportUnlisted(const Origin& origin);

  Meanings& meanings_;
  std::span<const std::string> admitted_names_;
  Findings& findings_;
  bool has_profiles_;
  bool torchscript_ = false;
  bool has_broken_line_ = false;
  absl::flat_hash_map<std::pair<std::string, std::string>, const Symbol*>
      declared_;
  absl::flat_hash_set<const Profile*> noted_;
  std::vector<bool> settled_;
  // The unlisted globals of the current pickle, once each and up to a bound.
  std::vector<Global> unlisted_;
  absl::flat_hash_set<std::string> name_lists_;
  uint64_t unlisted_imports_ = 0;
};

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_IMPORTS_H_
