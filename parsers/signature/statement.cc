#include "parsers/signature/statement.h"

#include <span>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/admission.h"
#include "base/status_macros.h"
#include "parsers/json/json_fields.h"
#include "parsers/json/json_tree.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

constexpr JsonNode::Kind kObject = JsonNode::Kind::kObject;
constexpr std::string_view kStatementType = "https://in-toto.io/Statement/v1";
constexpr std::string_view kPredicateType =
    "https://model_signing/signature/v1.0";

void ReadSerialization(const JsonNode& node, SignedStatement& statement,
                       absl::Status& status) {
  JsonFields fields(node, "the serialization", status);
  statement.hash_type = fields.String("hash_type");
  const std::string_view method = fields.String("method");
  if (method == "shards") {
    statement.shard_size = fields.Unsigned("shard_size");
    if (statement.shard_size == 0) fields.Refuse("shard_size", "is zero");
  } else if (method != "files") {
    fields.Refuse("method", "is neither files nor shards");
  }
  if (!fields.Has("ignore_paths")) return;
  for (const std::string_view path : fields.Strings("ignore_paths"))
    statement.ignored_paths.emplace_back(path);
}

}  // namespace

absl::StatusOr<SignedStatement> ParseSignedStatement(ByteSpan json,
                                                     Budget& budget) {
  Arena arena;
  ASSIGN_OR_RETURN(const JsonNode root,
                   ParseJsonTree(Cursor(json), arena, budget));
  absl::Status status;
  JsonFields fields(root, "the statement", status);
  if (fields.String("_type") != kStatementType)
    fields.Refuse("_type", absl::StrCat("is not ", kStatementType));
  const std::string_view type = fields.String("predicateType");
  RETURN_IF_ERROR(status);
  if (type != kPredicateType) {
    return Fault(rules::kUnsupportedSignature,
                 absl::StrCat("the signed statement is of the type ",
                              Quote(type), ", not ", kPredicateType));
  }
  const std::span<const JsonNode> subjects = fields.Array("subject");
  if (subjects.size() != 1) fields.Refuse("subject", "does not hold one model");
  RETURN_IF_ERROR(status);
  SignedStatement statement;
  statement.root_digest =
      JsonFields(subjects.front().At("digest"), "the subject's digest", status)
          .Hex("sha256");
  JsonFields predicate(fields.Member("predicate", kObject), "the predicate",
                       status);
  ReadSerialization(predicate.Member("serialization", kObject), statement,
                    status);
  for (const JsonNode& node : predicate.Array("resources")) {
    JsonFields resource(node, "a resource", status);
    statement.resources.push_back({std::string(resource.String("name")),
                                   std::string(resource.Hex("digest"))});
    RETURN_IF_ERROR(status);
  }
  RETURN_IF_ERROR(status);
  return statement;
}

}  // namespace tensorgate
