#include "parsers/keras/shard_map.h"

#include <span>

#include "absl/strings/strip.h"
#include "base/fault.h"
#include "base/rules/safetensors.h"
#include "base/status_macros.h"
#include "parsers/json/json_fields.h"
#include "parsers/json/json_tree.h"

namespace tensorgate::keras {

absl::StatusOr<std::vector<Placement>> ParseShardMap(Cursor in, Arena& arena,
                                                     Budget& budget) {
  using Kind = JsonNode::Kind;
  ASSIGN_OR_RETURN(const JsonNode root, ParseJsonTree(in, arena, budget));
  absl::Status status;
  const JsonNode& map = JsonFields(root, "the shard map", status)
                            .Member("weight_map", Kind::kObject);
  RETURN_IF_ERROR(status);
  std::vector<Placement> placements;
  for (const JsonNode& entry : map.items) {
    const std::span<const JsonNode> shards = entry.kind == Kind::kArray
                                                 ? std::span(entry.items)
                                                 : std::span(&entry, 1);
    for (const JsonNode& shard : shards) {
      if (shard.kind != Kind::kString) {
        return Fault(rules::kJsonSchema, "the name of a shard is not a string",
                     {shard.offset, entry.key});
      }
      RETURN_IF_ERROR(budget.Append(
          placements, Placement{absl::StripPrefix(entry.key, "/"), shard.text},
          "memory for the shard map"));
    }
  }
  return placements;
}

}  // namespace tensorgate::keras
