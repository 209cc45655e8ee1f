// The three messages that TensorFlow keeps in files use the same field numbers
// for different things:
//
//                 field 1                  field 2
//   SavedModel    a version, as a number   meta graphs
//   MetaGraphDef  its MetaInfoDef          the graph
//   GraphDef      nodes                    the library
//
// The StartsLike tests recognize an ordinary file under any name. The outline
// serves a file that is named so that TensorFlow will be handed it, and must
// not miss one whose fields are in an unusual order or form.
#include "parsers/tensorflow/detect.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/cursor.h"
#include "base/record_reader.h"
#include "base/slice.h"
#include "parsers/protobuf/wire.h"

namespace tensorgate::tensorflow {
namespace {

using protobuf::FieldHead;
using protobuf::WireType;

// Moves past a field's tag and length, and gives the length.
std::optional<uint64_t> EnterField(Cursor& in, char tag) {
  if (!in.Consume(tag)) return std::nullopt;
  const absl::StatusOr<uint64_t> length = protobuf::ReadVarint(in);
  return length.ok() ? std::optional(*length) : std::nullopt;
}

std::string_view ReadText(Cursor& in, char tag) {
  const std::string_view text =
      in.ReadString(EnterField(in, tag).value_or(0), "a name").value_or("");
  return std::ranges::all_of(text, absl::ascii_isgraph) ? text : "";
}

bool IsOperatorName(std::string_view name) {
  return !name.empty() && absl::ascii_isupper(name.front()) &&
         std::ranges::all_of(name, absl::ascii_isalnum);
}

// Schema version 1, then a meta graph that opens with its info or its graph.
bool IsSavedModel(Cursor in) {
  return in.Consume("\x08\x01") && EnterField(in, '\x12') &&
         (EnterField(in, '\x0A') || EnterField(in, '\x12'));
}

// A MetaInfoDef, whose list of operators starts with an operator's name.
bool IsMetaGraph(Cursor in) {
  if (!EnterField(in, '\x0A')) return false;
  ReadText(in, '\x0A');
  return EnterField(in, '\x12') && EnterField(in, '\x0A') &&
         IsOperatorName(ReadText(in, '\x0A'));
}

// A node with a name and then an operator's.
bool IsGraphDef(Cursor in) {
  return EnterField(in, '\x0A') && !ReadText(in, '\x0A').empty() &&
         IsOperatorName(ReadText(in, '\x12'));
}

// Some parsers drop the high bits of a tag or a length that ours refuses.
absl::StatusOr<FieldHead> ReadAnyHead(Cursor& in) {
  ASSIGN_OR_RETURN(const uint64_t tag, protobuf::ReadVarint(in));
  FieldHead head{.number = static_cast<uint32_t>(tag) >> 3,
                 .wire = static_cast<WireType>(tag & 7)};
  ASSIGN_OR_RETURN(head.value, protobuf::ReadValue(in, head.wire));
  head.value = static_cast<uint32_t>(head.value);
  return head;
}

// Visits the fields in [begin, end) that have a length and lie in no group,
// until one is malformed. The last may be cut short.
void ForEachBody(
    const Source& source, uint64_t begin, uint64_t end,
    absl::FunctionRef<void(uint32_t number, uint64_t begin, uint64_t end)>
        visit) {
  Budget budget{Limits()};
  RecordReader in(source, begin, end, budget);
  int64_t open_groups = 0;
  while (in.remaining() > 0 && open_groups >= 0) {
    const absl::StatusOr<FieldHead> head = in.Next(ReadAnyHead);
    if (!head.ok() || head->number == 0 || head->wire > WireType::kFixed32)
      return;
    open_groups += (head->wire == WireType::kStartGroup) -
                   (head->wire == WireType::kEndGroup);
    const uint64_t length = std::min(head->body_bytes(), in.remaining());
    if (length > 0 && open_groups == 0)
      visit(head->number, in.offset(), in.offset() + length);
    if (!in.Skip(length, "a field").ok()) return;
  }
}

// Python takes four control characters for white space, and some beyond ASCII.
bool MayBeBlank(uint8_t byte) {
  return absl::ascii_isspace(byte) || (byte >= 0x1C && byte <= 0x1F) ||
         byte >= 0x80;
}

void SkipBlanks(Cursor& in) {
  do {
    in.TakeWhile(MayBeBlank);
  } while (in.Peek() == '#' &&
           !in.TakeWhile([](uint8_t byte) { return byte != '\n'; }).empty());
}

}  // namespace

bool StartsLikeGraph(ByteSpan head) {
  const Cursor in(head);
  return IsSavedModel(in) || IsMetaGraph(in) || IsGraphDef(in);
}

// An empty key, whose value has the number of shards and then version 1.
bool StartsLikeIndex(ByteSpan head) {
  return AsText(head).starts_with(std::string_view("\0\0", 2)) &&
         ByteAt(head, 3) == '\x08' &&
         absl::StrContains(Prefix(AsText(head), 16), "\x1A\x02\x08\x01");
}

bool StartsLikeTextGraph(std::string_view head, bool is_whole) {
  constexpr std::string_view kFirstFields[] = {"saved_model_schema_version",
                                               "meta_graphs",
                                               "meta_info_def",
                                               "graph_def",
                                               "saver_def",
                                               "collection_def",
                                               "signature_def",
                                               "asset_file_def",
                                               "object_graph_def",
                                               "library",
                                               "versions"};
  Cursor in(AsBytes(head));
  SkipBlanks(in);
  const std::string_view word = in.TakeWhile(
      [](uint8_t byte) { return absl::ascii_isalpha(byte) || byte == '_'; });
  // MediaPipe's graphs start with a node too, which has a calculator.
  if (word == "node") return !absl::StrContains(head, "calculator");
  return (in.at_end() && !is_whole) ||
         std::ranges::count(kFirstFields, word) > 0;
}

Outline ReadOutline(const Source& source) {
  Outline outline;
  uint64_t count = 0;
  uint64_t first_begin = 0;
  uint64_t first_end = 0;
  ForEachBody(source, 0, source.size(),
              [&](uint32_t number, uint64_t begin, uint64_t end) {
                outline.has_graph |= number == 2;
                outline.has_onnx_graph |= number == 7;
                if (number != 1 || count++ > 0) return;
                first_begin = begin;
                first_end = end;
              });
  // TensorFlow imports no graph in which a node lacks a name or an operator.
  bool has_name = false;
  std::optional<uint64_t> operator_offset;
  ForEachBody(source, first_begin, first_end,
              [&](uint32_t number, uint64_t begin, uint64_t /*end*/) {
                has_name |= number == 1;
                if (number == 2) operator_offset = begin;
              });
  if (!operator_offset) return outline;
  // A list of operators starts with a tag, which no operator's name does.
  uint8_t first = 0;
  outline.has_meta_info = count == 1 &&
                          source.ReadAt(*operator_offset, {&first, 1}).ok() &&
                          first == '\x0A';
  outline.has_nodes = has_name && !outline.has_meta_info;
  return outline;
}

}  // namespace tensorgate::tensorflow
