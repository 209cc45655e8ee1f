#ifndef TENSORGATE_CHECK_ENTRY_CHECKER_H_
#define TENSORGATE_CHECK_ENTRY_CHECKER_H_

#include <atomic>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/scan_context.h"
#include "check/entry.h"
#include "check/known_outcomes.h"
#include "check/tracked_files.h"
#include "loaders/repeats.h"
#include "tensorgate/check.h"

namespace tensorgate {

// Checks one entry at a time, from any number of threads.
class EntryChecker {
 public:
  EntryChecker(const CheckOptions& options, FileShares& shares)
      : options_(options), shares_(shares) {}

  // Checks the entry if its format can name other files, and otherwise leaves
  // it pending.
  void CheckIfItMayHaveParts(Entry& entry);

  // Checks or skips a file that is no model's part, unless that is done.
  void CheckAlone(Entry& entry);

  // A model can name any file, so naming one must not take it out of the scan.
  // A part is covered by `owner` only if it shows nothing more on its own.
  void CheckPart(Entry& entry, const Entry& owner);

  // Adds the errors that a blob has in its other places, where its name or
  // its neighbours differ.
  void CheckOtherNames(Entry& entry);

  // Adds the findings of validators/companion.h, if the file has a name that it
  // knows or is no model.
  void CheckCompanion(Entry& entry);

 private:
  absl::StatusOr<OpenedFile> Open(const Entry& entry);
  void CheckCompanionAs(Entry& entry, const std::string& path);
  void CheckModel(Entry& entry, const OpenedFile& file);
  void OpenAndCheck(Entry& entry);
  void DismissIfNoModel(Entry& entry);
  void DropTemplates(Entry& entry);
  void AddValues(Entry& entry, const Model& model);
  // Reads a file once more, outside its load. What `look` has found counts only
  // if this succeeds.
  absl::Status Look(const OpenedFile& file,
                    absl::FunctionRef<void(const ScanContext&)> look);

  const CheckOptions& options_;
  FileShares& shares_;
  Repeats repeats_{options_.open.limits};
  KnownOutcomes known_;
  std::atomic<uint64_t> template_bytes_ = 0;
};

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_ENTRY_CHECKER_H_
