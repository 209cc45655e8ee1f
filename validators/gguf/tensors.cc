// Checks a GGUF file's tensor records, in two passes:
//
//   1. Each record alone: its name, its shape and its offset.
//   2. The byte ranges, sorted: truncation, overlaps and unclaimed bytes.
//
// ggml's reader (gguf_init_from_reader() in src/gguf.cpp) wants the tensors
// contiguous and in order, while the gguf Python package follows any offset. So
// a layout that is merely unusual gets a warning, and one that leaves the file
// or gives two tensors the same bytes is an error.
#include "validators/gguf/tensors.h"

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/rules/common.h"
#include "base/rules/gguf.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "parsers/gguf/types.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

constexpr uint64_t kLargestCount = std::numeric_limits<int64_t>::max();
constexpr size_t kGgmlMaxRank = 4;
constexpr size_t kGgmlMaxNameBytes = 63;

Place PlaceOf(const GgufTensorInfo& tensor) {
  return {tensor.declared_at, tensor.name};
}

uint64_t RowLength(const GgufTensorInfo& tensor) {
  return tensor.dimensions.empty() ? 1 : tensor.dimensions.front();
}

// ggml holds element counts and strides in 64 bits. A zero dimension is left
// out of the product, because the strides of an empty tensor can still
// overflow.
bool CountsFit(const GgufTensorInfo& tensor) {
  CheckedU64 product = 1;
  for (const uint64_t dimension : tensor.dimensions)
    product *= std::max<uint64_t>(dimension, 1);
  return product.AtMost(kLargestCount);
}

// A row that ends inside a block has no defined size. ggml refuses it, and a
// loader that rounds the size reads the wrong bytes.
bool HasWholeBlocks(const GgufTensorInfo& tensor) {
  return tensor.dtype == DType::kUnknown ||
         RowLength(tensor) % Info(tensor.dtype).block_elements == 0;
}

// ggml copies a name into a C string of 64 bytes. Text after a NUL would make
// it and other loaders disagree on which tensor this is.
void CheckName(const GgufTensorInfo& tensor, Findings& findings) {
  if (!IsUtf8(tensor.name))
    findings.Add(rules::kGgufText, "the name is not UTF-8", PlaceOf(tensor));
  const size_t nul = tensor.name.find('\0');
  if (tensor.name.find_first_not_of('\0', nul) != std::string_view::npos) {
    findings.Add(
        rules::kGgufHiddenName,
        absl::StrCat("ggml reads the name as ", Quote(BeforeNul(tensor.name))),
        PlaceOf(tensor));
  } else if (nul != std::string_view::npos) {
    findings.Add(rules::kGgufText, "the name has a NUL byte", PlaceOf(tensor));
  }
  if (tensor.name.size() > kGgmlMaxNameBytes) {
    findings.Add(
        rules::kGgmlLimit,
        absl::StrCat("the name has ", tensor.name.size(),
                     " bytes; stock ggml stops at ", kGgmlMaxNameBytes),
        PlaceOf(tensor));
  }
}

// Finds names that become equal when ggml cuts them at a NUL. Names that are
// equal as they stand are refused later, for every format alike.
void CheckNamesBeforeNul(const GgufFile& file, Findings& findings) {
  absl::flat_hash_set<std::string_view> cut_names;
  const auto report = [&](const GgufTensorInfo& tensor) {
    findings.Add(rules::kDuplicateName,
                 "the name is a duplicate for ggml, which cuts names at a NUL",
                 PlaceOf(tensor));
  };
  for (const GgufTensorInfo& tensor : file.tensors) {
    const std::string_view cut = BeforeNul(tensor.name);
    if (cut != tensor.name && !cut_names.insert(cut).second) report(tensor);
  }
  for (const GgufTensorInfo& tensor : file.tensors) {
    if (cut_names.contains(tensor.name)) report(tensor);
  }
}

