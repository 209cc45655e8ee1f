#ifndef TENSORGATE_MODEL_BUILDER_H_
#define TENSORGATE_MODEL_BUILDER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/layout.h"
#include "base/opened_file.h"
#include "base/scan_context.h"
#include "model/model_state.h"

namespace tensorgate {

// A file of the model that is being loaded.
struct Input : OpenedFile {
  ModelFile* file = nullptr;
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

// The one door through which tensors enter a model. Its methods fail only where
// loading cannot go on, mostly over a limit; lesser faults become findings.
class ModelBuilder {
 public:
  explicit ModelBuilder(const ScanContext& scan) : scan_(scan) {}

  const OpenOptions& options() const { return scan_.options; }
  const Limits& limits() const { return scan_.options.limits; }
  Budget& budget() const { return scan_.budget; }
  Findings& findings() const { return scan_.findings; }
  // Lives as long as the model or any of its tensors.
  Arena& arena() { return state_->store->arena; }
  std::span<const Tensor> tensors() const { return state_->tensors.all(); }
  const std::shared_ptr<ModelState>& state() const { return state_; }

  // The model's own file comes first, before any tensor.
  Input AddFile(OpenedFile file);

  // A range of `input`, which the caller has checked and may describe further.
  absl::StatusOr<Storage*> AddStorage(const Input& input, uint64_t offset,
                                      uint64_t length);

  // `length` bytes that `decoder` computes from tensors of this model. It may
  // point to their records, but must not hold the Tensors, which would then
  // keep each other alive.
  absl::StatusOr<Storage*> AddDerivedStorage(const Input& input,
                                             uint64_t length, Decoder decoder);

  // Validates a claim against its storage and the limits, and lists the tensor
  // last. One that fails is still listed, as unreadable, with a finding.
  absl::Status AddTensor(TensorClaim&& claim,
                         OnDuplicate on_duplicate = OnDuplicate::kInvalid);
  // The same for a tensor that the format's details keep. One that is `listed`
  // is renamed if it must be; only the details lead to the others.
  absl::StatusOr<Tensor> AddHeldTensor(TensorClaim&& claim, bool listed);
  // Makes room for tensors that have been parsed and are about to be added.
  absl::Status ReserveTensors(uint64_t count);

  void AddDetails(std::unique_ptr<const FormatDetails> details) {
    state_->details.push_back(std::move(details));
  }

  // Makes this the model in an archive's member: its tensors under their own
  // names, and its details, which `member` loses.
  absl::Status Become(ModelState& member);
  // Adds one of several such models, under the name of its member.
  absl::Status Include(const std::shared_ptr<ModelState>& member,
                       std::string_view name);

  // A loader calls this when it selects the subtree that options().key names.
  // If none does, the model is refused.
  void NoteKeyApplied() { state_->key_applied = true; }

 private:
  absl::Status Retain(const ModelState& member);
  // Says which other part has the tensor of this name; empty if none has.
  std::string WhereFirst(std::string_view name) const;
  // Gives `name` a suffix, with a warning, if a tensor has it already.
  absl::Status MakeUnique(std::string_view& name, Place place);
  absl::Status ChargeName(std::string_view name,
                          std::optional<uint64_t> offset);
  absl::Status Validate(const TensorRecord& record);
  // Takes the layout and the fault out of `claim`.
  absl::StatusOr<const TensorRecord*> MakeRecord(TensorClaim& claim);

  const ScanContext& scan_;
  std::shared_ptr<ModelState> state_ = std::make_shared<ModelState>();
  // The storage of tensors that have none.
  const Storage* no_storage_ = nullptr;
  absl::flat_hash_map<std::string_view, uint64_t> last_suffix_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_MODEL_BUILDER_H_
