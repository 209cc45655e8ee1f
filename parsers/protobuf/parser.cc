// Parses a protobuf message into a tree of Fields, guided by a schema.
//
// A message is a run of fields. Each starts with a varint tag, `number << 3 |
// wire type`, and the wire type says what follows:
//
//   0  a varint       2  a varint length and that many bytes
//   1  eight bytes    3  fields up to a tag of type 4 (a group)
//   5  four bytes
//
// One message has many encodings: fields may come in any order or more than
// once, and repeated numbers may be packed or tagged one by one. We resolve
// them as protobuf does, or a loader would see other values than we checked.
//
// Bulk values are counted and left in the file, so memory use follows the size
// of the graph and not that of the weights.
#include "parsers/protobuf/parser.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/parallel.h"
#include "base/record_reader.h"
#include "base/rules/common.h"
#include "base/rules/onnx.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "tensorgate/text.h"

namespace tensorgate::protobuf {
namespace {

// Any thread's stack has room for this.
constexpr uint64_t kShallowTree = 64;

// The message or packed field that is being read.
struct Scope {
  std::string_view name;
  uint64_t end;
  uint64_t depth;
};

absl::Status Overrun(std::string_view what, const Scope& scope,
                     uint64_t offset) {
  return Fault(rules::kProtobufSyntax,
               absl::StrCat(what, " runs past the end of the ", scope.name,
                            " around it"),
               {offset});
}

[[gnu::cold, gnu::noinline]] absl::Status LongBody(const FieldHead& head,
                                                   const FieldSpec& spec,
                                                   uint64_t room,
                                                   const Scope& scope,
                                                   uint64_t offset) {
  const std::string what =
      absl::StrCat("field ", head.number, " (", spec.name, ")");
  return scope.depth == 0 ? Truncated(what, head.value - room, {offset})
                          : Overrun(what, scope, offset);
}

class Parser {
 public:
  Parser(RecordReader& in, Budget& budget, uint64_t deepest, ParsedMessage& out)
      : in_(in), budget_(budget), deepest_(deepest), out_(out) {}

  absl::Status ParseRoot(const FieldSpec& root) {
    out_.document.ExpectSourceOf(in_.remaining());
    ASSIGN_OR_RETURN(Field * message, out_.document.New(root, budget_));
    message->end = in_.remaining();
    out_.root = message;
    return ParseMessage(*message, 0);
  }

 private:
  absl::Status ParseMessage(Field& message, uint64_t depth) {
    if (depth > out_.depth) RETURN_IF_ERROR(Enter(depth, in_.offset()));
    const uint64_t end = message.end;
    while (in_.offset() < end) {
      const uint64_t length = end - in_.offset();
      const ByteSpan window = in_.Window().PeekRest();
      if (length <= window.size()) {
        RETURN_IF_ERROR(ParseInWindow(message, Prefix(window, length), depth));
        return SkipTo(end);
      }
      RETURN_IF_ERROR(ParseField(message, depth));
    }
    return absl::OkStatus();
  }

  // A shortcut for a message whose `rest` is all in the window. It takes the
  // usual fields by itself and lets `in_` lag behind, and hands any other to
  // ParseField(). That keeps the window unless it fails, since a refill means
  // reading past the end of the message.
  absl::Status ParseInWindow(Field& message, ByteSpan rest, uint64_t depth) {
    const MessageSpec& type = *message.spec->message;
    const uint64_t end = message.end;
    while (!rest.empty()) {
      Document::Appender appender(out_.document, message);
      FieldHead head;
      for (ByteSpan next; const size_t length = ReadShortFieldHead(rest, head);
           rest = next) {
        if (head.body_bytes() > rest.size() - length) break;
        const ByteSpan body =
            Prefix(DropPrefix(rest, length), head.body_bytes());
        next = DropPrefix(rest, length + body.size());
        const ShortTag tag = type.short_tags[head.number];
        if (rest[0] != tag.plain) {
          if (!tag.is_known && CountAnotherUnknown(message)) continue;
          break;
        }
        const FieldSpec& spec = type.fields[tag.position];
        Field* const field = appender.Append(spec);
        if (field == nullptr) break;
        field->offset = end - rest.size();
        field->end = end - next.size();
        if (spec.type == Type::kMessage) {
          if (depth >= out_.depth)
            RETURN_IF_ERROR(Enter(depth + 1, field->offset + length));
          RETURN_IF_ERROR(ParseInWindow(*field, body, depth + 1));
        } else if (head.wire == WireType::kLength) {
          RETURN_IF_ERROR(out_.document.SetText(*field, AsText(body), budget_));
        } else {
          field->value = spec.Narrow(head.value);
        }
      }
      if (rest.empty()) break;
      RETURN_IF_ERROR(SkipTo(end - rest.size()));
      RETURN_IF_ERROR(ParseField(message, depth));
      rest = Suffix(rest, end - in_.offset());
    }
    return absl::OkStatus();
  }

