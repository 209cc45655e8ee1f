#include "validators/onnx/data_files.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/onnx.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"
#include "validators/checksum.h"
#include "validators/containment.h"

namespace tensorgate::onnx {
namespace {

// Loaders test for the `#` after they have normalized the path.
bool StartsWithHash(std::string_view location) {
  const size_t first = location.find_first_not_of("./");
  return first != std::string_view::npos && location[first] == '#';
}

// onnxruntime has more than one such tag.
bool NamesMemory(std::string_view location) {
  return absl::StrContains(location, "_ORT_") &&
         absl::StrContains(location, "_MEM_ADDR_");
}

}  // namespace

absl::Status CheckLocation(std::string_view location) {
  const bool address = NamesMemory(location);
  if (!address && !StartsWithHash(location)) return CheckRelativePath(location);
  return Fault(
      rules::kOnnxMemoryLocation,
      absl::StrCat(
          "the location ", Quote(location),
          address
              ? " makes onnxruntime read from a memory address"
              : " starts with \"#\", which makes onnx skip its path checks"));
}

absl::StatusOr<OpenedFile> OpenLocation(const Resolver& resolver,
                                        std::string_view location,
                                        bool allow_hard_links) {
  RETURN_IF_ERROR(CheckLocation(location));
  ASSIGN_OR_RETURN(OpenedFile file, resolver.Open(location));
  if (file.hard_links <= 1 || allow_hard_links) return file;
  return Fault(rules::kHardLink,
               absl::StrCat("the file ", Quote(location), " has ",
                            Count(file.hard_links, "hard link"),
                            "; if you made them, pass --allow-hard-links"));
}

absl::StatusOr<DataFile*> DataFiles::Open(std::string_view location) {
  if (const auto found = by_location_.find(location);
      found != by_location_.end())
    return found->second;
  RETURN_IF_ERROR(CheckLocation(location));
  RETURN_IF_ERROR(budget_.Check(&Limits::max_files, by_location_.size() + 1,
                                "the number of data files"));
  constexpr uint64_t kBytesPerFile =
      1024;  // Its record, its paths or its error.
  RETURN_IF_ERROR(
      budget_.Charge(CheckedU64(location.size()) * 4 + kBytesPerFile,
                     "memory for data files"));
  return by_location_[location] = OpenNew(location);
}

absl::StatusOr<DataFile*> DataFiles::OpenNew(std::string_view location) {
  ASSIGN_OR_RETURN(OpenedFile opened, OpenLocation(resolver_, location,
                                                   options_.allow_hard_links));
  DataFile*& file =
      by_real_path_[opened.real_path.empty() ? opened.path : opened.real_path];
  if (file != nullptr) return file;
  const uint64_t size = opened.source->size();
  file = &files_.emplace_back(
      DataFile{files_.size(), std::string(location), std::move(opened), size});
  Use(*file);
  if (options_.on_open) options_.on_open(*file);
  return file;
}

void DataFiles::Use(DataFile& file) {
  if (!options_.keep_open && in_use_ != nullptr && in_use_ != &file)
    in_use_->opened.source = nullptr;
  in_use_ = &file;
}

absl::StatusOr<std::shared_ptr<const Source>> DataFiles::SourceOf(
    DataFile& file) {
  Use(file);
  if (file.opened.source == nullptr) {
    ASSIGN_OR_RETURN(file.opened, OpenLocation(resolver_, file.location,
                                               options_.allow_hard_links));
  }
  return file.opened.source;
}

absl::StatusOr<std::string_view> DataFiles::Sha1Of(DataFile& file) {
  if (file.sha1.empty()) {
    ASSIGN_OR_RETURN(const std::shared_ptr<const Source> source,
                     SourceOf(file));
    ASSIGN_OR_RETURN(file.sha1, DigestOf(*source, Hash::kSha1));
  }
  return file.sha1;
}

std::deque<DataFile> DataFiles::Finish() && {
  for (DataFile& file : files_) file.opened.source = nullptr;
  return std::move(files_);
}

}  // namespace tensorgate::onnx
