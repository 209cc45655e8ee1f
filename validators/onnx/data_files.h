// The files that an ONNX model names.
#ifndef TENSORGATE_VALIDATORS_ONNX_DATA_FILES_H_
#define TENSORGATE_VALIDATORS_ONNX_DATA_FILES_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "base/budget.h"
#include "base/opened_file.h"
#include "validators/resolver.h"

namespace tensorgate::onnx {

// CheckRelativePath, and the spellings that make ONNX loaders skip their own
// checks.
absl::Status CheckLocation(std::string_view location);

// Opens a file that a model names, under the whole containment policy.
absl::StatusOr<OpenedFile> OpenLocation(const Resolver& resolver,
                                        std::string_view location,
                                        bool allow_hard_links);

struct DataFile {
  // Files count from zero in the order of opening.
  size_t index = 0;
  // The first of the model's names for it.
  std::string location;
  // Its source is null while it is released.
  OpenedFile opened;
  uint64_t size = 0;
  // Empty until someone asks.
  std::string sha1;
};

// Opens each file once, however often and by whatever names it is asked for.
class DataFiles {
 public:
  struct Options {
    bool allow_hard_links = false;
    // If false, only the file in use stays open, so a check needs one
    // descriptor.
    bool keep_open = true;
    // Called once with each file.
    std::function<void(const DataFile&)> on_open;
  };

  DataFiles(const Resolver& resolver, Options options, Budget& budget)
      : resolver_(resolver), options_(std::move(options)), budget_(budget) {}

  // `location` must outlive this object.
  absl::StatusOr<DataFile*> Open(std::string_view location);

  // Whether Open() would succeed, for a file that is not one of the model's
  // parts.
  absl::Status Probe(std::string_view location) const {
    return OpenLocation(resolver_, location, options_.allow_hard_links)
        .status();
  }

  absl::StatusOr<std::shared_ptr<const Source>> SourceOf(DataFile& file);
  absl::StatusOr<std::string_view> Sha1Of(DataFile& file);

  // Releases the files, whose records stay where they are in memory.
  std::deque<DataFile> Finish() &&;

 private:
  absl::StatusOr<DataFile*> OpenNew(std::string_view location);
  void Use(DataFile& file);

  const Resolver& resolver_;
  Options options_;
  Budget& budget_;
  std::deque<DataFile> files_;
  DataFile* in_use_ = nullptr;
  absl::flat_hash_map<std::string_view, absl::StatusOr<DataFile*>> by_location_;
  absl::flat_hash_map<std::string, DataFile*> by_real_path_;
};

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_VALIDATORS_ONNX_DATA_FILES_H_
