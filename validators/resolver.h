#ifndef TENSORGATE_VALIDATORS_RESOLVER_H_
#define TENSORGATE_VALIDATORS_RESOLVER_H_

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/opened_file.h"

namespace tensorgate {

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

#endif  // TENSORGATE_VALIDATORS_RESOLVER_H_
