#include "validators/containment.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/fault.h"
#include "base/opened_file.h"
#include "base/rules/common.h"
#include "base/slice.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// Empty if the path is harmless.
std::string_view Objection(std::string_view path) {
  if (path.starts_with('/'))
    return "is absolute; name the file relative to the model's folder";
  if (absl::StrContains(path, '\0')) return "holds a NUL byte";
  if (absl::StrContains(path, '\\'))
    return "holds a backslash, which separates folders on Windows";
  if (path.size() >= 2 && absl::ascii_isalpha(path[0]) && path[1] == ':') {
    return "starts with a drive letter, which is absolute on Windows";
  }
  for (const std::string_view step : absl::StrSplit(path, '/')) {
    if (step == "..")
      return "has a \"..\" step, which can leave the model's folder";
    if (step.starts_with('.') && step != ".") return "has a hidden step";
  }
  return "";
}

bool IsAbsolute(std::string_view name) {
  // "w:0" is how TensorFlow names a weight, so a drive needs its slash.
  if (name.size() > 2 && absl::ascii_isalpha(name[0]) && name[1] == ':')
    name = DropPrefix(name, 2);
  return name.starts_with('/') || name.starts_with('\\');
}

bool HasParentStep(std::string_view name) {
  if (!absl::StrContains(name, "..")) return false;
  return absl::c_linear_search(absl::StrSplit(name, absl::ByAnyChar("/\\")),
                               "..");
}

}  // namespace

absl::Status CheckRelativePath(std::string_view path) {
  const std::string_view objection = Objection(path);
  if (objection.empty()) return absl::OkStatus();
  return Fault(rules::kUnsafePath,
               absl::StrCat("the path ", Quote(path), " ", objection));
}

absl::Status CheckLinkTarget(std::string_view target,
                             std::span<const std::string> allowed,
                             std::optional<std::string_view> named_as) {
  if (std::ranges::any_of(allowed, [target](const std::string& folder) {
        return IsBeneath(target, folder);
      }))
    return absl::OkStatus();
  if (named_as) {
    return Fault(
        rules::kLinkEscapes,
        absl::StrCat("a symbolic link leads ", Quote(*named_as),
                     " out of the model's folder, to ", Quote(target)));
  }
  return Fault(rules::kLinkEscapes,
               absl::StrCat("this symbolic link leads out of the folder, to ",
                            Quote(target), "; if you made it, pass --root"));
}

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
