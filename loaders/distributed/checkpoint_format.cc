// Loads a checkpoint of torch.distributed.checkpoint, as FileSystemReader does
// (torch/distributed/checkpoint/filesystem.py).
//
//   .metadata         a pickle: the items, their chunks, and where each lies
//   __RANK_N.distcp   spans, one after the other; each is a whole torch.save
//
// An item is a tensor in chunks, or any other object in one span. torch loads
// the second kind with weights_only=False. There are three steps:
//
// 1. objects/distributed_metadata reads the pickle.
// 2. data_files goes through the files. Every span is checked like a file of
//    its own, and we keep only what the model needs of it.
// 3. Each item is added. A tensor's chunks are joined when it is read.

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "loaders/distributed/data_files.h"
#include "loaders/distributed/formats.h"
#include "loaders/distributed/span.h"
#include "loaders/distributed/values.h"
#include "loaders/format_table.h"
#include "model/joined.h"
#include "objects/contents.h"
#include "objects/publish.h"
#include "tensorgate/text.h"
#include "validators/distributed/tiling.h"

namespace tensorgate::distributed {
namespace {

using Metadata = objects::DistributedMetadata;

// What the model keeps of a span.
struct Kept {
  // The tensor of a chunk, or the arrays within another object.
  std::vector<TensorClaim> tensors;
  std::optional<Value> value;
  bool is_used = false;
};

bool IsEmpty(const Shape& shape) { return std::ranges::count(shape, 0) > 0; }

// torch counts float4_e2m1fn_x2 in pairs, and a model in single values.
Shape ModelShape(DType dtype, Shape shape) {
  if (dtype != DType::kF4) return shape;
  if (shape.empty()) shape.push_back(1);
  shape.back() *= 2;
  return shape;
}

// Null unless the span is a ZIP checkpoint, which is all that torch writes.
const objects::Checkpoint* CheckpointOf(const LoadContext::Result& save) {
  const auto* details = save.state->Find<objects::CheckpointDetails>();
  return details != nullptr && save.format->name == "pytorch"
             ? &details->checkpoint()
             : nullptr;
}

// Why a chunk cannot be read from what its span holds.
absl::Status CheckIsChunk(const objects::Checkpoint& checkpoint,
                          std::span<const Tensor> tensors) {
  const pickle::Role role = checkpoint.meanings().MadeBy(checkpoint.root);
  if (tensors.size() != 1 || !pickle::MakesTensor(role) ||
      role == pickle::Role::kArray || role == pickle::Role::kArrayFromBuffer)
    return Fault(rules::kChunkTiling, "is not saved as one tensor");
  const TensorRecord& record = tensors[0].record();
  RETURN_IF_ERROR(record.unreadable);
  RETURN_IF_ERROR(record.storage->fault);
  if (!record.storage->decoder && record.storage->in_memory == nullptr)
    return absl::OkStatus();
  return Fault(rules::kTorchFeature,
               "is not saved as a dense tensor in an uncompressed member");
}

class CheckpointLoader {
 public:
  CheckpointLoader(LoadContext& context, const Input& input,
                   const Metadata& metadata)
      : context_(context),
        model_(context.model()),
        input_(input),
        metadata_(metadata) {}

  absl::Status Load() {
    RETURN_IF_ERROR(IndexSpans());
    const auto load = [this](const Input& file, const Span& span) {
      return Keep(file, span, kept_[&span - metadata_.spans.data()]);
    };
    // The context has been told what went wrong.
    if (!LoadDataFiles(context_, metadata_.spans, load))
      return absl::OkStatus();
    RETURN_IF_ERROR(CheckKey());
    for (const Metadata::Item& item : metadata_.items) {
      if (const std::optional<std::string_view> name = Selected(item.name)) {
        RETURN_IF_ERROR(item.element != nullptr ? AddTensor(*name, item)
                                                : AddObject(*name, item));
      }
    }
    ReportUnusedSpans();
    model_.AddDetails(std::make_unique<Details>(std::move(values_)));
    return absl::OkStatus();
  }

 private:
  // As MetadataIndex compares.
  using Index = std::pair<std::string_view, std::optional<Shape>>;

  absl::Status IndexSpans() {
    // Its entries here and in data_files, and a chunk's while it is joined.
    constexpr uint64_t kBytesPerSpan = 768;
    RETURN_IF_ERROR(context_.budget().Charge(
        CheckedU64(metadata_.spans.size()) * kBytesPerSpan,
        "memory for chunks"));
    kept_.resize(metadata_.spans.size());
    for (size_t i = 0; i < kept_.size(); ++i) {
      const Span& span = metadata_.spans[i];
      if (by_index_.try_emplace({span.name, span.offsets}, &kept_[i]).second)
        continue;
      context_.findings().Add(rules::kDuplicateName,
                              "the metadata gives two places for its data",
                              {.tensor = span.name});
    }
    return absl::OkStatus();
  }

  // Null if the metadata has no such span.
  Kept* Use(const Index& index) {
    const auto found = by_index_.find(index);
    if (found == by_index_.end()) return nullptr;
    found->second->is_used = true;
    return found->second;
  }

