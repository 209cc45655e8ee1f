// A model on one screen:
//
//   model.gguf: gguf, 272 tensors, 134,515,008 parameters, 98.9 MiB
//   general.architecture  "llama"
//   blk.[0-29].ffn_up.weight  Q5_0  1536×576  17.4 MiB  18% ██▏
//
// The tensors get all the lines that they need, and the metadata what is left.
// Text is cut to the terminal's width, and never wrapped.
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/inspection.h"
#include "cli/output.h"
#include "cli/structure.h"
#include "cli/value_text.h"
#include "tensorgate/structure.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

using Lines = std::vector<std::string>;

size_t Less(size_t a, size_t b) { return a - std::min(a, b); }

double Share(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0
                    : static_cast<double>(part) / static_cast<double>(whole);
}

std::string Percent(double share) {
  if (share > 0 && share < 0.005) return "<1%";
  return absl::StrCat(std::lround(100 * share), "%");
}

std::string Bar(double share, size_t columns) {
  constexpr std::string_view kEighths[] = {"",  "▏", "▎", "▍",
                                           "▌", "▋", "▊", "▉"};
  const auto eighths =
      static_cast<size_t>(std::ceil(share * 8 * static_cast<double>(columns)));
  std::string bar;
  for (size_t i = 0; i < eighths / 8; ++i) bar += "█";
  return absl::StrCat(bar, kEighths[eighths % 8]);
}

// Joins items with commas, and starts a line for one that does not fit.
Lines Flow(std::string_view label, std::span<const std::string> items,
           size_t width, size_t most_lines) {
  constexpr size_t kRoomForRest = 18;
  Lines lines = {std::string(label)};
  for (size_t i = 0; i < items.size(); ++i) {
    const bool is_last = i + 1 == items.size();
    const std::string item =
        CutMiddle(items[i], Less(width, 3)) + (is_last ? "" : ",");
    const bool on_last_line = lines.size() == most_lines;
    if (Columns(lines.back()) + 1 + Columns(item) +
            (on_last_line && !is_last ? kRoomForRest : 0) >
        width) {
      if (on_last_line) {
        lines.back() =
            CutEnd(absl::StrCat(lines.back(), " and ",
                                Count(items.size() - i, ""), " more"),
                   width);
        break;
      }
      lines.emplace_back(" ");
    }
    absl::StrAppend(&lines.back(), " ", item);
  }
  return lines;
}

// Sorts by the amounts, the largest first, and describes each.
template <typename Key, typename Describe>
Lines LargestFirst(const std::map<Key, uint64_t>& amounts, Describe describe) {
  std::vector<std::pair<Key, uint64_t>> sorted(amounts.begin(), amounts.end());
  std::ranges::stable_sort(sorted, std::greater(),
                           &std::pair<Key, uint64_t>::second);
  Lines items;
  for (const auto& [key, amount] : sorted)
    items.push_back(describe(key, amount));
  return items;
}

struct Totals {
  explicit Totals(std::span<const TensorGroup> groups) {
    for (const TensorGroup& group : groups) {
      tied += group.is_tied ? group.count : 0;
      elements = SaturatedSum(elements, group.elements);
      bytes = SaturatedSum(bytes, group.bytes());
      for (const auto& [dtype, length] : group.bytes_by_dtype)
        by_dtype[dtype] = SaturatedSum(by_dtype[dtype], length);
    }
  }

  uint64_t tied = 0;
  uint64_t elements = 0;
  uint64_t bytes = 0;
  std::map<DType, uint64_t> by_dtype;
};

Lines Title(const Inspection& inspection, std::string_view path,
            const Totals& totals, size_t width) {
  const size_t shown = inspection.tensors.size();
  const size_t all = inspection.model.tensors().size();
  Lines facts = {
      inspection.model.format(),
      absl::StrCat(
          shown < all ? Count(shown, "") + " of " : "", Count(all, "tensor"),
          totals.tied > 0 ? " (" + Count(totals.tied, "") + " tied)" : ""),
      Count(totals.elements, "parameter"), HumanBytes(totals.bytes)};
  if (totals.by_dtype.size() == 1)
    absl::StrAppend(&facts.back(), " of ", totals.by_dtype.begin()->first);
  const std::string name = CutMiddle(Escape(path), width - 1);
  return Flow(Terminal::Out().Styled(Style::kBold, name) + ":", facts, width,
              SIZE_MAX);
}

struct Row {
  // A row with a heading is indented beneath it.
  std::string heading;
  std::string name;
  std::string dtype;
  std::string shape;
  std::string size;
  double share = 0;
  size_t place = 0;
};

