// Reads a run of pickles. The legacy format is one such run (_legacy_load() in
// torch/serialization.py):
//
//   [magic] [version] [system information] [object] [list of storage keys]
//   [u64 element count, elements]...
//
// The first five are pickles, and the storages follow in the order of the list.
// If the first pickle is not the magic number, it is the saved object. Whatever
// follows is scanned too, since a program can load from one stream repeatedly.

#include "objects/streams.h"

#include <algorithm>
#include <array>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/pickle.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "containers/container.h"
#include "objects/joblib_reading.h"
#include "objects/numpy_values.h"
#include "objects/trial.h"
#include "parsers/tar/header.h"
#include "parsers/torch/records.h"
#include "tensorgate/text.h"

namespace tensorgate::objects {
namespace {

// Whether a value that is not a plain integer could compare equal to the magic
// number in Python, as a NumPy scalar or an array of one element can.
bool MayEqualLegacyMagic(const Checkpoint& checkpoint, Ref value) {
  const pickle::Graph& graph = checkpoint.graph();
  if (value.is(Kind::kBigInt)) return !graph.blobs[value.index()].is_held();
  const Role role = checkpoint.meanings().MadeBy(value);
  // A profile's object, such as a masked array, may have its own `!=`.
  if (!pickle::MakesArray(role))
    return role == Role::kScalar ||
           pickle::MakesPlainObject(checkpoint.meanings().RoleOf(value));
  const std::optional<ArrayParts> array = FindArrayParts(checkpoint, value);
  if (!array) return true;
  // Comparing an array of several elements gives no single truth value, so
  // torch.load would raise an error.
  const std::span<const Ref> shape = graph.Items(array->shape);
  const auto size = [&](Ref extent) { return graph.Size(extent).value_or(0); };
  return shape.empty() ||
         std::ranges::min(shape | std::views::transform(size)) == 0 ||
         std::ranges::max(shape | std::views::transform(size)) == 1;
}

// The storages follow in the order of `keys`, each after its element count.
absl::Status PlaceStorages(CheckpointReader& reader, RecordReader& records,
                           const Source& source, Ref keys,
                           StorageTable& table) {
  if (!keys.is_sequence())
    return Fault(rules::kTorchStructure, "the storage keys are not a list",
                 {records.offset()});
  for (const Ref key_value : reader.graph().Items(keys)) {
    const uint64_t at = records.offset();
    ASSIGN_OR_RETURN(const std::string_view key, reader.KeyText(key_value));
    RETURN_IF_ERROR(At(table.CheckKeyType(key_value), {at}));
    const std::string name = absl::StrCat("storage ", Quote(key));
    const std::optional<uint32_t> found = table.Find(key);
    if (!found)
      return Fault(rules::kTorchStructure,
                   name + " is listed and never declared", {at});
    StorageRecord& record = reader.checkpoint().storages[*found];
    // torch.load would overwrite the first copy with the second.
    if (record.source != nullptr)
      return Fault(rules::kDuplicateName, name + " is listed twice", {at});
    ASSIGN_OR_RETURN(const uint64_t elements,
                     records.Next(torch::ParseElementCount));
    if (elements != record.bytes / record.element->bytes) {
      return Fault(rules::kTorchStructure,
                   absl::StrCat(name, " has ", Count(elements, "element"),
                                ", and the pickle declares ",
                                record.bytes / record.element->bytes),
                   {at});
    }
    record.source = &source;
    record.offset = records.offset();
    RETURN_IF_ERROR(records.Skip(record.bytes, name));
  }
  // torch.load allocates a storage when the pickle declares it, and fills it
  // only if it is listed. Any other would hold uninitialized memory.
  if (reader.graph().Items(keys).size() == table.size())
    return absl::OkStatus();
  return Fault(rules::kTorchStructure, "a storage is declared and has no data",
               {records.offset()});
}

// After the magic come the version, system information, the object and the
// storages' keys.
constexpr size_t kLegacyPickles = 5;

absl::StatusOr<Ref> ReadLegacy(CheckpointReader& reader,
                               pickle::Reader& pickles, const Region& region) {
  ASSIGN_OR_RETURN(const Ref version, reader.ReadPlain(pickles, region));
  if (reader.graph().Int(version) != torch::kLegacyVersion) {
    return region.origin.Locate(
        Fault(rules::kUnsupportedVersion,
              absl::StrCat("the legacy format's version is not ",
                           torch::kLegacyVersion)));
  }
  // Storages are little-endian whatever this says of the host that wrote them.
  RETURN_IF_ERROR(reader.ReadPlain(pickles, region).status());
  StorageTable table(/*is_legacy=*/true);
  ASSIGN_OR_RETURN(const Ref root, reader.ReadObject(pickles, region, table));
  ASSIGN_OR_RETURN(const Ref keys, reader.ReadPlain(pickles, region));
  RETURN_IF_ERROR(region.origin.Locate(
      PlaceStorages(reader, pickles.records(), *region.source, keys, table)));
  return root;
}

Region Rest(const Region& region, pickle::Reader& pickles) {
  Region rest = region;
  rest.begin = pickles.records().offset();
  return rest;
}

// joblib.load is handed only whole files, and reads no legacy checkpoint.
absl::StatusOr<Ref> ReadOne(CheckpointReader& reader, pickle::Reader& pickles,
                            const Region& region, bool is_file,
                            bool& is_legacy) {
  const Region own = Rest(region, pickles);
  // A data.pkl that was taken out of its archive has ids without storages.
  StorageTable table(/*is_legacy=*/true);
  if (is_file) pickles.set_joblib(pickle::JoblibArrays::kRead);
  const absl::StatusOr<Ref> value = reader.ReadObject(pickles, region, table);
  pickles.set_joblib(pickle::JoblibArrays::kRefuse);
  if (const std::optional<uint64_t> first_array = pickles.first_array())
    FollowAsPlainPickle(reader.scan(), own, *first_array);
  RETURN_IF_ERROR(value.status());
  is_legacy = IsLegacyMagic(reader.graph(), *value);
  return is_legacy ? ReadLegacy(reader, pickles, region) : value;
}

// torch.load compares the first pickle with the magic number by `!=`. If a
// NumPy value passed that test, it would return the fourth pickle, while we
// list the tensors of the first.
void ReportIfItMayBeLegacy(CheckpointReader& reader, const Region& region,
                           Ref first) {
  if (!MayEqualLegacyMagic(reader.checkpoint(), first)) return;
  const ScanContext& scan = reader.scan();
  Findings repeated;
  const absl::StatusOr<Trial> trial = TryAsPickle(scan.Into(repeated), region);
  if (trial.ok() && trial->pickles < kLegacyPickles) return;
  region.origin.Report(
      rules::kOtherReading,
      "torch.load may take the first pickle for the magic of a "
      "legacy checkpoint, and return another",
      region.begin, scan.findings);
}

absl::StatusOr<ByteSpan> ReadHead(const Region& region,
                                  MutableByteSpan buffer) {
  return region.source->ReadUpTo(region.begin, Prefix(buffer, region.size()));
}

}  // namespace

bool IsLegacyMagic(const pickle::Graph& graph, Ref value) {
  if (!value.is(Kind::kBigInt)) return false;
  const std::string_view bytes = graph.blobs[value.index()].held;
  return Prefix(bytes, bytes.find_last_not_of('\0') + 1) == torch::kLegacyMagic;
}

absl::StatusOr<Ref> ReadSave(CheckpointReader& reader, const Region& region,
                             FirstSave* first) {
  RETURN_IF_ERROR(region.CheckDepth());
  std::array<uint8_t, kTarBlockBytes> buffer;
  ASSIGN_OR_RETURN(ByteSpan head, ReadHead(region, buffer));
  if (region.depth > reader.scan().depth && StartsLikeArchive(head)) {
    reader.scan().scan_nested(reader.scan(), region);
    return Ref(Kind::kUnknown, 0);
  }
  pickle::Reader pickles = reader.Open(region);
  bool has_magic = false;
  absl::StatusOr<Ref> root =
      ReadOne(reader, pickles, region, first != nullptr, has_magic);
  if (first != nullptr) *first = {has_magic, pickles.records().offset()};
  if (root.ok() && !has_magic && pickles.records().remaining() > 0)
    ReportIfItMayBeLegacy(reader, region, *root);
  // A program may load from one stream again and again.
  absl::Status later = root.status();
  while (later.ok() && pickles.records().remaining() > 0) {
    ASSIGN_OR_RETURN(head, ReadHead(Rest(region, pickles), buffer));
    if (!StartsLikePickle(head)) break;
    later =
        ReadOne(reader, pickles, region, first != nullptr, has_magic).status();
  }
  if (root.ok()) ReportUnscanned(later, reader.scan().findings);
  ScanRest(reader, pickles, region, /*expected_end=*/later.ok());
  return root;
}

void ScanRest(CheckpointReader& reader, pickle::Reader& pickles,
              const Region& region, bool expected_end) {
  const Region rest = Rest(region, pickles);
  // No unpickler gets past a pickle that fails.
  if (!pickles.stopped() || rest.size() == 0) return;
  if (expected_end) {
    region.origin.Report(
        rules::kUnaccountedBytes,
        absl::StrCat("the last pickle or storage is followed by ",
                     Count(rest.size(), "byte")),
        rest.begin, reader.scan().findings);
  }
  reader.scan().findings.Add(TryAsPickle(reader.scan(), rest).status());
}

}  // namespace tensorgate::objects
