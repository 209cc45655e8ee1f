// No builtin operator reaches files, the network or other code. A custom one is
// looked up by its name, and is one of these:
//
//   Flex      a TensorFlow operator, which the runtime runs unasked if
//             TensorFlow is in the process
//   compiled  a program for an accelerator
//   known     a kernel of LiteRT or MediaPipe that only computes
//   other     code that the application must have registered

#include "validators/tflite/operators.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/rules/tflite.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "parsers/flatbuffers/flexbuffer.h"
#include "parsers/tflite/schema.h"
#include "tensorgate/text.h"
#include "validators/containment.h"
#include "validators/tensorflow/operators.h"

namespace tensorgate::tflite {
namespace {

constexpr std::string_view kCompiled[] = {
    "DISPATCH_OP", "edgetpu-custom-op", "edgetpu-custom-op-2",
    "ethos-u",     "NeutronGraph",      "vsi-npu"};

// Every interpreter has these kernels, and they read their options as a
// FlexBuffer without verifying it.
constexpr std::string_view kBundled[] = {"AudioSpectrogram", "Mfcc",
                                         "NumericVerify",
                                         "TFLite_Detection_PostProcess"};

constexpr std::string_view kKnown[] = {
    // MediaPipe.
    "Convolution2DTransposeBias", "Landmarks2TransformMatrix",
    "MaxPoolingWithArgmax2D", "MaxUnpooling2D", "Resampler",
    "TransformLandmarks", "TransformTensorBilinear",
    // LiteRT's kernels for language models.
    "odml.scaled_dot_product_attention", "odml.update_external_kv_cache",
    "odml.update_kv_cache"};

// The TensorFlow operator that a custom name stands for. The first releases had
// the prefix "Eager".
std::optional<std::string_view> FlexName(std::string_view name) {
  if (absl::ConsumePrefix(&name, "Flex") || absl::ConsumePrefix(&name, "Eager"))
    return name;
  return std::nullopt;
}

void NoteCompiled(std::string_view name, uint64_t offset, Findings& findings) {
  findings.Add(rules::kTfLiteCompiledProgram,
               absl::StrCat("the compiled program of the operator ",
                            Quote(name), " was not checked"),
               {offset});
}

void NoteCustom(std::string_view name, uint64_t offset, Findings& findings) {
  findings.Add(
      rules::kTfLiteCustomOperator,
      absl::StrCat("the application must supply the operator ", Quote(name)),
      {offset});
}

void CheckCode(const OperatorCode& code, const ScanContext& scan) {
  if (BuiltinName(code.builtin).empty()) {
    scan.findings.Add(
        rules::kTfLiteUnknown,
        absl::StrCat("the builtin operator ", code.builtin, " is not known"),
        {code.offset});
  } else if (code.builtin == kDelegateOperator) {
    NoteCompiled(BuiltinName(code.builtin), code.offset, scan.findings);
  }
  if (!code.is_custom) return;
  const std::string_view name = code.custom_name;
  if (const std::optional<std::string_view> flex = FlexName(name)) {
    CheckTensorFlowOperator(*flex, {code.offset}, scan);
  } else if (std::ranges::count(kCompiled, name) > 0) {
    NoteCompiled(name, code.offset, scan.findings);
  } else if (std::ranges::count(kBundled, name) == 0 &&
             std::ranges::count(kKnown, name) == 0) {
    NoteCustom(name, code.offset, scan.findings);
  }
}

// The Flex delegate (flex/kernel.cc) claims an operator by its custom name, and
// then ignores that name: it runs the kernel that the first string names, with
// the attributes of the NodeDef in the second.
absl::Status CheckFlexOptions(ByteSpan options, uint64_t offset,
                              std::string_view checked_name,
                              const ScanContext& scan) {
  ASSIGN_OR_RETURN(const std::vector<flatbuffers::FlexString> strings,
                   flatbuffers::ParseFlexStrings(options, offset, 2));
  const std::string_view name = AsText(strings[0].bytes);
  if (name != checked_name)
    CheckTensorFlowOperator(name, {strings[0].offset}, scan);
  CheckNodeDef(strings[1].bytes, strings[1].offset, scan);
  return absl::OkStatus();
}

absl::Status CheckOptions(const Operator& op, std::string_view name,
                          const Source& source, const ScanContext& scan) {
  const std::optional<std::string_view> flex = FlexName(name);
  if (!flex && std::ranges::count(kBundled, name) == 0) return absl::OkStatus();
  const Vector& place = op.custom_options.bytes();
  const Budget::Loan loan(scan.budget);
  RETURN_IF_ERROR(
      scan.budget.Charge(place.count, "memory for an operator's options"));
  ASSIGN_OR_RETURN(Buffer options, Buffer::Allocate(place.count));
  RETURN_IF_ERROR(source.ReadAt(place.offset, options.bytes()));
  const uint64_t offset = place.is_present() ? place.offset : op.offset;
  const absl::Status status =
      flex ? CheckFlexOptions(options.bytes(), offset, *flex, scan)
           : flatbuffers::VerifyFlexBuffer(options.bytes(), offset);
  if (!status.ok()) {
    scan.findings.Add(
        Within(absl::StrCat("the options of ", Quote(name)), status));
  }
  return CheckWork();
}

}  // namespace

absl::Status CheckReach(const ModelClaims& claims, const Source& source,
                        const ScanContext& scan) {
  for (const OperatorCode& code : claims.codes) {
    CheckCode(code, scan);
    RETURN_IF_ERROR(ChargeWork(0));
  }
  // LiteRT's weight loader opens a group's name as a path, absolute or not.
  for (const ExternalGroup& group : claims.external_groups) {
    if (!group.path.empty())
      scan.findings.Add(At(CheckRelativePath(group.path), {group.offset}));
    RETURN_IF_ERROR(ChargeWork(0));
  }
  for (const Subgraph& subgraph : claims.subgraphs) {
    for (const Operator& op : subgraph.operators) {
      if (op.code >= claims.codes.size()) continue;
      const OperatorCode& code = claims.codes[op.code];
      if (code.builtin == kCustomCallOperator)
        NoteCustom(op.call_target, code.offset, scan.findings);
      if (code.is_custom)
        RETURN_IF_ERROR(CheckOptions(op, code.custom_name, source, scan));
    }
  }
  return absl::OkStatus();
}

}  // namespace tensorgate::tflite
