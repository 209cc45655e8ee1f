// Recognizes an ONNX model, which has no magic number. There are three tests:
//
// LooksLikeModel() decides a file's format. It compares the outermost protobuf
// fields with ModelProto, and has to tell a truncated model from other protobuf
// formats and from arbitrary bytes.
//
// MayParseAsModel() asks whether a loader that is handed the file could reach a
// graph in it. When in doubt, it says yes.
//
// TextEncoding() recognizes a model that is written as text.
#include "parsers/onnx/detect.h"

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "base/record_reader.h"
#include "base/rules/common.h"
#include "base/utf8.h"
#include "parsers/onnx/schema.h"
#include "parsers/protobuf/wire.h"

namespace tensorgate::onnx {
namespace {

using protobuf::FieldHead;
using protobuf::FieldSpec;
using protobuf::MessageSpec;
using protobuf::Type;
using protobuf::WireType;

constexpr uint64_t kSampleBytes = 256;
constexpr uint64_t kMaxUnknownFields = 1000;
constexpr uint64_t kMaxPlausibleVersion = 1000;
// Known fields inside the outermost ones that identify a model without its
// version.
constexpr int kConvincingFields = 3;

// How many known fields, at any depth, come before anything else in `sample`.
int LeadingKnownFields(const MessageSpec& type, ByteSpan sample) {
  Cursor in(sample);
  int count = 0;
  while (!in.at_end()) {
    const absl::StatusOr<FieldHead> head = protobuf::ReadFieldHead(in);
    const FieldSpec* spec = head.ok() ? type.Find(head->number) : nullptr;
    if (spec == nullptr || !spec->Accepts(*head)) break;
    const ByteSpan body =
        in.ReadBytes(std::min(head->body_bytes(), in.remaining()), spec->name)
            .value_or(ByteSpan());
    count +=
        1 + (spec->message != nullptr ? LeadingKnownFields(*spec->message, body)
                                      : 0);
  }
  return count;
}

absl::Status ReadFirstField(ByteSpan sample) {
  Cursor in(sample);
  return protobuf::ReadFieldHead(in).status();
}

// Other protobuf formats keep messages where ONNX keeps the producer's name.
bool IsPlainText(ByteSpan sample) {
  return std::ranges::none_of(sample, [](uint8_t byte) {
    return absl::ascii_iscntrl(byte) && !absl::ascii_isspace(byte);
  });
}

// What the outermost fields seen so far say about the file being a model.
class Evidence {
 public:
  // `sample` is the start of the field's body. Returns false if the field rules
  // out a model.
  bool Add(const FieldHead& head, ByteSpan sample) {
    const FieldSpec* spec = kModelFile.message->Find(head.number);
    if (spec == nullptr || open_groups_ > 0) {
      open_groups_ += (head.wire == WireType::kStartGroup) -
                      (head.wire == WireType::kEndGroup);
      return open_groups_ >= 0 && ++unknown_ <= kMaxUnknownFields;
    }
    if (!spec->Accepts(head)) return ++unknown_ <= kMaxUnknownFields;
    if (head.number == ModelProto::kIrVersion)
      versioned_ = head.value >= 1 && head.value <= kMaxPlausibleVersion;
    if (head.number == ModelProto::kGraph) {
      const absl::Status first = ReadFirstField(sample);
      if (!first.ok() && RuleOf(first) != &rules::kTruncated) return false;
      has_graph_ |= first.ok();
    }
    if (spec->type == Type::kString) odd_text_ |= !IsPlainText(sample);
    if (spec->message != nullptr)
      inner_fields_ =
          std::max(inner_fields_, LeadingKnownFields(*spec->message, sample));
    return true;
  }

  // Whether this is a model even if the rest of the file is damaged.
  bool conclusive() const { return versioned_ && has_graph_; }

  // Whether this is a model, given that the file has no further fields.
  bool sufficient() const {
    return unknown_ == 0 && !odd_text_ &&
           (versioned_ || inner_fields_ >= kConvincingFields);
  }