Row RowOf(const TensorGroup& group, const Totals& totals) {
  constexpr size_t kWidestShape = 18;
  const auto shape = group.first->shape();
  Row row{.name = Escape(group.name),
          .shape = shape.empty()
                       ? "scalar"
                       : CutMiddle(absl::StrJoin(shape, "×"), kWidestShape),
          .size = HumanBytes(group.bytes()),
          .share = Share(group.bytes(), totals.bytes)};
  if (totals.by_dtype.size() > 1)
    row.dtype = group.bytes_by_dtype.size() > 2 ? "mixed" : group.DTypes();
  if (group.is_tied) row.size = "tied";
  if (!group.first->readable().ok()) row.size = "unreadable";
  return row;
}

// Moves the start of a name to its heading: up to its first repeated layer, and
// further if the rest is still too long.
void SplitName(size_t room, Row& row) {
  const std::string_view name = row.name;
  const auto step_after = [name](size_t place) {
    return name.find_first_of("./", place) + 1;
  };
  size_t start = step_after(name.find(']'));
  while (Columns(name.substr(start)) + (start > 0 ? 2 : 0) > room &&
         step_after(start) > 0)
    start = step_after(start);
  if (start == 0) return;
  row.heading = name.substr(0, start);
  row.name = absl::StrCat("  ", name.substr(start));
}

// Moves each row up to the first one of its heading.
void GatherUnderHeadings(std::span<Row> rows) {
  std::map<std::string, size_t> first_with;
  for (size_t i = 0; i < rows.size(); ++i) {
    Row& row = rows[i];
    row.place = row.heading.empty()
                    ? i
                    : first_with.try_emplace(row.heading, i).first->second;
  }
  std::ranges::stable_sort(rows, {}, &Row::place);
}

size_t Widest(std::span<const Row> rows, std::string Row::* cell) {
  size_t widest = 0;
  for (const Row& row : rows) widest = std::max(widest, Columns(row.*cell));
  return widest;
}

Lines TensorLines(std::span<const TensorGroup> groups, const Totals& totals,
                  size_t width) {
  constexpr size_t kShortestBar = 5;
  constexpr size_t kLongestBar = 20;
  constexpr size_t kPercent = 5;
  constexpr size_t kShortestName = 12;
  std::vector<Row> rows;
  for (const TensorGroup& group : groups) rows.push_back(RowOf(group, totals));
  const size_t dtype = Widest(rows, &Row::dtype);
  const size_t shape = Widest(rows, &Row::shape) + 2;
  const size_t size = Widest(rows, &Row::size) + 2;
  const size_t fixed = (dtype > 0 ? dtype + 2 : 0) + shape + size + 1;
  const size_t room =
      std::max(Less(width, fixed + kShortestBar), kShortestName);
  if (Widest(rows, &Row::name) > room) {
    for (Row& row : rows) SplitName(room, row);
    GatherUnderHeadings(rows);
  }
  const size_t name = std::min(Widest(rows, &Row::name), room);
  const size_t rest = Less(width, name + fixed);
  const bool has_percent = rest >= 2 * kShortestBar + kPercent;
  const size_t bar = std::min(rest - (has_percent ? kPercent : 0), kLongestBar);

  Lines lines;
  std::string_view heading;
  for (const Row& row : rows) {
    if (row.heading != std::exchange(heading, row.heading) && !heading.empty())
      lines.push_back(CutMiddle(heading, width));
    const std::string line = absl::StrCat(
        PadRight(CutMiddle(row.name, name), name), dtype > 0 ? "  " : "",
        PadRight(row.dtype, dtype), PadLeft(row.shape, shape),
        PadLeft(row.size, size),
        has_percent ? PadLeft(row.share > 0 ? Percent(row.share) : "", kPercent)
                    : "",
        " ", Bar(row.share, bar));
    lines.push_back(CutEnd(absl::StripTrailingAsciiWhitespace(line), width));
  }
  return lines;
}

// What people look for first in a GGUF file's dozens of keys.
bool IsKeyFact(std::string_view key) {
  constexpr std::string_view kEndings[] = {
      "general.architecture", "general.name",      ".context_length",
      ".block_count",         ".embedding_length", ".chat_template"};
  return std::ranges::any_of(
      kEndings, [key](std::string_view end) { return key.ends_with(end); });
}

