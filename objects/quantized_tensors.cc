// Validates quantized tensors, and gives them a storage of F32 values. Their
// arguments are those of _rebuild_qtensor() in torch/_utils.py:
//
//   (storage, offset, size, stride, quantizer, ...)
//
// The quantizer is (scheme, scale, zero point) or (scheme, scales, zero points,
// axis). Scales and zero points are tensors, or lists in old files.
#include <cmath>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "objects/contents.h"
#include "objects/tensor_maker.h"
#include "objects/values.h"
#include "tensorgate/text.h"
#include "validators/layout.h"

namespace tensorgate::objects {
namespace {

constexpr std::string_view kWhat = "memory for quantized tensors";
constexpr std::string_view kFloatScheme =
    "torch.per_channel_affine_float_qparams";

absl::StatusOr<double> NumberOf(const pickle::Graph& graph, Ref ref) {
  if (ref.is(Kind::kFloat)) return graph.Float(ref);
  if (const std::optional<int64_t> integer = graph.Int(ref))
    return static_cast<double>(*integer);
  return Fault(rules::kTorchTensor,
               "has a scale or a zero point that is no number");
}

absl::Status ReadPerTensor(const pickle::Graph& graph,
                           std::span<const Ref> quantizer,
                           QuantizedForm& form) {
  ASSIGN_OR_RETURN(const double scale, NumberOf(graph, quantizer[1]));
  const std::optional<int64_t> zero_point = graph.Int(quantizer[2]);
  if (!zero_point || !std::in_range<int32_t>(*zero_point))
    return Fault(rules::kTorchTensor,
                 "has a zero point that is no integer of 32 bits");
  form.scales.numbers = {scale};
  form.zero_points.numbers = {static_cast<double>(*zero_point)};
  return absl::OkStatus();
}

// torch copies any other table while it unpickles, and in a legacy file the
// storages are still empty then.
bool IsAsTorchSavesIt(const QuantizerTable& table, DType wanted) {
  return table.tensor == nullptr || (table.tensor->layout.dtype == wanted &&
                                     IsContiguous(table.tensor->layout));
}

}  // namespace

absl::StatusOr<QuantizerTable> TensorMaker::MakeTable(std::string_view name,
                                                      Ref ref,
                                                      uint64_t channels) {
  QuantizerTable table;
  const std::span<const Ref> items = checkpoint_.graph().Items(ref);
  uint64_t count = items.size();
  if (!ref.is_sequence()) {
    ASSIGN_OR_RETURN(const Tensor part, MakePart(name, ref));
    if (Info(part.dtype()).kind == DTypeKind::kComplex)
      return Fault(rules::kTorchTensor, "has complex scales or zero points");
    table.tensor = &part.record();
    count = part.num_elements();
  }
  if (count != channels) {
    return Fault(rules::kTorchTensor,
                 absl::StrCat("has ", Count(channels, "channel"),
                              ", and scales or zero points for ", count));
  }
  for (const Ref item : items) {
    ASSIGN_OR_RETURN(const double number, NumberOf(checkpoint_.graph(), item));
    RETURN_IF_ERROR(model_.budget().Append(table.numbers, number, kWhat));
  }
  return table;
}

absl::Status TensorMaker::ReadQuantizer(std::string_view name, Ref ref,
                                        QuantizedForm& form) {
  const pickle::Graph& graph = checkpoint_.graph();
  const std::span<const Ref> quantizer = graph.Items(ref);
  const Ref scheme_ref = ItemAt(quantizer, 0);
  const std::string scheme =
      scheme_ref.is(Kind::kGlobal) ? ClassName(checkpoint_, scheme_ref) : "";
  if (scheme == "torch.per_tensor_affine" && quantizer.size() == 3)
    return ReadPerTensor(graph, quantizer, form);
  if ((scheme != "torch.per_channel_affine" && scheme != kFloatScheme) ||
      quantizer.size() != 4)
    return Fault(rules::kTorchTensor,
                 "has a quantizer that torch.load cannot rebuild");
  form.axis = graph.Size(quantizer[3]);
  if (!form.axis || *form.axis >= form.shape.size())
    return Fault(rules::kTorchTensor,
                 "is quantized along an axis that it does not have");
  const uint64_t channels = form.shape[*form.axis];
  ASSIGN_OR_RETURN(form.scales, MakeTable(name, quantizer[1], channels));
  ASSIGN_OR_RETURN(form.zero_points, MakeTable(name, quantizer[2], channels));
  // torch goes by the type of the zero points, and by the scheme only to choose
  // that type for a list.
  const TensorRecord* const zero_points = form.zero_points.tensor;
  form.has_float_zero_points =
      zero_points != nullptr
          ? Info(zero_points->layout.dtype).kind == DTypeKind::kFloat
          : scheme == kFloatScheme;
  if (!form.has_float_zero_points) {
    for (double& number : form.zero_points.numbers) number = std::trunc(number);
  }
  return absl::OkStatus();
}

absl::Status TensorMaker::DescribeQuantized(const PickledTensor& pickled,
                                            TensorClaim& out) {
  const pickle::ElementType& element = *pickled.element;
  const uint8_t packing = element.quantized_values;
  if (packing == 0)
    return Fault(rules::kTorchTensor, "is quantized, and its storage is not");
  const Geometry& geometry = pickled.geometry;
  out.layout = {.dtype = DType::kF32, .shape = geometry.shape};
  const uint64_t elements = Product(geometry.shape).Saturated();
  // Counted in values, as if each were a byte. Slicing can leave an empty
  // view's offset past the end of its storage.
  Layout values{.dtype = DType::kU8,
                .byte_offset = elements > 0 ? geometry.offset : 0,
                .shape = geometry.shape,
                .strides = geometry.strides};
  RETURN_IF_ERROR(ValidateLayout(
      values, (CheckedU64(pickled.view->byte_length / element.bytes) * packing)
                  .Saturated()));
  const bool is_packed_view =
      packing > 1 && (values.byte_offset != 0 || !IsContiguous(values));
  if (packing == 1) {
    values.dtype = element.dtype;
    values.big_endian = pickled.big_endian;
    values.byte_offset *= element.bytes;
  } else {
    values = {
        .dtype = DType::kU8,
        .shape = {is_packed_view ? 0 : (elements + packing - 1) / packing}};
  }
  TensorClaim claim{.name = out.name, .layout = std::move(values)};
  RETURN_IF_ERROR(PlaceIn(*pickled.view, claim));
  ASSIGN_OR_RETURN(Tensor integers, HoldPart(std::move(claim)));

  RETURN_IF_ERROR(model_.budget().Charge(2 * sizeof(QuantizedForm), kWhat));
  const auto form = std::make_shared<QuantizedForm>(
      QuantizedForm{.shape = geometry.shape,
                    .integers = &integers.record(),
                    .values_per_integer = packing});
  RETURN_IF_ERROR(ReadQuantizer(out.name, ItemAt(pickled.arguments, 4), *form));
  // torch itself fails on these.
  if (is_packed_view) return OnlyListed("a view of packed quantized values");
  if (form->has_float_zero_points && element.dtype == DType::kI32)
    return OnlyListed("torch.qint32 with zero points that are floats");
  // A read holds both tables, within a quarter of the limit.
  if (form->axis && form->shape[*form->axis] >
                        model_.limits().max_memory_bytes / (8 * sizeof(double)))
    return OnlyListed("quantized in more channels than --max-memory allows");
  const bool floats = form->has_float_zero_points;
  if (!IsAsTorchSavesIt(form->scales, floats ? DType::kF32 : DType::kF64) ||
      !IsAsTorchSavesIt(form->zero_points,
                        floats ? DType::kF32 : DType::kI64)) {
    model_.findings().Add(
        rules::kTorchFeature,
        "has scales or zero points of a type or a layout that torch does not "
        "save, and may load as other values",
        {.tensor = out.name});
  }
  forms_.quantized.try_emplace(
      pickled.layers.front(),
      StoredForms::Quantized{element.name, std::move(integers), form});
  return Derive("a quantized tensor", QuantizedDecoder(form), out);
}

}  // namespace tensorgate::objects
