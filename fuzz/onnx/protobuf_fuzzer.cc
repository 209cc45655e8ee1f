// Oracle: a second, naive walk agrees on what is well-formed; every counted
// number can be read; and what is encoded parses to the same tree.
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/rules/common.h"
#include "fuzz/oracle.h"
#include "parsers/onnx/schema.h"
#include "parsers/protobuf/number_reader.h"
#include "parsers/protobuf/parser.h"
#include "writers/onnx/binary_encoder.h"

namespace tensorgate::fuzz {
namespace {

using protobuf::Field;
using protobuf::Type;

std::optional<uint64_t> TakeVarint(std::string_view& in,
                                   size_t max_bytes = 10) {
  uint64_t value = 0;
  for (size_t index = 0; index < std::min(max_bytes, in.size()); ++index) {
    value += uint64_t{static_cast<uint8_t>(in[index] & 0x7F)} << (7 * index);
    if ((in[index] & 0x80) != 0) continue;
    in.remove_prefix(index + 1);
    return value;
  }
  return std::nullopt;
}

bool WellFormed(std::string_view& in, const protobuf::MessageSpec* type,
                uint64_t group = 0);

bool WellFormedBody(std::string_view body, const protobuf::FieldSpec* spec) {
  if (spec == nullptr) return true;
  if (spec->type == Type::kMessage) return WellFormed(body, spec->message);
  if (!spec->is(protobuf::kRepeated) || spec->type >= Type::kString)
    return true;
  if (spec->type >= Type::kFloat)
    return body.size() % (spec->type == Type::kFloat ? 4 : 8) == 0;
  while (!body.empty()) {
    if (!TakeVarint(body)) return false;
  }
  return true;
}

bool WellFormed(std::string_view& in, const protobuf::MessageSpec* type,
                uint64_t group) {
  while (!in.empty()) {
    const std::optional<uint64_t> tag = TakeVarint(in, 5);
    if (!tag || *tag < 8 || *tag > UINT32_MAX || *tag % 8 > 5) return false;
    const uint64_t wire = *tag % 8;
    const auto number = static_cast<uint32_t>(*tag / 8);
    if (wire == 4) return number == group;
    if (wire == 3 && !WellFormed(in, nullptr, number)) return false;
    if (wire == 0 && !TakeVarint(in)) return false;
    const std::optional<uint64_t> length = wire == 2   ? TakeVarint(in)
                                           : wire == 1 ? 8
                                           : wire == 5 ? 4
                                                       : 0;
    if (!length || *length > in.size()) return false;
    if (wire == 2 && type != nullptr &&
        !WellFormedBody(in.substr(0, *length), type->Find(number)))
      return false;
    in.remove_prefix(*length);
  }
  return group == 0;
}

// Every value in order, however it was packed or split.
void Flatten(const Field& message, const MemorySource& source,
             std::string_view bytes, std::string& out) {
  for (const Field& field : message.fields()) {
    const protobuf::FieldSpec& spec = *field.spec;
    if (spec.type == Type::kMessage) {
      absl::StrAppend(&out, spec.name, "{");
      Flatten(field, source, bytes, out);
      out += '}';
    } else if (!spec.is(protobuf::kPayload)) {
      absl::StrAppend(&out, spec.name, field.value,
                      spec.type >= Type::kString ? field.text() : "");
    } else if (spec.type >= Type::kString) {
      out += bytes.substr(field.body_offset(), field.end - field.body_offset());
    } else {
      std::vector<uint64_t> numbers(field.value);
      FUZZ_CHECK(protobuf::NumberReader(source, &field).Read(numbers).ok());
      for (const uint64_t number : numbers)
        absl::StrAppend(&out, spec.name, number);
    }
  }
}

void Exercise(std::string_view bytes) {
  const MemorySource source(AsBytes(bytes));
  Budget budget(kLimits);
  protobuf::ParsedMessage parsed;
  const absl::Status status =
      protobuf::Parse(source, onnx::kModelFile, budget, parsed);
  CheckNotInternal(status);
  if (RuleOf(status) == &rules::kOverLimit) return;
  std::string_view rest = bytes;
  FUZZ_CHECK(status.ok() == WellFormed(rest, onnx::kModelFile.message),
             status.ToString());
  // In memory, the whole message takes the parser's shortcut.
  Budget memory_budget{Limits()};
  protobuf::ParsedMessage in_memory;
  FUZZ_CHECK(protobuf::Parse(AsBytes(bytes), onnx::kModelFile, memory_budget,
                             in_memory) == status);
  if (!status.ok()) return;

  const onnx::EditedModel unedited(*parsed.root, source);
  StringSink encoded;
  FUZZ_CHECK(onnx::WriteBinary(unedited, encoded).ok());
  FUZZ_CHECK(encoded.contents().size() == onnx::BinarySize(unedited));
  const MemorySource second_source(AsBytes(encoded.contents()));
  Budget second_budget{Limits()};
  protobuf::ParsedMessage again;
  FUZZ_CHECK(
      protobuf::Parse(second_source, onnx::kModelFile, second_budget, again)
          .ok());
  std::string before;
  std::string after;
  Flatten(*parsed.root, source, bytes, before);
  Flatten(*again.root, second_source, encoded.contents(), after);
  FUZZ_CHECK(before == after);
  after.clear();
  Flatten(*in_memory.root, source, bytes, after);
  FUZZ_CHECK(before == after);
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise(tensorgate::AsText({data, size}));
  return 0;
}
