// Rules for TFLite models and the FlatBuffers encoding under them.
#ifndef TENSORGATE_BASE_RULES_TFLITE_H_
#define TENSORGATE_BASE_RULES_TFLITE_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kFlatBufferStructure =
    Invalid("flatbuffer-structure", Code::kDataLoss,
            "The bytes break the FlatBuffers or FlexBuffers encoding: a bad "
            "offset, or a string without its end. Loaders that do not verify "
            "the file read other memory. Download it again.");
inline constexpr Rule kTfLiteUnknown =
    Unchecked("tflite-unknown", Code::kUnimplemented,
              "The model has a field, a builtin operator or a way of storing "
              "weights that tensorgate does not know, so what a runtime does "
              "with it was not checked. A newer tensorgate may know it.");
inline constexpr Rule kTfLiteIndex =
    Invalid("tflite-index", Code::kDataLoss,
            "The model refers to a tensor, buffer, operator or subgraph that "
            "it does not have, or a subgraph calls itself. A runtime that "
            "trusts the number reads or writes other memory.");
inline constexpr Rule kTfLiteData =
    Invalid("tflite-data", Code::kDataLoss,
            "Data is in two places at once, or does not fit the shape, scales, "
            "string offsets or sparse indexes that describe it. Runtimes "
            "disagree on what it holds, or reach outside it.");
inline constexpr Rule kTfLiteCompiledProgram =
    Warning("tflite-compiled-program",
            "An operator holds a program that was compiled for an accelerator, "
            "which the runtime hands to a driver. The program was not checked, "
            "and the weights in it are not listed.");
inline constexpr Rule kTfLiteCustomOperator =
    Note("tflite-custom-operator",
         "The model uses an operator that the application must supply. What it "
         "does is up to that application.");
inline constexpr Rule kTfLiteUnusedBuffer =
    Note("tflite-unused-buffer",
         "The model has a buffer that no tensor uses, as the converter leaves "
         "for an LSTM's state. It has no type or shape, runtimes ignore it, "
         "and a conversion leaves it out.");

inline constexpr const Rule* kTfLiteRules[] = {
    &kFlatBufferStructure, &kTfLiteUnknown,         &kTfLiteIndex,
    &kTfLiteData,          &kTfLiteCompiledProgram, &kTfLiteCustomOperator,
    &kTfLiteUnusedBuffer};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_TFLITE_H_
