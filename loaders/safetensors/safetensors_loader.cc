// Loads a safetensors file.
//
//   [u64 header length] [JSON header] [payload]
//
// The header gives each tensor's dtype, shape and range of the payload, and the
// ranges must cover the payload exactly. parsers/safetensors/header.cc has the
// header's layout and its source.

#include "loaders/safetensors/safetensors_loader.h"

#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "base/cursor.h"
#include "base/status_macros.h"
#include "loaders/string_metadata.h"
#include "parsers/safetensors/header.h"
#include "validators/safetensors/header.h"

namespace tensorgate {
namespace {

using safetensors::kHeaderOffset;

// The format has no magic, but no other one has a small u64 and then a brace.
Match MatchSafetensors(const Probe& probe) {
  Cursor in(probe.head);
  const absl::StatusOr<uint64_t> length =
      in.Read<uint64_t>("the header length");
  if (!length.ok()) return Match::kIfNamedSo;
  const bool plausible = *length <= UINT32_MAX;
  in.TakeWhile(absl::ascii_isspace);
  const bool opens = in.Consume('{');
  // A brace before a zero is the low byte of a number in some other binary
  // file.
  if (plausible && opens && in.Peek() != 0) return Match::kYes;
  // The header may start with more white space than the probe holds.
  if (plausible && !opens && in.at_end() &&
      probe.head.size() == Probe::kHeadBytes)
    return Match::kYes;
  return plausible || opens ? Match::kIfNamedSo : Match::kNo;
}

absl::StatusOr<ByteSpan> FetchHeader(LoadContext& context,
                                     const Source& source) {
  ASSIGN_OR_RETURN(const ByteSpan prefix,
                   source.Fetch(0, kHeaderOffset, context.model().arena(),
                                context.budget(), "the header length"));
  ASSIGN_OR_RETURN(const uint64_t length,
                   Cursor(prefix).Read<uint64_t>("the header length"));
  RETURN_IF_ERROR(safetensors::ValidateHeaderLength(length, source.size(),
                                                    context.budget()));
  return source.Fetch(kHeaderOffset, length, context.model().arena(),
                      context.budget(), "the header");
}

absl::Status LoadSafetensors(LoadContext& context, const Input& input) {
  Findings& findings = context.findings();
  ASSIGN_OR_RETURN(const ByteSpan text, FetchHeader(context, *input.source));
  findings.Add(safetensors::ValidateUtf8(text, kHeaderOffset));
  ASSIGN_OR_RETURN(
      safetensors::Header header,
      safetensors::ParseHeader(Cursor(text, kHeaderOffset),
                               context.model().arena(), context.budget()));
  const uint64_t payload_offset = kHeaderOffset + text.size();
  const uint64_t payload_length = input.source->size() - payload_offset;
  safetensors::ValidatePayload(header, payload_offset, payload_length,
                               findings);
  safetensors::ReportUnknownFields(header, findings);
  RETURN_IF_ERROR(AddTextMetadata(context, header.metadata));

  ASSIGN_OR_RETURN(
      const Storage* payload,
      context.model().AddStorage(input, payload_offset, payload_length));
  RETURN_IF_ERROR(context.model().ReserveTensors(header.entries.size()));
  for (safetensors::Entry& entry : header.entries) {
    const absl::StatusOr<DType> dtype = safetensors::ValidateEntry(entry);
    // ValidatePayload() has reported the truncation. An empty shape keeps each
    // tensor past the end from reporting it again.
    const bool cut_off = dtype.ok() && entry.end > payload_length;
    RETURN_IF_ERROR(context.model().AddTensor(
        {.name = entry.name,
         .layout = {.dtype = dtype.ok() ? *dtype : DType::kUnknown,
                    .byte_offset = entry.begin,
                    .shape = cut_off ? Shape{0} : std::move(entry.shape)},
         .storage = payload,
         .declared_at = entry.declared_at,
         .unreadable = dtype.status()}));
  }
  return absl::OkStatus();
}

}  // namespace

const Format kSafetensorsFormat = {
    .name = "safetensors",
    .extensions = ".safetensors .sft",
    .match = MatchSafetensors,
    .load = LoadSafetensors,
    .can_be_shard = true,
    .has_magic = false,
};

}  // namespace tensorgate
