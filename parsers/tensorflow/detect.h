// Tells TensorFlow's files, most of which have no magic number, apart.
#ifndef TENSORGATE_PARSERS_TENSORFLOW_DETECT_H_
#define TENSORGATE_PARSERS_TENSORFLOW_DETECT_H_

#include <cstdint>
#include <string_view>

#include "base/source.h"
#include "tensorgate/buffer.h"

namespace tensorgate::tensorflow {

// Whether a file starts as TensorFlow's own writers start a SavedModel, a
// MetaGraphDef or a GraphDef.
bool StartsLikeGraph(ByteSpan head);

// Whether it starts as a checkpoint's index does.
bool StartsLikeIndex(ByteSpan head);

// Whether it starts like one of the three messages written as text, or may
// do so behind comments that fill a `head` that is not the whole file.
bool StartsLikeTextGraph(std::string_view head, bool is_whole);

// What the outermost fields could be to a loader. When in doubt, it says yes.
struct Outline {
  // As a GraphDef: whether its first node has a name and an operator.
  bool has_nodes = false;
  // Whether that first node is plainly a MetaInfoDef, and there is no other.
  bool has_meta_info = false;
  // Whether it has a SavedModel's meta graph, or a MetaGraphDef's graph.
  bool has_graph = false;
  // Whether it has something where an ONNX model has its graph.
  bool has_onnx_graph = false;
};
Outline ReadOutline(const Source& source);

}  // namespace tensorgate::tensorflow

#endif  // TENSORGATE_PARSERS_TENSORFLOW_DETECT_H_
