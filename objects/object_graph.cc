// The public TorchGraph, built from a checkpoint's values.
#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/prefault.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "model/model_reads.h"
#include "objects/contents.h"
#include "objects/numpy_values.h"
#include "objects/pickled_tensor.h"
#include "objects/publish.h"
#include "objects/values.h"
#include "tensorgate/torch.h"

namespace tensorgate {
namespace objects {
namespace {

using NodeKind = TorchNode::Kind;

constexpr std::string_view kWhat = "memory for a checkpoint's objects";

// All of a tensor's storage, as a vector of the tensor's type. `owner`
// keeps the storage alive.
Tensor WholeStorage(const Tensor& member, std::shared_ptr<const void> owner) {
  const TensorRecord& record = member.record();
  struct Holder {
    std::shared_ptr<const void> owner;
    TensorRecord record;
  };
  const auto holder = std::make_shared<Holder>();
  holder->owner = std::move(owner);
  const uint64_t elements =
      record.storage->length / Info(member.dtype()).block_bytes;
  holder->record = {.name = record.name,
                    .layout = {.dtype = member.dtype(),
                               .big_endian = record.layout.big_endian,
                               .shape = {elements}},
                    .storage = record.storage,
                    .elements = elements,
                    .bytes = elements * Info(member.dtype()).block_bytes,
                    .owner = &holder->owner};
  return Tensor(std::shared_ptr<const TensorRecord>(holder, &holder->record));
}

class GraphBuilder {
 public:
  GraphBuilder(const Checkpoint& checkpoint, const StoredForms& forms)
      : checkpoint_(checkpoint),
        forms_(forms),
        graph_(checkpoint.graph()),
        budget_(checkpoint.limits) {
    tensors_.reserve(checkpoint.tensors.size());
    for (const auto& [ref, tensor] : checkpoint.tensors)
      tensors_.try_emplace(ref, &tensor);
    // Most checkpoints have little but a name and a storage for each tensor.
    const size_t count = tensors_.size();
    storage_of_.reserve(count);
    node_of_.reserve(2 * count + 2);
    out_.storages.reserve(count);
    out_.tensors.reserve(count);
    Prefault(out_.tensors.data(), count * sizeof(TorchTensor));
  }

  absl::StatusOr<TorchGraph> Build(uint64_t memory_of_model) && {
    RETURN_IF_ERROR(budget_.Charge(memory_of_model, kWhat));
    NodeOf(checkpoint_.root);
    // Filling a node queues the ones that it refers to.
    while (out_.nodes.size() < queue_.size()) {
      const size_t next = out_.nodes.size();
      TorchNode node;
      if (const auto text = made_up_.find(next); text != made_up_.end()) {
        node = {.kind = NodeKind::kString, .text = text->second};
      } else {
        RETURN_IF_ERROR(Fill(queue_[next], node));
      }
      RETURN_IF_ERROR(budget_.Charge(node.text.size(), kWhat));
      RETURN_IF_ERROR(MakeRoomForQueue());
      out_.nodes.push_back(std::move(node));
    }
    return std::move(out_);
  }

 private:
  // Nodes are large, and one long list announces most of them at once.
  absl::Status MakeRoomForQueue() {
    std::vector<TorchNode>& nodes = out_.nodes;
    if (nodes.size() < nodes.capacity()) return absl::OkStatus();
    const size_t count = std::max(queue_.size() + queue_.size() / 16,
                                  nodes.size() + nodes.size() / 2);
    RETURN_IF_ERROR(budget_.Charge(
        CheckedU64(count - nodes.size()) * sizeof(TorchNode), kWhat));
    nodes.reserve(count);
    Prefault(nodes.data(), queue_.size() * sizeof(TorchNode));
    return absl::OkStatus();
  }

  size_t NodeOf(Ref ref) {
    const auto [place, is_new] =
        node_of_.try_emplace(checkpoint_.Resolve(ref), queue_.size());
    if (is_new) queue_.emplace_back(place->first);
    return place->second;
  }

  std::vector<size_t> NodesOf(std::span<const Ref> refs) {
    std::vector<size_t> nodes;
    for (const Ref ref : refs) nodes.push_back(NodeOf(ref));
    return nodes;
  }

  TorchNode::Pairs PairsOf(std::span<const KeyValue> entries) {
    TorchNode::Pairs pairs;
    for (const KeyValue& entry : entries) {
      const size_t key = NodeOf(entry.key);
      pairs.emplace_back(key, NodeOf(entry.value));
    }
    return pairs;
  }

