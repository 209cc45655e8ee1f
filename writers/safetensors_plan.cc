#include "writers/safetensors_plan.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/checked.h"
#include "base/escape.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "base/work.h"
#include "kernels/convert.h"
#include "tensorgate/options.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

constexpr std::string_view kMetadataKey = "__metadata__";
constexpr size_t kTorchAlignment = 64;

absl::Status CheckKey(const Tensor& tensor, std::string_view key) {
  if (key == kMetadataKey)
    return CannotCarry(tensor, "safetensors reserves this name");
  if (!IsUtf8(key))
    return CannotCarry(tensor, "safetensors needs a name that is UTF-8");
  return absl::OkStatus();
}

absl::Status MeasureTensors(std::span<PlannedTensor> tensors) {
  absl::flat_hash_set<std::string_view> keys;
  CheckedU64 total;
  for (PlannedTensor& tensor : tensors) {
    RETURN_IF_ERROR(CheckNotCancelled());
    RETURN_IF_ERROR(CheckKey(tensor.source, tensor.key));
    if (!keys.insert(tensor.key).second)
      return absl::InvalidArgumentError(
          absl::StrCat("duplicate tensor name ", Quote(tensor.key)));
    tensor.bytes = ByteLength(tensor.read_as, tensor.source.num_elements())
                       .value_or(UINT64_MAX);
    total += tensor.bytes;
  }
  return total.AtMost(INT64_MAX)
             ? absl::OkStatus()
             : absl::InvalidArgumentError(
                   "the tensors are too large for any file");
}

using Metadata = std::span<const std::pair<std::string, std::string>>;

absl::Status CheckMetadata(Metadata metadata) {
  absl::flat_hash_set<std::string_view> keys;
  for (const auto& [key, value] : metadata) {
    if (!IsUtf8(key) || !IsUtf8(value) || !keys.insert(key).second) {
      return absl::InvalidArgumentError(
          absl::StrCat("the metadata key ", Quote(key),
                       " is repeated, or its text is not UTF-8"));
    }
  }
  return absl::OkStatus();
}

