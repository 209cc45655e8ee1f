// Validates sparse, nested and quantized tensors, which we list but cannot read
// as dense arrays. Their arguments are those of _rebuild_sparse_tensor(),
// _rebuild_nested_tensor() and _rebuild_qtensor() in torch/_utils.py.
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "model/read.h"
#include "objects/tensor_maker.h"
#include "tensorgate/text.h"
#include "validators/layout.h"
#include "validators/torch/composite.h"

namespace tensorgate::objects {
namespace {

using torch::Compression;
using torch::IndexConsumer;
using torch::IndexPart;

absl::Status OnlyListed(std::string_view what) {
  return Fault(
      rules::kUnreadableTensor,
      absl::StrCat("is ", what, ", so it is listed and cannot be read"));
}

// Reads in chunks, since the indices can be larger than the values.
absl::Status ReadIndices(const Tensor& part, IndexConsumer consume) {
  const TensorRecord& record = part.record();
  const auto read = [&]() -> absl::Status {
    if (record.elements == 0) return absl::OkStatus();
    ASSIGN_OR_RETURN(const auto stream, StreamRecord(record, DType::kI64));
    std::vector<int64_t> chunk(
        std::min(record.elements, ChunkElements(part.dtype(), DType::kI64)));
    for (uint64_t left = record.elements; left > 0; left -= chunk.size()) {
      chunk.resize(std::min<uint64_t>(chunk.size(), left));
      RETURN_IF_ERROR(stream->Read({reinterpret_cast<uint8_t*>(chunk.data()),
                                    chunk.size() * sizeof(int64_t)}));
      for (const int64_t index : chunk) RETURN_IF_ERROR(consume(index));
    }
    return absl::OkStatus();
  };
  return InStorage(*record.storage, read());
}

std::optional<Compression> CompressionOf(std::string_view layout) {
  if (layout == "torch.sparse_csr") return Compression{};
  if (layout == "torch.sparse_csc") return Compression{.by_column = true};
  if (layout == "torch.sparse_bsr") return Compression{.blocked = true};
  if (layout == "torch.sparse_bsc")
    return Compression{.by_column = true, .blocked = true};
  return std::nullopt;
}

}  // namespace

absl::Status TensorMaker::DescribeComposite(const PickledTensor& pickled,
                                            TensorClaim& out) {
  switch (pickled.form) {
    case PickledTensor::Form::kSparse:
      RETURN_IF_ERROR(CheckSparse(pickled, out));
      return OnlyListed("a sparse tensor");
    case PickledTensor::Form::kNested:
      RETURN_IF_ERROR(CheckNested(pickled, out));
      return OnlyListed("a nested tensor");
    case PickledTensor::Form::kQuantized:
      RETURN_IF_ERROR(CheckQuantized(pickled, out));
      return OnlyListed(absl::StrCat("a quantized tensor (torch.",
                                     pickled.element->name, ")"));
    case PickledTensor::Form::kMeta:
      return OnlyListed("a meta tensor without data");
    default:
      return OnlyListed("a subclass that keeps its data in other tensors");
  }
}

absl::StatusOr<Tensor> TensorMaker::MakePart(std::string_view name, Ref ref) {
  TensorClaim claim{.name = name};
  RETURN_IF_ERROR(Describe(ref, /*may_be_composite=*/false, claim));
  ASSIGN_OR_RETURN(Tensor part,
                   model_.AddHeldTensor(std::move(claim), /*listed=*/false));
  RETURN_IF_ERROR(part.record().unreadable);
  return part;
}

// (layout, (indices, values, size, ...)) or (layout, (compressed, plain,
// values, size))
absl::Status TensorMaker::CheckSparse(const PickledTensor& pickled,
                                      TensorClaim& out) {
  const std::span<const Ref> layout =
      checkpoint_.meanings().Arguments(ItemAt(pickled.arguments, 0));
  const std::string_view name =
      layout.size() == 1 ? checkpoint_.graph().Text(layout[0]) : "";
  const std::optional<Compression> compression = CompressionOf(name);
  if (!compression && name != "torch.sparse_coo")
    return Fault(
        rules::kTorchFeature,
        absl::StrCat("the sparse layout ", Quote(name), " is not known"));
  const std::span<const Ref> data =
      checkpoint_.graph().Items(ItemAt(pickled.arguments, 1));
  const size_t part_count = compression ? 3 : 2;
  if (data.size() <= part_count)
    return Fault(rules::kTorchTensor, "a part of the sparse tensor is missing");
  RETURN_IF_ERROR(ReadShape(checkpoint_, data[part_count], "size",
                            model_.budget(), out.layout.shape));
  std::vector<Tensor> parts;
  for (const Ref part : Prefix(data, part_count)) {
    ASSIGN_OR_RETURN(Tensor tensor, MakePart(out.name, part));
    parts.push_back(std::move(tensor));
  }
  out.layout.dtype = parts.back().dtype();
  const Shape& values = parts.back().record().layout.shape;
  const auto read_first = [&](IndexConsumer consume) {
    return ReadIndices(parts[0], consume);
  };
  const auto read_second = [&](IndexConsumer consume) {
    return ReadIndices(parts[1], consume);
  };
  const IndexPart first{parts[0].record().layout, read_first};
  if (!compression) return CheckCoo(out.layout.shape, first, values);
  return CheckCompressed(out.layout.shape, *compression, first,
                         {parts[1].record().layout, read_second}, values);
}

// (buffer, sizes, strides, offsets)
absl::Status TensorMaker::CheckNested(const PickledTensor& pickled,
                                      TensorClaim& out) {
  ASSIGN_OR_RETURN(const Tensor buffer,
                   MakePart(out.name, ItemAt(pickled.arguments, 0)));
  out.layout = {.dtype = buffer.dtype(), .shape = {buffer.num_elements()}};
  std::vector<int64_t> tables[3];
  for (size_t i = 0; i < std::size(tables); ++i) {
    ASSIGN_OR_RETURN(const Tensor table,
                     MakePart(out.name, ItemAt(pickled.arguments, i + 1)));
    if (table.dtype() != DType::kI64)
      return Fault(rules::kTorchTensor,
                   "the tables of a nested tensor are not I64");
    RETURN_IF_ERROR(ReadIndices(table, [&](int64_t value) {
      return model_.budget().Append(tables[i], value,
                                    "memory for a nested tensor");
    }));
  }
  return torch::CheckNested(buffer.num_elements(), tables[0], tables[1],
                            tables[2]);
}

// (storage, offset, size, stride, (scheme, scale, zero point[, axis]), ...)
absl::Status TensorMaker::CheckQuantized(const PickledTensor& pickled,
                                         TensorClaim& out) {
  const pickle::ElementType& element = *pickled.element;
  if (element.quantized_values == 0)
    return Fault(rules::kTorchTensor, "is quantized, and its storage is not");
  // Counted in values, as if each were a byte.
  const Layout values{.dtype = DType::kU8,
                      .byte_offset = pickled.geometry.offset,
                      .shape = pickled.geometry.shape,
                      .strides = pickled.geometry.strides};
  RETURN_IF_ERROR(ValidateLayout(
      values, (CheckedU64(pickled.view->byte_length / element.bytes) *
               element.quantized_values)
                  .Saturated()));
  TensorClaim nothing{.name = out.name,
                      .layout = {.dtype = DType::kU8, .shape = {0}}};
  RETURN_IF_ERROR(PlaceIn(*pickled.view, nothing));

  const pickle::Graph& graph = checkpoint_.graph();
  const std::span<const Ref> quantizer =
      graph.Items(ItemAt(pickled.arguments, 4));
  if (quantizer.size() == 3) return absl::OkStatus();
  const std::optional<uint64_t> axis =
      quantizer.size() == 4 ? graph.Size(quantizer[3]) : std::nullopt;
  if (!axis || *axis >= values.shape.size())
    return Fault(rules::kTorchTensor,
                 "is quantized along an axis that it does not have");
  for (const Ref table : Prefix(DropPrefix(quantizer, 1), 2)) {
    uint64_t channels = graph.Items(table).size();
    if (!table.is_sequence()) {
      ASSIGN_OR_RETURN(const Tensor part, MakePart(out.name, table));
      channels = part.num_elements();
    }
    if (channels != values.shape[*axis]) {
      return Fault(rules::kTorchTensor,
                   absl::StrCat("has ", Count(values.shape[*axis], "channel"),
                                ", and scales or zero points for ", channels));
    }
  }
  return absl::OkStatus();
}

}  // namespace tensorgate::objects
