#include "writers/onnx/selection.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/onnx.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "parsers/onnx/schema.h"
#include "tensorgate/text.h"
#include "validators/onnx/external_data.h"

namespace tensorgate::onnx {
namespace {

// The same keys as onnx_ir's, so that the two write the same files.
constexpr std::string_view kGeneratedKeyPrefix = "__onnx_ir_attribute_";

// The model keeps the type and shape, so the header needs only some description
// of the same bytes.
PlannedTensor Describe(const DenseTensor& part, const Tensor& content,
                       std::string key) {
  PlannedTensor stored{content, content.dtype(), std::move(key),
                       part.type->dtype, part.shape};
  if (stored.dtype == DType::kF4) {
    stored.shape = {2 * part.byte_length};  // safetensors allows no half bytes.
  } else if (Info(stored.dtype).block_elements > 1) {
    stored.dtype = DType::kU8;
    stored.shape = {part.byte_length};
  } else if (stored.dtype == DType::kF8E4M3Fnuz ||
             stored.dtype == DType::kF8E5M2Fnuz) {
    stored.dtype = DType::kU8;  // Older safetensors readers lack these.
  } else if (stored.dtype == DType::kC128) {
    stored.dtype = DType::kF64;
    stored.shape.push_back(2);
  }
  return stored;
}

absl::Status BadName(const TensorClaim& claim, std::string_view problem) {
  return Fault(rules::kOnnxInitializerName,
               absl::StrCat(problem, "; rename it before saving"),
               {claim.proto->offset, claim.name});
}

class Selector {
 public:
  Selector(const Details& model, SelectionOptions options, JudgeReference judge)
      : model_(model), options_(options), judge_(judge) {}

  absl::StatusOr<Selection> Run() && {
    for (const ValidTensor& tensor : model_.tensors) {
      for (const DenseTensor& part : tensor.parts)
        RETURN_IF_ERROR(Route(*tensor.claim, part));
    }
    if (WritesData())
      std::ranges::copy(endangered_, std::back_inserter(moved_));
    for (const auto& [claim, part] : moved_) {
      if (!part->understood.ok()) {
        return At(Within("cannot move its external data", part->understood),
                  {claim->proto->offset, claim->name});
      }
      Store(*part, NextKey());
    }
    RETURN_IF_ERROR(CheckNodeFiles());
    return std::move(selection_);
  }

 private:
  struct Part {
    const TensorClaim* claim;
    const DenseTensor* part;
  };

  bool WritesData() const {
    return !selection_.stored.empty() || !moved_.empty();
  }

  absl::Status Route(const TensorClaim& claim, const DenseTensor& part) {
    const bool plain = claim.in_main_graph && !claim.sparse;
    const bool initializer = plain && claim.role == Role::kInitializer;
    if (initializer) RETURN_IF_ERROR(ReserveName(claim));
    const bool by_size =
        (initializer || (plain && options_.convert_attributes)) &&
        model_.contents.at(part.proto).readable().ok();
    if (by_size && part.byte_length >= options_.size_threshold_bytes) {
      if (initializer) return StoreInitializer(claim, part);
      moved_.push_back({&claim, &part});
    } else if (part.file == nullptr) {
      if (part.proto->Find(TensorProto::kExternalData) != nullptr)
        selection_.stale.push_back(part.proto);
    } else if (by_size) {
      selection_.embedded.push_back(part.proto);
    } else if (const Reference reference =
                   judge_(LocationOf(*part.proto), *part.file);
               reference != Reference::kHolds) {
      (reference == Reference::kBreaks ? moved_ : endangered_)
          .push_back({&claim, &part});
    }
    return absl::OkStatus();
  }

  absl::Status ReserveName(const TensorClaim& claim) {
    if (StoredName(claim).empty())
      return BadName(claim, "an initializer has no name");
    if (!names_.insert(claim.name).second)
      return BadName(claim,
                     "duplicate initializer name: another graph has it too");
    return absl::OkStatus();
  }

  absl::Status StoreInitializer(const TensorClaim& claim,
                                const DenseTensor& part) {
    if (claim.name == "__metadata__")
      return BadName(claim,
                     "the initializer's name is reserved by safetensors");
    if (!IsUtf8(claim.name))
      return BadName(claim, "the initializer's name is not UTF-8");
    Store(part, std::string(claim.name));
    return absl::OkStatus();
  }

  void Store(const DenseTensor& part, std::string key) {
    selection_.stored_protos.push_back(part.proto);
    selection_.stored.push_back(
        Describe(part, model_.contents.at(part.proto), std::move(key)));
  }

  std::string NextKey() {
    while (true) {
      std::string key = absl::StrCat(kGeneratedKeyPrefix, next_key_++);
      if (!names_.contains(key)) return key;
    }
  }

  // We write no file whose name comes from the model, so these cannot be
  // copied.
  absl::Status CheckNodeFiles() const {
    for (const NodeFile& named : model_.node_files) {
      const Reference reference = judge_(named.location, *named.file);
      if (reference == Reference::kHolds ||
          (reference != Reference::kBreaks && !WritesData()))
        continue;
      return absl::FailedPreconditionError(absl::StrCat(
          "an EPContext node names the file ", Quote(named.location),
          ", which the saved model would not reach; save the model beside that "
          "file, under another name than it"));
    }
    return absl::OkStatus();
  }

  const Details& model_;
  SelectionOptions options_;
  JudgeReference judge_;
  Selection selection_;
  absl::flat_hash_set<std::string_view> names_;
  // To be stored under generated keys: in any case, or if anything else is
  // stored.
  std::vector<Part> moved_;
  std::vector<Part> endangered_;
  uint64_t next_key_ = 0;
};

}  // namespace

absl::StatusOr<Selection> Select(const Details& model, SelectionOptions options,
                                 JudgeReference judge) {
  return Selector(model, options, judge).Run();
}

}  // namespace tensorgate::onnx
