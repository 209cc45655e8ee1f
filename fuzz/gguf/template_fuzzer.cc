// Oracle: the lexer ends within one token a byte, and what the lint finds does
// not depend on literal text or comments before the template.
#include <optional>
#include <string>

#include "fuzz/oracle.h"
#include "parsers/gguf/jinja.h"
#include "validators/chat_template.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using tensorgate::FindPythonInternals;
  const std::string_view jinja = tensorgate::AsText({data, size});
  tensorgate::JinjaLexer lexer(jinja);
  for (size_t tokens = 0; lexer.Next(); ++tokens) FUZZ_CHECK(tokens < size);
  const std::string introduced = absl::StrCat(
      "__class__ {# {{ x.__mro__ }} #}{% raw %}{{ x.__doc__ }}{% endraw %} ",
      jinja);
  FUZZ_CHECK(FindPythonInternals(jinja) == FindPythonInternals(introduced));
  FUZZ_CHECK(FindPythonInternals(absl::StrCat("{{ x.__class__ }}", jinja)) ==
             "__class__");
  return 0;
}
