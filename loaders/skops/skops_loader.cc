// What skops.io.dump writes: a ZIP archive of schema.json, which describes the
// saved object, and of the arrays and bytes that it names.
#include "loaders/skops/skops_loader.h"

#include <algorithm>
#include <memory>

#include "base/status_macros.h"
#include "containers/zip_archive.h"
#include "loaders/archive.h"
#include "loaders/members.h"
#include "objects/publish.h"
#include "objects/skops_schema.h"
#include "objects/trial.h"

namespace tensorgate {
namespace {

constexpr std::string_view kSchema = "schema.json";

bool HasSchema(const ZipMember& member) { return member.name == kSchema; }

Match MatchSkops(const Probe& /*probe*/, Container* members) {
  return members != nullptr &&
                 std::ranges::any_of(members->zip()->members(), HasSchema)
             ? Match::kYes
             : Match::kNo;
}

absl::Status LoadSchema(LoadContext& context, const Input& input,
                        ZipArchive& archive, const JsonNode& schema,
                        const Origin& origin) {
  const auto checkpoint =
      std::make_shared<objects::Checkpoint>(context.limits());
  objects::CheckpointReader reader(*checkpoint, context.scan());
  objects::GraphWriter writer(checkpoint->pickles, context.budget());
  const Region whole = context.scan().Whole(*input.source);
  objects::SkopsMembers members(reader, writer, archive, whole);
  const absl::StatusOr<objects::Ref> root =
      ReadSkopsSchema(schema, origin, reader, writer, members);
  const absl::Status nested = reader.ReadNested(0, whole);
  for (size_t index = 0; index < archive.size(); ++index) {
    if (!members.WasRead(index) && !archive.members()[index].is_folder())
      ScanMember(context.scan(), input, archive, index);
  }
  if (context.mode().verify_payloads) archive.VerifyRest(input.file->threads());
  ASSIGN_OR_RETURN(checkpoint->root, root);
  RETURN_IF_ERROR(nested);
  return objects::Publish(context.model(), input, checkpoint);
}

absl::Status LoadSkops(LoadContext& context, const Input& input,
                       Container& members) {
  ZipArchive& archive = *members.zip();
  const ZipMember& member = *std::ranges::find_if(archive.members(), HasSchema);
  const Origin origin{member.label(), /*has_file_offsets=*/!member.deflated()};
  Arena arena;
  ASSIGN_OR_RETURN(const ByteSpan text,
                   archive.Read(member, ZipRole::kMetadata, arena));
  const absl::StatusOr<JsonNode> schema =
      ParseJsonTree(Cursor(text, member.data_offset), arena, context.budget());
  if (schema.ok() && schema->Find("__loader__") != nullptr)
    return LoadSchema(context, input, archive, *schema, origin);
  // Other archives have a schema too. Python may read one that we cannot.
  objects::ReportUnscanned(origin.Locate(schema.status()), context.findings());
  context.set_format(kZipFormat.name);
  return LoadArchive(context, input, members);
}

}  // namespace

constexpr Format kSkopsFormat = {.name = "skops",
                                 .extensions = ".skops",
                                 .container = &kZipFormat,
                                 .match_members = MatchSkops,
                                 .load_members = LoadSkops};

}  // namespace tensorgate
