#ifndef TENSORGATE_BASE_RESOLVER_H_
#define TENSORGATE_BASE_RESOLVER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/source.h"

namespace tensorgate {

// An open regular file, and the facts about it that validators may use.
struct OpenedFile {
  // As the user would name it: the model's folder as given, then the name.
  std::string path;
  std::shared_ptr<const Source> source;
  // Absolute and free of links. Empty in memory.
  std::string real_path;
  uint64_t hard_links = 1;
};

// The rule for a path that comes from a file: relative, with no `..` or hidden
// step, and no NUL, backslash or drive letter. Fails with `unsafe-path`.
absl::Status CheckRelativePath(std::string_view path);

// The last step of a path, and everything before it, with the slash.
std::string_view BaseName(std::string_view path);
std::string_view FolderPrefix(std::string_view path);

// The one way from a model to the files beside it.
class Resolver {
 public:
  virtual ~Resolver() = default;

  // Fails with `unsafe-path`, `link-escapes`, `missing-file` or `io-error`.
  absl::StatusOr<OpenedFile> Open(std::string_view relative_path) const;

 protected:
  static absl::Status Missing(std::string_view relative_path,
                              std::string_view why = "is missing");

 private:
  // `relative_path` has passed CheckRelativePath and is not empty.
  virtual absl::StatusOr<OpenedFile> OpenChecked(
      std::string_view relative_path) const = 0;
};

// Files in memory, so that fuzzers reach formats that span several.
class MemoryResolver final : public Resolver {
 public:
  void Add(std::string name, std::shared_ptr<const Source> source) {
    files_[std::move(name)] = std::move(source);
  }

 private:
  absl::StatusOr<OpenedFile> OpenChecked(
      std::string_view relative_path) const override;

  std::map<std::string, std::shared_ptr<const Source>, std::less<>> files_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_RESOLVER_H_
