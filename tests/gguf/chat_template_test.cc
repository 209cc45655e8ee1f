#include "validators/chat_template.h"

#include <optional>
#include <string>
#include <string_view>

#include "gtest/gtest.h"

namespace tensorgate {
namespace {

TEST(ChatTemplateTest, FindsPythonInternals) {
  const struct {
    std::string_view name;
    std::string_view jinja;
    std::string_view want;
  } cases[] = {
      {"attribute", "{{ messages.__class__ }}", "__class__"},
      {"in a statement", "{%- set g = cycler . __init__ -%}", "__init__"},
      {"an unlisted special name", "{{ x.__doc__ }}", "__doc__"},
      {"a mangled name", "{{ self._TemplateReference__context }}",
       "_TemplateReference__context"},
      {"a frame", "{{ (x | map('upper')).gi_frame }}", "gi_frame"},
      {"subscript", R"({{ x["__globals__"] }})", "__globals__"},
      {"the constructor by subscript", "{{ x['__init__'] }}", "__init__"},
      {"attr filter", "{{ x | attr('__mro__') }}", "__mro__"},
      {"format string", "{{ '{0.__dict__}'.format(x) }}", "__dict__"},
      {"hex escapes", R"({{ x['\x5f\x5fclass\x5F\x5F'] }})", "__class__"},
      {"octal and Unicode escapes", R"({{ x['\137\u005fclass\U0000005f_'] }})",
       "__class__"},
      {"named escapes",
       R"({{ x['\N{low line}_\N{LATIN SMALL LETTER C}lass__'] }})",
       "__class__"},
      {"a continued line", "{{ x['__cl\\\nass__'] }}", "__class__"},
      {"joined strings", "{{ x['_' ~ '_cl' + 'as' 's__'] }}", "__class__"},
      {"computed attr", "{{ x|attr(a ~ b) }}", "attr() of a computed name"},
      {"attr of a filtered string", "{{ x|attr('ssalc'|reverse) }}",
       "attr() of a computed name"},
      {"indexed helper", "{{ lipsum[name] }}", "lipsum[...]"},
      {"after nested braces", "{{ {'a': {'b': 1}} and x.__class__ }}",
       "__class__"},
      {"after a closer in a string", "{{ '}}' and x.__class__ }}", "__class__"},
      {"after an escaped quote", R"({{ '\'}}' and x.__doc__ }})", "__doc__"},
      {"after a comment opener in a string",
       "{{ '{#' }}{{ x.__class__ }}{{ '#}' }}", "__class__"},
      {"after a comment opener in a raw block",
       "{%- raw %}{#{% endraw -%}{{ x.__class__ }}#}", "__class__"},
      {"after a raw block with odd spaces",
       "{%\u00A0raw\x1C%}{#{%\u3000endraw%}{{ x.__class__ }}#}", "__class__"},
      {"unfinished tag", "{{ x.__class__", "__class__"},
  };
  for (const auto& c : cases)
    EXPECT_EQ(FindPythonInternals(c.jinja).value_or(""), c.want) << c.name;
}

TEST(ChatTemplateTest, LeavesOrdinaryTemplatesAlone) {
  for (const std::string_view jinja : {
           "",
           "{",
           "{{ '\\",
           "{% for m in messages %}<|im_start|>{{ m['role'] + '\\n' + "
           "m.content | trim }}{% endfor %}",
           "{{ '<｜begin▁of▁sentence｜>' }}{%- set ns = "
           "namespace(is_first=false) -%}",
           "{{ messages | selectattr('role', 'equalto', 'user') | "
           "map(attribute='content') | list }}",
           "{{ message | attr('content') }}{{ message._private }}{{ "
           "tool.self[0] }}",
           "Explain what __class__ and __globals__ do. {{ prompt }}",
           "{{ 'Edit __init__.py, and test __name__ == \"__main__\".' }}",
           "{{ '<__media__>' }}{% set __index = 0 %}{{ __index }}",
           "{# never use x.__class__ #}",
           "{% raw %}{{ x.__class__ }}{% endraw %}",
       }) {
    EXPECT_EQ(FindPythonInternals(jinja), std::nullopt) << jinja;
  }
}

}  // namespace
}  // namespace tensorgate
