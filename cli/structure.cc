#include "cli/structure.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tensorgate/structure.h"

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

// "7", "[0-29]" or "[0,2-4]", for rising numbers.
std::string RangesText(std::span<const uint64_t> numbers) {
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

struct Member {
  std::vector<uint64_t> numbers;
  const Tensor* tensor;
};

void Merge(const TensorGroup& from, TensorGroup& into) {
  if (into.first == nullptr) into.first = from.first;
  into.count += from.count;
  into.elements = SaturatedSum(into.elements, from.elements);
  for (const auto& [dtype, bytes] : from.bytes_by_dtype)
    into.bytes_by_dtype[dtype] =
        SaturatedSum(into.bytes_by_dtype[dtype], bytes);
}

// Folds sorted members that agree in the numbers before `position`, and names
// each group from the text before that position on. Two numbers share a range
// only for what follows both, so no name promises a tensor that is not there.
std::vector<TensorGroup> Fold(std::span<const std::string_view> texts,
                              std::span<const Member> members,
                              size_t position) {
  if (position + 1 == texts.size()) {
    const Tensor& tensor = *members.front().tensor;
    return {{.name = std::string(texts.back()),
             .first = &tensor,
             .count = 1,
             .elements = tensor.num_elements(),
             .bytes_by_dtype = {{tensor.dtype(), tensor.byte_length()}}}};
  }
  std::map<std::string, std::pair<std::vector<uint64_t>, TensorGroup>> by_rest;
  while (!members.empty()) {
    const uint64_t number = members.front().numbers[position];
    size_t count = 1;
    while (count < members.size() && members[count].numbers[position] == number)
      ++count;
    for (const TensorGroup& rest :
         Fold(texts, members.first(count), position + 1)) {
      auto& [numbers, group] = by_rest[rest.name];
      numbers.push_back(number);
      Merge(rest, group);
    }
    members = members.subspan(count);
  }
  std::vector<TensorGroup> groups;
  for (auto& [rest, folded] : by_rest) {
    groups.push_back(std::move(folded.second));
    groups.back().name =
        absl::StrCat(texts[position], RangesText(folded.first), rest);
  }
  return groups;
}

// Takes a run of digits off the front, and gives it without leading zeros.
std::string_view TakeNumber(std::string_view& text) {
  const std::string_view digits =
      text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

bool PrecedesWithNumbers(std::string_view a, std::string_view b) {
  while (!a.empty() && !b.empty()) {
    if (absl::ascii_isdigit(a[0]) && absl::ascii_isdigit(b[0])) {
      const std::string_view x = TakeNumber(a);
      const std::string_view y = TakeNumber(b);
      if (x != y) return std::pair(x.size(), x) < std::pair(y.size(), y);
    } else if (a[0] != b[0]) {
      return a < b;
    } else {
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return a.size() < b.size();
}

}  // namespace

uint64_t TensorGroup::bytes() const {
  uint64_t sum = 0;
  for (const auto& [dtype, bytes] : bytes_by_dtype)
    sum = SaturatedSum(sum, bytes);
  return sum;
}

std::string TensorGroup::DTypes() const {
  return absl::StrJoin(bytes_by_dtype, "+", [](std::string* out, auto entry) {
    *out += Name(entry.first);
  });
}

std::vector<TensorGroup> FoldRepeatedLayers(std::span<const Tensor> tensors) {
  struct Kind {
    std::vector<std::string_view> texts;
    std::vector<uint64_t> shape;
    bool is_tied;
    bool is_readable;
    auto operator<=>(const Kind&) const = default;
  };
  const std::vector<size_t> firsts = FindTiedTensors(tensors);
  std::map<Kind, std::vector<Member>> by_kind;
  for (size_t i = 0; i < tensors.size(); ++i) {
    const Tensor& tensor = tensors[i];
    SplitName name = Split(tensor.name());
    by_kind[{std::move(name.texts),
             {tensor.shape().begin(), tensor.shape().end()},
             firsts[i] != i,
             tensor.readable().ok()}]
        .push_back({std::move(name.numbers), &tensor});
  }
  std::vector<TensorGroup> groups;
  for (auto& [kind, members] : by_kind) {
    std::ranges::sort(members, {}, &Member::numbers);
    for (TensorGroup& group : Fold(kind.texts, members, 0)) {
      if (kind.is_tied) {
        group.is_tied = true;
        group.elements = 0;
        for (auto& [dtype, bytes] : group.bytes_by_dtype) bytes = 0;
      }
      groups.push_back(std::move(group));
    }
  }
  std::ranges::stable_sort(groups, PrecedesWithNumbers, [](const auto& group) {
    return group.first->name();
  });
  return groups;
}

}  // namespace tensorgate::cli
