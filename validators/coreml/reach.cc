// Checks what a Core ML model names outside itself, and that its versions and
// keys have one meaning. The walk enters every
// message, so a stage of a pipeline, the body of a loop and an attribute that
// nobody expects are all held to the same rules.
#include "validators/coreml/reach.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/rules/common.h"
#include "base/rules/coreml.h"
#include "base/rules/onnx.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"
#include "validators/containment.h"
#include "validators/name_list.h"

namespace tensorgate::coreml {
namespace {

#include "validators/coreml/operators.inc"

static_assert(std::ranges::is_sorted(kOperators));

// What a key takes in a set or a map, with room to grow.
constexpr uint64_t kBytesPerKey = 64;

class ReachChecker {
 public:
  ReachChecker(const ScanContext& scan, OperatorCounts& operators)
      : scan_(scan), findings_(scan.findings), operators_(operators) {}

  absl::Status Visit(Message message) {
    RETURN_IF_ERROR(Check(message));
    const protobuf::FieldSpec* previous = nullptr;
    for (const Field& field : message.field().fields()) {
      if (field.spec->message == nullptr) continue;
      if (std::exchange(previous, field.spec) != field.spec &&
          field.next_repeat() != nullptr &&
          field.spec->message->name.ends_with("Entry"))
        RETURN_IF_ERROR(CheckKeys(field));
      RETURN_IF_ERROR(Visit(Message(&field)));
    }
    return absl::OkStatus();
  }

 private:
  // The checks are not inlined, because Visit() recurses and its stack frame
  // must stay small.
  absl::Status Check(Message message) {
    const std::string_view type = message.type();
    if (type == "MILSpec.Operation") {
      CheckOperation(message);
      return CountOperator(message.Text("type"));
    }
    if (type == "NeuralNetworkLayer")
      return CountOperator(message.ChoiceName());
    if (type == "MILSpec.Value.BlobFileValue") {
      CheckBlobPath(message);
    } else if (type == "CustomModel" || type == "CustomLayerParams") {
      CheckClass(message.Text("className"), message.offset());
    } else if (type == "LinkedModel") {
      CheckLink(message);
    } else if (type == "QuantizationParams") {
      NoteCompressed();
    } else if (type == "Model") {
      CheckVersion(message, "specificationVersion", kNewestSpecification);
    } else if (type == "MILSpec.Program") {
      CheckVersion(message, "version", 1);
    }
    return absl::OkStatus();
  }

  // Nearly every constant names the same file as the one before it.
  [[gnu::noinline]] void CheckBlobPath(Message blob) {
    if (blob.Text("fileName") == harmless_file_) return;
    const absl::Status status = BlobPath(blob).status();
    if (status.ok()) harmless_file_ = blob.Text("fileName");
    findings_.Add(status);
  }

  // A later version may give a known field another meaning.
  [[gnu::noinline]] void CheckVersion(Message message, std::string_view field,
                                      uint64_t newest) {
    const uint64_t version = message.Number(field);
    if (version <= newest) return;
    findings_.Add(rules::kUnsupportedVersion,
                  absl::StrCat("the ", field, " is ", version,
                               ", and the newest known is ", newest),
                  {message.offset()});
  }

  // coremltools turns a program back into MIL with getattr(Builder, type).
  [[gnu::noinline]] void CheckOperation(Message operation) {
    const std::string_view type = operation.Text("type");
    if (type == "custom_layer")
      return CheckClass(ClassOfLayer(operation), operation.offset());
    if (type.starts_with("constexpr_")) NoteCompressed();
    if (std::ranges::binary_search(kOperators, type)) return;
    RefuseUnlessAdmitted(
        rules::kCoreMlOperator,
        {"operator", absl::StrCat("mil.", type), {operation.offset()}}, scan_);
  }

  static std::string_view ClassOfLayer(Message operation) {
    for (const Field& field : operation.All("attributes")) {
      const Message entry(&field);
      if (entry.Text("key") != "class_name") continue;
      const Message tensor =
          entry.At("value").At("immediateValue").At("tensor");
      return tensor.At("strings").Text("values");
    }
    return "";
  }

  // Core ML looks the name up among all the classes of the process.
  [[gnu::noinline]] void CheckClass(std::string_view name, uint64_t offset) {
    RefuseUnlessAdmitted(
        rules::kCoreMlCustomClass,
        {"custom class", absl::StrCat("coreml.", name), {offset}}, scan_);
  }

