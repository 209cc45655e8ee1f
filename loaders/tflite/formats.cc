// Loads a TFLite model.
//
//   1. Parse and verify the FlatBuffer (parsers/tflite/model.cc).
//   2. Check its operators and paths, even if parsing failed, and its tail.
//   3. Validate its indexes, and then each tensor against its data.
//   4. Add the tensors that have data to the model.

#include "loaders/tflite/formats.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/rules/tflite.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "loaders/magics.h"
#include "loaders/tflite/details.h"
#include "loaders/tflite/tail.h"
#include "tensorgate/text.h"
#include "validators/onnx/data_files.h"
#include "validators/tflite/constants.h"
#include "validators/tflite/graph.h"
#include "validators/tflite/operators.h"

namespace tensorgate {
namespace {

using tflite::Constant;

// Turns validated constants into the model's tensors. External buffers lie in
// files that are opened under the same policy as ONNX's external data.
class TensorBuilder {
 public:
  TensorBuilder(LoadContext& context, const Input& input,
                const tflite::ModelClaims& claims)
      : context_(context),
        input_(input),
        claims_(claims),
        files_(
            context.resolver(),
            {context.options().allow_hard_links, !context.mode().close_siblings,
             [this](const onnx::DataFile& file) { Adopt(file); }},
            context.budget()) {}

  absl::Status Add(const Constant& constant) {
    ModelBuilder& model = context_.model();
    TensorClaim claim{.layout = constant.layout,
                      .declared_at = constant.tensor->offset,
                      .unreadable = constant.unreadable};
    const absl::StatusOr<Storage*> storage = StorageOf(constant);
    if (!storage.ok())
      return At(storage.status(), {claim.declared_at, constant.name});
    claim.storage = *storage;
    ASSIGN_OR_RETURN(claim.name,
                     model.arena().Copy(constant.name, context_.budget()));
    return model.AddTensor(std::move(claim));
  }

 private:
  void Adopt(const onnx::DataFile& file) {
    // If the file is refused, so is the model, and no tensor is read.
    siblings_.push_back({.file = input_.file});
    context_.WithOpenedSibling(file.location, file.opened,
                               [&](const Input& sibling) {
                                 siblings_.back().file = sibling.file;
                                 return absl::OkStatus();
                               });
  }

  absl::StatusOr<Storage*> StorageOf(const Constant& constant) {
    ModelBuilder& model = context_.model();
    if (constant.sparse) {
      const Layout& layout = constant.layout;
      return model.AddDerivedStorage(
          input_, *ExtentBytes(layout),
          [plan = constant.sparse](const Source& source) {
            return tflite::Densify(source, plan);
          });
    }
    if (constant.external == nullptr)
      return model.AddStorage(input_, constant.offset, constant.length);
    const std::string& path =
        claims_.external_groups[constant.external->group].path;
    ASSIGN_OR_RETURN(const onnx::DataFile* file, files_.Open(path));
    const CheckedU64 end = CheckedU64(constant.offset) + constant.length;
    if (!end.AtMost(file->size)) {
      return Truncated(absl::StrCat("its data in ", Quote(path)),
                       end.Saturated() - file->size);
    }
    return model.AddStorage(siblings_[file->index], constant.offset,
                            constant.length);
  }

  LoadContext& context_;
  const Input& input_;
  const tflite::ModelClaims& claims_;
  std::vector<Input> siblings_;
  onnx::DataFiles files_;
};

absl::Status LoadTfLite(LoadContext& context, const Input& input) {
  const Source& source = *input.source;
  tflite::ModelClaims claims;
  const absl::Status parsed = ParseModel(source, context.budget(), claims);
  RETURN_IF_ERROR(CheckReach(claims, source, context.scan()));
  RETURN_IF_ERROR(CheckWork());
  const std::vector<std::string> associated_files = tflite::CheckTail(
      context, input, parsed.ok() ? claims.end : source.size());
  RETURN_IF_ERROR(parsed);
  if (claims.unknown) {
    context.findings().Add(rules::kTfLiteUnknown,
                           claims.unknown->what + " is not known",
                           {claims.unknown->offset});
  }
  RETURN_IF_ERROR(ValidateGraph(claims, source, context.budget()));
  ASSIGN_OR_RETURN(const std::vector<Constant> constants,
                   ValidateConstants(claims, source, context.scan()));
  if (context.findings().refusal() != nullptr) return absl::OkStatus();

  RETURN_IF_ERROR(context.model().ReserveTensors(constants.size()));
  TensorBuilder builder(context, input, claims);
  for (const Constant& constant : constants)
    RETURN_IF_ERROR(builder.Add(constant));
  ASSIGN_OR_RETURN(
      std::unique_ptr<FormatDetails> details,
      Describe(claims, constants, associated_files, source, context.budget()));
  context.model().AddDetails(std::move(details));
  return absl::OkStatus();
}

Match MatchTfLite(const Probe& probe) { return MatchFlatBuffer(probe, "TFL3"); }

}  // namespace

constexpr Format kTfLiteFormat = {.name = "tflite",
                                  .extensions = ".tflite",
                                  .match = MatchTfLite,
                                  .load = LoadTfLite,
                                  .parts = Parts::kRawData,
                                  .is_read_by_name = true};

}  // namespace tensorgate
