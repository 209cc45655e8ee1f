#ifndef TENSORGATE_LOADERS_NUMPY_ARRAY_METADATA_H_
#define TENSORGATE_LOADERS_NUMPY_ARRAY_METADATA_H_

#include <cstddef>
#include <memory>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "model/builder.h"
#include "objects/checkpoint.h"
#include "parsers/npy/descr.h"

namespace tensorgate {

// An array of fixed-width strings.
struct StringArray {
  // U8, with a last axis for the bytes of each string.
  Tensor bytes;
  NpyDescr descr;
};

// The arrays of a file that are not tensors: those of strings, and what arrays
// of objects hold besides their tensors.
class ArrayMetadata final : public FormatDetails {
 public:
  using Array =
      std::variant<StringArray, std::shared_ptr<const objects::Checkpoint>>;

  explicit ArrayMetadata(const ModelFile& file) : file_(file) {}

  // `name` lives as long as the model.
  absl::Status Add(ModelBuilder& model, std::string_view name, Array array);
  bool empty() const { return arrays_.empty(); }

  Value::Map Metadata(size_t max_list_items) const override;
  bool IsPlaceholder(std::string_view text) const override;
  absl::Status VerifyChecksums() const override;

 private:
  const ModelFile& file_;
  std::vector<std::pair<std::string_view, Array>> arrays_;
  absl::flat_hash_set<std::string_view> names_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_NUMPY_ARRAY_METADATA_H_
