#include "validators/member_name.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

bool IsAbsolute(std::string_view name) {
  // "w:0" is how TensorFlow names a weight, so a drive needs its slash.
  if (name.size() > 2 && absl::ascii_isalpha(name[0]) && name[1] == ':')
    name.remove_prefix(2);
  return name.starts_with('/') || name.starts_with('\\');
}

bool HasParentStep(std::string_view name) {
  if (!absl::StrContains(name, "..")) return false;
  return absl::c_linear_search(absl::StrSplit(name, absl::ByAnyChar("/\\")),
                               "..");
}

}  // namespace

absl::Status CheckMemberName(std::string_view name, uint64_t offset) {
  if (!IsAbsolute(name) && !HasParentStep(name)) return absl::OkStatus();
  return Fault(rules::kUnsafePath,
               absl::StrCat("member ", Quote(name),
                            " would be unpacked outside the archive's folder"),
               {offset});
}

bool IsSamePath(std::string_view raw, std::string_view unicode) {
  const auto raw_steps = absl::StrSplit(raw, '/');
  const auto unicode_steps = absl::StrSplit(unicode, '/');
  return std::equal(raw_steps.begin(), raw_steps.end(), unicode_steps.begin(),
                    unicode_steps.end(),
                    [](std::string_view raw_step, std::string_view step) {
                      return raw_step == step ||
                             !std::ranges::all_of(step, absl::ascii_isascii);
                    });
}

}  // namespace tensorgate
