#include <algorithm>
#include <array>
#include <deque>
#include <map>

#include "absl/strings/str_cat.h"
#include "cli/inspection.h"
#include "cli/structure.h"
#include "cli/terminal.h"
#include "cli/value_text.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

constexpr size_t kShortText = 100;
// A longer name pushes only its own row out of line.
constexpr size_t kWidestColumn = 72;

// The first columns are text and the rest, from kTextColumns on, numbers.
template <size_t kColumns, size_t kTextColumns>
class Table {
 public:
  using Row = std::array<std::string_view, kColumns>;
  explicit Table(const Row& heading) { Add(heading); }

  void Add(const Row& row) {
    for (size_t i = 0; i < kColumns; ++i) {
      const size_t columns = Columns(row[i]);
      widths_[i] = std::max(widths_[i], std::min(columns, kWidestColumn));
      cells_.push_back({row[i].size(), columns});
      text_ += row[i];
    }
  }

  void Print() const {
    if (cells_.size() == kColumns) return;
    const Terminal& out = Terminal::Out();
    out.PrintLine();
    std::string line;
    std::string_view text = text_;
    for (auto cell = cells_.begin(); cell != cells_.end(); line.clear()) {
      const bool is_heading = cell == cells_.begin();
      for (size_t i = 0; i < kColumns; ++i, ++cell) {
        const size_t padding = widths_[i] - std::min(widths_[i], cell->columns);
        line.append((i > 0 ? 2 : 0) + (i >= kTextColumns ? padding : 0), ' ');
        line += text.substr(0, cell->bytes);
        text.remove_prefix(cell->bytes);
        if (i < kTextColumns && i + 1 < kColumns) line.append(padding, ' ');
      }
      if (is_heading) line = out.Styled(Style::kBold, line);
      out.Print(line += '\n');
    }
  }

 private:
  struct Cell {
    size_t bytes;
    size_t columns;
  };
  // The cells lie end to end: a string for each would double the time.
  std::string text_;
  std::deque<Cell> cells_;
  std::array<size_t, kColumns> widths_ = {};
};

struct Total {
  uint64_t tensors = 0;
  uint64_t elements = 0;
  uint64_t bytes = 0;

  void Add(const Tensor& tensor) {
    ++tensors;
    elements = SaturatedSum(elements, tensor.num_elements());
    bytes = SaturatedSum(bytes, tensor.byte_length());
  }
  void AddRow(std::string_view label, Table<4, 1>& table) const {
    table.Add(
        {label, Count(tensors, ""), Count(elements, ""), HumanBytes(bytes)});
  }
};

// On a terminal, what is left of a line after the keys, quotes and dots.
size_t RoomForValues(const Value::Map& metadata) {
  if (!Terminal::Out().interactive()) return kShortText;
  constexpr size_t kPunctuation = 7;
  constexpr size_t kLeast = 24;
  size_t taken = 0;
  for (const auto& [key, value] : metadata)
    taken = std::max(taken, key.size() + kPunctuation);
  return std::max(Terminal::Out().width(), taken + kLeast) - taken;
}

}  // namespace

void PrintListing(const Inspection& inspection) {
  const auto& [model, report, shown, metadata, full] = inspection;
  const Terminal& out = Terminal::Out();
  const size_t room = full ? SIZE_MAX : RoomForValues(metadata);
  Table<2, 2> values({"metadata", "value"});
  for (const auto& [key, value] : metadata)
    values.Add({KeyText(key, full), ValueText(value, room)});
  Table<4, 3> tensors({"tensor", "dtype", "shape", "size"});
  std::map<DType, Total> by_dtype;
  Total all;
  // In a model with many tensors, most are like the one before them.
  const Tensor* previous = nullptr;
  std::string shape;
  std::string size;
  for (const Tensor& tensor : shown) {
    if (previous == nullptr || previous->dtype() != tensor.dtype() ||
        !std::ranges::equal(previous->shape(), tensor.shape())) {
      shape = ShapeText(tensor.shape());
      size = HumanBytes(tensor.byte_length());
    }
    previous = &tensor;
    tensors.Add(
        {Escape(tensor.name()), Name(tensor.dtype()), shape,
         tensor.readable().ok() ? std::string_view(size) : "unreadable"});
    by_dtype[tensor.dtype()].Add(tensor);
    all.Add(tensor);
  }
  Table<4, 1> totals({"dtype", "tensors", "parameters", "size"});
  for (const auto& [dtype, total] : by_dtype) total.AddRow(Name(dtype), totals);
  if (by_dtype.size() > 1) all.AddRow("total", totals);
  out.PrintLine(absl::StrCat(
      out.Styled(Style::kBold, Escape(model.path())), ": ", model.format(),
      ", ", Count(all.tensors, "tensor"), ", ", HumanBytes(all.bytes)));
  values.Print();
  tensors.Print();
  totals.Print();
}

}  // namespace tensorgate::cli