  // False for the first unknown field, and where they are listed.
  bool CountAnotherUnknown(Field& message) {
    if (out_.unknown_fields.count == 0 || lists_unknown()) return false;
    ++out_.unknown_fields.count;
    return message.has_unknown_fields = true;
  }

  bool lists_unknown() const { return out_.root->spec->is(kListsUnknown); }

  // The rest is not inlined, because the parser recurses and its stack frames
  // must stay small.

  [[gnu::noinline]] absl::Status SkipTo(uint64_t offset) {
    return in_.Skip(offset - in_.offset(), "a field");
  }

  [[gnu::noinline]] absl::Status ParseField(Field& message, uint64_t depth) {
    const MessageSpec& type = *message.spec->message;
    const Scope scope{type.name, message.end, depth};
    const uint64_t offset = in_.offset();
    FieldHead head;
    RETURN_IF_ERROR(NextHead(scope, head));
    const FieldSpec* spec = type.Find(head.number);
    if (spec == nullptr || !spec->Accepts(head)) spec = &kUnknownFields;
    RETURN_IF_ERROR(CheckBody(head, *spec, scope, offset));
    if (spec->type != Type::kMessage)
      return ParseLeaf(message, *spec, head, scope, offset);
    ASSIGN_OR_RETURN(Field * child,
                     Add(message, *spec, offset, in_.offset() + head.value));
    return ParseMessage(*child, depth + 1);
  }

  [[gnu::noinline]] absl::Status Enter(uint64_t depth, uint64_t offset) {
    if (depth <= out_.depth) return absl::OkStatus();
    out_.depth = depth;
    RETURN_IF_ERROR(budget_.Check(&Limits::max_depth, depth,
                                  "the nesting depth", {offset}));
    if (depth <= deepest_) return absl::OkStatus();
    return Fault(rules::kOverLimit,
                 absl::StrCat("messages nest more than ", deepest_,
                              " deep, which no limit can allow"),
                 {offset});
  }

  // Calls `read`, which must stay inside `scope`. Only the outermost message
  // can be truncated: an inner one is known to fit in the file, so running out
  // of bytes there is a syntax error.
  template <typename Read>
  std::invoke_result_t<Read, Cursor&> NextWithin(const Scope& scope,
                                                 Read read) {
    return in_.Next([&](Cursor& in) {
      const uint64_t offset = in.offset();
      auto result = read(in);
      if (result.ok() ? in.offset() > scope.end
                      : scope.depth > 0 &&
                            RuleOf(result.status()) == &rules::kTruncated) {
        result = Overrun("a number", scope, offset);
      }
      return result;
    });
  }

  [[gnu::always_inline]] absl::Status NextHead(const Scope& scope,
                                               FieldHead& head) {
    Cursor in = in_.Window();
    const size_t length = ReadShortFieldHead(
        Prefix(in.PeekRest(), scope.end - in.offset()), head);
    if (length == 0) return NextLongHead(scope, head);
    RETURN_IF_ERROR(in.Skip(length, "a field"));
    in_.MoveTo(in);
    return absl::OkStatus();
  }

  [[gnu::noinline]] absl::Status NextLongHead(const Scope& scope,
                                              FieldHead& head) {
    RETURN_IF_ERROR(in_.RefillIfEmpty());
    ASSIGN_OR_RETURN(
        head, NextWithin(scope, [](Cursor& in) { return ReadFieldHead(in); }));
    return absl::OkStatus();
  }

  absl::Status CheckBody(const FieldHead& head, const FieldSpec& spec,
                         const Scope& scope, uint64_t offset) const {
    const uint64_t room = scope.end - in_.offset();
    if (head.body_bytes() <= room) [[likely]]
      return absl::OkStatus();
    return LongBody(head, spec, room, scope, offset);
  }

