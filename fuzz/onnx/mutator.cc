// Changes one field anywhere in an ONNX model, and keeps every enclosing length
// right.
#include "fuzz/mutator.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "parsers/onnx/schema.h"
#include "parsers/protobuf/wire.h"

namespace tensorgate::fuzz {
namespace {

using protobuf::FieldSpec;
using protobuf::MessageSpec;
using protobuf::WireType;

struct RawField {
  protobuf::FieldHead head;
  std::string body;
};

// Stops at the first field that is not whole.
std::vector<RawField> Split(std::string_view message) {
  std::vector<RawField> fields;
  for (Cursor in(AsBytes(message)); !in.at_end();) {
    const auto head = protobuf::ReadFieldHead(in);
    if (!head.ok() || head->body_bytes() > in.available()) break;
    fields.push_back(
        {*head, std::string(*in.ReadString(head->body_bytes(), ""))});
  }
  return fields;
}

std::string Join(const std::vector<RawField>& fields) {
  std::string message;
  for (auto [head, body] : fields) {
    if (head.wire == WireType::kLength) head.value = body.size();
    protobuf::AppendFieldHead(head, message);
    message += body;
  }
  return message;
}

std::string NewText(Random& random) {
  constexpr std::string_view kWords[] = {
      "location", "offset",    "length", "checksum",   "basepath",
      "w",        "w.bin",     "../w",   "#w",         "Constant",
      "value",    "EPContext", "PyOp",   "embed_mode", "ep_cache_context"};
  return random.OneIn(3) ? absl::StrCat(random.EdgeNumber())
                         : std::string(random.Pick(kWords));
}

RawField NewField(const FieldSpec& spec, Random& random, int depth = 0) {
  RawField field{{spec.number, spec.wire(), random.EdgeNumber()}};
  if (spec.message != nullptr) {
    std::vector<RawField> children;
    for (uint64_t left = depth < 3 ? random.Below(4) : 0; left > 0; --left)
      children.push_back(
          NewField(random.Pick(spec.message->fields), random, depth + 1));
    field.body = Join(children);
  } else if (spec.wire() == WireType::kLength) {
    field.body = NewText(random);
  } else if (spec.is(protobuf::kRepeated) && random.OneIn(2)) {
    field.head.wire = WireType::kLength;
    for (uint64_t left = random.Below(9); left > 0; --left)
      protobuf::AppendVarint(random.EdgeNumber(), field.body);
  }
  return field;
}

void ChangeOneField(std::vector<RawField>& fields, const MessageSpec& type,
                    Random& random) {
  if (fields.empty() || random.OneIn(4)) {
    fields.push_back(NewField(random.Pick(type.fields), random));
    return;
  }
  const auto at =
      fields.begin() + static_cast<ptrdiff_t>(random.Below(fields.size()));
  const FieldSpec* spec = type.Find(at->head.number);
  const uint64_t change = random.Below(7);
  if (change == 0) {
    fields.erase(at);
  } else if (change == 1) {
    fields.push_back(RawField(*at));
  } else if (change == 2) {
    at->head.number = random.Pick(type.fields).number;
  } else if (change == 3 && spec != nullptr) {
    *at = NewField(*spec, random);
  } else if (at->head.wire == WireType::kLength) {
    at->body = MutateBytes(at->body);
  } else {
    at->head.value = random.EdgeNumber();
  }
}

std::string MutateMessage(std::string_view message, const MessageSpec& type,
                          Random& random) {
  std::vector<RawField> fields = Split(message);
  std::vector<RawField*> nested;
  for (RawField& field : fields) {
    const FieldSpec* spec = type.Find(field.head.number);
    if (spec != nullptr && spec->message != nullptr &&
        field.head.wire == WireType::kLength)
      nested.push_back(&field);
  }
  if (nested.empty() || random.OneIn(4)) {
    ChangeOneField(fields, type, random);
  } else {
    // Larger messages have more to change.
    RawField* field = std::max(
        random.Pick(nested), random.Pick(nested),
        [](auto* a, auto* b) { return a->body.size() < b->body.size(); });
    field->body = MutateMessage(
        field->body, *type.Find(field->head.number)->message, random);
  }
  return Join(fields);
}

std::string MutateModel(std::string_view file, Random& random) {
  return MutateMessage(file, *onnx::kModelFile.message, random);
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                          size_t max_size, unsigned seed) {
  return tensorgate::fuzz::MutateBundle(tensorgate::fuzz::MutateModel, data,
                                        size, max_size, seed);
}