// The indices of the smallest entries that fit, in their own order.
std::vector<size_t> SmallestEntries(Metadata metadata, uint64_t max_bytes) {
  const auto size_of = [metadata](size_t i) {
    return metadata[i].first.size() + metadata[i].second.size();
  };
  std::vector<size_t> chosen(metadata.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  std::ranges::stable_sort(chosen, {}, size_of);
  size_t count = 0;
  for (; count < chosen.size() && size_of(chosen[count]) <= max_bytes; ++count)
    max_bytes -= size_of(chosen[count]);
  chosen.resize(count);
  std::ranges::sort(chosen);
  return chosen;
}

std::shared_ptr<const std::string> Opening(Metadata metadata,
                                           uint64_t max_bytes) {
  std::string json = "{";
  for (const size_t i : SmallestEntries(metadata, max_bytes)) {
    json += json == "{" ? absl::StrCat("\"", kMetadataKey, "\":{") : ",";
    AppendJsonString(metadata[i].first, JsonEscapes::kMinimal, json);
    json += ':';
    AppendJsonString(metadata[i].second, JsonEscapes::kMinimal, json);
  }
  if (json != "{") json += '}';
  return std::make_shared<const std::string>(std::move(json));
}

std::vector<Shard> Pack(std::vector<PlannedTensor> tensors,
                        std::optional<uint64_t> max_bytes) {
  std::vector<Shard> shards(1);
  if (!max_bytes) {
    shards[0].tensors = std::move(tensors);
    return shards;
  }
  uint64_t filled = 0;
  for (PlannedTensor& tensor : tensors) {
    if (filled > 0 && filled + tensor.bytes > *max_bytes) {
      shards.emplace_back();
      filled = 0;
    }
    filled += tensor.bytes;
    shards.back().tensors.push_back(std::move(tensor));
  }
  return shards;
}

// Wider types first, so that no payload needs padding to be aligned. Millions
// of tensors take seconds to sort, so it goes in pieces that can be cancelled.
absl::Status SortForAlignment(std::span<PlannedTensor> tensors) {
  constexpr size_t kPiece = 100'000;
  const auto precedes = [](const PlannedTensor& a, const PlannedTensor& b) {
    return a.dtype != b.dtype ? a.dtype > b.dtype : a.key < b.key;
  };
  if (tensors.size() <= kPiece) {
    std::ranges::sort(tensors, precedes);
    return CheckNotCancelled();
  }
  const auto middle = tensors.begin() + std::ssize(tensors) / 2;
  RETURN_IF_ERROR(SortForAlignment({tensors.begin(), middle}));
  RETURN_IF_ERROR(SortForAlignment({middle, tensors.end()}));
  std::inplace_merge(tensors.begin(), middle, tensors.end(), precedes);
  return CheckNotCancelled();
}

absl::Status LayOut(Shard& shard, size_t alignment) {
  constexpr size_t kPrefix = sizeof(uint64_t);
  const std::string& opening = *shard.opening;
  std::string& entries = shard.entries;
  uint64_t end = 0;
  for (PlannedTensor& tensor : shard.tensors) {
    RETURN_IF_ERROR(CheckNotCancelled());
    if (opening != "{" || !entries.empty()) entries += ',';
    AppendJsonString(tensor.key, JsonEscapes::kMinimal, entries);
    tensor.offset = std::exchange(end, end + tensor.bytes);
    absl::StrAppend(&entries, R"(:{"dtype":")", Name(tensor.dtype),
                    R"(","shape":[)", absl::StrJoin(tensor.shape, ","),
                    R"(],"data_offsets":[)", tensor.offset, ",", end, "]}");
  }
  entries += '}';
  entries.append(-(kPrefix + opening.size() + entries.size()) % alignment, ' ');
  const uint64_t length = opening.size() + entries.size();
  if (length > Limits().max_header_bytes) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the header would take ", HumanBytes(length),
                     ", more than safetensors readers accept; ",
                     opening.size() > length / 2
                         ? "most of it is metadata, which --key can narrow"
                         : "write smaller shards"));
  }
  for (PlannedTensor& tensor : shard.tensors) tensor.offset += kPrefix + length;
  return absl::OkStatus();
}

std::string ShardFileName(std::string_view file_name, size_t index,
                          size_t count) {
  const size_t dot = std::min(file_name.rfind('.'), file_name.size());
  return absl::StrCat(file_name.substr(0, dot), "-",
                      absl::Dec(index + 1, absl::kZeroPad5), "-of-",
                      absl::Dec(count, absl::kZeroPad5), file_name.substr(dot));
}

}  // namespace

std::string Shard::Header() const {
  const uint64_t length = opening->size() + entries.size();
  return absl::StrCat(
      std::string_view(reinterpret_cast<const char*>(&length), sizeof length),
      *opening, entries);
}

uint64_t Shard::size() const {
  return tensors.empty() ? Header().size()
                         : tensors.back().offset + tensors.back().bytes;
}

absl::StatusOr<PlannedTensor> PlanTensor(const Tensor& tensor,
                                         std::optional<DType> float_dtype) {
  RETURN_IF_ERROR(tensor.readable());
  RETURN_IF_ERROR(CheckKey(tensor, tensor.name()));
  const DType dtype = OutputDType(tensor.dtype(), float_dtype);
  if (!IsSafetensorsDType(dtype) ||
      !CheckConvertible(tensor.dtype(), dtype).ok()) {
    return CannotCarry(
        tensor, absl::StrCat("safetensors has no type ", tensor.dtype()));
  }
  if (tensor.num_elements() % Info(dtype).block_elements != 0) {
    return CannotCarry(tensor,
                       absl::StrCat("safetensors needs ", dtype,
                                    " elements to end on a whole byte"));
  }
  return PlannedTensor{tensor, dtype, std::string(tensor.name()), dtype,
                       Shape(tensor.shape().begin(), tensor.shape().end())};
}

