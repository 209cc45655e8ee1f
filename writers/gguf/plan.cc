// Parts are filled, and their split.* keys are ordered, as llama.cpp's
// tools/gguf-split does it, so that both write the same bytes.
#include "writers/gguf/plan.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/checked.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "model/model_reads.h"
#include "model/model_state.h"
#include "parsers/gguf/encoder.h"
#include "parsers/gguf/gguf.h"
#include "tensorgate/text.h"
#include "validators/gguf/metadata.h"
#include "validators/gguf/split.h"
#include "validators/gguf/tensors.h"
#include "writers/gguf/entries.h"

namespace tensorgate::gguf {
namespace {

uint64_t Padded(uint64_t length, uint64_t alignment) {
  return CheckedU64(length).RoundUp(alignment).Saturated();
}

// Runs the validators over the metadata as it will be written.
absl::Status JudgeMetadata(const Entries& entries, const Limits& limits,
                           Plan& plan) {
  const std::string bytes = entries.Encode(0);
  Arena arena;
  Budget budget(limits);
  Findings findings;
  GgufFile file;
  RETURN_IF_ERROR(ParseGguf(MemorySource(AsBytes(bytes)), arena, budget, file));
  const std::optional<uint64_t> alignment = CheckGgufAlignment(file, findings);
  if (!alignment)
    return absl::InvalidArgumentError(findings.list().front().message);
  plan.alignment = *alignment;
  RETURN_IF_ERROR(CheckGgufMetadata(file, budget, findings));
  for (const Finding& warning : entries.warnings()) findings.Add(warning);
  plan.findings = findings.list();
  std::erase_if(plan.findings, [](const Finding& finding) {
    return finding.severity == Severity::kNote;
  });
  return absl::OkStatus();
}

// A fork's tensor has no size that we know, so it gets all the room that it had
// before the next one.
absl::StatusOr<std::vector<Payload>> Measure(const Model& model,
                                             const Gguf& gguf,
                                             uint64_t alignment) {
  std::vector<std::pair<size_t, uint64_t>> starts;
  for (const GgufTensorInfo& info : gguf.tensors())
    starts.emplace_back(info.part, info.offset);
  std::ranges::sort(starts);
  std::vector<Payload> payloads;
  for (const GgufTensorInfo& info : gguf.tensors()) {
    RETURN_IF_ERROR(CheckNotCancelled());
    const Tensor& tensor = model.tensors()[payloads.size()];
    const TensorRecord& record = tensor.record();
    const bool has_odd_blocks =
        info.dtype == DType::kQ8_1 && !record.unreadable.ok();
    std::optional<uint64_t> length = GgufByteLength(info);
    if (Product(info.dimensions).AtMost(0)) {
      length = 0;
    } else if (!length || has_odd_blocks) {
      if (gguf.parts()[info.part].header.alignment != alignment) {
        return absl::InvalidArgumentError(
            absl::StrCat("the size of the tensor ", Quote(info.name),
                         " is not known, so its alignment cannot change"));
      }
      const auto next =
          std::ranges::upper_bound(starts, std::pair(info.part, info.offset));
      const bool is_last = next == starts.end() || next->first != info.part;
      length = std::min(is_last ? UINT64_MAX : next->second,
                        record.storage->length) -
               record.layout.byte_offset;
    }
    payloads.push_back({&tensor, &info, *length});
  }
  return payloads;
}

std::vector<Part> Pack(std::span<const Payload> payloads, uint64_t alignment,
                       uint64_t max_bytes) {
  std::vector<Part> parts(1);
  CheckedU64 filled;
  for (const Payload& payload : payloads) {
    const uint64_t room = Padded(payload.length, alignment);
    if (!parts.back().payloads.empty() && !(filled + room).AtMost(max_bytes)) {
      parts.emplace_back();
      filled = 0;
    }
    filled += room;
    parts.back().payloads.push_back(payload);
  }
  return parts;
}

void LayOut(const Entries& entries, std::endian order, uint64_t alignment,
            Part& part) {
  GgufEncoder header(order);
  header.PutEncoded(entries.Encode(part.payloads.size()));
  CheckedU64 end;
  for (const Payload& payload : part.payloads) {
    header.PutTensorInfo(*payload.info, end.Saturated());
    end += Padded(payload.length, alignment);
  }
  part.header = std::move(header).Take();
  part.size = (end + Padded(part.header.size(), alignment)).Saturated();
}

// A small set can have one part with a huge alignment, and another with many
// tensors, each of which would now be padded to it.
absl::Status CheckPadding(const Plan& plan, const Limits& limits) {
  CheckedU64 written;
  CheckedU64 content;
  for (const Part& part : plan.parts) {
    written += part.size;
    content += part.header.size();
    for (const Payload& payload : part.payloads) content += payload.length;
  }
  const CheckedU64 allowed =
      content * kFreeExpansion + limits.max_expanded_bytes;
  if (written.AtMost(allowed.Saturated())) return absl::OkStatus();
  return OverLimit(limits, &Limits::max_expanded_bytes, "the padding");
}

}  // namespace

absl::StatusOr<Plan> MakePlan(const Model& model, std::string_view destination,
                              const ConvertOptions& options) {
  const absl::StatusOr<Gguf> gguf = Gguf::From(model);
  if (!gguf.ok() || gguf->tensors().size() != model.tensors().size()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "GGUF is written only from one GGUF model, and the source is ",
        model.format(), "; llama.cpp has converters for other formats"));
  }
  if (options.max_shard_size_bytes == 0)
    return absl::InvalidArgumentError(
        "the largest shard size must be positive");
  const Limits& limits = model.state().reads().limits();
  const std::endian order =
      gguf->header().big_endian ? std::endian::big : std::endian::little;
  Entries entries(gguf->metadata(), order);
  // This says that the file is whole.
  if (gguf->parts().size() > 1)
    entries.Append("split.count", GgufType::kUint16, 0);
  for (const MetadataEdit& edit : options.edits)
    RETURN_IF_ERROR(entries.Apply(edit));

  Plan plan;
  RETURN_IF_ERROR(JudgeMetadata(entries, limits, plan));
  ASSIGN_OR_RETURN(const std::vector<Payload> payloads,
                   Measure(model, *gguf, plan.alignment));
  plan.parts = Pack(payloads, plan.alignment,
                    options.max_shard_size_bytes.value_or(UINT64_MAX));
  const size_t count = plan.parts.size();
  if (count > std::numeric_limits<uint16_t>::max()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "GGUF cannot number ", Count(count, "part"), "; choose a larger size"));
  }
  for (size_t i = 0; i < count; ++i) {
    Part& part = plan.parts[i];
    part.path = destination;
    if (count > 1) {
      part.path =
          GgufPartName(absl::StripSuffix(destination, ".gguf"), i, count);
      entries.Append("split.no", GgufType::kUint16, i);
      entries.Append("split.tensors.count", GgufType::kInt32, payloads.size());
      entries.Append("split.count", GgufType::kUint16, count);
    }
    LayOut(entries, order, plan.alignment, part);
    // Only the first part has the model's metadata.
    entries = Entries({}, order);
    if (plan.alignment != GgufHeader().alignment)
      entries.Append("general.alignment", GgufType::kUint32, plan.alignment);
  }
  RETURN_IF_ERROR(CheckPadding(plan, limits));
  return plan;
}

}  // namespace tensorgate::gguf
