// Loads a sharded model through its index, such as
// model.safetensors.index.json:
//
//   {"metadata": {"total_size": 123},
//    "weight_map": {"tensor name": "shard's file name", ...}}
//
// Each shard is loaded by its own format into the same model. Its tensors are
// then compared with those that the index assigns to it.

#include "loaders/index/index_loader.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "loaders/format_table.h"
#include "loaders/load.h"
#include "loaders/string_metadata.h"
#include "parsers/safetensors/index.h"
#include "validators/safetensors/header.h"
#include "validators/safetensors/shard_set.h"

namespace tensorgate {
namespace {

Match MatchIndex(const Probe& probe) {
  std::string_view text = AsText(probe.head);
  if (HasUtf16ByteOrderMark(text)) return Match::kIfNamedSo;
  text = absl::StripLeadingAsciiWhitespace(WithoutByteOrderMark(text));
  if (!text.starts_with('{')) return Match::kNo;
  constexpr std::string_view kKey = "\"weight_map\"";
  const size_t key = text.find(kKey);
  if (key == std::string_view::npos) return Match::kIfNamedSo;
  text = absl::StripLeadingAsciiWhitespace(DropPrefix(text, key + kKey.size()));
  const bool is_object =
      absl::ConsumePrefix(&text, ":") &&
      absl::StripLeadingAsciiWhitespace(text).starts_with('{');
  return is_object ? Match::kYes : Match::kIfNamedSo;
}

bool IsIndexedWithSlashes(std::string_view format_name) {
  return std::ranges::any_of(AllFormats(), [format_name](const Format* format) {
    return format->name == format_name && format->is_indexed_with_slashes;
  });
}

absl::Status LoadIndex(LoadContext& context, const Input& input) {
  // What the shard set keeps for each tensor.
  constexpr uint64_t kBytesPerEntry = 160;
  Budget& budget = context.budget();
  ASSIGN_OR_RETURN(
      const ByteSpan text,
      input.source->FetchText(context.model().arena(), budget, "the index"));
  ASSIGN_OR_RETURN(
      safetensors::Index index,
      safetensors::ParseIndex(Cursor(text), context.model().arena(), budget));
  context.findings().Add(safetensors::ValidateUtf8(text, 0));
  RETURN_IF_ERROR(
      budget.Charge(CheckedU64(index.weight_map.size()) * kBytesPerEntry,
                    "memory for the index"));

  safetensors::ShardSet set(index, context.findings());
  const std::vector<std::string_view> shards = set.shards();
  RETURN_IF_ERROR(
      budget.Check(&Limits::max_files, shards.size(), "the number of shards"));
  bool all_loaded = true;
  CheckedU64 tensor_bytes;
  for (const std::string_view shard : shards) {
    all_loaded &=
        context.WithSibling(shard, [&](const Input& part) -> absl::Status {
          const size_t first = context.model().tensors().size();
          RETURN_IF_ERROR(LoadFile(context, part, FileRole::kShard));
          std::vector<std::string_view> names;
          for (const Tensor& tensor :
               DropPrefix(context.model().tensors(), first)) {
            names.push_back(tensor.name());
            tensor_bytes += tensor.byte_length();
          }
          if (IsIndexedWithSlashes(context.model().state()->report.format))
            set.RespellAsListed(shard, names);
          set.ValidateShard(shard, names);
          return absl::OkStatus();
        });
  }
  if (all_loaded) set.ValidateTotalSize(tensor_bytes.Saturated());
  // The totals describe this sharding, not the model.
  std::erase_if(index.metadata, [](const auto& field) {
    return field.key == "total_size" || field.key == "total_parameters";
  });
  return AddTextMetadata(context, index.metadata);
}

}  // namespace

const Format kIndexFormat = {
    .name = "shard-index",
    .extensions =
        ".index.json .index.fp16.json .index.bf16.json .index.fp32.json "
        ".safetensors.index.*.json .bin.index.*.json",
    .match = MatchIndex,
    .load = LoadIndex,
    .parts = Parts::kListedModels,
    .is_read_by_name = true,
};

}  // namespace tensorgate
