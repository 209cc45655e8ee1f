#ifndef TENSORGATE_CLI_TERMINAL_H_
#define TENSORGATE_CLI_TERMINAL_H_

#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>

namespace tensorgate::cli {

enum class Style { kBold, kDim, kGreen, kYellow, kRed };

// An output stream, with colour and wrapping only if it is a terminal.
class Terminal {
 public:
  static const Terminal& Out();
  static const Terminal& Err();

  bool interactive() const { return interactive_; }
  // 80 unless the terminal says otherwise.
  size_t width() const { return width_; }

  std::string Styled(Style style, std::string_view text) const;
  void Print(std::string_view text) const;
  void PrintLine(std::string_view line = "") const;
  // On a terminal, breaks the line at spaces and indents what follows.
  void PrintWrapped(std::string_view line, size_t indent) const;

 private:
  explicit Terminal(std::FILE* stream);

  std::FILE* stream_;
  bool interactive_;
  bool colour_;
  size_t width_ = 80;
};

// The columns that `text` takes; its colour codes take none.
size_t Columns(std::string_view text);

// `text` with spaces after it or before it, to fill `columns`.
std::string PadRight(std::string_view text, size_t columns);
std::string PadLeft(std::string_view text, size_t columns);

// Breaks at spaces into lines of at most `width`, all but the first indented.
std::string Wrap(std::string_view text, size_t width, size_t indent);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_TERMINAL_H_