// False if the tensor has no size that could be checked further.
bool CheckShape(const GgufTensorInfo& tensor, Findings& findings) {
  if (tensor.dimensions.size() > kGgmlMaxRank) {
    findings.Add(
        rules::kGgmlLimit,
        absl::StrCat("has ", tensor.dimensions.size(),
                     " dimensions; stock ggml stops at ", kGgmlMaxRank),
        PlaceOf(tensor));
  }
  // ggml's overflow test divides by every dimension but the first. Only its
  // newest versions skip that test for an empty tensor.
  if (std::ranges::count(tensor.dimensions, 0) > (RowLength(tensor) == 0)) {
    findings.Add(rules::kGgmlLimit,
                 "has no rows; all but the newest versions of ggml divide by "
                 "zero and crash",
                 PlaceOf(tensor));
  }
  if (!HasWholeBlocks(tensor)) {
    findings.Add(rules::kGgufPartialBlock,
                 absl::StrCat("expected rows of whole ", Name(tensor.dtype),
                              " blocks of ", Info(tensor.dtype).block_elements,
                              " elements, found rows of ", RowLength(tensor)),
                 PlaceOf(tensor));
    return false;
  }
  const bool size_fits = tensor.dtype == DType::kUnknown
                             ? CountsFit(tensor)
                             : GgufByteLength(tensor).has_value();
  if (size_fits) return true;
  findings.Add(rules::kShapeOverflow,
               absl::StrCat("the size of dimensions ",
                            ShapeText(tensor.dimensions), " overflows"),
               PlaceOf(tensor));
  return false;
}

// A tensor's bytes in the file.
struct Range {
  uint64_t begin;
  uint64_t end;
  const GgufTensorInfo* tensor;

  bool empty() const { return begin == end; }
};

// A tensor of unknown type has at least one byte, unless it has no elements.
uint64_t LeastLength(const GgufTensorInfo& tensor) {
  return GgufByteLength(tensor).value_or(
      Product(tensor.dimensions).AtMost(0) ? 0 : 1);
}

// Loaders use mapped tensors in place, and rely on their alignment. Returns
// nullopt if the end overflows, as it could then pass a loader's bounds check.
std::optional<Range> CheckOffset(const GgufHeader& header,
                                 const GgufTensorInfo& tensor,
                                 Findings& findings) {
  if (tensor.offset % header.alignment != 0) {
    findings.Add(
        rules::kGgufAlignment,
        absl::StrCat("data offset ", tensor.offset,
                     " is not a multiple of the alignment, ", header.alignment),
        PlaceOf(tensor));
  }
  const uint64_t length = LeastLength(tensor);
  if (const std::optional<uint64_t> end =
          (CheckedU64(header.data_offset) + tensor.offset + length)
              .ToOptional()) {
    return Range{*end - length, *end, &tensor};
  }
  findings.Add(
      rules::kShapeOverflow,
      absl::StrCat("data offset ", tensor.offset, " plus the length overflows"),
      PlaceOf(tensor));
  return std::nullopt;
}

// Returns whether every range lies in the file. An interrupted download cuts
// off hundreds of tensors, so they share one finding.
bool CheckWithinFile(const GgufFile& file, std::span<const Range> sorted,
                     Findings& findings) {
  // An empty tensor may lie behind padding that the writer left off.
  const uint64_t padded_size =
      CheckedU64(file.size).RoundUp(file.header.alignment).Saturated();
  const Range* first = nullptr;
  uint64_t count = 0;
  uint64_t end = 0;
  for (const Range& range : sorted) {
    if (range.end <= (range.empty() ? padded_size : file.size)) continue;
    if (count++ == 0) first = &range;
    end = std::max(end, range.end);
  }
  if (first == nullptr) return true;
  const std::string what = count == 1
                               ? "its data"
                               : absl::StrCat("the data of this and ",
                                              Count(count - 1, "later tensor"));
  findings.Add(Truncated(what, end - file.size, PlaceOf(*first->tensor)));
  return false;
}

// ggml refuses tensors that share bytes. For a loader that does not, they would
// let a small file claim any amount of data.
void CheckOverlaps(std::span<const Range> sorted, Findings& findings) {
  const Range* furthest = nullptr;
  for (const Range& range : sorted) {
    if (furthest != nullptr && range.begin < furthest->end) {
      findings.Add(rules::kOverlap,
                   absl::StrCat("its data overlaps that of ",
                                Quote(furthest->tensor->name)),
                   PlaceOf(*range.tensor));
    }
    if (furthest == nullptr || range.end > furthest->end) furthest = &range;
  }
}

