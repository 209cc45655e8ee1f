#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "cli/commands.h"
#include "cli/json_printer.h"
#include "cli/output.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

constexpr size_t kShortList = 16;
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
    elements += std::min(tensor.num_elements(), UINT64_MAX - elements);
    bytes += std::min(tensor.byte_length(), UINT64_MAX - bytes);
  }
  void AddRow(std::string_view label, Table<4, 1>& table) const {
    table.Add(
        {label, Count(tensors, ""), Count(elements, ""), HumanBytes(bytes)});
  }
};

// Stops the writer once it has more than it wants.
class PrefixSink final : public Sink {
 public:
  PrefixSink(size_t max_bytes, std::string& out)
      : max_bytes_(max_bytes), out_(out) {}

  absl::Status Write(ByteSpan bytes) override {
    out_ += AsText(bytes);
    return out_.size() <= max_bytes_ ? absl::OkStatus()
                                     : absl::CancelledError();
  }

 private:
  size_t max_bytes_;
  std::string& out_;
};

std::string CutTo(std::string_view utf8, size_t max_bytes) {
  if (utf8.size() <= max_bytes) return std::string(utf8);
  while ((utf8[max_bytes] & 0xC0) == 0x80) --max_bytes;
  return absl::StrCat(utf8.substr(0, max_bytes), "...");
}

std::string ValueText(const Value& value, size_t max_bytes) {
  if (const auto* text = value.get<std::string>())
    return Quote(*text, max_bytes);
  std::string json;
  PrefixSink sink(max_bytes, json);
  WriteJson(value, sink).IgnoreError();
  return CutTo(json, max_bytes);
}

std::string KeyText(std::string_view key, bool full) {
  constexpr size_t kShortKey = 1024;
  return full ? Escape(key)
              : CutTo(Escape(key.substr(0, 2 * kShortKey)), kShortKey);
}

bool IsShortened(const Value& value) {
  if (const auto* list = value.get<Value::List>())
    return list->omitted > 0 || std::ranges::any_of(list->items, IsShortened);
  const auto* map = value.get<Value::Map>();
  return map != nullptr && std::ranges::any_of(*map, IsShortened,
                                               &Value::Map::value_type::second);
}

void WarnOfShortenedLists(const Model& model, const Value::Map& metadata) {
  const auto cut = std::ranges::find_if(metadata, IsShortened,
                                        &Value::Map::value_type::second);
  if (cut == metadata.end()) return;
  PrintFinding(
      Terminal::Err(), Escape(model.path()) + ": ",
      {.rule = FindRule("metadata-shortened"),
       .severity = Severity::kWarning,
       .message = absl::StrCat("the metadata ", Quote(cut->first),
                               " has a list that is too large to show whole")});
}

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

void PrintText(const Model& model, const Value::Map& metadata, bool full) {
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
  for (const Tensor& tensor : model.tensors()) {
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

Value TensorJson(const Model& model, const Tensor& tensor) {
  Value::Map json;
  json.reserve(6);
  json.emplace_back("name", tensor.name());
  json.emplace_back("dtype", Name(tensor.dtype()));
  json.emplace_back(
      "shape", Value::List{{tensor.shape().begin(), tensor.shape().end()}});
  json.emplace_back("bytes", tensor.byte_length());
  if (tensor.path() != model.path()) AddPath("file", tensor.path(), json);
  if (const std::optional<uint64_t> offset = tensor.file_offset())
    json.emplace_back("offset", *offset);
  if (!tensor.readable().ok()) json.emplace_back("readable", false);
  return json;
}

// A line for each tensor, so that memory does not grow with their number.
void PrintModelJson(const Model& model, Value::Map metadata) {
  const Terminal& out = Terminal::Out();
  Value::Map head = {{"schema", int64_t{1}}};
  AddPath("path", model.path(), head);
  head.emplace_back("format", model.format());
  out.Print(
      absl::StrCat(absl::StripSuffix(ToJson(head), "}"), ",\n\"metadata\":"));
  PrintJson(std::move(metadata));
  out.Print(",\n\"tensors\":[");
  std::string_view separator = "\n";
  for (const Tensor& tensor : model.tensors()) {
    out.Print(std::exchange(separator, ",\n"));
    out.Print(ToJson(TensorJson(model, tensor)));
  }
  out.PrintLine("\n]}");
}

}  // namespace

int Run(const InspectArguments& arguments, const Inputs& inputs) {
  // Never freed: taking a large model apart would only delay the exit.
  static const auto& model =
      *new auto(inputs.OpenAndReport(arguments.path, arguments.open));
  if (!model.ok()) return Fail(model.status());
  Value::Map metadata =
      model->metadata(arguments.full ? Model::kWholeLists : kShortList);
  if (arguments.full) WarnOfShortenedLists(*model, metadata);
  if (arguments.json) {
    PrintModelJson(*model, std::move(metadata));
  } else {
    PrintText(*model, metadata, arguments.full);
  }
  return kSuccess;
}

}  // namespace tensorgate::cli
