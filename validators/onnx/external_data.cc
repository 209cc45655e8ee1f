// Checks the key-value entries with which a tensor names its data file:
//
//   location         a path, relative to the model's folder
//   offset, length   decimal numbers; by default, the whole file
//   checksum         the SHA-1 digest of the whole file
//   basepath         a folder that some loaders put before the location
//
// A path that leaves the folder would make a loader read a private file into a
// tensor. onnx/external_data_helper.py keeps the last of a repeated key and
// ignores unknown ones, but other loaders differ, so we refuse both.
#include "validators/onnx/external_data.h"

#include <algorithm>
#include <charconv>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/rules/common.h"
#include "base/rules/onnx.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "parsers/onnx/schema.h"
#include "tensorgate/text.h"

namespace tensorgate::onnx {
namespace {

using protobuf::Field;

constexpr std::string_view kLocation = "location";
constexpr std::string_view kBasePath = "basepath";
// onnxruntime lists the copies of a tensor that it rearranged for its kernels
// under these keys.
constexpr std::string_view kPrepacked = "prepacked_";

std::string_view KeyOf(const Field& entry) {
  return entry.Text(StringStringEntryProto::kKey);
}
std::string_view ValueOf(const Field& entry) {
  return entry.Text(StringStringEntryProto::kValue);
}

absl::Status BadEntry(const Field& entry, std::string_view problem) {
  return Fault(
      rules::kOnnxExternalData,
      absl::StrCat("the external data key ", Quote(KeyOf(entry)), " ", problem),
      {entry.offset});
}

// Accepts only digits. Python's int() and C's strtol() both accept more, such
// as "1_0", but read it differently.
absl::StatusOr<uint64_t> PlainDecimal(const Field& entry,
                                      std::string_view text) {
  uint64_t number = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc() && stop == text.end() && number <= INT64_MAX)
    return number;
  return BadEntry(entry,
                  absl::StrCat("has ", Quote(text),
                               ", not a plain decimal number below 2^63"));
}

absl::Status ReadEntry(const Field& entry, ExternalRange& range) {
  constexpr size_t kSha1Digits = 40;
  const std::string_view key = KeyOf(entry);
  const std::string_view value = ValueOf(entry);
  if (key == "offset") {
    ASSIGN_OR_RETURN(range.offset, PlainDecimal(entry, value));
  } else if (key == "length") {
    ASSIGN_OR_RETURN(range.length, PlainDecimal(entry, value));
  } else if (key == "checksum") {
    if (!value.empty() && (value.size() != kSha1Digits ||
                           !std::ranges::all_of(value, absl::ascii_isxdigit))) {
      return BadEntry(
          entry,
          absl::StrCat("has ", Quote(value),
                       ", not the 40 hexadecimal digits of a SHA-1 digest"));
    }
    range.checksum = value;
  } else if (key != kLocation && key != kBasePath &&
             !key.starts_with(kPrepacked)) {
    return BadEntry(entry, "is unknown");
  }
  return absl::OkStatus();
}

// Layout: name|offset;length;checksum|offset;length;checksum...
absl::Status CheckPrepacked(const Field& entry, const DataFile& file) {
  const std::string_view value = ValueOf(entry);
  const std::string_view blobs = DropPrefix(value, value.find('|'));
  for (const std::string_view blob :
       absl::StrSplit(blobs, '|', absl::SkipEmpty())) {
    const std::pair<std::string_view, std::string_view> numbers =
        absl::StrSplit(blob, ';');
    ASSIGN_OR_RETURN(const uint64_t offset, PlainDecimal(entry, numbers.first));
    ASSIGN_OR_RETURN(const uint64_t length,
                     PlainDecimal(entry, numbers.second));
    RETURN_IF_ERROR(CheckWithin(file, offset, length));
  }
  return absl::OkStatus();
}

absl::Status CheckPath(const Field& entry, DataFiles& files) {
  const std::string_view key = KeyOf(entry);
  if (key != kLocation && key != kBasePath) return absl::OkStatus();
  const absl::Status status = files.Open(ValueOf(entry)).status();
  if (status.ok() || RuleOf(status) == &rules::kMissingFile)
    return absl::OkStatus();
  return key == kBasePath ? Within(kBasePath, status) : status;
}

// Checks the path that a loader which honours `basepath` would open.
absl::Status CheckJoinedPath(std::string_view base, std::string_view location,
                             DataFiles& files) {
  if (base.empty() || !CheckLocation(base).ok() ||
      !CheckLocation(location).ok())
    return absl::OkStatus();
  const absl::Status status = files.Probe(absl::StrCat(base, "/", location));
  if (status.ok() || RuleOf(status) == &rules::kMissingFile)
    return absl::OkStatus();
  return Within(kBasePath, status);
}

}  // namespace

void CheckExternalPaths(const Field& tensor, Place place, Context& context) {
  std::string_view base;
  for (const Field& entry : tensor.All(TensorProto::kExternalData)) {
    if (KeyOf(entry) == kBasePath) base = ValueOf(entry);
    context.ReportOnce(
        At(CheckPath(entry, context.files), {entry.offset, place.tensor}));
  }
  context.ReportOnce(
      At(CheckJoinedPath(base, LocationOf(tensor), context.files), place));
}

absl::StatusOr<ExternalRange> ResolveExternalData(const Field& tensor,
                                                  DataFiles& files) {
  ExternalRange range;
  absl::flat_hash_set<std::string_view> keys;
  for (const Field& entry : tensor.All(TensorProto::kExternalData)) {
    if (!keys.insert(KeyOf(entry)).second)
      return BadEntry(entry, "is repeated");
    RETURN_IF_ERROR(ReadEntry(entry, range));
  }
  if (!keys.contains(kLocation))
    return Fault(rules::kOnnxExternalData,
                 "the data is external but has no \"location\" key");
  ASSIGN_OR_RETURN(range.file, files.Open(LocationOf(tensor)));
  RETURN_IF_ERROR(
      CheckWithin(*range.file, range.offset, range.length.value_or(0)));
  for (const Field& entry : tensor.All(TensorProto::kExternalData)) {
    if (KeyOf(entry).starts_with(kPrepacked))
      RETURN_IF_ERROR(CheckPrepacked(entry, *range.file));
  }
  return range;
}

absl::Status CheckWithin(const DataFile& file, uint64_t offset,
                         uint64_t length) {
  const CheckedU64 end = CheckedU64(offset) + length;
  if (end.AtMost(file.size)) return absl::OkStatus();
  return Truncated(
      absl::StrCat("the data at offset ", offset, " of ", Quote(file.location)),
      end.Saturated() - file.size);
}

absl::Status CompareChecksum(const DataFile& file, std::string_view checksum,
                             std::string_view actual) {
  if (absl::EqualsIgnoreCase(actual, checksum)) return absl::OkStatus();
  return Fault(rules::kOnnxChecksum,
               absl::StrCat("expected the SHA-1 checksum ", checksum, " for ",
                            Quote(file.location), ", found ", actual));
}

std::string_view LocationOf(const Field& tensor) {
  for (const Field& entry : tensor.All(TensorProto::kExternalData)) {
    if (KeyOf(entry) == kLocation) return ValueOf(entry);
  }
  return {};
}

}  // namespace tensorgate::onnx
