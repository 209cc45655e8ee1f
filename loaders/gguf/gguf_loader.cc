// Loads a GGUF model. parsers/gguf/gguf.cc has the layout of one file and its
// source, and validators/gguf has the checks.
//
// A large model is split into parts, each of them a whole GGUF file:
//
//   PREFIX-00001-of-00003.gguf  the model's metadata, and some tensors
//   PREFIX-00002-of-00003.gguf  more tensors
//   PREFIX-00003-of-00003.gguf
//
// Keys in each part give its number and the totals. From any one part we find
// the others by name, and load them all as one model.

#include "loaders/gguf/gguf_loader.h"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <utility>

#include "base/rules/gguf.h"
#include "base/status_macros.h"
#include "loaders/gguf/gguf_model.h"
#include "parsers/gguf/gguf.h"
#include "validators/download.h"
#include "validators/gguf/block_size.h"
#include "validators/gguf/metadata.h"
#include "validators/gguf/split.h"
#include "validators/gguf/tensors.h"

namespace tensorgate {
namespace {

Match MatchGguf(const Probe& probe) {
  const std::string_view head = AsText(probe.head);
  if (head.starts_with(kGgufMagic)) return Match::kYes;
  return kGgufMagic.starts_with(head) ? Match::kIfNamedSo : Match::kNo;
}

absl::StatusOr<GgufFile> ParseAndValidate(LoadContext& context,
                                          const Input& input) {
  Findings& findings = context.findings();
  GgufFile file;
  const absl::Status parsed =
      ParseGguf(*input.source, context.model().arena(), context.budget(), file);
  // Damage further on must not hide an unsafe template.
  const absl::Status checked =
      CheckGgufMetadata(file, context.budget(), findings);
  RETURN_IF_ERROR(parsed);
  RETURN_IF_ERROR(checked);
  if (const std::optional<uint64_t> alignment =
          CheckGgufAlignment(file, findings)) {
    file.header.alignment = *alignment;
    file.header.data_offset =
        CheckedU64(file.table_end).RoundUp(*alignment).Saturated();
    RETURN_IF_ERROR(CheckGgufTensors(file, context.budget(), findings));
  }
  return file;
}

absl::Status AddTensors(LoadContext& context, const Input& input,
                        const GgufFile& file) {
  const uint64_t start = std::min(file.header.data_offset, file.size);
  ASSIGN_OR_RETURN(const Storage* data,
                   context.model().AddStorage(input, start, file.size - start));
  RETURN_IF_ERROR(context.model().ReserveTensors(file.tensors.size()));
  // If the model is already refused, its tensors get an empty shape. Their
  // names are still checked, and a bad range is not reported twice.
  const bool refused = context.findings().refusal() != nullptr;
  bool long_blocks = false;
  if (!refused) {
    ASSIGN_OR_RETURN(long_blocks,
                     HasLongQ8_1Blocks(file, *input.source, context.budget()));
  }
  for (const GgufTensorInfo& info : file.tensors) {
    TensorClaim claim{
        .name = info.name,
        .layout = {.dtype = info.dtype,
                   .big_endian = file.header.big_endian,
                   .byte_offset = std::min(info.offset, data->length),
                   .shape = refused ? Shape{0}
                                    : Shape(info.dimensions.rbegin(),
                                            info.dimensions.rend())},
        .storage = data,
        .declared_at = info.declared_at,
        .unreadable = GgufReadability(file.header, info)};
    if (long_blocks && info.dtype == DType::kQ8_1) {
      claim.unreadable.Update(
          Fault(rules::kGgufBlockSize,
                "its Q8_1 blocks have 40 bytes, as the gguf Python package "
                "writes them, where ggml reads 36"));
    }
    RETURN_IF_ERROR(context.model().AddTensor(std::move(claim)));
  }
  return absl::OkStatus();
}

absl::Status AddPart(LoadContext& context, const Input& input, GgufFile file,
                     GgufModel& model) {
  RETURN_IF_ERROR(AddTensors(context, input, file));
  Budget& budget = context.budget();
  for (GgufTensorInfo& info : file.tensors) {
    info.part = model.parts.size();
    RETURN_IF_ERROR(
        budget.Append(model.tensors, std::move(info), "memory for tensors"));
  }
  budget.Refund(std::exchange(file.tensors, {}).capacity() *
                sizeof(GgufTensorInfo));
  RETURN_IF_ERROR(budget.Append(
      model.parts, GgufPart{input.path, file.header, file.metadata},
      "memory for parts"));
  return budget.Append(model.files, std::move(file), "memory for parts");
}

// Reports a part that is really a failed download, such as an error page. The
// file that the user named had this check before it was identified.
absl::Status CheckDownload(const Source& source) {
  std::array<uint8_t, Probe::kHeadBytes> buffer;
  ASSIGN_OR_RETURN(const ByteSpan head, source.ReadUpTo(0, buffer));
  if (AsText(head).starts_with(kGgufMagic)) return absl::OkStatus();
  RETURN_IF_ERROR(CheckNotFailedDownload(head, source.size()));
  return CheckNotErrorText(head, source.size());
}

// False if the part is missing or could not be parsed.
bool AddSibling(LoadContext& context, std::string_view prefix,
                const GgufSplit& expected, GgufModel& model) {
  return context.WithSibling(
      GgufPartName(prefix, expected.index, expected.count),
      [&](const Input& input) -> absl::Status {
        RETURN_IF_ERROR(CheckDownload(*input.source));
        ASSIGN_OR_RETURN(GgufFile file, ParseAndValidate(context, input));
        if (const std::optional<GgufSplit> split =
                CheckGgufSplitKeys(file, context.findings())) {
          CheckGgufSibling(expected, *split, context.findings());
        }
        return AddPart(context, input, std::move(file), model);
      });
}

// Adds the parts in their own order, whichever was opened.
absl::Status AddParts(LoadContext& context, const Input& input, GgufFile file,
                      GgufModel& model) {
  Findings& findings = context.findings();
  const std::optional<GgufSplit> split = CheckGgufSplitKeys(file, findings);
  const std::optional<std::string_view> prefix =
      split ? CheckGgufPartName(BaseName(input.path), *split, findings)
            : std::nullopt;
  if (!prefix) return AddPart(context, input, std::move(file), model);
  input.file->MarkAsPart();
  bool complete = true;
  const auto add_siblings = [&](uint64_t first, uint64_t end) {
    for (uint64_t index = first; index < end; ++index) {
      complete &= AddSibling(context, *prefix,
                             {index, split->count, split->tensor_count}, model);
    }
  };
  add_siblings(0, split->index);
  RETURN_IF_ERROR(AddPart(context, input, std::move(file), model));
  add_siblings(split->index + 1, split->count);
  if (complete) CheckGgufTensorTotal(*split, model.tensors.size(), findings);
  return absl::OkStatus();
}

absl::Status LoadGguf(LoadContext& context, const Input& input) {
  ASSIGN_OR_RETURN(GgufFile file, ParseAndValidate(context, input));
  auto model = std::make_unique<GgufModel>();
  RETURN_IF_ERROR(AddParts(context, input, std::move(file), *model));
  RETURN_IF_ERROR(
      context.budget().Charge(model->MemoryForKeys(), "memory for metadata"));
  model->memory_for_lists = context.budget().unspent();
  context.model().AddDetails(std::move(model));
  return absl::OkStatus();
}

}  // namespace

const Format kGgufFormat = {
    .name = "gguf",
    .extensions = ".gguf",
    .match = MatchGguf,
    .load = LoadGguf,
    .parts = Parts::kNumberedModels,
};

}  // namespace tensorgate
