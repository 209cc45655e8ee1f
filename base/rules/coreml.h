// Rules for Core ML models and packages.
#ifndef TENSORGATE_BASE_RULES_COREML_H_
#define TENSORGATE_BASE_RULES_COREML_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kCoreMlStructure =
    Invalid("coreml-structure", Code::kDataLoss,
            "A Core ML model is of no kind, or a constant in it has no fixed "
            "shape, has values of two types, or cannot be dequantized. The "
            "file is damaged, or was cut between two fields.");
inline constexpr Rule kCoreMlBlob =
    Invalid("coreml-blob", Code::kDataLoss,
            "A Core ML weight file does not hold what the model expects at "
            "some offset. It is damaged or belongs to another model: download "
            "the whole package again.");
inline constexpr Rule kCoreMlUnread = Unchecked(
    "coreml-unread", Code::kUnimplemented,
    "A Core ML model has a field that tensorgate does not know, or parameters "
    "in a form that it does not read, such as trees. That part is listed as an "
    "unreadable tensor, and the other tensors can be read.");
inline constexpr Rule kCoreMlOperator = Unchecked(
    "coreml-operator", Code::kUnimplemented,
    "An ML program has an operator that coremltools did not define when this "
    "version of tensorgate was made, so what it does is unknown. "
    "`--allow-global mil.NAME` admits it. The tensors can still be read.");
inline constexpr Rule kCoreMlCustomClass = RunsCode(
    "coreml-custom-class",
    "A custom layer or model makes Core ML create an object of a class that "
    "the file names, and hand it the file's parameters. If the class is your "
    "own, admit it with `--allow-global coreml.NAME`. The tensors can still be "
    "read.");
inline constexpr Rule kCoreMlLinkedModel =
    Unchecked("coreml-linked-model", Code::kUnimplemented,
              "The model makes Core ML search for another, compiled model and "
              "load it. tensorgate does not read compiled models.");
inline constexpr Rule kCoreMlCompressed =
    Note("coreml-compressed",
         "Some weights are quantized, palettized or sparse. Their stored "
         "parts, such as indices, tables and scales, are separate tensors, "
         "which tensorgate does not combine.");

inline constexpr const Rule* kCoreMlRules[] = {
    &kCoreMlStructure, &kCoreMlBlob,        &kCoreMlUnread,
    &kCoreMlOperator,  &kCoreMlCustomClass, &kCoreMlLinkedModel,
    &kCoreMlCompressed};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_COREML_H_
