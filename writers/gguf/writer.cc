#include "writers/gguf/writer.h"

#include <algorithm>
#include <array>
#include <memory>

#include "base/fault.h"
#include "base/opened_file.h"
#include "base/status_macros.h"
#include "io/staged_file.h"
#include "model/model_state.h"
#include "writers/source_guard.h"
#include "writers/tensor_output.h"

namespace tensorgate::gguf {
namespace {

// Pads what has reached `offset`, and returns the new offset.
absl::StatusOr<uint64_t> Pad(uint64_t offset, uint64_t alignment, Sink& sink) {
  static constexpr std::array<uint8_t, 4096> kZeros = {};
  while (offset % alignment != 0) {
    const uint64_t step =
        std::min<uint64_t>(alignment - offset % alignment, kZeros.size());
    RETURN_IF_ERROR(sink.Write(ByteSpan(kZeros).first(step)));
    offset += step;
  }
  return offset;
}

// The stored bytes as a tensor of their own, which can be read even if the type
// is unknown, and which no read swaps.
Tensor AsStoredBytes(const Payload& payload) {
  const TensorRecord& stored = payload.tensor->record();
  return Tensor(std::make_shared<TensorRecord>(
      TensorRecord{.name = stored.name,
                   .layout = {.dtype = DType::kU8,
                              .byte_offset = stored.layout.byte_offset,
                              .shape = {payload.length}},
                   .storage = stored.storage,
                   .elements = payload.length,
                   .bytes = payload.length}));
}

absl::Status WritePart(const Part& part, uint64_t alignment,
                       TensorOutput& output, Sink& sink) {
  sink.Expect(part.size);
  RETURN_IF_ERROR(sink.Write(AsBytes(part.header)));
  ASSIGN_OR_RETURN(uint64_t offset, Pad(part.header.size(), alignment, sink));
  for (const Payload& payload : part.payloads) {
    RETURN_IF_ERROR(output.WriteInPlaceOf(*payload.tensor,
                                          AsStoredBytes(payload), DType::kU8,
                                          sink, BaseName(part.path), offset));
    ASSIGN_OR_RETURN(offset, Pad(offset + payload.length, alignment, sink));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ForEachPart(
    const Plan& plan, const ProgressCallback& progress,
    absl::FunctionRef<absl::Status(const Part&, WriteContents)> take) {
  size_t count = 0;
  uint64_t bytes = 0;
  for (const Part& part : plan.parts) {
    count += part.payloads.size();
    for (const Payload& payload : part.payloads) bytes += payload.length;
  }
  TensorOutput output(progress, count, bytes);
  for (const Part& part : plan.parts) {
    RETURN_IF_ERROR(take(part, [&](Sink& sink) {
      return WritePart(part, plan.alignment, output, sink);
    }));
  }
  return absl::OkStatus();
}

absl::Status Write(const Model& model, const std::string& destination,
                   const ConvertOptions& options) {
  ASSIGN_OR_RETURN(const Plan plan, MakePlan(model, destination, options));
  WriteOptions write = options.write;
  if (options.max_shard_size_bytes) write.overwrite = false;
  for (const Part& part : plan.parts) {
    RETURN_IF_ERROR(CheckNotPartOf(model, part.path));
    RETURN_IF_ERROR(CheckDestination(part.path, write));
  }
  for (const auto& details : model.state().details)
    RETURN_IF_ERROR(Located(model.path(), details->VerifyChecksums()));
  FileSet files(write);
  RETURN_IF_ERROR(ForEachPart(plan, options.progress,
                              [&](const Part& part, WriteContents contents) {
                                return files.Stage(part.path, contents);
                              }));
  RETURN_IF_ERROR(files.Publish());
  if (options.on_output_finding) {
    for (const Finding& finding : plan.findings)
      options.on_output_finding(plan.parts.front().path, finding);
  }
  return absl::OkStatus();
}

}  // namespace tensorgate::gguf
