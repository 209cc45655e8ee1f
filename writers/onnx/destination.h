#ifndef TENSORGATE_WRITERS_ONNX_DESTINATION_H_
#define TENSORGATE_WRITERS_ONNX_DESTINATION_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "containers/folder.h"
#include "loaders/onnx/details.h"
#include "writers/onnx/selection.h"

namespace tensorgate::onnx {

// The folder that a model is to be saved in, as it is before the save.
class Destination {
 public:
  // `replaces_data` says whether the save may overwrite the file data_name().
  Destination(const Details& model, const std::string& path,
              bool replaces_data);

  // The model's file name, with .safetensors for its last extension.
  const std::string& data_name() const { return data_name_; }
  std::string PathOf(std::string_view file_name) const;

  absl::Status CheckModelIsNotData() const;
  // Holds a file that is to be written, and what has its name now, to the
  // containment policy.
  absl::Status CheckContained(std::string_view file_name) const;

  // A JudgeReference.
  Reference Judge(std::string_view location, const DataFile& file);

 private:
  OpenedFile OpenIfPresent(const std::string& path);
  Reference JudgeAnew(std::string_view location, const DataFile& file) const;

  const Details& model_;
  std::string path_;
  std::string data_name_;
  bool replaces_data_;
  // False if a file that may be replaced could not be opened, so that any
  // reference may lead to it.
  bool surveyed_ = true;
  // What has the two names now. The source is null if nothing does.
  OpenedFile old_model_;
  OpenedFile old_data_;
  // For the saved model, which is never a link.
  FolderResolver resolver_;
  absl::flat_hash_map<std::string_view, Reference> judged_;
};

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_WRITERS_ONNX_DESTINATION_H_
