#include "tensorgate/structure.h"

#include <algorithm>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "model/model_state.h"

namespace tensorgate {
namespace {

auto ViewOf(const TensorRecord& record) {
  const Layout& layout = record.layout;
  return std::tuple(record.storage, layout.byte_offset, layout.dtype,
                    layout.big_endian, layout.negated, layout.conjugated,
                    layout.shape,
                    IsContiguous(layout) ? Shape() : layout.strides);
}

}  // namespace

std::vector<size_t> FindTiedTensors(std::span<const Tensor> tensors) {
  absl::flat_hash_map<decltype(ViewOf({})), size_t> first_with;
  std::vector<size_t> firsts(tensors.size());
  for (size_t i = 0; i < tensors.size(); ++i) {
    const TensorRecord& record = tensors[i].record();
    firsts[i] = record.bytes > 0 && record.unreadable.ok()
                    ? first_with.try_emplace(ViewOf(record), i).first->second
                    : i;
  }
  return firsts;
}

std::map<std::string, uint64_t> CountOperators(const Model& model) {
  std::map<std::string, uint64_t> counts;
  for (const auto& details : model.state().details) {
    for (const auto& [name, uses] : details->Operators())
      counts[name] += std::get<uint64_t>(uses.data);
  }
  return counts;
}

bool HasUnverifiedPayloads(const Model& model) {
  return std::ranges::any_of(model.tensors(), [](const Tensor& tensor) {
    const Storage& storage = *tensor.record().storage;
    return (storage.crc32 || storage.decoder) && !storage.verified;
  });
}

}  // namespace tensorgate