  absl::Status Fill(Ref ref, TorchNode& node) {
    switch (ref.kind()) {
      case Kind::kNone:
        break;
      case Kind::kBool:
        node = {.kind = NodeKind::kBool, .integer = ref.index()};
        break;
      case Kind::kSmallInt:
      case Kind::kInt:
        node = {.kind = NodeKind::kInt, .integer = *graph_.Int(ref)};
        break;
      case Kind::kFloat:
        node = {.kind = NodeKind::kFloat, .number = graph_.Float(ref)};
        break;
      case Kind::kText:
      case Kind::kString:
        node.text = graph_.Text(ref);
        node.kind = ref.is(Kind::kText) || IsUtf8(node.text) ? NodeKind::kString
                                                             : NodeKind::kBytes;
        break;
      case Kind::kBigInt:
        return FillBytes(NodeKind::kBigInt,
                         Bytes(graph_.blobs[ref.index()], false), node);
      case Kind::kGlobal:
        node = {.kind = NodeKind::kGlobal, .text = ClassName(checkpoint_, ref)};
        break;
      default:
        return FillObject(ref, node);
    }
    return absl::OkStatus();
  }

  absl::Status FillBytes(NodeKind kind, const Bytes& bytes, TorchNode& node) {
    RETURN_IF_ERROR(
        budget_.Check(&Limits::max_memory_bytes, bytes.blob().length, kWhat));
    node.kind = kind;
    ASSIGN_OR_RETURN(node.text, bytes.ToString());
    return absl::OkStatus();
  }

  absl::Status FillObject(Ref ref, TorchNode& node) {
    const Role role = checkpoint_.meanings().RoleOf(ref);
    if (const std::optional<Bytes> bytes = Bytes::Find(checkpoint_, ref)) {
      return FillBytes(ref.is(Kind::kByteArray) || role == Role::kByteArray
                           ? NodeKind::kByteArray
                           : NodeKind::kBytes,
                       *bytes, node);
    }
    const Contents contents = ContentsOf(checkpoint_, ref);
    const std::span<const Ref> args = checkpoint_.meanings().Arguments(ref);
    RETURN_IF_ERROR(budget_.Charge(
        CheckedU64(contents.steps + args.size()) * kChargePerStep, kWhat));
    node.kind = KindOf(ref, role);
    if (node.kind == NodeKind::kValue && role != Role::kNamespace)
      return FillValue(ref, role, node);
    if (node.kind == NodeKind::kTensor) {
      node.integer = static_cast<int64_t>(out_.tensors.size());
      out_.tensors.push_back(TensorOf(ref));
      RETURN_IF_ERROR(AddStoredForm(ref, out_.tensors.back()));
    } else if (node.kind != NodeKind::kSet &&
               node.kind != NodeKind::kFrozenSet) {
      node.text = ClassName(checkpoint_, ref);
    }
    node.arguments = NodesOf(contents.arguments);
    // Keep the one argument that is not contents: a defaultdict's factory, or a
    // deque's maximum length.
    size_t option = args.size();
    if (role == Role::kDefaultDict) option = 0;
    if (role == Role::kDeque) option = 1;
    if (node.kind != NodeKind::kObject && option < args.size() &&
        !args[option].is(Kind::kNone))
      node.arguments = {NodeOf(args[option])};
    node.items = NodesOf(contents.items);
    node.entries = PairsOf(contents.entries);
    node.attributes = PairsOf(contents.attributes);
    if (contents.state) node.state = NodeOf(*contents.state);
    return absl::OkStatus();
  }

  NodeKind KindOf(Ref ref, Role role) const {
    if (IsTensor(checkpoint_, ref))
      return tensors_.contains(ref) ? NodeKind::kTensor : NodeKind::kObject;
    if (IsDict(checkpoint_, ref)) return NodeKind::kDict;
    if (IsOpaque(checkpoint_, ref)) return NodeKind::kObject;
    if (ref.is(Kind::kTuple)) return NodeKind::kTuple;
    if (ref.is(Kind::kList) || role == Role::kDeque) return NodeKind::kList;
    if (ref.is(Kind::kSet) || role == Role::kSet) return NodeKind::kSet;
    if (ref.is(Kind::kFrozenSet) || role == Role::kFrozenSet)
      return NodeKind::kFrozenSet;
    const bool is_bytes = role == Role::kBytes || role == Role::kByteArray ||
                          role == Role::kEncode;
    return ref.is(Kind::kCall) && !is_bytes ? NodeKind::kValue
                                            : NodeKind::kObject;
  }

  absl::Status FillValue(Ref ref, Role role, TorchNode& node) {
    const std::span<const Ref> args = checkpoint_.meanings().Arguments(ref);
    if (role == Role::kArrayDType) {
      node.text = "numpy.dtype";
      std::optional<std::string> text = DTypeText(checkpoint_, ref);
      if (!text) node.kind = NodeKind::kObject;
      if (!text) return absl::OkStatus();
      node.arguments = {queue_.size()};
      made_up_[queue_.size()] = *std::move(text);
      queue_.push_back(ref);
    } else if (pickle::MakesTensor(role)) {
      node.text = "numpy.ndarray";
      const std::optional<ArrayParts> parts = FindArrayParts(checkpoint_, ref);
      if (!parts || !parts->axis_order.is(Kind::kNone))
        node.kind = NodeKind::kObject;
      if (parts)
        node.arguments = NodesOf(
            std::array{parts->dtype, parts->shape,
                       Ref(Kind::kBool, parts->fortran_order), parts->data});
    } else {
      node.text =
          role == Role::kScalar ? "numpy.generic" : ClassName(checkpoint_, ref);
      if (node.text.starts_with("pathlib._local."))
        node.text.erase(std::strlen("pathlib"), std::strlen("._local"));
      node.arguments = NodesOf(args);
    }
    return absl::OkStatus();
  }

