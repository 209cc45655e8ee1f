#include "tensorgate/value.h"

#include <charconv>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "base/escape.h"
#include "base/utf8.h"

namespace tensorgate {
namespace {

class JsonWriter {
 public:
  // With a sink, `out` is emptied into it whenever it has grown.
  JsonWriter(int indent, std::string& out, Sink* sink = nullptr)
      : indent_(indent), out_(out), sink_(sink) {}

  // False once the sink has failed.
  bool Flush(size_t least_bytes = kPieceBytes) {
    if (sink_ == nullptr || out_.size() < least_bytes) return status_.ok();
    if (status_.ok()) status_ = sink_->Write(AsBytes(out_));
    out_.clear();
    return status_.ok();
  }
  const absl::Status& status() const { return status_; }

  void operator()(std::monostate) { out_ += "null"; }
  void operator()(bool value) { out_ += value ? "true" : "false"; }
  void operator()(int64_t value) { absl::StrAppend(&out_, value); }
  void operator()(uint64_t value) { absl::StrAppend(&out_, value); }
  void operator()(const std::string& value) {
    out_ += '"';
    for (std::string_view rest = value; !rest.empty() && Flush();) {
      const std::string_view piece = WholeCharacters(rest, kPieceBytes);
      AppendJsonText(piece, JsonEscapes::kPrintable, out_);
      rest.remove_prefix(piece.size());
    }
    out_ += '"';
  }

  void operator()(double value) {
    if (!std::isfinite(value)) {
      out_ += std::isnan(value) ? R"("NaN")"
              : value > 0       ? R"("Infinity")"
                                : R"("-Infinity")";
      return;
    }
    char digits[32];
    const std::string_view text(
        digits, std::to_chars(digits, std::end(digits), value).ptr);
    out_ += text;
    if (text.find_first_of(".e") == std::string_view::npos) out_ += ".0";
  }

  void operator()(const Value::List& list) {
    if (list.omitted == 0) return WriteList(list.items);
    const std::vector<std::string> keys = {"length", "first"};
    WriteItems('{', keys, /*one_line=*/false, '}', [&](const std::string& key) {
      WriteKey(key);
      if (key == "first") return WriteList(list.items);
      (*this)(list.items.size() + list.omitted);
    });
  }

  void operator()(const Value::Map& map) {
    WriteItems('{', map, /*one_line=*/false, '}', [&](const auto& entry) {
      WriteKey(entry.first);
      std::visit(*this, entry.second.data);
    });
  }

 private:
  static constexpr size_t kPieceBytes = 64 << 10;

  void WriteKey(const std::string& key) {
    (*this)(key);
    out_ += indent_ > 0 ? ": " : ":";
  }

  void WriteList(const std::vector<Value>& items) {
    // A list of numbers, such as a shape, reads best on one line.
    const bool one_line = !items.empty() && !items[0].get<Value::Map>() &&
                          !items[0].get<std::string>();
    WriteItems('[', items, one_line, ']',
               [&](const Value& item) { std::visit(*this, item.data); });
  }
  template <typename Items, typename WriteItem>
  void WriteItems(char open, const Items& items, bool one_line, char close,
                  WriteItem write_item) {
    out_ += open;
    ++depth_;
    for (const auto& item : items) {
      if (!Flush()) break;
      if (&item != items.data()) out_ += one_line && indent_ > 0 ? ", " : ",";
      if (!one_line) BreakLine();
      write_item(item);
    }
    --depth_;
    if (!one_line && !items.empty()) BreakLine();
    out_ += close;
  }

  void BreakLine() {
    if (indent_ > 0)
      out_.append("\n").append(static_cast<size_t>(indent_) * depth_, ' ');
  }

  int indent_;
  size_t depth_ = 0;
  std::string& out_;
  Sink* sink_;
  absl::Status status_;
};

}  // namespace

Value::Value() = default;
Value::Value(bool value) : data(value) {}
Value::Value(int64_t value) : data(value) {}
Value::Value(uint64_t value) : data(value) {}
Value::Value(double value) : data(value) {}
Value::Value(const char* value) : data(std::string(value)) {}
Value::Value(std::string_view value) : data(std::string(value)) {}
Value::Value(std::string value) : data(std::move(value)) {}
Value::Value(List value) : data(std::move(value)) {}
Value::Value(Map value) : data(std::move(value)) {}
Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

std::string ToJson(const Value& value, int indent) {
  std::string out;
  std::visit(JsonWriter(indent, out), value.data);
  return out;
}

absl::Status WriteJson(const Value& value, Sink& sink, int indent) {
  std::string piece;
  JsonWriter writer(indent, piece, &sink);
  std::visit(writer, value.data);
  writer.Flush(0);
  return writer.status();
}

std::string ToText(const Value& value) {
  const auto* text = value.get<std::string>();
  return text != nullptr ? *text : ToJson(value);
}

}  // namespace tensorgate
