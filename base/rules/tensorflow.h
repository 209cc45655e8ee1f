// Rules for TensorFlow's graphs, SavedModels and checkpoints.
#ifndef TENSORGATE_BASE_RULES_TENSORFLOW_H_
#define TENSORGATE_BASE_RULES_TENSORFLOW_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kTensorFlowOperator = RunsCode(
    "tensorflow-operator",
    "A TensorFlow graph has an operator that is not on the allow-list, or one "
    "that opens a path of the model's own choosing. Such operators can read "
    "and write files, use the network or call Python. The weights can still "
    "be read. If you trust the operator, admit it with --allow-global.");
inline constexpr Rule kTensorFlowGraph = Invalid(
    "tensorflow-graph", Code::kDataLoss,
    "A TensorFlow graph lacks a part that it needs, or has a name, a map or a "
    "constant that TensorFlow refuses or that its loaders read differently.");
inline constexpr Rule kTensorFlowIndex = Invalid(
    "tensorflow-index", Code::kDataLoss,
    "The index of a TensorFlow checkpoint is not a well-formed sorted table of "
    "tensors. It is damaged, or made so that a lookup finds other tensors than "
    "a listing does. Download it again.");
inline constexpr Rule kTensorFlowShard = Unchecked(
    "tensorflow-shard", Code::kFailedPrecondition,
    "The file holds the raw data of a TensorFlow checkpoint, and means nothing "
    "without the .index file of the same name. Check that file, or download "
    "it if it is missing.");
inline constexpr Rule kTensorFlowAsset =
    Warning("tensorflow-asset",
            "A SavedModel names an asset that is absent, or is not a regular "
            "file. No tensor depends on it, but TensorFlow may fail to load "
            "the model. Download the whole folder.");
inline constexpr Rule kTensorFlowStrings =
    Note("tensorflow-strings",
         "A TensorFlow model holds an array of strings, such as a vocabulary. "
         "It is named in the metadata and is not among the tensors, so "
         "`convert` and `diff` leave it out.");

inline constexpr const Rule* kTensorFlowRules[] = {
    &kTensorFlowOperator, &kTensorFlowGraph, &kTensorFlowIndex,
    &kTensorFlowShard,    &kTensorFlowAsset, &kTensorFlowStrings};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_TENSORFLOW_H_
