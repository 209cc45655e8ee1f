// The .keras file (keras/src/saving/saving_lib.py): a ZIP archive of
//
//   config.json        the objects to build
//   model.weights.h5   their variables; early releases also take
//                      model.weights.npz, and unpickle it
//   metadata.json      the version of Keras and the date
//   assets/            vocabularies, for which Keras unpacks the whole archive
//
// Keras loads the same files from a plain folder, so the members are loaded as
// those of any archive are, and the tensors have the names of the weights file.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/fault.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "containers/zip_archive.h"
#include "loaders/archive.h"
#include "loaders/keras/formats.h"
#include "loaders/members.h"
#include "loaders/string_metadata.h"
#include "parsers/json/json_tree.h"
#include "parsers/safetensors/header.h"
#include "validators/keras/configuration.h"

namespace tensorgate {
namespace {

constexpr std::string_view kConfiguration = "config.json";

bool HasPath(const Container& members, std::string_view wanted) {
  for (size_t index = 0; index < members.size(); ++index) {
    if (members.PathOf(index) == wanted) return true;
  }
  return false;
}

bool HasWeights(const Container& members) {
  return HasPath(members, "model.weights.h5") ||
         HasPath(members, "model.weights.npz") ||
         HasPath(members, "model.weights.json");
}

// Keras builds the objects before it looks for their weights.
Match MatchKeras(const Probe& /*probe*/, Container* members) {
  if (members == nullptr) return Match::kIfNamedSo;
  if (!HasPath(*members, kConfiguration)) return Match::kNo;
  return HasWeights(*members) ? Match::kYes : Match::kIfNamedSo;
}

// As the file of a folder, config.json has been judged only where it looks like
// Keras's. Here it is Keras's whatever it looks like, and Keras gives its bytes
// to json.loads(), which also reads UTF-16.
absl::Status CheckWholeConfiguration(LoadContext& context,
                                     ZipArchive& archive) {
  const ZipMember* const entry = archive.Find(kConfiguration);
  if (entry == nullptr)
    return Fault(rules::kMissingFile, "the archive has no config.json");
  const Budget::Loan loan(context.budget());
  Arena arena;
  ASSIGN_OR_RETURN(const ByteSpan text,
                   archive.Read(*entry, ZipRole::kMetadata, arena));
  Findings whole;
  CheckKerasConfiguration(text, "the configuration", 0,
                          context.scan().Into(whole));
  Member member{.name = std::string(kConfiguration)};
  if (!entry->deflated()) member.offset = entry->data_offset;
  const std::vector<Finding> known = context.findings().list();
  for (const Finding& finding : whole.list()) {
    Finding placed = InMember(finding, member);
    if (std::ranges::count(known, placed.message, &Finding::message) == 0)
      context.findings().Add(std::move(placed));
  }
  return absl::OkStatus();
}

// Keras loads a model whatever this member holds.
absl::Status AddMetadata(LoadContext& context, ZipArchive& archive) {
  constexpr uint64_t kLargest = 64 << 10;
  const ZipMember* const entry = archive.Find("metadata.json");
  if (entry == nullptr || entry->size > kLargest) return absl::OkStatus();
  Arena& arena = context.model().arena();
  ASSIGN_OR_RETURN(const ByteSpan text,
                   archive.Read(*entry, ZipRole::kExtra, arena));
  const absl::StatusOr<JsonNode> root =
      ParseJsonTree(Cursor(text), arena, context.budget());
  if (!root.ok()) return absl::OkStatus();
  std::vector<safetensors::Field> fields;
  for (const std::string_view key : {"keras_version", "date_saved"}) {
    if (const JsonNode* value = root->Find(key))
      fields.push_back({key, value->text});
  }
  return AddTextMetadata(context, fields);
}

absl::Status LoadKeras(LoadContext& context, const Input& input,
                       Container& members) {
  absl::Status loaded = LoadArchive(context, input, members);
  context.set_format(kKerasFormat.name);
  context.Fail(CheckWholeConfiguration(context, *members.zip()));
  if (!HasWeights(members))
    return Fault(rules::kMissingFile, "the archive has no model.weights.h5");
  RETURN_IF_ERROR(loaded);
  return AddMetadata(context, *members.zip());
}

}  // namespace

constexpr Format kKerasFormat = {.name = "keras",
                                 .extensions = ".keras",
                                 .container = &kZipFormat,
                                 .match_members = MatchKeras,
                                 .load_members = LoadKeras};

}  // namespace tensorgate
