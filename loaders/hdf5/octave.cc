// Octave saves each value as a group (libinterp/corefcn/ls-hdf5.cc):
//
//   OCTAVE_NEW_FORMAT   an attribute, of any content
//   type                a string such as "matrix", which picks the reader
//   value               a dataset, or a group of further values
//
// The readers of function handles and inline functions evaluate text, and that
// of classes calls their methods. A group without the attribute is a struct.
#include "loaders/hdf5/octave.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/one_of.h"
#include "base/rules/pickle.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"

namespace tensorgate::hdf5 {
namespace {

constexpr std::string_view kMemory = "memory for Octave's values";

// Octave drops the last byte of the stored name, even if it is no NUL. None of
// these names then becomes that of a type that runs code.
bool IsPlainType(std::string_view name) {
  if (absl::ConsumeSuffix(&name, "scalar") ||
      absl::ConsumeSuffix(&name, "matrix")) {
    return IsOneOf(
        name, {"", "complex ", "float ", "float complex ", "bool ", "sparse ",
               "sparse complex ", "sparse bool ", "null_", "int8 ", "int16 ",
               "int32 ", "int64 ", "uint8 ", "uint16 ", "uint32 ", "uint64 "});
  }
  return IsOneOf(name, {"bool", "range", "double_range", "string", "sq_string",
                        "null_string", "null_sq_string", "struct",
                        "scalar struct", "cell"});
}

}  // namespace

absl::Status OctaveValues::Add(const Object& object, size_t index,
                               std::string_view path,
                               std::span<const std::string_view> strings,
                               Budget& budget) {
  if (strings.size() == 1 && IsPlainType(strings.front())) {
    RETURN_IF_ERROR(budget.Charge(4 * sizeof(index), kMemory));
    plain_types_.insert(index);
  }
  if (object.FindAttribute("OCTAVE_NEW_FORMAT") == nullptr)
    return absl::OkStatus();
  RETURN_IF_ERROR(budget.Charge(2 * sizeof(Marked), kMemory));
  ASSIGN_OR_RETURN(path, paths_.Copy(path, budget));
  marked_.push_back({&object, path});
  return absl::OkStatus();
}

void OctaveValues::Check(Findings& findings) const {
  const auto gives_plain_type = [this](const Link& link) {
    return link.name == "type" && link.kind == Link::Kind::kHard &&
           plain_types_.contains(link.object);
  };
  for (const auto& [group, path] : marked_) {
    if (std::ranges::any_of(group->links, gives_plain_type)) continue;
    findings.Add(rules::kOtherReading,
                 absl::StrCat("Octave would load ", Quote(path),
                              " as a value of a type that is not plain data, "
                              "which may run code"),
                 {group->offset});
  }
}

}  // namespace tensorgate::hdf5