absl::StatusOr<std::vector<Shard>> PlanShards(
    std::vector<PlannedTensor> tensors, std::string_view file_name,
    const SafetensorsOptions& options) {
  if (options.max_shard_size_bytes == 0)
    return absl::InvalidArgumentError(
        "the largest shard size must be positive");
  RETURN_IF_ERROR(MeasureTensors(tensors));
  RETURN_IF_ERROR(CheckMetadata(options.metadata));
  const auto first = Opening(options.metadata, UINT64_MAX);
  const auto later =
      options.max_repeated_metadata_bytes
          ? Opening(options.metadata, *options.max_repeated_metadata_bytes)
          : first;
  std::vector<Shard> shards =
      Pack(std::move(tensors), options.max_shard_size_bytes);
  for (size_t i = 0; i < shards.size(); ++i) {
    shards[i].file_name = shards.size() == 1
                              ? std::string(file_name)
                              : ShardFileName(file_name, i, shards.size());
    if (!options.keep_order)
      RETURN_IF_ERROR(SortForAlignment(shards[i].tensors));
    if (!options.keep_order && options.align_like_torch) {
      std::ranges::stable_partition(shards[i].tensors, [](const auto& tensor) {
        return tensor.bytes % kTorchAlignment == 0;
      });
    }
    shards[i].opening = i == 0 ? first : later;
    RETURN_IF_ERROR(LayOut(shards[i], options.align_like_torch
                                          ? kTorchAlignment
                                          : sizeof(uint64_t)));
  }
  return shards;
}

absl::StatusOr<std::vector<Shard>> PlanFiles(
    std::span<const Tensor> tensors, std::string_view file_name,
    const SafetensorsOptions& options) {
  RETURN_IF_ERROR(CheckFloatDType(options.float_dtype));
  std::vector<PlannedTensor> planned;
  planned.reserve(tensors.size());
  for (const Tensor& tensor : tensors) {
    RETURN_IF_ERROR(CheckNotCancelled());
    ASSIGN_OR_RETURN(PlannedTensor plan,
                     PlanTensor(tensor, options.float_dtype));
    planned.push_back(std::move(plan));
  }
  return PlanShards(std::move(planned), file_name, options);
}

std::string IndexFileName(std::string_view file_name) {
  return absl::StrCat(file_name, ".index.json");
}

std::string IndexJson(std::span<const Shard> shards) {
  uint64_t total_size = 0;
  std::string entries;
  for (const Shard& shard : shards) {
    for (const PlannedTensor& tensor : shard.tensors) {
      total_size += tensor.bytes;
      entries += entries.empty() ? "\n    " : ",\n    ";
      AppendJsonString(tensor.key, JsonEscapes::kAscii, entries);
      entries += ": ";
      AppendJsonString(shard.file_name, JsonEscapes::kAscii, entries);
    }
  }
  return absl::StrCat("{\n  \"metadata\": {\n    \"total_size\": ", total_size,
                      "\n  },\n  \"weight_map\": {", entries, "\n  }\n}");
}

TensorOutput OutputFor(std::span<const Shard> shards,
                       const ProgressCallback& progress) {
  size_t count = 0;
  uint64_t bytes = 0;
  for (const Shard& shard : shards) {
    count += shard.tensors.size();
    for (const PlannedTensor& tensor : shard.tensors) bytes += tensor.bytes;
  }
  return {progress, count, bytes};
}

absl::Status WriteShard(const Shard& shard, TensorOutput& output, Sink& sink) {
  sink.Expect(shard.size());
  RETURN_IF_ERROR(sink.Write(AsBytes(shard.Header())));
  for (const PlannedTensor& tensor : shard.tensors) {
    RETURN_IF_ERROR(output.Write(tensor.source, tensor.read_as, sink,
                                 shard.file_name, tensor.offset));
  }
  return absl::OkStatus();
}

}  // namespace tensorgate
