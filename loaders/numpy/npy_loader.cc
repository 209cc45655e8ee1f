// Loads what np.save writes, as read_array() in numpy/lib/_format_impl.py does.
//
//   [header] [data]  [header] [data]...
//
// parsers/npy describes the header. The data is the raw elements or, if the
// dtype holds Python objects, one pickle. Most files have one array, but
// np.save can be called repeatedly on an open file.

#include "loaders/numpy/npy_loader.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "loaders/members.h"
#include "loaders/numpy/array.h"
#include "loaders/numpy/array_adder.h"
#include "parsers/pickle/reader.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

Match MatchNpy(const Probe& probe) {
  const std::string_view head = AsText(probe.head);
  if (head.starts_with(kNpyMagic)) return Match::kYes;
  return kNpyMagic.starts_with(head) ? Match::kIfNamedSo : Match::kNo;
}

Region Rest(const LoadContext& context, const Source& source, uint64_t offset) {
  Region rest = context.scan().Whole(source);
  rest.begin = offset;
  return rest;
}

// The length of the pickle at `start`, or of the rest of the file if it is
// malformed.
uint64_t PickleLength(LoadContext& context, const Source& source,
                      uint64_t start) {
  Budget& budget = context.budget();
  const Budget::Loan loan(budget);
  Arena arena;
  pickle::Graph graph;
  pickle::Reader reader(source, start, source.size(), graph, arena, budget);
  reader.set_skim(true);
  return (reader.Next().ok() ? reader.records().offset() : source.size()) -
         start;
}

// Not every array is a tensor, so the model cannot number them for us.
absl::StatusOr<std::string_view> NameOfArray(LoadContext& context,
                                             uint64_t number, uint64_t offset) {
  if (number == 1) return "tensor";
  const std::string name = absl::StrCat("tensor#", number);
  context.findings().Add(
      rules::kNameCollision,
      absl::StrCat("a second array has this name, and is read as ",
                   Quote(name)),
      {offset, "tensor"});
  return context.model().arena().Copy(name, context.budget());
}

// Returns where the array ends: at the file's end if its size is not known.
absl::StatusOr<uint64_t> LoadArray(LoadContext& context, const Input& input,
                                   ArrayAdder& adder, uint64_t number,
                                   uint64_t offset) {
  const Source& source = *input.source;
  const auto read_head = [&](MutableByteSpan out) {
    return source.ReadAt(offset, out);
  };
  const absl::StatusOr<NpyArray> array =
      NpyArray::Read(read_head, offset, source.size() - offset, context);
  if (MayHidePickle(array))
    TryDataAsPickle(context.scan(), Rest(context, source, offset));
  RETURN_IF_ERROR(array.status());
  const uint64_t start = offset + array->header_bytes().size();

  ASSIGN_OR_RETURN(const std::string_view name,
                   NameOfArray(context, number, offset));
  TensorClaim claim = array->ToClaim(name);
  const uint64_t present = source.size() - start;
  const uint64_t length = array->pickled()
                              ? PickleLength(context, source, start)
                              : array->data_bytes().value_or(present);
  if (length > present)
    return Truncated("the array's data", length - present, {start, claim.name});
  ASSIGN_OR_RETURN(claim.storage,
                   context.model().AddStorage(input, start, length));
  RETURN_IF_ERROR(
      array->pickled()
          ? adder.AddObjects(
                std::move(claim),
                {&source, start, start + length, {}, context.scan().depth})
          : adder.Add(*array, std::move(claim)));
  return start + length;
}

absl::Status LoadNpy(LoadContext& context, const Input& input) {
  const Source& source = *input.source;
  ArrayAdder adder(context, input);
  ASSIGN_OR_RETURN(uint64_t offset, LoadArray(context, input, adder, 1, 0));
  // A further np.load on the open file reads whatever comes next.
  for (uint64_t number = 2; offset < source.size(); ++number) {
    std::array<uint8_t, kNpyMagic.size()> buffer{};
    ASSIGN_OR_RETURN(const ByteSpan next, source.ReadUpTo(offset, buffer));
    if (AsText(next) != kNpyMagic) {
      context.findings().Add(
          rules::kUnaccountedBytes,
          absl::StrCat(Count(source.size() - offset, "trailing byte"),
                       " after the array"),
          {offset});
      ScanRegion(context.scan(), Rest(context, source, offset));
      break;
    }
    ASSIGN_OR_RETURN(offset, LoadArray(context, input, adder, number, offset));
  }
  adder.Finish();
  return absl::OkStatus();
}

}  // namespace

constexpr Format kNpyFormat = {
    .name = "npy", .extensions = ".npy", .match = MatchNpy, .load = LoadNpy};

}  // namespace tensorgate
