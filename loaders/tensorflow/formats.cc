#include "loaders/tensorflow/formats.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "base/cursor.h"
#include "base/rules/common.h"
#include "base/rules/torch.h"
#include "loaders/archive.h"
#include "loaders/magics.h"
#include "loaders/members.h"

namespace tensorgate {
namespace {

// Moves past a protobuf field's tag and length, and gives the length's first
// byte.
std::optional<uint8_t> EnterField(Cursor& in, char tag) {
  if (!in.Consume(tag)) return std::nullopt;
  const int first = in.Peek();
  if (in.TakeWhile([](uint8_t byte) { return byte >= 0x80; }).size() > 9 ||
      !in.Skip(1, "a length").ok())
    return std::nullopt;
  return first;
}

// Schema version 1, then a meta graph that opens with its info or its graph.
bool IsSavedModel(Cursor in) {
  return in.Consume("\x08\x01") && EnterField(in, '\x12') &&
         (EnterField(in, '\x0A') || EnterField(in, '\x12'));
}

// A node with a name and then an operator's.
bool IsGraphDef(Cursor in) {
  const auto read_name = [&in](char tag) {
    const uint8_t length = EnterField(in, tag).value_or(0);
    const std::string_view name = in.ReadString(length, "a name").value_or("");
    return length < 0x80 && std::ranges::all_of(name, absl::ascii_isgraph)
               ? name
               : "";
  };
  if (!EnterField(in, '\x0A') || read_name('\x0A').empty()) return false;
  const std::string_view operation = read_name('\x12');
  return !operation.empty() && absl::ascii_isupper(operation.front()) &&
         std::ranges::all_of(operation, absl::ascii_isalnum);
}

// A checkpoint's index is a sorted table, and its data files are raw numbers.
Match MatchTensorFlow(const Probe& probe) {
  constexpr std::string_view kTableFooter = "\x57\xFB\x80\x8B\x24\x75\x47\xDB";
  const uint64_t size = probe.source.size();
  const bool is_index =
      size > kTableFooter.size() &&
      HasAt(probe.source, size - kTableFooter.size(), kTableFooter);
  return is_index || IsSavedModel(Cursor(probe.head)) ||
                 IsGraphDef(Cursor(probe.head))
             ? Match::kYes
             : Match::kIfNamedSo;
}

absl::Status Refuse(LoadContext&, const Input&) {
  return Fault(rules::kUnsupportedFormat,
               "tensorgate does not read TensorFlow graphs and checkpoints; a "
               "graph can read and write files");
}

}  // namespace

constexpr Format kTensorFlowFormat = {
    .name = "tensorflow",
    .extensions =
        "saved_model.pb saved_model.pbtxt .data-00000-of-00001 "
        ".data-00000-of-00002 .data-00001-of-00002",
    .match = MatchTensorFlow,
    .load = Refuse,
    .is_read_by_name = true};

}  // namespace tensorgate
