#include "base/cursor.h"

#include <string>

#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

constexpr std::string_view kNeededKey = "tensorgate/needed";

}  // namespace

absl::StatusOr<std::string_view> Cursor::ReadUntil(char delimiter,
                                                   std::string_view what) {
  const std::string_view rest = AsText(PeekRest());
  const size_t length = rest.find(delimiter);
  if (length == std::string_view::npos) return Shortfall(rest.size() + 1, what);
  Take(length + 1);
  return rest.substr(0, length);
}

absl::Status Cursor::CheckCount(uint64_t count, uint64_t min_item_bytes,
                                std::string_view what) const {
  if ((CheckedU64(count) * min_item_bytes).AtMost(remaining()))
    return absl::OkStatus();
  return Fault(rules::kTruncated,
               absl::StrCat("truncated: ", what, " is ", count,
                            ", more than fits in the ",
                            Count(remaining(), "byte"), " left"),
               {offset()});
}

absl::Status Cursor::Shortfall(uint64_t length, std::string_view what) const {
  if (length > remaining())
    return Truncated(what, length - remaining(), {offset()});
  // Internal, because only a parser that was run without a RecordReader leaks
  // it.
  absl::Status status =
      absl::InternalError(absl::StrCat("need more input for ", what));
  status.SetPayload(kNeededKey,
                    absl::Cord(absl::AlphaNum(offset() + length).Piece()));
  return status;
}

std::optional<uint64_t> NeededOffset(const absl::Status& status) {
  const std::optional<absl::Cord> payload = status.GetPayload(kNeededKey);
  uint64_t offset = 0;
  if (!payload || !absl::SimpleAtoi(std::string(*payload), &offset))
    return std::nullopt;
  return offset;
}

}  // namespace tensorgate
