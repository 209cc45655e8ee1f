#include "cli/structure.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace tensorgate::cli {
namespace {

// A name is its texts with one of the numbers between each two.
struct SplitName {
  std::vector<std::string_view> texts;
  std::vector<uint64_t> numbers;
};

SplitName Split(std::string_view name) {
  // More would let a hostile name cost far more memory than its length.
  constexpr size_t kMostNumbers = 8;
  SplitName split;
  const auto* text_start = name.begin();
  for (const std::string_view step :
       absl::StrSplit(name, absl::ByAnyChar("./_"))) {
    uint64_t number = 0;
    if (split.numbers.size() == kMostNumbers) break;
    if (!absl::SimpleAtoi(step, &number) || absl::StrCat(number) != step)
      continue;
    split.texts.emplace_back(text_start, step.begin());
    split.numbers.push_back(number);
    text_start = step.end();
  }
  split.texts.emplace_back(text_start, name.end());
  return split;
}

// "7", "[0-29]" or "[0,2-4]".
std::string RangesText(const std::set<uint64_t>& numbers) {
  if (numbers.size() == 1) return absl::StrCat(*numbers.begin());
  std::vector<std::pair<uint64_t, uint64_t>> ranges;
  for (const uint64_t number : numbers) {
    if (ranges.empty() || ranges.back().second + 1 != number)
      ranges.emplace_back(number, number);
    ranges.back().second = number;
  }
  const auto format = [](std::string* out, const auto& range) {
    absl::StrAppend(out, range.first);
    if (range.second > range.first) absl::StrAppend(out, "-", range.second);
  };
  return absl::StrCat("[", absl::StrJoin(ranges, ",", format), "]");
}

}  // namespace

std::vector<TensorGroup> FoldRepeatedLayers(std::span<const Tensor> tensors) {
  using Key =
      std::tuple<std::vector<std::string_view>, DType, std::vector<uint64_t>>;
  struct Members {
    size_t group;
    std::vector<std::set<uint64_t>> numbers;
  };
  std::map<Key, Members> by_key;
  std::vector<TensorGroup> groups;
  for (const Tensor& tensor : tensors) {
    const SplitName name = Split(tensor.name());
    const auto [found, is_new] =
        by_key.try_emplace(Key(name.texts, tensor.dtype(),
                               {tensor.shape().begin(), tensor.shape().end()}),
                           Members{groups.size()});
    if (is_new) groups.push_back({.first = &tensor});
    Members& members = found->second;
    members.numbers.resize(name.numbers.size());
    for (size_t i = 0; i < name.numbers.size(); ++i)
      members.numbers[i].insert(name.numbers[i]);
    TensorGroup& group = groups[members.group];
    ++group.count;
    group.bytes += std::min(tensor.byte_length(), UINT64_MAX - group.bytes);
  }
  for (const auto& [key, members] : by_key) {
    const std::vector<std::string_view>& texts = std::get<0>(key);
    std::string& name = groups[members.group].name;
    for (size_t i = 0; i < members.numbers.size(); ++i)
      absl::StrAppend(&name, texts[i], RangesText(members.numbers[i]));
    name += texts.back();
  }
  return groups;
}

}  // namespace tensorgate::cli
