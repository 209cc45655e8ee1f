// A neural network stores its weights flat, and each kind of layer implies
// their shapes by its other parameters. The source is the comments of
// mlmodel/format/NeuralNetwork.proto, and what NeuralNetworkBuilder writes.
#include "validators/coreml/layer_shapes.h"

#include <algorithm>

namespace tensorgate::coreml {
namespace {

// A layer whose weights have a row for each output, and whose bias has a value.
struct MatrixLayer {
  std::string_view kind;
  std::string_view rows;
  std::string_view columns;
};

constexpr MatrixLayer kMatrixLayers[] = {
    {"innerProduct", "outputChannels", "inputChannels"},
    {"embedding", "outputChannels", "inputDim"},
    {"embeddingND", "embeddingSize", "vocabSize"},
    {"batchedMatmul", "weightMatrixSecondDimension",
     "weightMatrixFirstDimension"}};

// Weights whose shape is spelled out in another field.
struct ListedShape {
  std::string_view kind;
  std::string_view weights;
  std::string_view shape;
};

constexpr ListedShape kListedShapes[] = {
    {"scale", "scale", "shapeScale"},
    {"scale", "bias", "shapeBias"},
    {"bias", "bias", "shape"},
    {"loadConstant", "data", "shape"},
    {"loadConstantND", "data", "shape"},
    {"layerNormalization", "gamma", "normalizedShape"},
    {"layerNormalization", "beta", "normalizedShape"}};

Shape Extended(Shape shape, Message layer, std::string_view field) {
  for (const Field& size : layer.All(field)) shape.push_back(size.value);
  return shape;
}

uint64_t PerGroup(Message layer, std::string_view field) {
  return layer.Number(field) / std::max<uint64_t>(layer.Number("nGroups"), 1);
}

Shape ConvolutionShape(Message layer) {
  const uint64_t channels = layer.Number("kernelChannels");
  Shape shape = layer.Number("isDeconvolution") != 0
                    ? Shape{channels, PerGroup(layer, "outputChannels")}
                    : Shape{layer.Number("outputChannels"), channels};
  if (layer.Find("kernelSize") == nullptr) shape.insert(shape.end(), {3, 3});
  return Extended(shape, layer, "kernelSize");
}

Shape Convolution3dShape(Message layer) {
  Shape shape = layer.Number("isDeconvolution") != 0
                    ? Shape{layer.Number("inputChannels"),
                            PerGroup(layer, "outputChannels")}
                    : Shape{layer.Number("outputChannels"),
                            PerGroup(layer, "inputChannels")};
  for (const std::string_view axis :
       {"kernelDepth", "kernelHeight", "kernelWidth"})
    shape.push_back(layer.Number(axis));
  return shape;
}

// The recurrent layers name the weights of all their gates alike.
std::optional<Shape> RecurrentShape(Message layer, std::string_view field) {
  const uint64_t outputs = layer.Number("outputVectorSize");
  if (field.ends_with("Vector")) return Shape{outputs};
  if (field == "recursionMatrix" || field.ends_with("RecursionMatrix"))
    return Shape{outputs, outputs};
  if (!field.ends_with("Matrix")) return std::nullopt;
  return Shape{outputs, layer.Number("inputVectorSize")};
}

}  // namespace

std::optional<Shape> ShapeInLayer(Message layer, std::string_view field) {
  const std::string_view kind = layer.field().spec->name;
  const bool is_bias = field == "bias";
  for (const MatrixLayer& row : kMatrixLayers) {
    if (row.kind != kind) continue;
    if (is_bias) return Shape{layer.Number(row.rows)};
    return Shape{layer.Number(row.rows), layer.Number(row.columns)};
  }
  for (const ListedShape& row : kListedShapes) {
    if (row.kind == kind && row.weights == field)
      return Extended({}, layer, row.shape);
  }
  if (kind == "batchnorm") return Shape{layer.Number("channels")};
  if (!kind.starts_with("convolution")) return RecurrentShape(layer, field);
  if (is_bias) return Shape{layer.Number("outputChannels")};
  return kind == "convolution" ? ConvolutionShape(layer)
                               : Convolution3dShape(layer);
}

}  // namespace tensorgate::coreml