  absl::StatusOr<Field*> Add(Field& message, const FieldSpec& spec,
                             uint64_t offset, uint64_t end,
                             uint64_t value = 0) {
    ASSIGN_OR_RETURN(Field * field, out_.document.Add(message, spec, budget_));
    field->offset = offset;
    field->end = end;
    field->value = value;
    return field;
  }

  [[gnu::noinline]] absl::Status ParseLeaf(Field& message,
                                           const FieldSpec& spec,
                                           const FieldHead& head,
                                           const Scope& scope,
                                           uint64_t offset) {
    if (spec.type == Type::kUnknown)
      return ParseUnknown(message, head, scope, offset);
    if (spec.is(kPayload)) return ParsePayload(message, spec, head, offset);
    if (head.wire != WireType::kLength) {
      return Add(message, spec, offset, in_.offset(), spec.Narrow(head.value))
          .status();
    }
    if (spec.wire() != WireType::kLength) {
      return ParsePacked(
          message, spec,
          {spec.name, in_.offset() + head.value, scope.depth + 1});
    }
    ASSIGN_OR_RETURN(const std::string_view text, in_.Next([&](Cursor& in) {
      return in.ReadString(head.value, spec.name);
    }));
    ASSIGN_OR_RETURN(Field * field, Add(message, spec, offset, in_.offset()));
    return out_.document.SetText(*field, text, budget_);
  }

  [[gnu::noinline]] absl::Status ParsePacked(Field& message,
                                             const FieldSpec& spec,
                                             const Scope& scope) {
    while (in_.offset() < scope.end) {
      const uint64_t offset = in_.offset();
      ASSIGN_OR_RETURN(const uint64_t bits, NextWithin(scope, [&](Cursor& in) {
                         return ReadValue(in, spec.wire());
                       }));
      RETURN_IF_ERROR(
          Add(message, spec, offset, in_.offset(), spec.Narrow(bits)).status());
    }
    return absl::OkStatus();
  }

  [[gnu::noinline]] absl::Status ParsePayload(Field& message,
                                              const FieldSpec& spec,
                                              const FieldHead& head,
                                              uint64_t offset) {
    if (head.wire == spec.wire() && spec.is(kRepeated)) {
      RETURN_IF_ERROR(in_.Skip(head.body_bytes(), spec.name));
      return AddTagged(message, spec, offset);
    }
    const auto head_bytes = static_cast<uint8_t>(in_.offset() - offset);
    ASSIGN_OR_RETURN(const uint64_t count, spec.wire() == WireType::kVarint
                                               ? CountVarints(spec, head.value)
                                               : CountFixed(spec, head.value));
    ASSIGN_OR_RETURN(Field * field,
                     Add(message, spec, offset, in_.offset(), count));
    field->head_bytes = head_bytes;
    return absl::OkStatus();
  }

  // Adjacent tagged values share one Field, because a tree ensemble has
  // millions of them.
  absl::Status AddTagged(Field& message, const FieldSpec& spec,
                         uint64_t offset) {
    Field* last = Document::Last(message, spec);
    if (last == nullptr || last->end != offset || last->head_bytes != 0) {
      return Add(message, spec, offset, in_.offset(), 1).status();
    }
    last->end = in_.offset();
    ++last->value;
    return absl::OkStatus();
  }

  absl::StatusOr<uint64_t> CountFixed(const FieldSpec& spec, uint64_t length) {
    uint64_t width = 1;
    if (spec.type == Type::kFloat) width = 4;
    if (spec.type == Type::kDouble) width = 8;
    if (length % width != 0) {
      return Fault(rules::kProtobufSyntax,
                   absl::StrCat(spec.name, " has ", Count(length, "byte"),
                                ", not a multiple of ", width),
                   {in_.offset()});
    }
    RETURN_IF_ERROR(in_.Skip(length, spec.name));
    return length / width;
  }