 private:
  bool versioned_ = false;
  bool has_graph_ = false;
  bool odd_text_ = false;
  int inner_fields_ = 0;
  int open_groups_ = 0;
  uint64_t unknown_ = 0;
};

void SkipBlanks(Cursor& in) {
  do {
    in.TakeWhile(absl::ascii_isspace);
  } while (in.Peek() == '#' &&
           !in.TakeWhile([](uint8_t byte) { return byte != '\n'; }).empty());
}

// Takes a ModelProto field's name in either of its spellings, ir_version or
// irVersion.
bool ConsumeFieldName(Cursor& in) {
  const std::string_view word = in.TakeWhile(
      [](uint8_t byte) { return absl::ascii_isalpha(byte) || byte == '_'; });
  return std::ranges::any_of(
      kModelFile.message->fields, [&](const FieldSpec& field) {
        return word == field.name ||
               absl::EqualsIgnoreCase(
                   word, absl::StrReplaceAll(field.name, {{"_", ""}}));
      });
}

// Words that no other format with a field called "graph" or "domain" has.
bool HasOnnxWord(std::string_view head) {
  constexpr std::string_view kWords[] = {"ir_version",   "irVersion",
                                         "opset_import", "opsetImport",
                                         "op_type",      "opType"};
  return std::ranges::any_of(kWords, [&](std::string_view word) {
    return absl::StrContains(head, word);
  });
}

}  // namespace

bool LooksLikeModel(const Source& source) {
  Budget budget{Limits()};
  RecordReader in(source, 0, source.size(), budget);
  Evidence evidence;
  while (in.remaining() > 0) {
    const absl::StatusOr<FieldHead> head = in.Next(protobuf::ReadFieldHead);
    if (!head.ok())
      return RuleOf(head.status()) == &rules::kTruncated &&
             evidence.sufficient();
    const uint64_t present = std::min(head->body_bytes(), in.remaining());
    const absl::StatusOr<ByteSpan> sample = in.Next([&](Cursor& cursor) {
      return cursor.ReadBytes(std::min(present, kSampleBytes), "a field");
    });
    if (!sample.ok() || !evidence.Add(*head, *sample)) return false;
    if (evidence.conclusive()) return true;
    if (!in.Skip(present - sample->size(), "a field").ok()) return false;
  }
  return evidence.sufficient();
}

bool MayParseAsModel(const Source& source) {
  Budget budget{Limits()};
  RecordReader in(source, 0, source.size(), budget);
  for (uint64_t fields = 0; fields < kMaxUnknownFields && in.remaining() > 0;
       ++fields) {
    // Some parsers drop the high bits of a tag that ours refuses.
    const absl::StatusOr<uint64_t> tag = in.Next(protobuf::ReadVarint);
    if (!tag.ok()) return false;
    const uint32_t number = static_cast<uint32_t>(*tag) >> 3;
    const auto wire = static_cast<WireType>(*tag & 7);
    if (number == 0 || wire > WireType::kFixed32) return false;
    const absl::StatusOr<uint64_t> value = in.Next(
        [wire](Cursor& cursor) { return protobuf::ReadValue(cursor, wire); });
    if (!value.ok()) return false;
    if (wire != WireType::kLength) continue;
    if (!in.Skip(static_cast<uint32_t>(*value), "a field").ok()) return false;
    if (number == ModelProto::kGraph) return true;
  }
  return true;
}

std::optional<std::string_view> TextEncoding(std::string_view head) {
  Cursor in(AsBytes(head));
  in.Consume(kByteOrderMark);
  SkipBlanks(in);
  const bool json = in.Consume('{');
  const bool onnxtxt = !json && in.Consume('<');
  SkipBlanks(in);
  if (json && !in.Consume('"')) return std::nullopt;
  if (!ConsumeFieldName(in) || (json && !in.Consume('"'))) return std::nullopt;
  SkipBlanks(in);
  if ((!in.Consume(':') && !in.Consume('{')) || !HasOnnxWord(head))
    return std::nullopt;
  if (json) return "json";
  return onnxtxt ? "onnxtxt" : "textproto";
}

}  // namespace tensorgate::onnx
