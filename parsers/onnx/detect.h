// ONNX has no magic number, so a model is known by its structure.
#ifndef TENSORGATE_PARSERS_ONNX_DETECT_H_
#define TENSORGATE_PARSERS_ONNX_DETECT_H_

#include <optional>
#include <string_view>

#include "base/source.h"

namespace tensorgate::onnx {

// Whether `source` starts as a ModelProto does, whatever the order of its
// fields and wherever it is cut. Reads the heads of the outermost fields, and
// little else.
bool LooksLikeModel(const Source& source);

// False if protobuf certainly refuses `source` before it meets a graph.
bool MayParseAsModel(const Source& source);

// If `head` starts a model in a text encoding, onnx's name for that encoding:
// "textproto", "json" or "onnxtxt".
std::optional<std::string_view> TextEncoding(std::string_view head);

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_PARSERS_ONNX_DETECT_H_
