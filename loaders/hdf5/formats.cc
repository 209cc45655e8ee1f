// Loads an HDF5 file, as h5py reads it for Keras and transformers.
//
// The file is a graph of groups, whose links lead to groups and datasets. All
// objects are parsed first. A walk from the root then validates each object
// when it first meets it, and lists a dataset under every path that it has.
#include "loaders/hdf5/formats.h"

#include <array>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/pickle.h"
#include "base/status_macros.h"
#include "loaders/format_table.h"
#include "loaders/hdf5/details.h"
#include "loaders/hdf5/matlab.h"
#include "loaders/hdf5/octave.h"
#include "loaders/hdf5/programs.h"
#include "parsers/hdf5/objects.h"
#include "validators/hdf5/dataset.h"
#include "validators/hdf5/groups.h"

namespace tensorgate {
namespace hdf5 {
namespace {

// Why a dataset whose bytes are in order still gives no tensor, if so.
absl::Status CheckHoldsNumbers(const Object& dataset, DType dtype) {
  if (dtype == DType::kUnknown) {
    return Fault(rules::kUnsupportedDType,
                 absl::StrCat("its elements are of an unknown ",
                              dataset.type->class_name, " type"));
  }
  if (dataset.space->is_null)
    return Fault(rules::kUnreadableTensor, "the dataset has no shape or data");
  if (dtype != DType::kString) return absl::OkStatus();
  return Fault(rules::kUnreadableTensor,
               "the tensor holds strings, which the metadata shows");
}

class Loader {
 public:
  Loader(LoadContext& context, const Input& input, const Superblock& superblock)
      : context_(context),
        input_(input),
        space_(*input.source, superblock, arena_, context.budget()) {}

  absl::Status Load() {
    ASSIGN_OR_RETURN(objects_, ParseObjects(space_, strings_));
    RETURN_IF_ERROR(ValidateRoot(space_.superblock(), objects_.front()));
    is_met_.resize(objects_.size());
    RETURN_IF_ERROR(ForEachPath(objects_, context_.budget(),
                                [this](std::string_view path, size_t index) {
                                  return Visit(path, index);
                                }));
    octave_values_.Check(context_.findings());
    context_.model().AddDetails(std::move(details_));
    return absl::OkStatus();
  }

 private:
  absl::Status Visit(std::string_view path, size_t index) {
    const bool is_first = !is_met_[index];
    is_met_[index] = true;
    if (is_first) RETURN_IF_ERROR(Meet(path, index));
    const auto found = claims_.find(index);
    if (found == claims_.end()) return absl::OkStatus();
    TensorClaim claim = found->second;
    ModelBuilder& model = context_.model();
    ASSIGN_OR_RETURN(claim.name, model.arena().Copy(path, context_.budget()));
    RETURN_IF_ERROR(model.AddTensor(std::move(claim)));
    if (!context_.mode().verify_payloads || objects_[index].filters.empty())
      return absl::OkStatus();
    // A tensor beyond the limit on expansion is unreadable, and stays packed.
    const TensorRecord& record = model.tensors().back().record();
    if (is_first && record.unreadable.ok())
      context_.findings().Add(At(Verify(*record.storage), {.tensor = path}));
    return absl::OkStatus();
  }

  absl::Status Meet(std::string_view path, size_t index) {
    const Object& object = objects_[index];
    CheckPrograms(object, path, context_.scan());
    CheckMatlabVariable(object, path, context_.findings());
    const absl::Status contained = ValidateSelfContained(object);
    const absl::Status valid =
        ValidateObject(objects_, object, path, context_.findings());
    // The object may hold tensors that cannot be listed, so Open() must fail.
    context_.Fail(valid);
    std::vector<std::string_view> strings;
    if (valid.ok() && object.layout) {
      RETURN_IF_ERROR(context_.budget().Charge(2 * sizeof(TensorClaim),
                                               "memory for tensors"));
      TensorClaim& claim = claims_[index];
      claim = {.layout = LayoutOf(object), .declared_at = object.offset};
      claim.unreadable =
          contained.ok() ? AddElements(object, claim, strings) : contained;
    } else {
      context_.findings().Add(At(contained, {.tensor = path}));
    }
    RETURN_IF_ERROR(
        octave_values_.Add(object, index, path, strings, context_.budget()));
    return details_->Add(path, object.attributes, strings, context_.budget());
  }

