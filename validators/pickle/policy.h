#ifndef TENSORGATE_VALIDATORS_PICKLE_POLICY_H_
#define TENSORGATE_VALIDATORS_PICKLE_POLICY_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/budget.h"
#include "base/findings.h"
#include "base/region.h"
#include "parsers/pickle/graph.h"
#include "tensorgate/options.h"
#include "validators/pickle/imports.h"
#include "validators/pickle/meanings.h"
#include "validators/pickle/signature.h"

namespace tensorgate::pickle {

// Decides whether unpickling would run code: the allow-list, applied to every
// import, call and change that a graph has recorded.
class Policy {
 public:
  // Of `options`, it takes the admitted globals and whether profiles apply.
  Policy(Meanings& meanings, const OpenOptions& options, Budget& budget,
         Findings& findings)
      : meanings_(meanings),
        graph_(meanings.graph),
        budget_(budget),
        findings_(findings),
        imports_(meanings, options, findings),
        matcher_(meanings, slots_) {}

  // Passes over TorchScript's own classes, for an archive whose code has a
  // finding of its own.
  void set_torchscript(bool torchscript) {
    imports_.set_torchscript(torchscript);
  }

  // For a pickle whose objects' states will not be checked.
  void TurnOffProfiles() { imports_.TurnOffProfiles(); }

  // Accepts a global that belongs to the format being read, with or without
  // profiles.
  void Declare(std::string_view module, std::string_view name,
               const Symbol& symbol) {
    imports_.Declare(module, name, symbol);
  }

  // Lets a row of a TAR checkpoint's tables end in a storage or tensor class.
  void AddTableRow(Ref row) { table_rows_.push_back(row); }

  // Judges all that the graph has gained since the last call. Fails only when
  // the budget is spent; every import has been judged even then.
  absl::Status Check(const Origin& origin);

 private:
  // How much of each table has been judged.
  struct Progress {
    size_t calls = 0;
    size_t changes = 0;
    size_t containers = 0;
    size_t persistent_ids = 0;
    size_t roots = 0;
    size_t globals = 0;
    size_t texts = 0;
  };

  absl::Status CheckUses(const Progress& from);
  absl::Status CheckProfileObjects(const Progress& from);
  void CheckCall(Ref object, uint32_t clock);
  void CheckAddedItems(Ref object, const Call& call);
  void CheckChange(const Change& change);
  bool AcceptsState(const Change& change);
  bool AcceptsDTypeState(const Change& change);
  void AllowClassAt(Ref tuple, size_t place);
  void CheckPlacement(const Progress& from);
  void CheckIsData(Ref value);
  void CheckNotCallable(Ref value);

  // Reports that `global` is used against its terms, unless it is settled.
  void Refuse(Ref global, std::string message, uint64_t offset);
  std::string Blame();
  std::string Describe(Ref value) const;
  void Report(const Rule& rule, std::string_view message, uint64_t offset) {
    origin_->Report(rule, message, offset, findings_);
  }

  Meanings& meanings_;
  const Graph& graph_;
  Budget& budget_;
  Findings& findings_;
  const Origin* origin_ = nullptr;
  Imports imports_;
  Progress done_;
  // For each container, a bit for each place where a class or function may
  // stand.
  std::vector<Slots> slots_;
  std::vector<Ref> table_rows_;
  SignatureMatcher matcher_;
};

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_POLICY_H_