  // Counts packed varints without decoding them: each has exactly one byte
  // whose top bit is clear.
  absl::StatusOr<uint64_t> CountVarints(const FieldSpec& spec,
                                        uint64_t length) {
    constexpr uint64_t kChunkBytes = 16 << 10;
    const uint64_t offset = in_.offset();
    uint64_t count = 0;
    uint64_t unfinished = 0;  // Bytes of the number that is being read.
    uint64_t longest = 0;
    while (length > 0) {
      const uint64_t size = std::min(length, kChunkBytes);
      ASSIGN_OR_RETURN(const ByteSpan chunk, in_.Next([&](Cursor& in) {
        return in.ReadBytes(size, spec.name);
      }));
      for (const uint8_t byte : chunk) {
        const uint64_t continues = byte >> 7;
        count += 1 - continues;
        unfinished = (unfinished + 1) & -continues;
        longest = std::max(longest, unfinished);
      }
      length -= size;
    }
    if (unfinished == 0 && longest < kMaxVarintBytes) return count;
    return Fault(
        rules::kProtobufSyntax,
        absl::StrCat(
            spec.name,
            " holds a number that is unfinished or longer than 10 bytes"),
        {offset});
  }

  [[gnu::noinline]] absl::Status ParseUnknown(Field& message,
                                              const FieldHead& head,
                                              const Scope& scope,
                                              uint64_t offset) {
    RETURN_IF_ERROR(SkipBody(head, scope, scope.depth, offset));
    auto& unknown = out_.unknown_fields;
    if (unknown.count == 0)
      unknown = {0, offset, head.number, message.spec->message};
    ++unknown.count;
    message.has_unknown_fields = true;
    if (!lists_unknown()) return absl::OkStatus();
    return AddTagged(message, kUnknownFields, offset);
  }

  absl::Status SkipBody(const FieldHead& head, const Scope& scope,
                        uint64_t depth, uint64_t offset) {
    if (head.wire == WireType::kEndGroup) {
      return Fault(
          rules::kProtobufSyntax,
          absl::StrCat("group ", head.number, " ends without having begun"),
          {offset});
    }
    if (head.wire != WireType::kStartGroup)
      return in_.Skip(head.body_bytes(), kUnknownFields.name);
    RETURN_IF_ERROR(Enter(depth + 1, in_.offset()));
    while (true) {
      offset = in_.offset();
      FieldHead inner;
      RETURN_IF_ERROR(NextHead(scope, inner));
      if (inner.wire == WireType::kEndGroup && inner.number == head.number)
        return absl::OkStatus();
      RETURN_IF_ERROR(CheckBody(inner, kUnknownFields, scope, offset));
      RETURN_IF_ERROR(SkipBody(inner, scope, depth + 1, offset));
    }
  }

  RecordReader& in_;
  Budget& budget_;
  const uint64_t deepest_;
  ParsedMessage& out_;
};

// `open` makes a RecordReader at the start of the message.
template <typename Open>
absl::Status ParseFrom(Open open, const FieldSpec& root, Budget& budget,
                       ParsedMessage& out) {
  const auto parse_down_to = [&](uint64_t deepest) {
    RecordReader in = open();
    return Parser(in, budget, deepest, out).ParseRoot(root);
  };
  const uint64_t used = budget.used();
  absl::Status status = parse_down_to(kShallowTree);
  // Few files are deep, so only those pay for a thread and a second start.
  if (out.depth <= kShallowTree) return status;
  return WithStackFor(kDeepestTree, [&] {
    out = {};
    budget.Refund(budget.used() - used);
    return parse_down_to(kDeepestTree);
  });
}

}  // namespace

absl::Status WithStackFor(uint64_t depth,
                          absl::FunctionRef<absl::Status()> walk) {
  if (depth <= kShallowTree) return walk();
  absl::Status status;
  if (RunOnLargeStack([&] { status = walk(); })) return status;
  return Fault(rules::kOutOfMemory,
               "cannot start the thread that deeply nested messages need");
}

absl::Status Parse(const Source& source, const FieldSpec& root, Budget& budget,
                   ParsedMessage& out) {
  return ParseFrom(
      [&] { return RecordReader(source, 0, source.size(), budget); }, root,
      budget, out);
}

absl::Status Parse(ByteSpan bytes, const FieldSpec& root, Budget& budget,
                   ParsedMessage& out) {
  RETURN_IF_ERROR(ChargeWork(bytes.size()));
  return ParseFrom([&] { return RecordReader(bytes, budget); }, root, budget,
                   out);
}

}  // namespace tensorgate::protobuf