std::string ShortValue(const Value& value, size_t columns) {
  // A column can take four bytes.
  const size_t bytes = 4 * columns;
  const auto* list = value.get<Value::List>();
  if (list == nullptr || list->omitted == 0)
    return CutEnd(ValueText(value, bytes), columns);
  return CutEnd(
      absl::StrCat(Count(list->items.size() + list->omitted, "item"), ": ",
                   ValueText(Value::List{list->items, 0}, bytes)),
      columns);
}

Lines MetadataLines(const Inspection& inspection, bool has_operators,
                    size_t width, size_t most_lines) {
  std::vector<const Value::Map::value_type*> entries;
  for (const auto& entry : inspection.metadata) {
    if (!has_operators || entry.first != "operators") entries.push_back(&entry);
  }
  size_t hidden = 0;
  if (entries.size() > most_lines) {
    std::ranges::stable_partition(
        entries, [](const auto* entry) { return IsKeyFact(entry->first); });
    hidden = entries.size() - (most_lines - 1);
    entries.resize(most_lines - 1);
  }
  size_t keys = 0;
  for (const auto* entry : entries)
    keys = std::max(keys, std::min(Columns(KeyText(entry->first)), width / 2));
  const Terminal& out = Terminal::Out();
  Lines lines;
  for (const auto* entry : entries) {
    const auto& [key, value] = *entry;
    lines.push_back(absl::StrCat(
        out.Styled(Style::kDim,
                   PadRight(inspection.full ? KeyText(key, true)
                                            : CutMiddle(KeyText(key), keys),
                            keys)),
        "  ",
        inspection.full ? ValueText(value, SIZE_MAX)
                        : ShortValue(value, width - keys - 2)));
  }
  if (hidden > 0) {
    lines.push_back(out.Styled(
        Style::kDim, CutEnd(absl::StrCat(Count(hidden, "more key"),
                                         " (--flat, --match GLOB, --get KEY)"),
                            width)));
  }
  return lines;
}

// A note gets one line. Returns the number of lines.
size_t PrintBriefly(const Finding& finding, bool full) {
  const Terminal& err = Terminal::Err();
  if (finding.severity != Severity::kNote || full || !err.interactive())
    return PrintFinding(err, "", finding, ErrorLabel::kVerdict);
  err.PrintLine(
      err.Styled(Style::kDim, CutEnd("note: " + finding.message, err.width())));
  return 1;
}

void Append(const Lines& from, Lines& to) {
  to.insert(to.end(), from.begin(), from.end());
}

}  // namespace

void PrintOverview(const Inspection& inspection, std::string_view shown_path,
                   bool is_one_of_several) {
  constexpr size_t kFewestKeys = 3;
  constexpr size_t kOperatorLines = 4;
  const Terminal& out = Terminal::Out();
  const size_t width = out.width();
  const std::vector<TensorGroup> groups =
      FoldRepeatedLayers(inspection.tensors);
  const Totals totals(groups);
  // One line is for the prompt that follows.
  size_t used = 1;
  for (const std::string& line : Title(inspection, shown_path, totals, width)) {
    out.PrintLine(line);
    ++used;
  }
  for (const Finding& finding : inspection.report.findings)
    used += PrintBriefly(finding, inspection.full);

  Lines body;
  if (!groups.empty()) body.emplace_back();
  Append(TensorLines(groups, totals, width), body);
  if (totals.by_dtype.size() > 1) {
    const auto describe = [&](DType dtype, uint64_t bytes) {
      return absl::StrCat(dtype, " ", Percent(Share(bytes, totals.bytes)));
    };
    Append(Flow(out.Styled(Style::kDim, "by size:"),
                LargestFirst(totals.by_dtype, describe), width, 2),
           body);
  }
  const std::map<std::string, uint64_t> operators =
      CountOperators(inspection.model);
  if (!operators.empty()) {
    const auto describe = [](const std::string& name, uint64_t uses) {
      return absl::StrCat(KeyText(name), " ", Count(uses, ""));
    };
    Append(Flow(out.Styled(Style::kDim, "operators:"),
                LargestFirst(operators, describe), width,
                inspection.full ? SIZE_MAX : kOperatorLines),
           body);
  }
  used += body.size();
  const bool is_filtered =
      inspection.tensors.size() < inspection.model.tensors().size();
  size_t keys = is_one_of_several ? 0 : Less(out.height(), used);
  if (inspection.full || is_filtered) keys = SIZE_MAX;
  for (const std::string& line : MetadataLines(
           inspection, !operators.empty(), width, std::max(keys, kFewestKeys)))
    out.PrintLine(line);
  for (const std::string& line : body) out.PrintLine(line);
}

}  // namespace tensorgate::cli
