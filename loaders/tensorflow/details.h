#ifndef TENSORGATE_LOADERS_TENSORFLOW_DETAILS_H_
#define TENSORGATE_LOADERS_TENSORFLOW_DETAILS_H_

#include <cstddef>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/layout.h"
#include "base/scan_context.h"
#include "model/model_state.h"
#include "tensorgate/value.h"
#include "validators/tensorflow/graph.h"
#include "validators/tensorflow/runs.h"

namespace tensorgate::tensorflow {

// What a model holds besides its tensors, gathered while it is loaded.
class Details final : public FormatDetails {
 public:
  Value::Map Metadata(size_t max_list_items) const override;
  Value::Map Operators() const override { return operators_; }

  void Set(std::string_view key, Value value) {
    values_.emplace_back(key, std::move(value));
  }

  // Its versions, tags, signatures, assets and operators. `meta_graph` is empty
  // for a bare graph.
  absl::Status AddGraph(const Graph& graph, const Field& meta_graph,
                        const std::vector<Asset>& assets, Budget& budget);

  // Strings have no layout as bytes, so they are named here and in a note.
  absl::Status AddStrings(std::string_view name, const Shape& shape,
                          const ScanContext& scan);

 private:
  Value::Map values_;
  Value::Map operators_;
  std::vector<Value> graphs_;
  std::vector<Value> strings_;
};

}  // namespace tensorgate::tensorflow

#endif  // TENSORGATE_LOADERS_TENSORFLOW_DETAILS_H_
