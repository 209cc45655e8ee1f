#ifndef TENSORGATE_CHECK_ENTRY_CHECKER_H_
#define TENSORGATE_CHECK_ENTRY_CHECKER_H_

#include "absl/status/status.h"
#include "check/entry.h"
#include "check/tracked_files.h"
#include "tensorgate/check.h"

namespace tensorgate {

// Checks one entry at a time, from any number of threads.
class EntryChecker {
 public:
  EntryChecker(const CheckOptions& options, FileShares& shares)
      : options_(options), shares_(shares) {}

  // Checks the entry if its format can name other files, and otherwise leaves
  // it pending.
  void CheckIfItMayHaveParts(Entry& entry) const;

  // Checks or skips a file that is no model's part, unless that is done.
  void CheckAlone(Entry& entry) const;

  // A model can name any file, so naming one must not take it out of the scan.
  // A part is covered by `owner` only if it shows nothing more on its own.
  void CheckPart(Entry& entry, const Entry& owner) const;

  // Adds the findings of validators/companion.h, if the file has a name that it
  // knows.
  void CheckCompanion(Entry& entry) const;

 private:
  absl::StatusOr<OpenedFile> Open(const Entry& entry) const;
  void CheckModel(Entry& entry, const OpenedFile& file) const;
  void OpenAndCheck(Entry& entry) const;
  void DismissIfNoModel(Entry& entry) const;

  const CheckOptions& options_;
  FileShares& shares_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_ENTRY_CHECKER_H_
