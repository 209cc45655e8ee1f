// Parses the index that transformers saves beside a sharded model:
//
//   {"metadata": {"total_size": 24},
//    "weight_map": {"tensor name": "model-00001-of-00002.safetensors"}}
//
// Other keys are skipped. The shards may be in another format than safetensors.
#include "parsers/safetensors/index.h"

#include <utility>

#include "base/fault.h"
#include "base/rules/safetensors.h"
#include "base/utf8.h"
#include "parsers/json/json_reader.h"

namespace tensorgate::safetensors {
namespace {

constexpr std::string_view kMemory = "memory for the index";

absl::Status ParseWeightMap(JsonReader& json, Budget& budget, Index& index) {
  return json.ReadObject(
      "weight_map",
      [&](std::string_view tensor, uint64_t offset) -> absl::Status {
        RETURN_IF_ERROR(budget.Check(&Limits::max_tensors,
                                     index.weight_map.size() + 1,
                                     "the number of tensors"));
        const absl::StatusOr<std::string_view> shard =
            json.ReadString("its shard");
        if (!shard.ok()) return At(shard.status(), {.tensor = tensor});
        return budget.Append(index.weight_map, Field{tensor, *shard, offset},
                             kMemory);
      });
}

absl::Status ParseMetadata(JsonReader& json, Budget& budget, Index& index) {
  if (json.Peek() != '{') return json.SkipValue().status();
  return json.ReadObject(
      "metadata", [&](std::string_view key, uint64_t offset) -> absl::Status {
        ASSIGN_OR_RETURN(
            const std::string_view value,
            json.Peek() == '"' ? json.ReadString("a value") : json.SkipValue());
        return budget.Append(index.metadata, Field{key, value, offset},
                             kMemory);
      });
}

}  // namespace

absl::StatusOr<Index> ParseIndex(Cursor in, Arena& arena, Budget& budget) {
  if (HasUtf16ByteOrderMark(AsText(in.PeekRest()))) {
    return Fault(rules::kInvalidUtf8,
                 "the index is saved as UTF-16; save it as UTF-8", {0});
  }
  Index index{.has_byte_order_mark = in.Consume(kByteOrderMark)};
  JsonReader json(in, arena, budget);
  bool seen_weight_map = false;
  RETURN_IF_ERROR(json.ReadObject(
      "the index", [&](std::string_view key, uint64_t offset) -> absl::Status {
        if (key == "metadata") return ParseMetadata(json, budget, index);
        if (key != "weight_map") return json.SkipValue().status();
        // With two maps, a loader could open other shards than we checked.
        if (std::exchange(seen_weight_map, true))
          return Fault(rules::kJsonSchema, "duplicate field \"weight_map\"",
                       {offset});
        return ParseWeightMap(json, budget, index);
      }));
  RETURN_IF_ERROR(json.ExpectEnd());
  if (!seen_weight_map)
    return Fault(rules::kJsonSchema, "the field \"weight_map\" is missing");
  return index;
}

}  // namespace tensorgate::safetensors