  // An item's name within the subtree that the option `key` names.
  std::optional<std::string_view> Selected(std::string_view name) const {
    const std::optional<std::string>& key = context_.options().key;
    if (!key || name == *key) return name;
    if (absl::ConsumePrefix(&name, *key) && absl::ConsumePrefix(&name, "."))
      return name;
    return std::nullopt;
  }

  absl::Status CheckKey() {
    if (!context_.options().key) return absl::OkStatus();
    model_.NoteKeyApplied();
    for (const Metadata::Item& item : metadata_.items) {
      if (Selected(item.name)) return absl::OkStatus();
    }
    return Fault(rules::kMissingKey,
                 absl::StrCat("the checkpoint has no item beneath ",
                              Quote(*context_.options().key)));
  }

  // Reports a span's findings. One that keeps it from being opened is returned.
  absl::Status Report(const LoadContext::Result& save, const Span& span) {
    absl::Status status = save.model.status();
    const Rule* const failure = RuleOf(status);
    const auto& findings = save.report.findings;
    const auto cause = std::ranges::find(findings, failure, &Finding::rule);
    for (const Finding& own : findings) {
      const Finding finding = InSpan(own, span);
      if (cause != findings.end() && &own == &*cause) {
        status = Fault(*failure, finding.message, {finding.offset});
      } else if (own.rule != &rules::kUnnamedArray || Selected(span.name)) {
        context_.findings().Add(finding);
      }
    }
    if (save.model.ok() ? CheckpointOf(save) != nullptr
                        : failure != &rules::kUnknownFormat)
      return status;
    return Fault(rules::kTorchStructure,
                 "its data is not what torch.save writes");
  }

  absl::Status Keep(const Input& file, const Span& span, Kept& kept) {
    Budget& budget = context_.budget();
    std::optional<Budget::Loan> loan(std::in_place, budget);
    ASSIGN_OR_RETURN(const LoadContext::Result save,
                     LoadSpan(context_, file, span));
    RETURN_IF_ERROR(Report(save, span));
    const objects::Checkpoint& checkpoint = *CheckpointOf(save);
    const std::span<const Tensor> tensors = save.state->tensors.all();
    if (span.offsets) {
      loan.reset();
      TensorClaim& chunk = kept.tensors.emplace_back();
      chunk.unreadable = CheckIsChunk(checkpoint, tensors);
      if (!chunk.unreadable.ok()) return absl::OkStatus();
      const TensorRecord& record = tensors[0].record();
      chunk.layout = record.layout;
      ASSIGN_OR_RETURN(Storage* const storage,
                       AddSpanStorage(model_, file, span, *record.storage));
      // A joined tensor's errors would not say which file they are about.
      ASSIGN_OR_RETURN(storage->name, model_.arena().Copy(span.path, budget));
      chunk.storage = storage;
      return absl::OkStatus();
    }

    kept.value = ValueOf(checkpoint, budget);
    if (!tensors.empty()) {
      loan->Keep();
      if (context_.mode().close_siblings) save.state->store->Close();
      model_.state()->store->members.push_back(save.state->store);
    }
    loan.reset();
    const bool is_bare = objects::IsTensor(checkpoint, checkpoint.root);
    for (const Tensor& tensor : tensors) {
      const TensorRecord& record = tensor.record();
      TensorClaim claim{.name = is_bare ? "" : record.name,
                        .layout = record.layout,
                        .storage = record.storage,
                        .unreadable = record.unreadable};
      RETURN_IF_ERROR(
          budget.Append(kept.tensors, std::move(claim), "memory for tensors"));
    }
    return kept.value ? ChargeValue(*kept.value, budget) : absl::OkStatus();
  }

  absl::Status AddObject(std::string_view name, const Metadata::Item& item) {
    Kept* const kept = Use({item.name, std::nullopt});
    if (kept == nullptr) {
      return Fault(rules::kTorchStructure,
                   "the metadata does not say where it lies", {.tensor = name});
    }
    if (kept->value) values_.emplace_back(name, *std::move(kept->value));
    for (TensorClaim& claim : kept->tensors) {
      ASSIGN_OR_RETURN(
          claim.name,
          model_.arena().Copy(
              absl::StrCat(name, claim.name.empty() ? "" : ".", claim.name),
              context_.budget()));
      RETURN_IF_ERROR(model_.AddTensor(std::move(claim), OnDuplicate::kRename));
    }
    return absl::OkStatus();
  }

  absl::Status AddTensor(std::string_view name, const Metadata::Item& item) {
    const DType dtype = item.element->dtype;
    TensorClaim claim{
        .layout = {.dtype = dtype, .shape = ModelShape(dtype, item.shape)}};
    ASSIGN_OR_RETURN(claim.name, model_.arena().Copy(name, context_.budget()));
    claim.unreadable = Assemble(item, claim);
    return model_.AddTensor(std::move(claim), OnDuplicate::kRename);
  }

