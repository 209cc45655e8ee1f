#include "validators/keras/settings.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "base/one_of.h"
#include "base/rules/keras.h"
#include "tensorgate/text.h"
#include "validators/containment.h"
#include "validators/keras/names.h"

namespace tensorgate::keras {
namespace {

using Kind = JsonNode::Kind;

// Keras 2 unmarshals a function if the key beside it says "lambda": in Lambda,
// in the wrappers of RNN cells, and in the Merge of Keras 1. It compares with
// ==, which a tensor of that string passes too, so only the harmless values
// are let through.
bool MarksBytecode(const JsonNode& setting) {
  return IsOneOf(setting.key,
                 {"function_type", "output_shape_type", "mask_type",
                  "dropout_fn_type", "residual_fn_type", "mode_type",
                  "output_mask_type"}) &&
         (setting.text == "lambda" || setting.kind == Kind::kObject ||
          setting.kind == Kind::kArray);
}

bool NamesFolderOrDrive(std::string_view path) {
  return path.find_first_of("/\\:") != std::string_view::npos;
}

// The lookup layers read a vocabulary that is a string from that path or URL
// (CVE-2025-12058). Feature columns and KerasHub's tokenizers do likewise.
bool NamesFile(const JsonNode& setting, bool is_of_hub) {
  // TensorFlow takes whatever it can make a tensor of for these.
  if (IsOneOf(setting.key, {"vocabulary_file", "ckpt_to_load_from"}))
    return setting.kind != Kind::kNull;
  // tf-keras gives back the name of an object that it does not find.
  const JsonNode& tag = setting.At("class_name");
  const bool is_text =
      setting.kind == Kind::kString ||
      (tag.kind == Kind::kString &&
       !IsOneOf(tag.text, {"__numpy__", "__tensor__", "__tuple__"}));
  if (!is_text) return false;
  if (setting.key == "vocabulary") return true;
  if (!is_of_hub) return false;
  // A tokenizer's assets are looked for in a folder of this name.
  if (IsOneOf(setting.key, {"config_file", "config_name"}))
    return NamesFolderOrDrive(setting.text);
  return IsOneOf(setting.key,
                 {"merges", "proto", "special_tokens", "language_tokens"});
}

// The wrappers of RNN cells copy all that this module holds over their own
// globals (layers/rnn/cell_wrappers.py).
bool ReplacesGlobals(const JsonNode& setting) {
  return IsOneOf(setting.key, {"dropout_fn_module", "residual_fn_module"}) &&
         setting.kind != Kind::kNull;
}

// Keras 3 takes a list for marshalled code when it loads a layer of Keras 2,
// whatever "function_type" says. Returns whether the function is bytecode.
bool CheckLambda(const JsonNode& settings, Reporter& reporter) {
  // CheckSetting() reports this one.
  if (settings.At("function_type").text == "lambda") return true;
  const JsonNode& function = settings.At("function");
  if (function.kind != Kind::kArray &&
      function.At("class_name").text != "__tuple__")
    return false;
  reporter.Add(rules::kKerasCode,
               "holds the Python bytecode of a lambda in \"function\"",
               function);
  return true;
}

// The methods and properties that Keras 2 records for ragged and sparse
// tensors. It would fetch any other attribute just as well.
bool IsTensorAttribute(std::string_view name) {
  return IsOneOf(name, {"values",
                        "flat_values",
                        "row_splits",
                        "nested_row_splits",
                        "indices",
                        "dense_shape",
                        "value_rowids",
                        "nested_value_rowids",
                        "nrows",
                        "row_starts",
                        "row_limits",
                        "row_lengths",
                        "nested_row_lengths",
                        "bounding_shape",
                        "with_values",
                        "with_flat_values",
                        "with_row_splits_dtype",
                        "merge_dims",
                        "to_tensor",
                        "to_sparse"});
}

bool IsRaggedFactory(std::string_view owner, std::string_view method) {
  return owner == "RaggedTensor" &&
         IsOneOf(
             method,
             {"from_value_rowids", "from_row_splits", "from_row_lengths",
              "from_row_starts", "from_row_limits", "from_uniform_row_length",
              "from_nested_value_rowids", "from_nested_row_splits",
              "from_nested_row_lengths", "from_tensor", "from_sparse"});
}

// load_from_preset() of KerasCV joins this to the preset's folder, and loads
// whatever is there. Only an HDF5 file beside the configuration is sure to be
// checked with it.
void CheckPresetWeights(const JsonNode& weights, Reporter& reporter) {
  const std::string_view path = weights.text;
  if (weights.kind != Kind::kString ||
      (path.ends_with(".h5") && !NamesFolderOrDrive(path)))
    return;
  reporter.Add(rules::kKerasPath,
               absl::StrCat("makes Keras read the file ", Quote(path),
                            " as the preset's weights"),
               weights);
}

// KerasNLP 0.7 to 0.9 download each of these to that path within their cache.
// Python iterates over the keys of a dictionary.
void CheckPresetAssets(const JsonNode& assets, Reporter& reporter) {
  for (const JsonNode& asset : assets.items) {
    const std::string_view path =
        assets.kind == Kind::kObject ? asset.key : asset.text;
    if (CheckRelativePath(path).ok()) continue;
    reporter.Add(rules::kKerasPath,
                 absl::StrCat("makes Keras fetch the file ", Quote(path),
                              " as an asset of the preset"),
                 asset);
  }
}

}  // namespace

void CheckSetting(const JsonNode& setting, bool is_of_hub, Reporter& reporter) {
  if (MarksBytecode(setting)) {
    reporter.Add(rules::kKerasCode,
                 absl::StrCat("holds the Python bytecode of a lambda, as ",
                              Quote(setting.key), " says"),
                 setting);
  } else if (ReplacesGlobals(setting)) {
    reporter.AddName(rules::kKerasCode, "globals",
                     absl::StrCat(setting.text, ".__dict__"), setting);
  } else if (NamesFile(setting, is_of_hub)) {
    const JsonNode& inner =
        setting.kind == Kind::kString ? setting : setting.At("config");
    const JsonNode& path =
        inner.kind == Kind::kString ? inner : inner.At("value");
    reporter.Add(rules::kKerasPath,
                 absl::StrCat("makes Keras read the file ", Quote(path.text),
                              " as ", Quote(setting.key)),
                 setting);
  }
}

void CheckPresetFiles(const JsonNode& root, Reporter& reporter) {
  CheckPresetWeights(root.At("weights"), reporter);
  CheckPresetAssets(root.At("assets"), reporter);
}

// Keras 2 consults no list for any of these (layers/core/tf_op_layer.py and
// engine/base_layer.py), and calls them with the constants of `inbound_nodes`
// as it loads the model.
bool CheckCallingLayer(std::string_view class_name, const JsonNode& settings,
                       Reporter& reporter) {
  const auto refuse = [&](std::string_view kind, std::string_view prefix,
                          const JsonNode& name) {
    reporter.AddName(rules::kKerasCode, kind, absl::StrCat(prefix, name.text),
                     name);
  };
  if (IsOneOf(class_name, {"TFOpLambda", "SlicingOpLambda"})) {
    const JsonNode& symbol = settings.At("function");
    if (!IsPlainSymbol(symbol.text)) refuse("function", "tf.", symbol);
    return true;
  }
  if (class_name == "Lambda") return CheckLambda(settings, reporter);
  if (class_name == "TensorFlowOpLayer") {
    // A node that is a string is parsed as a protobuf, and has no "op" here.
    // One with a class name is decoded first, and may become such a string.
    const JsonNode& node = settings.At("node_def");
    const JsonNode& operation = node.At("op");
    if (node.Find("class_name") != nullptr) {
      reporter.Add(rules::kKerasCode, "holds an encoded graph node", node);
    } else if (!IsPlainOperation(operation.text)) {
      refuse("operation", "tf.raw_ops.", operation);
    }
  } else if (IsOneOf(class_name, {"InstanceMethod", "InstanceProperty"})) {
    const JsonNode& attribute = settings.At("attr_name");
    if (!IsTensorAttribute(attribute.text))
      refuse("attribute", "tf.Tensor.", attribute);
  } else if (class_name == "ClassMethod") {
    const std::string_view owner = settings.At("cls_symbol").text;
    const JsonNode& method = settings.At("method_name");
    if (!IsRaggedFactory(owner, method.text))
      refuse("method", absl::StrCat("tf.", owner, "."), method);
  }
  return false;
}

}  // namespace tensorgate::keras
