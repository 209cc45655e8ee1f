#ifndef TENSORGATE_LOADERS_LOAD_CONTEXT_H_
#define TENSORGATE_LOADERS_LOAD_CONTEXT_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/opened_file.h"
#include "base/scan_context.h"
#include "base/work.h"
#include "model/builder.h"
#include "validators/resolver.h"

namespace tensorgate {

struct Format;
class Repeats;

// What loading has shown a file to be.
struct Outcome {
  FileReport report;
  // Of the model's own file. Null if it is of no known format.
  const Format* format = nullptr;
  // Whether it is a container whose members were all found to be no models.
  bool holds_no_model = false;
  // Whether a pickle that was only scanned has arrays with their data.
  bool has_unlisted_arrays = false;
};

// How Open() and Check() differ.
struct LoadMode {
  // Also read payloads, to verify what checksums the format has.
  bool verify_payloads = false;
  // Close each sibling when its loader is done; its tensors are then
  // unreadable.
  bool close_siblings = false;
  // For a member that no loader asks for: a pickle is judged, and the storages
  // that it names are not looked for.
  bool scan_only = false;
  // Leave a checkpoint's ZIP headers unread where they would take many
  // requests.
  bool skip_storage_headers = false;
  // Set if other models may name the same files.
  Repeats* repeats = nullptr;
};

// What a format's loader works with: the scan, the model that it fills, and the
// way to the model's other files.
class LoadContext {
 public:
  LoadContext(const ScanContext& scan, const LoadMode& mode,
              const Resolver& resolver);
  LoadContext(const LoadContext&) = delete;
  LoadContext& operator=(const LoadContext&) = delete;

  const ScanContext& scan() const { return scan_; }
  const OpenOptions& options() const { return scan_.options; }
  const Limits& limits() const { return scan_.options.limits; }
  Budget& budget() const { return scan_.budget; }
  Findings& findings() const { return scan_.findings; }
  const LoadMode& mode() const { return mode_; }
  const Resolver& resolver() const { return resolver_; }
  ModelBuilder& model() { return model_; }

  using Loader = absl::FunctionRef<absl::Status(const Input&)>;

  // Makes `file` the model's own and loads it.
  void WithMainFile(OpenedFile file, Loader load);

  // Opens a file that the model names, under the containment policy, and calls
  // `load` with it. Findings meanwhile are attributed to that file. A failure
  // to open or load goes to Fail(), so that the caller can carry on with the
  // next file. Returns whether all went well. A file that the model has named
  // before is a fault, since it would repeat its tensors.
  bool WithSibling(std::string_view relative_path, Loader load);
  // The same for a file that the caller has opened through resolver(), and
  // counted.
  bool WithOpenedSibling(std::string_view relative_path, OpenedFile file,
                         Loader load);

  // Reports a fault and makes Open() fail with it. Ignores success.
  void Fail(const absl::Status& fault);
  // The same for a finding that has been reported.
  void FailWith(const Finding& finding);

  void set_format(std::string_view name) {
    model_.state()->report.format = name;
  }

  // What detection found. Only the first call counts, so a shard's does not.
  void NoteDetected(const Format& format) {
    if (detected_ == nullptr) detected_ = &format;
  }
  void NoteArchiveHoldsNoModel() { holds_no_model_ = true; }
  void NoteUnlistedArrays() { has_unlisted_arrays_ = true; }
  bool holds_no_model() const { return holds_no_model_; }

  // The report, and the model unless a finding forbids reading it.
  struct Result : Outcome {
    absl::StatusOr<Model> model;
    // That of `model`, for an archive to take over.
    std::shared_ptr<ModelState> state;
  };
  Result Finish() &&;

 private:
  bool Run(OpenedFile file, Loader load);
  absl::Status RunUnlessRepeated(const Input& input, Loader load);
  absl::Status LoadShard(std::string_view relative_path, const Input& input,
                         Loader load);
  // Fails for an option that would otherwise be ignored in silence.
  absl::Status CheckOptionsApplied() const;

  const ScanContext scan_;
  LoadMode mode_;
  const Resolver& resolver_;
  ModelBuilder model_{scan_};
  std::string current_path_;
  absl::Status failure_;
  uint64_t siblings_ = 0;
  absl::flat_hash_set<FileStamp> inputs_;
  absl::flat_hash_map<FileStamp, std::string> shard_names_;
  // The work that has been put down to the files loaded so far.
  WorkTotals noted_work_;
  const Format* detected_ = nullptr;
  bool holds_no_model_ = false;
  bool has_unlisted_arrays_ = false;
};

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_LOAD_CONTEXT_H_
