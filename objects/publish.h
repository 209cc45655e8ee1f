#ifndef TENSORGATE_OBJECTS_PUBLISH_H_
#define TENSORGATE_OBJECTS_PUBLISH_H_

#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "model/builder.h"
#include "objects/checkpoint.h"
#include "objects/stored_forms.h"

namespace tensorgate::objects {

class CheckpointDetails final : public FormatDetails {
 public:
  CheckpointDetails(std::shared_ptr<const Checkpoint> checkpoint,
                    const ModelFile& file, StoredForms forms = {})
      : checkpoint_(std::move(checkpoint)),
        file_(file),
        forms_(std::move(forms)) {}

  const Checkpoint& checkpoint() const { return *checkpoint_; }
  const ModelFile& file() const { return file_; }
  const StoredForms& forms() const { return forms_; }

  Value::Map Metadata(size_t max_list_items) const override;
  bool IsPlaceholder(std::string_view text) const override;
  // transformers refuses a file that does not say which framework wrote it.
  Value::Map ConversionMetadata() const override { return {{"format", "pt"}}; }

 private:
  std::shared_ptr<const Checkpoint> checkpoint_;
  const ModelFile& file_;
  StoredForms forms_;
};

// Gives the model the tensors and the metadata of a checkpoint that has been
// read. Tensors that get no name are validated too, and reported.
absl::Status Publish(ModelBuilder& model, const Input& input,
                     const std::shared_ptr<Checkpoint>& checkpoint);

// The same for a pickle within another format: no metadata, and every name
// begins with `root_name`.
absl::Status PublishBeneath(ModelBuilder& model, const Input& input,
                            Checkpoint& checkpoint, std::string_view root_name);

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_PUBLISH_H_
