// Loads an ONNX model: one protobuf ModelProto (onnx/onnx.proto), whose tensors
// lie in it or in external data files that it names.
//
//   1. Parse the message (parsers/onnx/model.cc has the layout).
//   2. Check each path and each node that runs code, even if parsing failed,
//      so that damage cannot hide them.
//   3. Validate the tensors against their data (validators/onnx).
//   4. Add them to the model, and keep the parsed message in Details, from
//      which the metadata is made and the model can be saved.

#include "loaders/onnx/onnx_loader.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/onnx.h"
#include "base/status_macros.h"
#include "loaders/onnx/details.h"
#include "parsers/onnx/detect.h"
#include "parsers/onnx/typed_stream.h"

namespace tensorgate {
namespace {

using onnx::DenseTensor;
using onnx::ValidTensor;

// Turns validated tensors into the model's.
class TensorBuilder {
 public:
  TensorBuilder(LoadContext& context, const Input& input,
                const std::vector<Input>& siblings, onnx::Details& details)
      : context_(context),
        input_(input),
        siblings_(siblings),
        details_(details) {}

  absl::Status Add(const ValidTensor& tensor) {
    ASSIGN_OR_RETURN(
        const std::string_view name,
        context_.model().arena().Copy(tensor.claim->name, context_.budget()));
    for (const DenseTensor& part : tensor.parts) {
      ASSIGN_OR_RETURN(TensorClaim claim,
                       Describe(part, name, tensor.claim->proto->offset));
      ASSIGN_OR_RETURN(Tensor added,
                       context_.model().AddHeldTensor(std::move(claim),
                                                      !tensor.claim->sparse));
      details_.contents.emplace(part.proto, std::move(added));
    }
    if (!tensor.claim->sparse) return absl::OkStatus();
    return context_.model().AddTensor(
        {.name = name,
         .layout = {.dtype = DTypeOf(tensor.parts[0]), .shape = tensor.shape},
         .declared_at = tensor.claim->proto->offset,
         .unreadable = Fault(rules::kUnreadableTensor, "the tensor is sparse")},
        OnDuplicate::kRename);
  }

 private:
  static DType DTypeOf(const DenseTensor& part) {
    return part.type != nullptr ? part.type->dtype : DType::kUnknown;
  }

  absl::StatusOr<TensorClaim> Describe(const DenseTensor& part,
                                       std::string_view name,
                                       uint64_t declared_at) {
    TensorClaim claim{.name = name,
                      .layout = {.dtype = DTypeOf(part), .shape = part.shape},
                      .declared_at = declared_at,
                      .unreadable = part.understood};
    if (claim.layout.dtype == DType::kString) {
      claim.unreadable.Update(
          Fault(rules::kUnreadableTensor,
                "the tensor holds strings, which the metadata shows"));
    }
    if (!claim.unreadable.ok()) return claim;
    ASSIGN_OR_RETURN(
        Storage * storage,
        context_.model().AddStorage(
            part.file != nullptr ? siblings_[part.file->index] : input_,
            part.offset, part.byte_length));
    if (part.encoded) {
      // The tensor may outlive the model, so its decoder shares the tree.
      storage->decoder =
          [proto =
               std::shared_ptr<const onnx::Field>(details_.claims, part.proto),
           type =
               part.type](const Source& source) -> std::unique_ptr<ByteStream> {
        return std::make_unique<onnx::TypedStream>(source, *proto, *type);
      };
    }
    claim.storage = storage;
    return claim;
  }

  LoadContext& context_;
  const Input& input_;
  const std::vector<Input>& siblings_;
  onnx::Details& details_;
};

absl::Status LoadOnnx(LoadContext& context, const Input& input) {
  auto claims = std::make_shared<onnx::ModelClaims>();
  auto details = std::make_unique<onnx::Details>();
  details->claims = claims;
  details->own_file = input.file;
  details->roots = context.options().roots;
  details->allow_hard_links = context.options().allow_hard_links;

  std::vector<Input> siblings;
  const auto adopt = [&](const onnx::DataFile& file) {
    context.WithOpenedSibling(file.location, file.opened,
                              [&](const Input& sibling) {
                                siblings.push_back({.file = sibling.file});
                                details->model_files.push_back(sibling.file);
                                return absl::OkStatus();
                              });
  };
  onnx::DataFiles files(
      context.resolver(),
      {details->allow_hard_links, !context.mode().close_siblings, adopt},
      context.budget());
  onnx::Context checks{context.scan().options,
                       *input.source,
                       files,
                       context.budget(),
                       context.findings(),
                       context.mode().verify_payloads};

  const absl::Status parsed =
      onnx::ParseModel(*input.source, context.budget(), *claims);
  details->node_files = onnx::ValidateReach(*claims, checks);
  RETURN_IF_ERROR(parsed);
  ASSIGN_OR_RETURN(details->tensors, onnx::ValidateModel(*claims, checks));
  details->data_files = std::move(files).Finish();
  if (context.findings().refusal() != nullptr) return absl::OkStatus();

  RETURN_IF_ERROR(context.model().ReserveTensors(details->tensors.size()));
  RETURN_IF_ERROR(context.budget().Charge(onnx::DescriptionBytes(*claims),
                                          "memory for metadata"));
  details->contents.reserve(details->tensors.size());
  TensorBuilder builder(context, input, siblings, *details);
  for (const ValidTensor& tensor : details->tensors)
    RETURN_IF_ERROR(builder.Add(tensor));
  context.model().AddDetails(std::move(details));
  return absl::OkStatus();
}

Match MatchOnnx(const Probe& probe) {
  if (onnx::LooksLikeModel(probe.source)) return Match::kYes;
  // Nearly every model starts with the tag of ir_version.
  return Cursor(probe.head).Consume('\x08') ? Match::kIfNamedSo : Match::kNo;
}

Match MatchOnnxText(const Probe& probe) {
  return onnx::TextEncoding(AsText(probe.head)) ? Match::kYes : Match::kNo;
}

absl::Status RefuseOnnxText(LoadContext& context, const Input& input) {
  ASSIGN_OR_RETURN(
      const ByteSpan head,
      input.source->Fetch(
          0, std::min<uint64_t>(input.source->size(), Probe::kHeadBytes),
          context.model().arena(), context.budget(), "the start of the file"));
  return Fault(rules::kOnnxTextFormat,
               absl::StrCat("an ONNX model in the ",
                            onnx::TextEncoding(AsText(head)).value_or("text"),
                            " format cannot be read; save it as protobuf"));
}

}  // namespace

const Format kOnnxFormat = {
    .name = "onnx",
    .extensions = ".onnx",
    .match = MatchOnnx,
    .load = LoadOnnx,
    .has_magic = false,
    .parts = Parts::kRawData,
};

const Format kOnnxTextFormat = {
    .name = "onnx-text",
    .extensions = ".onnxjson .onnxtxt .onnxtext",
    .match = MatchOnnxText,
    .load = RefuseOnnxText,
    .is_read_by_name = true,
};

}  // namespace tensorgate
