#ifndef TENSORGATE_WRITERS_REPOSITORY_COMPLETENESS_H_
#define TENSORGATE_WRITERS_REPOSITORY_COMPLETENESS_H_

#include <span>
#include <string>

#include "absl/status/status.h"
#include "tensorgate/convert.h"
#include "writers/repository/selection.h"

namespace tensorgate::repository {

// A conversion whose weights have been written.
struct Interim {
  const std::string& folder;
  const Survey& survey;
  const Selection& selection;
  std::span<const Weights> chosen;
  std::span<const FolderConversion::Written> written;
};

// Fails if there are no weights at all or, unless it may skip, if a loader
// would miss a file that was left out.
absl::Status CheckComplete(const Interim& interim, const Limits& limits,
                           bool may_skip);

}  // namespace tensorgate::repository

#endif  // TENSORGATE_WRITERS_REPOSITORY_COMPLETENESS_H_
