// Validates sparse and nested tensors, and gives the sparse ones a dense
// storage. Their arguments are those of _rebuild_sparse_tensor() and
// _rebuild_nested_tensor() in torch/_utils.py.
#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/pickle.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "model/read.h"
#include "objects/contents.h"
#include "objects/sparse_stream.h"
#include "objects/tensor_maker.h"
#include "tensorgate/text.h"
#include "validators/torch/composite.h"

namespace tensorgate::objects {
namespace {

using torch::Compression;
using torch::IndexConsumer;
using torch::IndexPart;

// Its decoder and its entry in StoredForms.
constexpr uint64_t kBytesPerSparseTensor = 512;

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

absl::Status TensorMaker::OnlyListed(std::string_view what) {
  return Fault(
      rules::kUnreadableTensor,
      absl::StrCat("is ", what, ", so it is listed and cannot be read"));
}

absl::Status TensorMaker::Derive(std::string_view what, Decoder decoder,
                                 TensorClaim& out) {
  const CheckedU64 bytes =
      Product(out.layout.shape) * Info(out.layout.dtype).block_bytes;
  const Budget& budget = model_.budget();
  // The file is sound, and torch.load does not expand the tensor. So this is no
  // reason for another verdict.
  if (!budget.CheckExpansion(budget.expanded(Expansion::kDerived) + bytes, what)
           .ok()) {
    return OnlyListed(absl::StrCat(
        what, " whose dense form is beyond what --max-expansion leaves"));
  }
  ASSIGN_OR_RETURN(
      out.storage,
      model_.AddDerivedStorage(input_, bytes.Saturated(), std::move(decoder)));
  return absl::OkStatus();
}

absl::Status TensorMaker::DescribeComposite(const PickledTensor& pickled,
                                            TensorClaim& out) {
  switch (pickled.form) {
    case PickledTensor::Form::kSparse:
      return DescribeSparse(pickled, out);
    case PickledTensor::Form::kNested:
      RETURN_IF_ERROR(CheckNested(pickled, out));
      return OnlyListed("a nested tensor");
    case PickledTensor::Form::kQuantized:
      return DescribeQuantized(pickled, out);
    case PickledTensor::Form::kMeta:
      return OnlyListed("a meta tensor without data");
    default:
      return OnlyListed("a subclass that keeps its data in other tensors");
  }
}

absl::StatusOr<Tensor> TensorMaker::MakePart(std::string_view name, Ref ref) {
  TensorClaim claim{.name = name};
  RETURN_IF_ERROR(Describe(ref, /*may_be_composite=*/false, claim));
  return HoldPart(std::move(claim));
}

absl::StatusOr<Tensor> TensorMaker::HoldPart(TensorClaim&& claim) {
  ASSIGN_OR_RETURN(Tensor part,
                   model_.AddHeldTensor(std::move(claim), /*listed=*/false));
  RETURN_IF_ERROR(part.record().unreadable);
  return part;
}

// (layout, (indices, values, size[, is_coalesced])) or (layout, (compressed,
// plain, values, size))
absl::Status TensorMaker::DescribeSparse(const PickledTensor& pickled,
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
  RETURN_IF_ERROR(compression
                      ? CheckCompressed(out.layout.shape, *compression, first,
                                        {parts[1].record().layout, read_second},
                                        values)
                      : CheckCoo(out.layout.shape, first, values));

  if (!CanBeDense(out.layout.dtype))
    return OnlyListed(absl::StrCat("a sparse tensor of ", out.layout.dtype));
  SparseForm form{.shape = out.layout.shape, .compression = compression};
  for (const Tensor& part : parts) form.parts.push_back(&part.record());
  RETURN_IF_ERROR(model_.budget().Charge(
      kBytesPerSparseTensor + form.shape.size() * sizeof(uint64_t),
      "memory for sparse tensors"));
  forms_.sparse.try_emplace(
      pickled.layers.front(),
      TorchTensor::Sparse{
          .layout = std::string(absl::StripPrefix(name, "torch.")),
          .parts = std::move(parts),
          .is_coalesced = checkpoint_.graph().Int(ItemAt(data, 3)) == 1});
  return Derive("a sparse tensor", SparseDecoder(std::move(form)), out);
}

void TensorMaker::CheckJagged(Ref ref) {
  const pickle::Meanings& meanings = checkpoint_.meanings();
  const auto is_jagged = [&](Ref named) {
    return meanings.SymbolOf(named).family == pickle::Family::kJagged;
  };
  const bool has_subclass =
      meanings.MadeBy(ref) == Role::kFromType &&
      std::ranges::any_of(Prefix(meanings.Arguments(ref), 2), is_jagged);
  if (!meanings.misused.contains(ref) &&
      (has_subclass || is_jagged(meanings.MakerOf(ref))))
    model_.findings().Add(CheckJaggedParts(ref));
}

// _rebuild_from_type_v2(_rebuild_njt, NestedTensor, (arguments,), attributes).
// The attributes replace the arguments, after those have fixed the shape.
absl::Status TensorMaker::CheckJaggedParts(Ref ref) {
  const std::span<const Ref> args = checkpoint_.meanings().Arguments(ref);
  const pickle::Graph& graph = checkpoint_.graph();
  const Contents given =
      ContentsOf(checkpoint_, ItemAt(graph.Items(ItemAt(args, 2)), 0));
  const Contents set = ContentsOf(checkpoint_, ItemAt(args, 3));
  RETURN_IF_ERROR(model_.budget().Charge(
      CheckedU64(given.steps + set.steps) * kChargePerStep,
      "memory for a jagged tensor"));
  const auto find = [&](const Contents& dict, std::string_view key) {
    const auto found = std::ranges::find(
        dict.entries, key,
        [&](const KeyValue& entry) { return graph.Text(entry.key); });
    return found == dict.entries.end() ? Ref() : found->value;
  };
  const Ref values = find(given, "values");
  const Ref offsets = find(given, "offsets");
  const Ref lengths = find(given, "lengths");
  const std::optional<uint64_t> axis = graph.Size(find(given, "_ragged_idx"));
  if (!axis || axis != graph.Size(find(set, "_ragged_idx")) ||
      find(given, "_metadata_cache") != find(set, "_metadata_cache") ||
      std::tuple(values, offsets, lengths) != std::tuple(find(set, "_values"),
                                                         find(set, "_offsets"),
                                                         find(set, "_lengths")))
    return Fault(rules::kUncheckedState,
                 "a jagged tensor is not built as torch saves one, so its "
                 "offsets were not checked");
  constexpr std::string_view kName = "<jagged>";
  ASSIGN_OR_RETURN(const Tensor buffer, MakePart(kName, values));
  std::vector<int64_t> tables[2];
  for (size_t i = 0; i < (lengths.is(Kind::kNone) ? 1 : 2); ++i) {
    ASSIGN_OR_RETURN(const Tensor table,
                     MakePart(kName, i == 0 ? offsets : lengths));
    RETURN_IF_ERROR(ReadIndices(table, [&](int64_t value) {
      return model_.budget().Append(tables[i], value,
                                    "memory for a jagged tensor");
    }));
  }
  return torch::CheckJagged(buffer.shape(), *axis, tables[0], tables[1]);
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

}  // namespace tensorgate::objects
