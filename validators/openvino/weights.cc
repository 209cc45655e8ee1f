// Checks the .bin file of an IR, which is bare data in the ranges that the XML
// gives. Equal constants share a range, so ranges may overlap.
//
// A constant of strings is packed with little-endian 32-bit signed numbers:
//
//   [count] [count + 1 offsets into the text] [text]
#include "validators/openvino/weights.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/cursor.h"
#include "base/record_reader.h"
#include "base/rules/common.h"
#include "base/rules/openvino.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"
#include "validators/download.h"

namespace tensorgate::openvino {
namespace {

// OpenVINO would take the text of a Git LFS pointer for weights. The other
// marks of a failed download, such as zeros, may well be data.
absl::Status CheckNotPointer(const Source& weights) {
  std::array<uint8_t, 64> buffer;
  ASSIGN_OR_RETURN(const ByteSpan head, weights.ReadUpTo(0, buffer));
  const absl::Status download = CheckNotFailedDownload(head, weights.size());
  return RuleOf(download) == &rules::kLfsPointer ? download : absl::OkStatus();
}

// OpenVINO points each constant into a mapping of the file.
absl::Status CheckInside(const Constant& constant, uint64_t file_size) {
  const uint64_t end = constant.offset + constant.size;
  if (end <= file_size) return absl::OkStatus();
  return Truncated("its data", end - file_size);
}

// OpenVINO makes as many strings as the table says, and then indexes them by
// the shape. Older releases also follow the offsets unchecked.
absl::Status CheckStrings(const Constant& constant, const Source& weights,
                          Budget& budget) {
  const CheckedU64 table = (CheckedU64(constant.elements) + 2) * 4;
  if (!table.AtMost(constant.size)) {
    return Fault(
        rules::kOpenVinoStrings,
        absl::StrCat("the offsets of ", Count(constant.elements, "string"),
                     " do not fit in ", Count(constant.size, "byte")));
  }
  const uint64_t text_bytes = constant.size - table.Saturated();
  RecordReader reader(weights, constant.offset,
                      constant.offset + table.Saturated(), budget);
  const auto number = [](Cursor& in) { return in.Read<int32_t>("a number"); };
  ASSIGN_OR_RETURN(const int32_t count, reader.Next(number));
  if (std::cmp_not_equal(count, constant.elements)) {
    return Fault(rules::kOpenVinoStrings,
                 absl::StrCat("expected ", Count(constant.elements, "string"),
                              ", found ", count));
  }
  for (int32_t previous = 0; reader.remaining() > 0;) {
    const uint64_t at = reader.offset();
    ASSIGN_OR_RETURN(const int32_t offset, reader.Next(number));
    if (offset < previous || std::cmp_greater(offset, text_bytes)) {
      return Fault(
          rules::kOpenVinoStrings,
          absl::StrCat("a string's offset is ", offset, ", and not between ",
                       previous, " and ", text_bytes),
          {at});
    }
    previous = offset;
  }
  return absl::OkStatus();
}

// Bytes that no constant claims suggest that the two files do not belong
// together, which OpenVINO cannot notice.
absl::Status ReportGaps(std::span<const Constant> constants, uint64_t file_size,
                        Budget& budget, Findings& findings) {
  // Writers align each constant, and leave less than this before it.
  constexpr uint64_t kLargestAlignment = 64;
  using Range = std::pair<uint64_t, uint64_t>;
  const Budget::Loan loan(budget);
  RETURN_IF_ERROR(budget.Charge((constants.size() + 1) * sizeof(Range),
                                "memory for constants"));
  std::vector<Range> ranges;
  ranges.reserve(constants.size() + 1);
  for (const Constant& constant : constants)
    ranges.emplace_back(constant.offset, constant.offset + constant.size);
  ranges.emplace_back(file_size, file_size);
  std::ranges::sort(ranges);
  uint64_t covered = 0;
  for (const auto& [begin, end] : ranges) {
    if (begin >= covered + kLargestAlignment) {
      findings.Add(rules::kUnaccountedBytes,
                   absl::StrCat("no constant accounts for ",
                                Count(begin - covered, "byte")),
                   {covered});
    }
    covered = std::max(covered, end);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ValidateWeights(std::span<const Constant> constants,
                             const Source& weights, Budget& budget,
                             Findings& findings) {
  RETURN_IF_ERROR(CheckNotPointer(weights));
  for (const Constant& constant : constants) {
    absl::Status valid = CheckInside(constant, weights.size());
    if (valid.ok() && constant.type != nullptr &&
        constant.type->packing == Packing::kStrings)
      valid = CheckStrings(constant, weights, budget);
    if (!valid.ok()) return At(valid, {constant.offset, constant.name});
  }
  return ReportGaps(constants, weights.size(), budget, findings);
}

}  // namespace tensorgate::openvino