// Bytes that belong to no tensor could hide another file. Padding is not
// reported, nor is what follows a tensor whose size we do not know.
void CheckUnaccounted(const GgufFile& file, std::span<const Range> sorted,
                      Findings& findings) {
  uint64_t covered = file.header.data_offset;
  bool open_ended = false;
  const auto reach = [&](uint64_t offset) {
    if (offset <= covered || open_ended) return;
    findings.Add(rules::kUnaccountedBytes,
                 absl::StrCat("no tensor accounts for ",
                              Count(offset - covered, "byte")),
                 {covered});
  };
  for (const Range& range : sorted) {
    reach(range.begin);
    covered = std::max(
        covered,
        CheckedU64(range.end).RoundUp(file.header.alignment).Saturated());
    open_ended = range.tensor->dtype == DType::kUnknown;
  }
  reach(file.size);
}

// ggml wants each tensor right behind the one before it in the table.
void CheckContiguous(const GgufFile& file, Findings& findings) {
  uint64_t expected = 0;
  for (const GgufTensorInfo& tensor : file.tensors) {
    if (tensor.offset != expected) {
      findings.Add(
          rules::kGgmlLimit,
          absl::StrCat("data offset is ", tensor.offset,
                       "; ggml wants tensors contiguous and in order, so ",
                       expected),
          PlaceOf(tensor));
      return;
    }
    const std::optional<uint64_t> length = GgufByteLength(tensor);
    if (!length) return;
    expected = (CheckedU64(expected) + *length)
                   .RoundUp(file.header.alignment)
                   .Saturated();
  }
}

}  // namespace

absl::Status CheckGgufTensors(const GgufFile& file, Budget& budget,
                              Findings& findings) {
  const uint64_t memory =
      file.tensors.size() * (sizeof(Range) + 3 * sizeof(std::string_view));
  RETURN_IF_ERROR(budget.Charge(memory, "memory for tensors"));
  std::vector<Range> ranges;
  ranges.reserve(file.tensors.size());
  for (const GgufTensorInfo& tensor : file.tensors) {
    CheckName(tensor, findings);
    if (!CheckShape(tensor, findings)) continue;
    if (const std::optional<Range> range =
            CheckOffset(file.header, tensor, findings))
      ranges.push_back(*range);
  }
  CheckNamesBeforeNul(file, findings);
  std::ranges::sort(ranges, {}, [](const Range& range) {
    return std::pair(range.begin, range.tensor);
  });
  // Gaps mean nothing if a tensor is cut off or has no range.
  const bool all_placed = CheckWithinFile(file, ranges, findings) &&
                          ranges.size() == file.tensors.size();
  std::erase_if(ranges, [](const Range& range) { return range.empty(); });
  CheckOverlaps(ranges, findings);
  if (all_placed) {
    CheckUnaccounted(file, ranges, findings);
    CheckContiguous(file, findings);
  }
  budget.Refund(memory);
  return absl::OkStatus();
}

std::optional<uint64_t> GgufByteLength(const GgufTensorInfo& tensor) {
  if (!CountsFit(tensor) || !HasWholeBlocks(tensor)) return std::nullopt;
  return ByteLength(tensor.dtype, Product(tensor.dimensions).Saturated());
}

absl::Status GgufReadability(const GgufHeader& header,
                             const GgufTensorInfo& tensor) {
  if (tensor.dtype == DType::kUnknown) {
    const std::string_view retired = RetiredGgmlName(tensor.type_id);
    return Fault(rules::kUnsupportedDType,
                 absl::StrCat("unsupported type ", tensor.type_id,
                              retired.empty()
                                  ? ", from a fork or a newer ggml"
                                  : absl::StrCat(", which was ggml's ", retired,
                                                 " and may be a fork's own"),
                              "; its size is unchecked"),
                 PlaceOf(tensor));
  }
  if (header.big_endian && Info(tensor.dtype).kind == DTypeKind::kQuantized) {
    return Fault(rules::kGgufBigEndianBlocks,
                 absl::StrCat("big-endian ", Name(tensor.dtype),
                              " blocks are not supported"),
                 PlaceOf(tensor));
  }
  return absl::OkStatus();
}

}  // namespace tensorgate
