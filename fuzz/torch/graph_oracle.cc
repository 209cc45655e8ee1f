#include "fuzz/torch/graph_oracle.h"

#include <algorithm>
#include <string>
#include <utility>

#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"
#include "kernels/crc32.h"
#include "tensorgate/text.h"
#include "tensorgate/torch.h"

namespace tensorgate::fuzz {
namespace {

void CheckView(const Tensor& tensor, const TorchTensor::View& view,
               const Tensor& storage) {
  FUZZ_CHECK(storage.dtype() == tensor.dtype() &&
             view.strides.size() == tensor.shape().size());
  const absl::StatusOr<Buffer> whole = storage.Read();
  const absl::StatusOr<Buffer> bytes = tensor.Read();
  if (!whole.ok() || !bytes.ok()) return;
  const uint64_t width = Info(tensor.dtype()).block_bytes;
  for (uint64_t element = 0;
       element < std::min<uint64_t>(tensor.num_elements(), 256); ++element) {
    uint64_t place = view.offset;
    uint64_t rest = element;
    for (size_t axis = view.strides.size(); axis-- > 0;
         rest /= tensor.shape()[axis])
      place += rest % tensor.shape()[axis] * view.strides[axis];
    FUZZ_CHECK(place < storage.num_elements());
    FUZZ_CHECK(
        std::ranges::equal(whole->bytes().subspan(place * width, width),
                           bytes->bytes().subspan(element * width, width)));
  }
}

}  // namespace

void ExerciseTorchGraph(const Model& model) {
  const absl::StatusOr<TorchGraph> graph = ReadTorchGraph(model);
  CheckNotInternal(graph.status());
  if (!graph.ok()) return;
  const auto exists = [&](size_t node) { return node < graph->nodes.size(); };
  const auto both_exist = [&](const auto& pair) {
    return exists(pair.first) && exists(pair.second);
  };
  for (const TorchNode& node : graph->nodes) {
    FUZZ_CHECK(std::ranges::all_of(node.arguments, exists) &&
               std::ranges::all_of(node.items, exists) &&
               exists(node.state.value_or(0)));
    FUZZ_CHECK(std::ranges::all_of(node.entries, both_exist) &&
               std::ranges::all_of(node.attributes, both_exist));
    if (node.kind == TorchNode::Kind::kTensor)
      FUZZ_CHECK(static_cast<size_t>(node.integer) < graph->tensors.size());
  }
  for (const TorchTensor& entry : graph->tensors) {
    if (entry.view)
      CheckView(entry.tensor, *entry.view,
                graph->storages.at(entry.view->storage));
  }
}

void ExerciseKeys(ByteSpan file, const Model& model) {
  OpenOptions options = FuzzOptions();
  const auto select = [&](std::string key) {
    options.key = std::move(key);
    absl::StatusOr<Model> part = OpenBytes(file, options);
    CheckNotInternal(part.status());
    return part;
  };
  const std::string name(
      model.tensors().empty() ? "" : model.tensors().back().name());
  const std::string parent = name.substr(0, name.rfind('.'));
  if (const absl::StatusOr<Model> part = select(parent); part.ok()) {
    FUZZ_CHECK((part->report().verdict == Verdict::kUnsafe) ==
                   (model.report().verdict == Verdict::kUnsafe),
               Quote(parent));
  }
  // No file holds its own checksum as a key.
  FUZZ_CHECK(!select(absl::StrCat(parent, ".crc ", Crc32(file))).ok());
}

}  // namespace tensorgate::fuzz
