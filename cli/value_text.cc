#include "cli/value_text.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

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

}  // namespace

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

}  // namespace tensorgate::cli
