#include "cli/json_printer.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "cli/terminal.h"
#include "tensorgate/sink.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

constexpr int kIndent = 2;

// Puts `line_break` for each newline, of which JSON's strings have none.
class IndentingSink final : public Sink {
 public:
  explicit IndentingSink(std::string_view line_break)
      : line_break_(line_break) {}

  absl::Status Write(ByteSpan bytes) override {
    Terminal::Out().Print(
        absl::StrReplaceAll(AsText(bytes), {{"\n", line_break_}}));
    return absl::OkStatus();
  }

 private:
  std::string_view line_break_;
};

void Print(const Value& value, int indent, std::string_view line_break) {
  IndentingSink sink(line_break);
  // The program asks standard output for errors when it ends.
  WriteJson(value, sink, indent).IgnoreError();
}

}  // namespace

std::string JsonPrinter::LineBreak() const {
  return "\n" + std::string(kIndent * closers_.size(), ' ');
}

void JsonPrinter::BeginValue(std::string_view key) {
  if (closers_.empty()) return;
  std::string text = absl::StrCat(is_empty_ ? "" : ",", LineBreak());
  if (!key.empty()) absl::StrAppend(&text, ToJson(key), ": ");
  Terminal::Out().Print(text);
  is_empty_ = false;
}

void JsonPrinter::Open(std::string_view key, char opener, char closer) {
  BeginValue(key);
  Terminal::Out().Print({&opener, 1});
  closers_ += closer;
  is_empty_ = true;
}

void JsonPrinter::Close() {
  const char closer = closers_.back();
  closers_.pop_back();
  Terminal::Out().Print((is_empty_ ? "" : LineBreak()) + closer +
                        (closers_.empty() ? "\n" : ""));
  is_empty_ = false;
}

void JsonPrinter::Put(std::string_view key, const Value& value) {
  BeginValue(key);
  Print(value, kIndent, LineBreak());
}

void JsonPrinter::Put(const Value::Map& members) {
  for (const auto& [key, value] : members) Put(key, value);
}

void PrintJson(const Value& value) { Print(value, 0, "\n"); }

std::string PathText(std::string_view path) {
  return IsUtf8(path) ? std::string(path) : Escape(path);
}

void AddPath(std::string_view key, std::string_view path, Value::Map& json) {
  json.emplace_back(key, PathText(path));
  if (!IsUtf8(path))
    json.emplace_back(absl::StrCat(key, "_hex"), absl::BytesToHexString(path));
}

}  // namespace tensorgate::cli
