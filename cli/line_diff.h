#ifndef TENSORGATE_CLI_LINE_DIFF_H_
#define TENSORGATE_CLI_LINE_DIFF_H_

#include <cstddef>
#include <string_view>
#include <vector>

namespace tensorgate::cli {

struct DiffLine {
  // ' ' for a line of both texts, '-' for one of the first, '+' of the second.
  char mark;
  // With its line end, if it has one.
  std::string_view text;
};

// Turns `a` into `b`. The changes are the fewest possible, unless finding those
// would take more than `steps_left`, which is lowered by what it takes.
std::vector<DiffLine> DiffLines(std::string_view a, std::string_view b,
                                size_t& steps_left);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_LINE_DIFF_H_
