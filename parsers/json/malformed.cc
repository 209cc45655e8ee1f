#include "parsers/json/malformed.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/safetensors.h"
#include "tensorgate/text.h"

namespace tensorgate {

absl::Status MalformedJson(const Cursor& in, std::string_view expected) {
  const std::string found = in.at_end()
                                ? "the end, as if the text were truncated"
                                : Quote(AsText(in.PeekRest()), 12);
  return Fault(
      rules::kJsonSyntax,
      absl::StrCat("malformed JSON: expected ", expected, ", found ", found),
      {in.offset()});
}

}  // namespace tensorgate
