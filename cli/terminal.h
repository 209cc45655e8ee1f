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

  // Also a dumb one, which is not interactive.
  bool is_terminal() const { return is_terminal_; }
  bool interactive() const { return interactive_; }
  // 80 by 24 unless the terminal says otherwise.
  size_t width() const { return width_; }
  size_t height() const { return height_; }

  std::string Styled(Style style, std::string_view text) const;
  void Print(std::string_view text) const;
  void PrintLine(std::string_view line = "") const;
  // On a terminal, breaks the line at spaces and indents what follows. Returns
  // the number of lines.
  size_t PrintWrapped(std::string_view line, size_t indent) const;

 private:
  explicit Terminal(std::FILE* stream);

  std::FILE* stream_;
  bool is_terminal_;
  bool interactive_;
  bool colour_;
  size_t width_ = 80;
  size_t height_ = 24;
};

// The columns that `text` takes; its colour codes take none.
size_t Columns(std::string_view text);

// `text` with spaces after it or before it, to fill `columns`.
std::string PadRight(std::string_view text, size_t columns);
std::string PadLeft(std::string_view text, size_t columns);

// Cuts UTF-8 without colour codes to `columns`, with an ellipsis for the rest.
std::string CutEnd(std::string_view text, size_t columns);
std::string CutMiddle(std::string_view text, size_t columns);

// Breaks at spaces into lines of at most `width`, all but the first indented.
std::string Wrap(std::string_view text, size_t width, size_t indent);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_TERMINAL_H_
