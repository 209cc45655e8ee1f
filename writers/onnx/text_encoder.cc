#include "writers/onnx/text_encoder.h"

#include <algorithm>
#include <array>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/escape.h"
#include "base/fault.h"
#include "base/record_reader.h"
#include "base/rules/onnx.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "parsers/protobuf/number_reader.h"
#include "tensorgate/text.h"

namespace tensorgate::onnx {
namespace {

using protobuf::Field;
using protobuf::FieldSpec;
using protobuf::Type;

absl::Status CheckMessage(const EditedModel& model, const Field& message) {
  for (const Field& field : model.FieldsOf(message)) {
    const std::string_view owner = message.spec->message->name;
    if (field.spec->type == Type::kMessage)
      RETURN_IF_ERROR(CheckMessage(model, field));
    if (field.spec->type == Type::kUnknown) {
      return Fault(rules::kOnnxUnknownField,
                   absl::StrCat("a ", owner,
                                " has an unknown field, which text and JSON "
                                "cannot carry; save as protobuf"),
                   {field.offset});
    }
    if (field.spec->type == Type::kString && !IsUtf8(field.text())) {
      return Fault(rules::kOnnxIrregular,
                   absl::StrCat("the ", field.spec->name, " of a ", owner,
                                " is not UTF-8, which text and JSON cannot "
                                "carry; save as protobuf"),
                   {field.offset});
    }
  }
  return absl::OkStatus();
}

std::string CamelCase(std::string_view name) {
  std::string camel;
  bool starts_word = false;
  for (const char letter : name) {
    if (letter != '_')
      camel += starts_word ? absl::ascii_toupper(letter) : letter;
    starts_word = letter == '_';
  }
  return camel;
}

// Writes the fields of one message, a value to a line.
class MessageWriter {
 public:
  MessageWriter(const EditedModel& model, Syntax syntax, Sink& sink,
                size_t depth)
      : model_(model), syntax_(syntax), sink_(sink), depth_(depth) {}

  absl::Status Write(const Field& message) {
    for (const Field& field : model_.FieldsOf(message))
      RETURN_IF_ERROR(WriteField(field));
    return InJsonArray() ? Put("]") : absl::OkStatus();
  }

 private:
  bool json() const { return syntax_ == Syntax::kJson; }
  bool InJsonArray() const {
    return json() && current_ != nullptr && current_->is(protobuf::kRepeated);
  }
  absl::Status Put(std::string_view text) { return sink_.Write(AsBytes(text)); }

  // Capped, or the output of a deep model would be quadratic.
  std::string Indent() const {
    return std::string(2 * std::min<size_t>(depth_, 32), ' ');
  }

  // All that comes between the last value and the next, which is one of `spec`.
  absl::Status BeginValue(const FieldSpec& spec) {
    std::string text;
    if (!json()) {
      const bool first_line = depth_ == 0 && current_ == nullptr;
      text = absl::StrCat(first_line ? "" : "\n", Indent(), spec.name,
                          spec.type == Type::kMessage ? " " : ": ");
    } else if (current_ == &spec) {
      text = ", ";
    } else {
      text = absl::StrCat(InJsonArray() ? "]" : "",
                          current_ != nullptr ? ",\n" : "\n", Indent(), "\"",
                          CamelCase(spec.name),
                          "\": ", spec.is(protobuf::kRepeated) ? "[" : "");
    }
    current_ = &spec;
    return Put(text);
  }

  absl::Status WriteField(const Field& field) {
    const FieldSpec& spec = *field.spec;
    if (spec.is(protobuf::kPayload) && spec.is(protobuf::kRepeated)) {
      return spec.type == Type::kBytes ? WriteByteStrings(field)
                                       : WriteNumbers(field);
    }
    RETURN_IF_ERROR(BeginValue(spec));
    if (spec.type != Type::kMessage) return WriteScalar(field);
    RETURN_IF_ERROR(Put("{"));
    RETURN_IF_ERROR(
        MessageWriter(model_, syntax_, sink_, depth_ + 1).Write(field));
    return Put(absl::StrCat("\n", Indent(), "}"));
  }

  absl::Status WriteScalar(const Field& field) {
    const FieldSpec& spec = *field.spec;
    if (spec.wire() != protobuf::WireType::kLength)
      return Put(NumberText(spec, field.value, syntax_));
    if (spec.is(protobuf::kPayload))
      return WriteLiteral(
          [&](Sink& out) { return model_.WriteBytes(field, out); });
    if (spec.type == Type::kBytes || !json())
      return WriteLiteral(
          [&](Sink& out) { return out.Write(AsBytes(field.text())); });
    std::string text;
    AppendJsonString(field.text(), JsonEscapes::kPrintable, text);
    return Put(text);
  }

  absl::Status WriteLiteral(
      absl::FunctionRef<absl::Status(Sink&)> write_bytes) {
    BytesEscaper escaper(syntax_, sink_);
    RETURN_IF_ERROR(Put("\""));
    RETURN_IF_ERROR(write_bytes(escaper));
    RETURN_IF_ERROR(escaper.Finish());
    return Put("\"");
  }

  // These two are kept out of the recursion, whose frames would grow by their
  // buffers.
  [[gnu::noinline]] absl::Status WriteNumbers(const Field& stretch) {
    protobuf::NumberReader numbers(model_.source(), &stretch);
    std::array<uint64_t, 512> batch;
    for (uint64_t done = 0; done < stretch.value; done += batch.size()) {
      const std::span<uint64_t> values =
          std::span(batch).first(std::min(batch.size(), stretch.value - done));
      RETURN_IF_ERROR(numbers.Read(values));
      for (const uint64_t bits : values) {
        RETURN_IF_ERROR(BeginValue(*stretch.spec));
        RETURN_IF_ERROR(Put(NumberText(*stretch.spec, bits, syntax_)));
      }
    }
    return absl::OkStatus();
  }

  [[gnu::noinline]] absl::Status WriteByteStrings(const Field& stretch) {
    Budget budget{Limits()};
    RecordReader in(model_.source(), stretch.offset, stretch.end, budget);
    while (in.remaining() > 0) {
      ASSIGN_OR_RETURN(const protobuf::FieldHead head,
                       in.Next(protobuf::ReadFieldHead));
      const uint64_t offset = in.offset();
      RETURN_IF_ERROR(in.Skip(head.value, stretch.spec->name));
      RETURN_IF_ERROR(BeginValue(*stretch.spec));
      RETURN_IF_ERROR(WriteLiteral([&](Sink& out) {
        return model_.CopyFromSource(offset, head.value, out);
      }));
    }
    return absl::OkStatus();
  }

  const EditedModel& model_;
  Syntax syntax_;
  Sink& sink_;
  size_t depth_;
  // The field of the last value.
  const FieldSpec* current_ = nullptr;
};

}  // namespace

absl::Status CheckFitsText(const EditedModel& model) {
  return CheckMessage(model, model.root());
}

absl::Status WriteText(const EditedModel& model, Syntax syntax, Sink& sink) {
  const bool json = syntax == Syntax::kJson;
  RETURN_IF_ERROR(sink.Write(AsBytes(json ? "{" : "")));
  RETURN_IF_ERROR(
      MessageWriter(model, syntax, sink, json ? 1 : 0).Write(model.root()));
  return sink.Write(AsBytes(json ? "\n}\n" : "\n"));
}

}  // namespace tensorgate::onnx
