#ifndef TENSORGATE_WRITERS_REPOSITORY_SURVEY_H_
#define TENSORGATE_WRITERS_REPOSITORY_SURVEY_H_

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/opened_file.h"
#include "io/folder_walk.h"
#include "tensorgate/convert.h"
#include "tensorgate/report.h"

namespace tensorgate::repository {

// A file of the source, with what the check made of it.
struct SourceFile {
  FoundFile found;
  // A file that is no model and has no findings has an empty one.
  FileReport report;
  // From the folder down: the file that names this one as its part, and the
  // parts that this one names.
  std::string owner;
  std::vector<std::string> parts;
  // Whether it is a link to a hidden file of the folder, such as .git/config.
  bool leads_to_hidden = false;

  // The worst error as a status without the path. Success if there is none.
  absl::Status Failure() const;
  // Opens what the walk found, even if a link has changed since.
  absl::StatusOr<OpenedFile> Open() const;
};

// By the path from the folder down. A hidden folder is not entered, and is one
// entry that is not `found.selected`.
using Survey = std::map<std::string, SourceFile>;

// Walks the folder and checks it in full.
absl::StatusOr<Survey> SurveyFolder(const std::string& folder,
                                    const OpenOptions& open,
                                    const std::atomic<bool>* cancel);

}  // namespace tensorgate::repository

#endif  // TENSORGATE_WRITERS_REPOSITORY_SURVEY_H_
