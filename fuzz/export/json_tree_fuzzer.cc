// Oracle: a tree that is written out parses to the same tree, and each node's
// offset is where its value starts.
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/str_format.h"
#include "base/slice.h"
#include "fuzz/oracle.h"
#include "parsers/json/json_tree.h"

namespace tensorgate::fuzz {
namespace {

using Kind = JsonNode::Kind;

void WriteString(std::string_view text, std::string& out) {
  out += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\' || static_cast<uint8_t>(c) < ' ') {
      absl::StrAppendFormat(&out, "\\u%04x", static_cast<int>(c));
    } else {
      out += c;
    }
  }
  out += '"';
}

void Write(const JsonNode& node, std::string_view source, std::string& out) {
  const size_t start = out.size();
  const bool is_object = node.kind == Kind::kObject;
  if (is_object || node.kind == Kind::kArray) {
    out += is_object ? '{' : '[';
    for (const JsonNode& item : node.items) {
      if (&item != &node.items.front()) out += ',';
      if (is_object) {
        WriteString(item.key, out);
        out += ':';
      }
      Write(item, source, out);
    }
    out += is_object ? '}' : ']';
  } else if (node.kind == Kind::kString) {
    WriteString(node.text, out);
  } else {
    out += node.text;
  }
  FUZZ_CHECK(ByteAt(source, node.offset) == ByteAt(out, start));
}

absl::StatusOr<std::string> Rewritten(std::string_view text,
                                      const Limits& limits) {
  Arena arena;
  Budget budget(limits);
  const absl::StatusOr<JsonNode> tree =
      ParseJsonTree(Cursor(AsBytes(text)), arena, budget);
  if (!tree.ok()) return tree.status();
  std::string out;
  Write(*tree, text, out);
  return out;
}

void Run(std::string_view text) {
  const absl::StatusOr<std::string> once = Rewritten(text, kLimits);
  CheckNotInternal(once.status());
  if (once.ok()) FUZZ_CHECK(Rewritten(*once, Limits()) == once);
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Run(tensorgate::AsText({data, size}));
  return 0;
}
