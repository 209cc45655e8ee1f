// Rules for OpenVINO IR and the XML under it.
#ifndef TENSORGATE_BASE_RULES_OPENVINO_H_
#define TENSORGATE_BASE_RULES_OPENVINO_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kXmlSyntax =
    Invalid("xml-syntax", Code::kDataLoss,
            "The file is not well-formed XML. OpenVINO's parser overlooks many "
            "such faults, so it could be shown another model than a scanner "
            "is. Download the file again, or undo the edit that broke it.");
inline constexpr Rule kXmlFeature = Unchecked(
    "xml-feature", Code::kUnimplemented,
    "The XML has a DOCTYPE, an encoding other than UTF-8, or a reference to a "
    "character that XML forbids. Parsers disagree on what these mean, so the "
    "model was not checked.");
inline constexpr Rule kOpenVinoStructure = Invalid(
    "openvino-structure", Code::kDataLoss,
    "An element of the model is missing, repeated or malformed, or an edge "
    "starts at no layer. OpenVINO refuses such a model, reads only a part of "
    "it, or makes a constant without checking its data.");
inline constexpr Rule kOpenVinoStrings =
    Invalid("openvino-strings", Code::kDataLoss,
            "A constant of strings has another number of them than its shape "
            "says, or one that lies outside its bytes. A loader that trusts "
            "the table of offsets reads other memory.");
inline constexpr Rule kOpenVinoOperator = Unchecked(
    "openvino-operator", Code::kUnimplemented,
    "A layer of a standard operation set has a type that OpenVINO did not "
    "define when this version of tensorgate was made, so what it does is "
    "unknown. `--allow-global openvino.TYPE` admits it. The tensors can still "
    "be read.");
inline constexpr Rule kOpenVinoElementType =
    Note("openvino-element-type",
         "A constant has an element type that tensorgate lists as another, or "
         "that releases of OpenVINO have packed in different ways. The message "
         "says how it is read.");
inline constexpr Rule kOpenVinoCustomLayers =
    Note("openvino-custom-layers",
         "The model has layers from outside the standard operation sets, as "
         "tokenizers do. What they do with their inputs is up to the extension "
         "that the program loads for them. A model cannot load one itself.");

inline constexpr const Rule* kOpenVinoRules[] = {
    &kXmlSyntax,           &kXmlFeature,       &kOpenVinoStructure,
    &kOpenVinoStrings,     &kOpenVinoOperator, &kOpenVinoElementType,
    &kOpenVinoCustomLayers};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_OPENVINO_H_
