#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "cli/commands.h"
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
  using Row = std::array<std::string, kColumns>;
  explicit Table(Row heading) { Add(std::move(heading)); }

  void Add(Row row) {
    for (size_t i = 0; i < kColumns; ++i)
      widths_[i] =
          std::max(widths_[i], std::min(Columns(row[i]), kWidestColumn));
    rows_.push_back(std::move(row));
  }

  void Print() const {
    if (rows_.size() == 1) return;
    const Terminal& out = Terminal::Out();
    out.PrintLine();
    for (const Row& row : rows_) {
      std::string line;
      for (size_t i = 0; i < kColumns; ++i) {
        if (i > 0) line += "  ";
        line += i >= kTextColumns  ? PadLeft(row[i], widths_[i])
                : i + 1 < kColumns ? PadRight(row[i], widths_[i])
                                   : row[i];
      }
      out.PrintLine(&row == &rows_.front() ? out.Styled(Style::kBold, line)
                                           : line);
    }
  }

 private:
  std::deque<Row> rows_;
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
  std::array<std::string, 4> Row(std::string_view label) const {
    return {std::string(label), Count(tensors, ""), Count(elements, ""),
            HumanBytes(bytes)};
  }
};

std::string ValueText(const Value& value, size_t max_bytes) {
  if (const auto* text = value.get<std::string>())
    return Quote(*text, max_bytes);
  std::string json = ToJson(value);
  if (json.size() <= max_bytes) return json;
  size_t kept = max_bytes;
  while ((json[kept] & 0xC0) == 0x80) --kept;
  return json.substr(0, kept) + "...";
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
    values.Add({Escape(key), ValueText(value, room)});
  Table<4, 3> tensors({"tensor", "dtype", "shape", "size"});
  std::map<DType, Total> by_dtype;
  Total all;
  for (const Tensor& tensor : model.tensors()) {
    tensors.Add({Escape(tensor.name()), std::string(Name(tensor.dtype())),
                 ShapeText(tensor.shape()),
                 tensor.readable().ok() ? HumanBytes(tensor.byte_length())
                                        : "unreadable"});
    by_dtype[tensor.dtype()].Add(tensor);
    all.Add(tensor);
  }
  Table<4, 1> totals({"dtype", "tensors", "parameters", "size"});
  for (const auto& [dtype, total] : by_dtype)
    totals.Add(total.Row(Name(dtype)));
  if (by_dtype.size() > 1) totals.Add(all.Row("total"));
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
  if (tensor.path() != model.path()) json.emplace_back("file", tensor.path());
  if (const std::optional<uint64_t> offset = tensor.file_offset())
    json.emplace_back("offset", *offset);
  if (!tensor.readable().ok()) json.emplace_back("readable", false);
  return json;
}

// A line for each tensor, so that memory does not grow with their number.
void PrintJson(const Model& model, Value::Map metadata) {
  const Terminal& out = Terminal::Out();
  out.Print(absl::StrCat("{\"schema\":1,\"path\":", ToJson(model.path()),
                         ",\"format\":", ToJson(model.format()),
                         ",\n\"metadata\":", ToJson(std::move(metadata)),
                         ",\n\"tensors\":["));
  std::string_view separator = "\n";
  for (const Tensor& tensor : model.tensors()) {
    out.Print(std::exchange(separator, ",\n"));
    out.Print(ToJson(TensorJson(model, tensor)));
  }
  out.PrintLine("\n]}");
}

}  // namespace

int Run(const InspectArguments& arguments) {
  // Never freed: taking a large model apart would only delay the exit.
  static const auto& model =
      *new auto(OpenAndReport(arguments.path, arguments.open));
  if (!model.ok()) return Fail(model.status());
  Value::Map metadata =
      model->metadata(arguments.full ? Model::kWholeLists : kShortList);
  if (arguments.json) {
    PrintJson(*model, std::move(metadata));
  } else {
    PrintText(*model, metadata, arguments.full);
  }
  return kSuccess;
}

}  // namespace tensorgate::cli
