// Rules for ONNX models and the protobuf encoding under them.
#ifndef TENSORGATE_BASE_RULES_ONNX_H_
#define TENSORGATE_BASE_RULES_ONNX_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kProtobufSyntax =
    Invalid("protobuf-syntax", Code::kDataLoss,
            "The bytes break the protobuf encoding: a bad tag, an endless "
            "number, or a field that runs out of its message. The file is "
            "damaged; download it again.");
inline constexpr Rule kProtobufLimit =
    Warning("protobuf-limit",
            "The model is larger than 2 GiB or nests deeper than 100 messages. "
            "tensorgate reads it, but loaders built on protobuf refuse it. "
            "`tensorgate convert in.onnx out/model.onnx` moves the weights of "
            "a large model to a data file.");
inline constexpr Rule kOnnxUnknownField =
    Warning("onnx-unknown-field",
            "The model has fields that the ONNX schema known to tensorgate "
            "lacks. Loaders with the same schema ignore them. They were not "
            "checked, and saving as protobuf keeps them.");
inline constexpr Rule kOnnxTextFormat =
    Unchecked("onnx-text-format", Code::kUnimplemented,
              "The file is an ONNX model written as text or JSON, which "
              "tensorgate does not read. It can name external data like any "
              "other. Save it as protobuf and check that.");
inline constexpr Rule kOnnxIncomplete =
    Invalid("onnx-incomplete", Code::kOutOfRange,
            "The model lacks its graph, or the operator sets that give its "
            "nodes meaning. Most often the file was truncated between two "
            "fields: download it again.");
inline constexpr Rule kOnnxTensor =
    Invalid("onnx-tensor", Code::kDataLoss,
            "A tensor has no element type, a negative dimension, or its values "
            "in more than one place or in a field meant for another type. "
            "Loaders disagree on what such a tensor holds.");
inline constexpr Rule kOnnxSegment =
    Unchecked("onnx-segment", Code::kUnimplemented,
              "A tensor is one segment of a larger one. No common loader "
              "supports that, and tensorgate neither checks nor reads it. The "
              "other tensors can be read.");
inline constexpr Rule kOnnxSparse =
    Invalid("onnx-sparse", Code::kDataLoss,
            "A sparse tensor's indices do not match its values, are out of "
            "order, or lie outside its shape. A loader that trusts them writes "
            "outside its buffer.");
inline constexpr Rule kOnnxIrregular =
    Warning("onnx-irregular",
            "The model departs from the ONNX specification in a way that some "
            "loaders accept and others refuse or read differently. The message "
            "says how tensorgate reads it.");
inline constexpr Rule kOnnxExternalData = Invalid(
    "onnx-external-data", Code::kDataLoss,
    "A tensor's external_data has no location, an unknown or repeated key, or "
    "an offset, length or checksum that is not well-formed. Loaders disagree "
    "on such entries, and some copy unknown keys into their own objects.");
inline constexpr Rule kOnnxChecksum = Invalid(
    "onnx-checksum", Code::kDataLoss,
    "A data file does not have the SHA-1 digest that the model gives for it. "
    "It is damaged or belongs to another model: download both again.");
inline constexpr Rule kOnnxMemoryLocation = Escapes(
    "onnx-memory-location",
    "A location starts with `#` or names a memory address. Loaders use both "
    "for their own tensors in memory, and skip their path checks or read the "
    "process's memory when a file does. No exporter writes them.");
inline constexpr Rule kHardLink =
    Escapes("hard-link",
            "A data file has several hard links, so it may be another name for "
            "a private file outside the model's folder. If your deployment "
            "links its files on purpose, pass --allow-hard-links.");
inline constexpr Rule kOnnxPythonNode = RunsCode(
    "onnx-python-node",
    "A node makes the runtime import and call Python code that the model "
    "names. Do not run the model, unless you have reviewed that code: then "
    "`--allow-global onnx.NAME` admits the operator. Its tensors can still be "
    "read.");
inline constexpr Rule kOnnxIndirectPath =
    Unchecked("onnx-indirect-path", Code::kUnimplemented,
              "A node in a function takes a file's path from the function's "
              "caller. tensorgate does not expand functions, so the path was "
              "not checked. Inline the function and check again.");
inline constexpr Rule kOnnxCompiledContext =
    Warning("onnx-compiled-context",
            "An EPContext node holds or names a graph compiled for an "
            "accelerator, which onnxruntime hands to a driver. Its path was "
            "checked; its content was not.");
inline constexpr Rule kOnnxCustomOperators =
    Note("onnx-custom-operators",
         "The model uses operators from outside the standard domains. What "
         "they do is up to the runtime that provides them.");

// Why a model cannot be saved. A check never reports these.
inline constexpr Rule kOnnxInitializerName =
    Unchecked("onnx-initializer-name", Code::kFailedPrecondition,
              "Saving uses initializer names as safetensors keys, so each must "
              "be present, unique across all subgraphs, and not "
              "`__metadata__`. Rename the initializer.");
inline constexpr Rule kOnnxSamePath =
    Unchecked("onnx-same-path", Code::kInvalidArgument,
              "The saved model and its safetensors data would be the same "
              "file. Give the model another extension, such as .onnx.");

inline constexpr const Rule* kOnnxRules[] = {&kProtobufSyntax,
                                             &kProtobufLimit,
                                             &kOnnxUnknownField,
                                             &kOnnxTextFormat,
                                             &kOnnxIncomplete,
                                             &kOnnxTensor,
                                             &kOnnxSegment,
                                             &kOnnxSparse,
                                             &kOnnxIrregular,
                                             &kOnnxExternalData,
                                             &kOnnxChecksum,
                                             &kOnnxMemoryLocation,
                                             &kHardLink,
                                             &kOnnxPythonNode,
                                             &kOnnxIndirectPath,
                                             &kOnnxCompiledContext,
                                             &kOnnxCustomOperators,
                                             &kOnnxInitializerName,
                                             &kOnnxSamePath};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_ONNX_H_