  // Core ML looks for the file in each folder of a list. A folder may be
  // absolute, or start with a variable such as $BUNDLE_MAIN.
  [[gnu::noinline]] void CheckLink(Message link) {
    const Message file = link.At("linkedModelFile");
    const std::string_view name =
        file.At("linkedModelFileName").Text("defaultValue");
    const Place place = {link.offset()};
    findings_.Add(rules::kCoreMlLinkedModel,
                  absl::StrCat("the model loads ", Quote(name),
                               ", which was not checked"),
                  place);
    absl::Status contained = CheckRelativePath(name);
    for (const std::string_view folder : absl::StrSplit(
             file.At("linkedModelSearchPath").Text("defaultValue"), ':')) {
      if (!contained.ok()) break;
      contained = folder.starts_with('$')
                      ? Fault(rules::kUnsafePath,
                              absl::StrCat("the path ", Quote(folder),
                                           " leads into an application"))
                      : CheckRelativePath(folder);
    }
    findings_.Add(At(contained, place));
  }

  // Protobuf keeps only the last entry for a key. We would list both, and the
  // first under the name that loaders give to the second.
  [[gnu::noinline]] absl::Status CheckKeys(const Field& first) {
    const protobuf::FieldSpec* key = first.spec->message->Find(1);
    if (key->type != protobuf::Type::kString) return absl::OkStatus();
    // An operation mostly has two attributes or inputs, which need no set.
    if (const Field& second = *first.next_repeat();
        second.next_repeat() == nullptr &&
        first.Text(key->number) != second.Text(key->number))
      return absl::OkStatus();
    const Budget::Loan loan(scan_.budget);
    absl::flat_hash_set<std::string_view> keys;
    for (const Field* entry = &first; entry != nullptr;
         entry = entry->next_repeat()) {
      RETURN_IF_ERROR(scan_.budget.Charge(kBytesPerKey, "memory for keys"));
      const std::string_view text = entry->Text(key->number);
      if (keys.insert(text).second) continue;
      findings_.Add(rules::kDuplicateName,
                    absl::StrCat("the key ", Quote(text), " occurs twice in ",
                                 first.spec->name),
                    {entry->offset});
    }
    return absl::OkStatus();
  }

  [[gnu::noinline]] void NoteCompressed() {
    if (std::exchange(is_compressed_, true)) return;
    findings_.Add(rules::kCoreMlCompressed,
                  "compressed weights are listed as their stored parts");
  }

  [[gnu::noinline]] absl::Status CountOperator(std::string_view name) {
    if (++operators_[name] > 1) return absl::OkStatus();
    return scan_.budget.Charge(kBytesPerKey, "memory for operators");
  }

  const ScanContext& scan_;
  Findings& findings_;
  OperatorCounts& operators_;
  std::optional<std::string_view> harmless_file_;
  bool is_compressed_ = false;
};

}  // namespace

absl::Status ValidateReach(Message model, const ScanContext& scan,
                           OperatorCounts& operators) {
  return ReachChecker(scan, operators).Visit(model);
}

absl::Status ValidateWhole(const protobuf::ParsedMessage& message,
                           Findings& findings) {
  const Message model(message.root);
  if (model.field().end > protobuf::kMaxMessageBytes ||
      message.depth > protobuf::kDefaultRecursionLimit) {
    findings.Add(rules::kProtobufLimit,
                 absl::StrCat("the model is ", HumanBytes(model.field().end),
                              " and nests ", message.depth,
                              " deep, which is more than protobuf takes"));
  }
  // The kind comes last, so a file that ends before it is still protobuf.
  if (model.Choice() != nullptr || model.HasUnknownFields())
    return absl::OkStatus();
  return Fault(rules::kCoreMlStructure,
               "the model has no program, network or other kind; the file may "
               "be truncated");
}

// Core ML puts the model's folder in the place of the variable. Without that, a
// path is absolute or counts from the working folder.
absl::StatusOr<std::string_view> BlobPath(Message blob) {
  std::string_view path = blob.Text("fileName");
  const bool is_anchored = absl::ConsumePrefix(&path, "@model_path/");
  RETURN_IF_ERROR(At(CheckRelativePath(path), {blob.offset()}));
  if (is_anchored) return path;
  return Fault(rules::kUnsafePath,
               absl::StrCat("the path ", Quote(path),
                            " does not start with \"@model_path/\", so it does "
                            "not count from the model's folder"),
               {blob.offset()});
}

}  // namespace tensorgate::coreml