  // Gives `whole` its storage, or says why it cannot be read.
  absl::Status Assemble(const Metadata::Item& item, TensorClaim& whole) {
    std::vector<Box> boxes;
    std::vector<const Kept*> spans;
    for (const Metadata::Chunk& chunk : item.chunks) {
      const Kept* const kept = Use({item.name, chunk.offsets});
      // A rank that has no rows of a tensor saves an empty chunk, at an offset
      // that differs between versions.
      if (IsEmpty(chunk.sizes)) continue;
      boxes.push_back({chunk.offsets, chunk.sizes});
      spans.push_back(kept);
    }
    RETURN_IF_ERROR(ValidateTiling(
        item.shape, boxes,
        IsMetadataOfOneRank(input_.path) ? Ranks::kOne : Ranks::kAll,
        context_.budget()));
    for (size_t i = 0; i < boxes.size(); ++i) {
      if (const absl::Status fault = CheckChunk(item, boxes[i], spans[i]);
          !fault.ok()) {
        return Within(
            absl::StrCat("its chunk at ", ShapeText(boxes[i].offsets)), fault);
      }
    }
    if (spans.size() != 1) return Join(item, boxes, spans, whole);
    whole.layout = spans[0]->tensors[0].layout;
    whole.storage = spans[0]->tensors[0].storage;
    return absl::OkStatus();
  }

  // torch would convert another type, and take a corner of a larger tensor.
  static absl::Status CheckChunk(const Metadata::Item& item, const Box& box,
                                 const Kept* kept) {
    if (kept == nullptr) {
      return Fault(rules::kChunkTiling,
                   "the metadata does not say where it lies");
    }
    const TensorClaim& chunk = kept->tensors[0];
    RETURN_IF_ERROR(chunk.unreadable);
    const DType dtype = item.element->dtype;
    const Shape shape = ModelShape(dtype, box.sizes);
    if (chunk.layout.dtype == dtype && chunk.layout.shape == shape)
      return absl::OkStatus();
    return Fault(
        rules::kChunkTiling,
        absl::StrCat("is saved as ", chunk.layout.dtype, " ",
                     ShapeText(chunk.layout.shape), ", and the metadata says ",
                     dtype, " ", ShapeText(shape)));
  }

  absl::Status Join(const Metadata::Item& item, std::span<const Box> boxes,
                    std::span<const Kept* const> spans, TensorClaim& whole) {
    if (boxes.empty()) {
      ASSIGN_OR_RETURN(whole.storage, model_.AddStorage(input_, 0, 0));
      return absl::OkStatus();
    }
    std::vector<JoinedChunk> chunks;
    CheckedU64 length;
    for (size_t i = 0; i < boxes.size(); ++i) {
      TensorClaim claim = spans[i]->tensors[0];
      claim.name = whole.name;
      ASSIGN_OR_RETURN(
          const Tensor chunk,
          model_.AddHeldTensor(std::move(claim), /*listed=*/false));
      RETURN_IF_ERROR(chunk.record().unreadable);
      length += chunk.byte_length();
      chunks.push_back({&chunk.record(), boxes[i].offsets, boxes[i].sizes});
    }
    ASSIGN_OR_RETURN(
        whole.storage,
        model_.AddDerivedStorage(input_, length.Saturated(),
                                 JoinChunks(item.shape, std::move(chunks))));
    return absl::OkStatus();
  }

  void ReportUnusedSpans() {
    for (size_t i = 0; i < kept_.size(); ++i) {
      const std::string_view name = metadata_.spans[i].name;
      if (kept_[i].is_used || kept_[i].tensors.empty() || !Selected(name))
        continue;
      context_.findings().Add(rules::kUnnamedArray,
                              "the files hold data under this name that is no "
                              "part of any item",
                              {.tensor = name});
    }
  }

  LoadContext& context_;
  ModelBuilder& model_;
  const Input& input_;
  const Metadata& metadata_;
  // One for each span.
  std::vector<Kept> kept_;
  absl::flat_hash_map<Index, Kept*> by_index_;
  Value::Map values_;
};

Match MatchMetadata(const Probe& probe) {
  return objects::StartsLikeDistributedMetadata(probe.head) ? Match::kYes
                                                            : Match::kNo;
}

absl::Status LoadCheckpoint(LoadContext& context, const Input& input) {
  objects::Checkpoint pickles(context.limits());
  objects::CheckpointReader reader(pickles, context.scan());
  ASSIGN_OR_RETURN(const Metadata metadata,
                   objects::ReadDistributedMetadata(
                       reader, context.scan().Whole(*input.source)));
  return CheckpointLoader(context, input, metadata).Load();
}

}  // namespace
}  // namespace tensorgate::distributed

namespace tensorgate {

// It claims no extension, since many other files end in ".metadata".
constexpr Format kDistributedFormat = {.name = "pytorch-distributed",
                                       .match = distributed::MatchMetadata,
                                       .load = distributed::LoadCheckpoint,
                                       .parts = Parts::kListedModels,
                                       .name_in_folder = ".metadata"};

}  // namespace tensorgate
