#ifndef TENSORGATE_LOADERS_LOAD_CONTEXT_H_
#define TENSORGATE_LOADERS_LOAD_CONTEXT_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/budget.h"
#include "base/findings.h"
#include "base/layout.h"
#include "base/opened_file.h"
#include "model/model_state.h"
#include "tensorgate/options.h"
#include "validators/resolver.h"

namespace tensorgate {

// A file of the model that is being loaded.
struct Input : OpenedFile {
  ModelFile* file = nullptr;
};

// How Open() and Check() differ.
struct LoadMode {
  // Also read payloads, to verify what checksums the format has.
  bool verify_payloads = false;
  // Close each sibling when its loader is done; its tensors are then
  // unreadable.
  bool close_siblings = false;
  // Called with each file when its loader is done.
  std::function<void(const OpenedFile&, Findings&)> on_file;
};

// A tensor as a file claims it.
struct TensorClaim {
  // Must live as long as the model: in the arena, or in a window fetched into
  // it.
  std::string_view name;
  Layout layout;
  // May be null if the tensor is unreadable.
  const Storage* storage = nullptr;
  std::optional<uint64_t> declared_at;
  // A fault that makes the tensor listed but unreadable. It is reported as a
  // finding, and the layout is then not validated.
  absl::Status unreadable;
};

enum class OnDuplicate {
  kInvalid,
  kRename,  // The later tensor gets `#2` and a warning.
};

// Everything that the loaders of one model share. Its methods fail only where
// loading cannot go on, mostly over a limit; lesser faults become findings.
class LoadContext {
 public:
  LoadContext(const OpenOptions& options, const LoadMode& mode,
              const Resolver& resolver);

  const OpenOptions& options() const { return options_; }
  const Limits& limits() const { return options_.limits; }
  bool verify_payloads() const { return mode_.verify_payloads; }
  bool closes_siblings() const { return mode_.close_siblings; }
  const Resolver& resolver() const { return resolver_; }
  Budget& budget() { return budget_; }
  Findings& findings() { return findings_; }
  // Lives as long as the model or any of its tensors.
  Arena& arena() { return state_->store->arena; }
  std::span<const Tensor> tensors() const { return state_->tensors.all(); }

  using Loader = absl::FunctionRef<absl::Status(const Input&)>;

  // Makes `file` the model's own and loads it.
  void WithMainFile(OpenedFile file, Loader load);

  // Opens a file that the model names, under the containment policy, and calls
  // `load` with it. Findings meanwhile are attributed to that file. A failure
  // to open or load goes to Fail(), so that the caller can carry on with the
  // next file. Returns whether all went well. Call it once for each file.
  bool WithSibling(std::string_view relative_path, Loader load);
  // The same for a file that the caller has opened through resolver(), and
  // counted.
  bool WithOpenedSibling(std::string_view relative_path, OpenedFile file,
                         Loader load);

  // Reports a fault and makes Open() fail with it. Ignores success.
  void Fail(const absl::Status& fault);

  // A range of `input`, which the caller has checked and may describe further.
  absl::StatusOr<Storage*> AddStorage(const Input& input, uint64_t offset,
                                      uint64_t length);

  // Validates a claim against its storage and the limits, and lists the tensor
  // last. One that fails is still listed, as unreadable, with a finding.
  absl::Status AddTensor(TensorClaim&& claim,
                         OnDuplicate on_duplicate = OnDuplicate::kInvalid);
  // The same for a tensor that the format's details keep. One that is `listed`
  // is renamed if it must be; only the details lead to the others.
  absl::StatusOr<Tensor> Keep(TensorClaim&& claim, bool listed);
  // Makes room for tensors that have been parsed and are about to be added.
  absl::Status ReserveTensors(uint64_t count);

  void AddDetails(std::unique_ptr<const FormatDetails> details) {
    state_->details.push_back(std::move(details));
  }
  void set_format(std::string_view name) { state_->report.format = name; }

  // A loader calls this when it selects the subtree that options().key names.
  // If none does, the model is refused.
  void NoteKeyApplied() { key_applied_ = true; }

  // The report, and the model unless a finding forbids reading it.
  struct Result {
    FileReport report;
    absl::StatusOr<Model> model;
  };
  Result Finish() &&;

 private:
  Input Adopt(OpenedFile file);
  // Reports the loader's failure, or that of a read which it passed over.
  bool Run(Loader load, const Input& input);
  // Fails for an option that would otherwise be ignored in silence.
  absl::Status CheckOptionsApplied() const;
  absl::Status Validate(const TensorRecord& record);
  // Takes the layout and the fault out of `claim`.
  absl::StatusOr<const TensorRecord*> MakeRecord(TensorClaim& claim);
  absl::StatusOr<std::string_view> FreshName(std::string_view taken);

  const OpenOptions& options_;
  const LoadMode& mode_;
  const Resolver& resolver_;
  Budget budget_;
  Findings findings_;
  std::shared_ptr<ModelState> state_ = std::make_shared<ModelState>();
  // The storage of tensors that have none.
  const Storage* no_storage_ = nullptr;
  std::string current_path_;
  absl::Status failure_;
  CheckedU64 decoded_bytes_;
  uint64_t siblings_ = 0;
  bool key_applied_ = false;
  absl::flat_hash_map<std::string_view, uint64_t> last_suffix_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_LOAD_CONTEXT_H_
