#include "cli/suggestion.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

// How many letters to add, drop, replace or swap with their neighbours.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      size_t& least = cost[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      least = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                        cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        least = std::min(least, cost[i - 2][j - 2] + 1);
    }
  }
  return cost.back().back();
}

}  // namespace

std::string Suggestion(std::string_view typed,
                       std::span<const std::string> choices) {
  // The choices may come from a file, so their length must not set the cost.
  constexpr size_t kLongest = 64;
  constexpr size_t kMostEdits = 2;
  const std::string lower = absl::AsciiStrToLower(typed);
  const std::string* best = nullptr;
  size_t least = std::min(kMostEdits, typed.size() / 2) + 1;
  for (const std::string& choice : choices) {
    if (choice.size() > kLongest) continue;
    const bool is_part = lower.size() > 2 && (choice.starts_with(lower) ||
                                              choice.ends_with("." + lower));
    if (!is_part && (lower.size() > choice.size() + kMostEdits ||
                     choice.size() > lower.size() + kMostEdits))
      continue;
    const size_t distance = is_part ? 1 : EditDistance(lower, choice);
    if (distance < least) {
      least = distance;
      best = &choice;
    }
  }
  return best == nullptr ? ""
                         : absl::StrCat("; did you mean ", Quote(*best), "?");
}

}  // namespace tensorgate::cli
