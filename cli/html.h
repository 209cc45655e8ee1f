#ifndef TENSORGATE_CLI_HTML_H_
#define TENSORGATE_CLI_HTML_H_

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

namespace tensorgate::cli {

// A piece of a page. Markup can come only from a literal, and any other string
// must go through one of the functions that escape it.
class Html {
 public:
  Html() = default;
  template <size_t kSize>
  Html(const char (&markup)[kSize])  // NOLINT(google-explicit-constructor)
      : markup_(markup, kSize - 1) {}

  static Html Join(std::initializer_list<Html> pieces);
  // For text that is safe to print, such as a finding's message.
  static Html Text(std::string_view printable);
  // For a name from a file. It reads left to right whatever its script.
  static Html Name(std::string_view raw);
  // For a program from a file. Lines, tabs and backslashes stay as they are,
  // and a character that would hide or move text is shown as a marked escape.
  static Html Listing(std::string_view raw);

  Html& operator+=(const Html& more);
  const std::string& markup() const { return markup_; }

 private:
  std::string markup_;
};

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_HTML_H_