  TorchTensor TensorOf(Ref ref) {
    PickledTensor pickled;
    const Tensor& tensor = *tensors_.at(ref);
    const bool readable =
        ReadPickledTensor(checkpoint_, ref, budget_, pickled).ok() &&
        tensor.readable().ok();
    TorchTensor out{.tensor = tensor,
                    .origin = pickled.origin,
                    .requires_grad = pickled.requires_grad};
    const Layout& layout = tensor.record().layout;
    const DTypeInfo& type = Info(layout.dtype);
    if (!readable || !pickled.view || tensor.record().storage->is_derived ||
        layout.negated || layout.conjugated || type.block_elements != 1 ||
        layout.byte_offset % type.block_bytes != 0)
      return out;
    const auto [place, is_new] = storage_of_.try_emplace(
        {pickled.view->storage, layout.dtype}, out_.storages.size());
    // Any tensor keeps all the storages of its model alive.
    if (owner_ == nullptr) owner_ = std::make_shared<Tensor>(tensor);
    if (is_new) out_.storages.push_back(WholeStorage(tensor, owner_));
    out.view = {
        place->second,
        layout.byte_offset / type.block_bytes,
        {pickled.geometry.strides.begin(), pickled.geometry.strides.end()}};
    return out;
  }

  absl::Status AddStoredForm(Ref ref, TorchTensor& out) {
    if (const auto found = forms_.sparse.find(ref);
        found != forms_.sparse.end())
      out.sparse = found->second;
    const auto found = forms_.quantized.find(ref);
    if (found == forms_.quantized.end()) return absl::OkStatus();
    const auto& [dtype, integers, form] = found->second;
    RETURN_IF_ERROR(budget_.Charge(
        (form->axis ? form->shape[*form->axis] : 1) * 2 * sizeof(double),
        kWhat));
    TorchTensor::Quantized& quantized =
        out.quantized.emplace(TorchTensor::Quantized{
            .dtype = std::string(dtype),
            .integers = integers,
            .axis = form->axis,
            .has_float_zero_points = form->has_float_zero_points});
    const auto read_tables = [&quantized, &from = *form]() -> absl::Status {
      ASSIGN_OR_RETURN(quantized.scales, from.scales.Read());
      ASSIGN_OR_RETURN(quantized.zero_points, from.zero_points.Read());
      return absl::OkStatus();
    };
    const absl::Status read = RunReads(integers.record().storage->file->reads(),
                                       nullptr, read_tables);
    return read.ok() ? read : At(read, {.tensor = out.tensor.name()});
  }

  const Checkpoint& checkpoint_;
  const StoredForms& forms_;
  const pickle::Graph& graph_;
  Budget budget_;
  TorchGraph out_;
  std::shared_ptr<const void> owner_;
  // One value of the pickle for each node, unless `made_up_` has a string for
  // it.
  std::vector<Ref> queue_;
  absl::flat_hash_map<size_t, std::string> made_up_;
  absl::flat_hash_map<Ref, size_t> node_of_;
  absl::flat_hash_map<Ref, const Tensor*> tensors_;
  absl::flat_hash_map<std::pair<uint32_t, DType>, size_t> storage_of_;
};

absl::StatusOr<TorchGraph> BuildGraph(const Model& model) {
  const auto* details = model.state().Find<CheckpointDetails>();
  if (details == nullptr || model.state().has_parts)
    return absl::InvalidArgumentError("not a single PyTorch checkpoint");
  // Long bytes are still in the file.
  ASSIGN_OR_RETURN(const auto pinned, details->file().Pin());
  return GraphBuilder(details->checkpoint(), details->forms())
      .Build(model.state().memory_bytes);
}

}  // namespace
}  // namespace objects

absl::StatusOr<TorchGraph> ReadTorchGraph(const Model& model) {
  absl::StatusOr<TorchGraph> graph = objects::BuildGraph(model);
  if (!graph.ok()) return Located(model.path(), graph.status());
  if (const auto* details = model.state().Find<objects::CheckpointDetails>())
    graph->has_other_devices = details->checkpoint().has_other_devices;
  return graph;
}

std::optional<uint64_t> EndOfFirstSave(const Model& model) {
  const auto* details = model.state().Find<objects::CheckpointDetails>();
  // An archive takes over the details of the model in it.
  if (details == nullptr ||
      &details->file() != &model.state().store->files.front() ||
      details->checkpoint().end_of_first_save == 0)
    return std::nullopt;
  return details->checkpoint().end_of_first_save;
}

}  // namespace tensorgate
