#include "cli/line_diff.h"

#include <algorithm>
#include <cstdint>
#include <span>

namespace tensorgate::cli {
namespace {

using Lines = std::span<const std::string_view>;

// Many chat templates are one long line, which is cut after each statement.
std::vector<std::string_view> Split(std::string_view text) {
  constexpr size_t kLongLine = 200;
  const bool is_one_line =
      text.size() > kLongLine && text.find('\n') >= text.size() - 1;
  const std::string_view end = is_one_line ? "%}" : "\n";
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(
        text.substr(0, std::min(text.find(end), text.size()) + end.size()));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

void Add(char mark, Lines lines, std::vector<DiffLine>& diff) {
  for (const std::string_view line : lines) diff.push_back({mark, line});
}

// By the longest common subsequence of each pair of tails.
void AddFewestChanges(Lines a, Lines b, std::vector<DiffLine>& diff) {
  std::vector common(a.size() + 1, std::vector<uint32_t>(b.size() + 1));
  for (size_t i = a.size(); i-- > 0;) {
    for (size_t j = b.size(); j-- > 0;) {
      common[i][j] = a[i] == b[j]
                         ? common[i + 1][j + 1] + 1
                         : std::max(common[i + 1][j], common[i][j + 1]);
    }
  }
  size_t i = 0;
  size_t j = 0;
  while (i < a.size() && j < b.size()) {
    if (a[i] == b[j]) {
      diff.push_back({' ', a[i++]});
      ++j;
    } else if (common[i + 1][j] >= common[i][j + 1]) {
      diff.push_back({'-', a[i++]});
    } else {
      diff.push_back({'+', b[j++]});
    }
  }
  Add('-', a.subspan(i), diff);
  Add('+', b.subspan(j), diff);
}

// Comparing a line costs a step for each 64 bytes.
size_t Steps(Lines lines) {
  size_t steps = 1;
  for (const std::string_view line : lines) steps += 1 + line.size() / 64;
  return steps;
}

}  // namespace

std::vector<DiffLine> DiffLines(std::string_view a, std::string_view b,
                                size_t& steps_left) {
  const std::vector<std::string_view> all_a = Split(a);
  const std::vector<std::string_view> all_b = Split(b);
  const auto head = std::ranges::mismatch(all_a, all_b);
  Lines rest_a(head.in1, all_a.end());
  Lines rest_b(head.in2, all_b.end());
  const size_t tail = std::mismatch(rest_a.rbegin(), rest_a.rend(),
                                    rest_b.rbegin(), rest_b.rend())
                          .first -
                      rest_a.rbegin();
  rest_a = rest_a.first(rest_a.size() - tail);
  rest_b = rest_b.first(rest_b.size() - tail);

  std::vector<DiffLine> diff;
  Add(' ', {all_a.begin(), head.in1}, diff);
  if (Steps(rest_a) <= steps_left / Steps(rest_b)) {
    steps_left -= Steps(rest_a) * Steps(rest_b);
    AddFewestChanges(rest_a, rest_b, diff);
  } else {
    Add('-', rest_a, diff);
    Add('+', rest_b, diff);
  }
  Add(' ', Lines(all_a).last(tail), diff);
  return diff;
}

}  // namespace tensorgate::cli
