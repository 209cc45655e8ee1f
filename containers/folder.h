// A folder on disk under the containment policy.
#ifndef TENSORGATE_CONTAINERS_FOLDER_H_
#define TENSORGATE_CONTAINERS_FOLDER_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/opened_file.h"
#include "io/folder_walk.h"
#include "validators/resolver.h"

namespace tensorgate {

// For the walk of `folder`: a link may lead only beneath it or one of `roots`.
LinkCheck LinksBeneath(const std::string& folder,
                       std::span<const std::string> roots);

// Opens the files beside a model. A link may lead only beneath the model's
// folder, one of `roots`, or the folder of the real model file, provided that
// is not an ancestor of the given one. The last admits the Hugging Face cache,
// where every file is a link into blobs/. A model in a snapshot may also link
// into the store that the cache's repositories share.
class FolderResolver final : public Resolver {
 public:
  // `model.real_path` may be empty, for a model that is yet to be written.
  FolderResolver(const OpenedFile& model, std::span<const std::string> roots);

 private:
  absl::StatusOr<OpenedFile> OpenChecked(
      std::string_view relative_path) const override;

  std::string prefix_;  // The folder as given.
  std::vector<std::string> allowed_;
  // The real folder, with a slash, if it lies in a cache. Otherwise empty.
  std::string snapshot_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_CONTAINERS_FOLDER_H_
