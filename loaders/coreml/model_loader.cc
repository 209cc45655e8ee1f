// Loads a .mlmodel file.
//
//   1. Parse the message (parsers/coreml/model.cc has the layout).
//   2. Check each path, class and operator, even if parsing failed.
//   3. Find the arrays, and validate them against the model's own numbers.
//   4. Open each weight file once, and validate the arrays in it.
//   5. Add the tensors, and keep the parsed message for the metadata.
#include "loaders/coreml/model_loader.h"

#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/strings/str_cat.h"
#include "base/rules/pickle.h"
#include "base/status_macros.h"
#include "containers/container.h"
#include "loaders/coreml/details.h"
#include "parsers/coreml/arrays.h"
#include "parsers/coreml/streams.h"
#include "tensorgate/text.h"
#include "validators/coreml/array.h"
#include "validators/coreml/blobs.h"
#include "validators/coreml/reach.h"
#include "validators/download.h"

namespace tensorgate::coreml {
namespace {

class ModelLoader {
 public:
  ModelLoader(LoadContext& context, const Input& input,
              const Surroundings& surroundings)
      : context_(context), input_(input), surroundings_(surroundings) {}

  absl::Status Run() {
    absl::Status parsed =
        ParseModel(*input_.source, context_.budget(), *message_);
    const Message model(message_->root);
    if (!model) return parsed;
    OperatorCounts operators;
    RETURN_IF_ERROR(protobuf::WithStackFor(message_->depth, [&] {
      RETURN_IF_ERROR(ValidateReach(model, context_.scan(), operators));
      RETURN_IF_ERROR(parsed);
      ASSIGN_OR_RETURN(claims_, ListArrays(model, context_.budget()));
      return absl::OkStatus();
    }));
    RETURN_IF_ERROR(ValidateWhole(*message_, context_.findings()));
    if (context_.findings().refusal() != nullptr) return absl::OkStatus();
    RETURN_IF_ERROR(ValidateArrays());
    RETURN_IF_ERROR(OpenWeightFiles());
    RETURN_IF_ERROR(context_.model().ReserveTensors(arrays_.size()));
    for (const Array& array : arrays_) RETURN_IF_ERROR(AddTensor(array));
    context_.model().AddDetails(MakeDetails(message_, std::move(operators)));
    return absl::OkStatus();
  }

 private:
  struct WeightFile {
    std::vector<Array*> arrays;
    // Null unless all of them can be read.
    ModelFile* file = nullptr;
  };

  WeightFile& FileOf(const Array& array) {
    return weight_files_[array.blob.Text("fileName")];
  }

  absl::Status ValidateArrays() {
    for (const ArrayClaim& claim : claims_) {
      std::optional<Array> array = ValidateArray(claim);
      if (!array) continue;
      // The model reports the faults of the tensors that it is given.
      if (claim.name.empty())
        context_.findings().Add(At(array->fault, {array->declared_at}));
      if (claim.name.empty()) continue;
      RETURN_IF_ERROR(context_.budget().Append(arrays_, *std::move(array),
                                               "memory for arrays"));
    }
    return absl::OkStatus();
  }

  absl::Status OpenWeightFiles() {
    constexpr uint64_t kBytesPerFile = 1024;
    for (Array& array : arrays_) {
      if (!array.blob) continue;
      RETURN_IF_ERROR(context_.budget().Append(FileOf(array).arrays, &array,
                                               "memory for arrays"));
    }
    RETURN_IF_ERROR(context_.budget().Check(
        &Limits::max_files, weight_files_.size(), "the number of files"));
    for (auto& [name, weights] : weight_files_) {
      ASSIGN_OR_RETURN(const std::string_view path,
                       BlobPath(weights.arrays.front()->blob));
      const std::string full = absl::StrCat(surroundings_.folder, path);
      RETURN_IF_ERROR(context_.budget().Charge(
          CheckedU64(full.size()) * 4 + kBytesPerFile, "memory for files"));
      Open(full, weights);
    }
    return absl::OkStatus();
  }

  // Not WithSibling(), since a cache links two equal files to one blob.
  void Open(const std::string& path, WeightFile& weights) {
    CheckSameFileForCoremltools(path);
    absl::StatusOr<OpenedFile> file = context_.resolver().Open(path);
    if (!file.ok()) return context_.Fail(file.status());
    context_.WithOpenedSibling(path, *std::move(file), [&](const Input& input) {
      RETURN_IF_ERROR(
          ValidateBlobs(*input.source, weights.arrays, context_.findings()));
      weights.file = input.file;
      return absl::OkStatus();
    });
  }

  // coremltools keeps only the last step of a path, and looks for that in the
  // folder that the manifest names.
  void CheckSameFileForCoremltools(std::string_view path) {
    if (!surroundings_.weights_folder) return;
    const std::string other = PlainPath(
        absl::StrCat(*surroundings_.weights_folder, "/", BaseName(path)));
    if (other == PlainPath(path)) return;
    context_.findings().Add(
        rules::kOtherReading,
        absl::StrCat("coremltools would read ", Quote(other), " in place of ",
                     Quote(path), ", and that file was not checked"));
  }

  absl::Status AddTensor(const Array& array) {
    ModelBuilder& model = context_.model();
    TensorClaim claim = {.layout = {.dtype = array.dtype, .shape = array.shape},
                         .declared_at = array.declared_at,
                         .unreadable = array.fault};
    ASSIGN_OR_RETURN(claim.name,
                     model.arena().Copy(array.name, context_.budget()));
    if (array.fault.ok()) {
      ModelFile* file = array.blob ? FileOf(array).file : input_.file;
      if (file == nullptr) return absl::OkStatus();  // Opening has failed.
      const uint64_t count = Product(array.shape).Saturated();
      ASSIGN_OR_RETURN(Storage* const storage,
                       model.AddStorage({.file = file}, array.offset,
                                        count * Info(array.dtype).block_bytes));
      storage->decoder = DecoderOf(array, count);
      claim.storage = storage;
    }
    return model.AddTensor(std::move(claim), OnDuplicate::kRename);
  }

  Decoder DecoderOf(const Array& array, uint64_t count) const {
    if (array.numbers != nullptr) {
      // The tensor may outlive the model, so its decoder shares the tree.
      return [first = std::shared_ptr<const Field>(message_, array.numbers),
              count, dtype = array.dtype](const Source& source) {
        return DecodeNumbers(source, *first, count, dtype);
      };
    }
    if (array.packing.bits == 0) return nullptr;
    return [offset = array.offset, count, packing = array.packing,
            dtype = array.dtype](const Source& source) {
      return UnpackBits(source, offset, count, packing, dtype);
    };
  }

  LoadContext& context_;
  const Input& input_;
  const Surroundings& surroundings_;
  const std::shared_ptr<protobuf::ParsedMessage> message_ =
      std::make_shared<protobuf::ParsedMessage>();
  std::vector<ArrayClaim> claims_;
  std::vector<Array> arrays_;
  absl::btree_map<std::string_view, WeightFile> weight_files_;
};

}  // namespace

absl::Status LoadModel(LoadContext& context, const Input& input,
                       const Surroundings& surroundings) {
  // Nothing else has looked at the model in a package.
  std::array<uint8_t, kDownloadHeadBytes> buffer;
  ASSIGN_OR_RETURN(const ByteSpan head, input.source->ReadUpTo(0, buffer));
  RETURN_IF_ERROR(CheckNotFailedDownload(head, input.source->size()));
  return ModelLoader(context, input, surroundings).Run();
}

}  // namespace tensorgate::coreml
