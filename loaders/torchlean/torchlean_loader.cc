// Loads a TorchLean checkpoint. Every integer is a little-endian u64.
//
//   file    magic, version, [tag length, tag], tensor count, tensors
//   tensor  rank, extents, element count, elements
//
// The magic names the family (parsers/torchlean/checkpoint.h). Only TLSTATE has
// the tag, which gives the type of its elements; the others hold F32. Tensors
// have no names, so we name them by position.

#include "loaders/torchlean/torchlean_loader.h"

#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/record_reader.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "parsers/torchlean/checkpoint.h"
#include "tensorgate/text.h"
#include "validators/tiling.h"
#include "validators/torchlean/checkpoint.h"

namespace tensorgate {
namespace {

const FrameFormat* FamilyOf(ByteSpan head) {
  for (const FrameFormat* family :
       {&torchlean::kParameters32, &torchlean::kState32, &torchlean::kState,
        &torchlean::kAdam}) {
    if (AsText(head).starts_with(family->magic)) return family;
  }
  return nullptr;
}

Match MatchTorchLean(const Probe& probe) {
  if (FamilyOf(probe.head) != nullptr) return Match::kYes;
  return probe.head.size() < torchlean::kState.magic.size() ? Match::kIfNamedSo
                                                            : Match::kNo;
}

struct Header {
  const FrameFormat* family = nullptr;
  std::string tag;
  torchlean::ScalarType type = {DType::kF32, sizeof(float)};
};

class Details final : public FormatDetails {
 public:
  explicit Details(Header header) : header_(std::move(header)) {}

  Value::Map Metadata(size_t /*max_list_items*/) const override {
    Value::Map map = {{"torchlean.family", header_.family->magic},
                      {"torchlean.version", header_.family->version}};
    if (header_.family == &torchlean::kState)
      map.emplace_back("torchlean.scalar", header_.tag);
    return map;
  }

 private:
  Header header_;
};

absl::StatusOr<Header> ParseHeader(Cursor& in) {
  Cursor magic = in;
  ASSIGN_OR_RETURN(
      const ByteSpan start,
      magic.ReadBytes(torchlean::kState.magic.size(), "the magic"));
  Header header{FamilyOf(start)};
  if (header.family == nullptr)
    return Fault(rules::kUnknownFormat, "wrong magic for torchlean");
  if (header.family == &torchlean::kAdam) {
    return Fault(
        rules::kUnsupportedFormat,
        "this is TorchLean Adam optimizer state (TLADAMF), which is not read");
  }
  RETURN_IF_ERROR(torchlean::ParseFrameHeader(in, *header.family));
  if (header.family != &torchlean::kState) return header;
  ASSIGN_OR_RETURN(const uint64_t length,
                   in.Read<uint64_t>("the tag's length"));
  ASSIGN_OR_RETURN(header.tag, in.ReadString(length, "the scalar tag"));
  header.type = torchlean::ParseScalarTag(header.tag);
  return header;
}

absl::Status UnknownScalar(const Header& header) {
  return Fault(rules::kUnsupportedDType,
               absl::StrCat("the scalar type ", Quote(header.tag),
                            " has no matching dtype"));
}

absl::Status LoadTensor(LoadContext& context, const Input& input,
                        const Header& header, RecordReader& reader,
                        std::string_view name) {
  ASSIGN_OR_RETURN(torchlean::TensorHead head, reader.Next([&](Cursor& in) {
    return torchlean::ParseTensorHead(in, context.budget());
  }));
  RETURN_IF_ERROR(At(torchlean::ValidateCount(head), {head.declared_at}));
  const uint64_t offset = reader.offset();
  const std::optional<uint64_t> length =
      (CheckedU64(head.count) * header.type.word_bytes).ToOptional();
  if (!length)
    return Fault(rules::kShapeOverflow, "its byte length overflows 64 bits",
                 {head.declared_at});
  RETURN_IF_ERROR(reader.Skip(*length, "its data"));
  if (context.mode().verify_payloads && header.tag.ends_with("bits_v1")) {
    context.findings().Add(
        At(torchlean::ValidateNans(*input.source, offset, *length,
                                   header.type.dtype),
           {.tensor = name}));
  }
  ASSIGN_OR_RETURN(const Storage* storage,
                   context.model().AddStorage(input, offset, *length));
  return context.model().AddTensor(
      {.name = name,
       .layout = {.dtype = header.type.dtype, .shape = std::move(head.shape)},
       .storage = storage,
       .declared_at = head.declared_at,
       .unreadable = header.type.dtype == DType::kUnknown
                         ? UnknownScalar(header)
                         : absl::OkStatus()});
}

absl::Status LoadTorchLean(LoadContext& context, const Input& input) {
  constexpr uint64_t kSmallestTensor = 2 * sizeof(uint64_t);
  RecordReader reader(*input.source, 0, input.source->size(), context.budget());
  ASSIGN_OR_RETURN(const Header header, reader.Next(ParseHeader));
  if (header.type.word_bytes == 0) return UnknownScalar(header);
  ASSIGN_OR_RETURN(const uint64_t count,
                   reader.Next([](Cursor& in) -> absl::StatusOr<uint64_t> {
                     ASSIGN_OR_RETURN(const uint64_t tensors,
                                      in.Read<uint64_t>("the tensor count"));
                     RETURN_IF_ERROR(in.CheckCount(tensors, kSmallestTensor,
                                                   "the tensor count"));
                     return tensors;
                   }));
  if (count == 0 && header.type.dtype == DType::kUnknown)
    context.findings().Add(UnknownScalar(header));
  for (uint64_t position = 0; position < count; ++position) {
    ASSIGN_OR_RETURN(
        const std::string_view name,
        context.model().arena().Copy(absl::StrCat(position), context.budget()));
    RETURN_IF_ERROR(
        At(LoadTensor(context, input, header, reader, name), {.tensor = name}));
  }
  ValidateNothingFollows(reader.offset(), input.source->size(),
                         context.findings());
  context.model().AddDetails(std::make_unique<Details>(header));
  return absl::OkStatus();
}

}  // namespace

const Format kTorchLeanFormat = {
    .name = "torchlean",
    .extensions = ".tlf32",
    .match = MatchTorchLean,
    .load = LoadTorchLean,
};

}  // namespace tensorgate