  absl::Status AddElements(const Object& dataset, TensorClaim& claim,
                           std::vector<std::string_view>& strings) {
    ASSIGN_OR_RETURN(const Elements elements,
                     ValidateElements(dataset, space_));
    ASSIGN_OR_RETURN(
        Storage* const storage,
        context_.model().AddStorage(input_, elements.offset, elements.length));
    if (elements.grid != nullptr) {
      storage->decoder = [grid = elements.grid](const Source& source) {
        return StreamChunks(source, grid);
      };
    }
    claim.storage = storage;
    if (dataset.type->is_string()) {
      ASSIGN_OR_RETURN(strings, ReadStrings(dataset, *storage));
    }
    return CheckHoldsNumbers(dataset, claim.layout.dtype);
  }

  // Strings have no layout as bytes, and libhdf5 trusts where they point.
  absl::StatusOr<std::vector<std::string_view>> ReadStrings(
      const Object& dataset, const Storage& storage) {
    const Datatype& type = *dataset.type;
    const Fields fill(dataset.fill.value_or(dataset.old_fill), dataset.offset);
    RETURN_IF_ERROR(strings_.Read(type, fill).status());
    ASSIGN_OR_RETURN(const MutableByteSpan bytes,
                     arena_.Allocate(storage.length, context_.budget(),
                                     "memory for strings"));
    ASSIGN_OR_RETURN(const auto stream,
                     OpenStream(storage, *input_.source, 0, /*whole=*/false));
    RETURN_IF_ERROR(stream->Read(bytes));
    return strings_.Read(type, Fields(bytes, storage.offset));
  }

  LoadContext& context_;
  const Input& input_;
  // Holds the file's structures, which the model does not keep.
  Arena arena_;
  Space space_;
  StringReader strings_{space_};
  Objects objects_;
  std::vector<bool> is_met_;
  // Of the datasets, by their index in objects_, and without a name.
  absl::flat_hash_map<size_t, TensorClaim> claims_;
  OctaveValues octave_values_;
  std::unique_ptr<Details> details_ = std::make_unique<Details>();
};

Match MatchHdf5(const Probe& probe) {
  return FindSuperblock(probe.source) ? Match::kYes : Match::kNo;
}

// The signature can lie in the payload of a file of any other format, such as a
// compressed archive, whose own loader would never see it. No format starts
// with a block of zeros.
absl::Status CheckUserBlock(const Input& input, uint64_t length) {
  if (length == 0 || HasExtension(input.path, kHdf5Format.extensions))
    return absl::OkStatus();
  std::array<uint8_t, 512> buffer;
  ASSIGN_OR_RETURN(const ByteSpan start, input.source->ReadUpTo(0, buffer));
  if (AsText(start).find_first_not_of('\0') == std::string_view::npos ||
      (HasExtension(input.path, ".mat") && length == start.size() &&
       IsMatlabHeader(start)))
    return absl::OkStatus();
  return Fault(rules::kOtherReading,
               "the file neither starts nor is named like HDF5, so a loader "
               "may read it as another format",
               {0});
}

absl::Status LoadHdf5(LoadContext& context, const Input& input) {
  const Source& source = *input.source;
  ASSIGN_OR_RETURN(const Superblock superblock, ParseSuperblock(source));
  RETURN_IF_ERROR(
      ValidateSuperblock(superblock, source.size(), context.findings()));
  context.findings().Add(CheckUserBlock(input, superblock.offset));
  return Loader(context, input, superblock).Load();
}

}  // namespace
}  // namespace hdf5

constexpr Format kHdf5Format = {.name = "hdf5",
                                .extensions = ".h5 .hdf5 .keras",
                                .match = hdf5::MatchHdf5,
                                .load = hdf5::LoadHdf5,
                                .can_be_shard = true,
                                .is_read_by_name = true};

}  // namespace tensorgate
