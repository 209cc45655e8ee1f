#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/work.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "parsers/onnx/detect.h"
#include "parsers/onnx/schema.h"
#include "parsers/protobuf/number_reader.h"
#include "parsers/protobuf/parser.h"
#include "parsers/protobuf/schema_terms.h"
#include "rapidcheck/gtest.h"
#include "tests/onnx/proto_builder.h"
#include "tests/support/support.h"

namespace tensorgate::proto {
namespace {

using protobuf::Field;
using protobuf::Type;
using std::string_literals::operator""s;

struct Parsed {
  explicit Parsed(std::string file, const Limits& limits = {})
      : bytes(std::move(file)), source(AsBytes(bytes)), budget(limits) {
    status = protobuf::Parse(source, onnx::kModelFile, budget, message);
  }
  const Field& graph() const { return *message.root->Find(7); }
  const Field& tensor() const { return *graph().Find(5); }

  std::string bytes;
  MemorySource source;
  Budget budget;
  protobuf::ParsedMessage message;
  absl::Status status;
};

std::string InTensor(const std::string& fields) {
  return Len(7, Len(5, fields));
}

TEST(ProtobufTest, JudgesTheEncoding) {
  const struct {
    std::string_view name;
    std::string bytes;
    std::string_view rule;
  } cases[] = {
      {"ten-byte number", "\x08"s + std::string(9, '\xff') + "\x7f", "ok"},
      {"eleven-byte number", "\x08"s + std::string(10, '\xff') + "\x01",
       "protobuf-syntax"},
      {"padded tag", "\x88\x80\x80\x80\x00\x01"s, "ok"},
      {"six-byte tag", "\x88\x80\x80\x80\x80\x00\x01"s, "protobuf-syntax"},
      {"largest field number", Int((1 << 29) - 1, 1), "ok"},
      {"field number too large", Int(1 << 29, 1), "protobuf-syntax"},
      {"field zero", Int(0, 1), "protobuf-syntax"},
      {"wire type six", Tag(1, 6), "protobuf-syntax"},
      {"nested groups",
       Tag(90, 3) + Tag(91, 3) + Len(7, "\xff") + Tag(91, 4) + Tag(90, 4),
       "ok"},
      {"crossed groups", Tag(90, 3) + Tag(91, 4), "protobuf-syntax"},
      {"stray end of group", Tag(90, 4), "protobuf-syntax"},
      {"open group", Tag(90, 3), "truncated"},
      {"open group in a message", Len(7, Tag(90, 3)) + Tag(90, 4),
       "protobuf-syntax"},
      {"cut number", "\x08\x80", "truncated"},
      {"cut body", Tag(7, 2) + "\x02x", "truncated"},
      {"length that wraps", Tag(7, 2) + Varint(UINT64_MAX), "truncated"},
      {"child longer than its parent", Len(7, Tag(2, 2) + "\x02x") + Int(1, 9),
       "protobuf-syntax"},
      {"number cut by its parent", InTensor("\x10\x80"), "protobuf-syntax"},
      {"ragged floats", InTensor(Len(4, "12345")), "protobuf-syntax"},
      {"unfinished packed number", InTensor(Len(7, "\x01\x80")),
       "protobuf-syntax"},
      {"unfinished packed dimension", InTensor(Len(1, "\x80") + Int(2, 1)),
       "protobuf-syntax"},
      {"long packed number", InTensor(Len(7, std::string(10, '\x80') + "\x01")),
       "protobuf-syntax"},
  };
  for (const auto& c : cases)
    EXPECT_EQ(test::RuleId(Parsed(c.bytes).status), c.rule) << c.name;
}

TEST(ProtobufTest, LastScalarWinsAndMessagesMerge) {
  const Parsed parsed(Int(1, 3) + Len(7, Len(2, "first") + Len(5, "")) +
                      Int(1, 9) + Len(7, Len(5, "") + Len(2, "last")));
  EXPECT_EQ(parsed.message.root->Integer(1), 9);
  EXPECT_EQ(parsed.message.root->CountOf(7), 1);
  EXPECT_EQ(parsed.graph().Text(2), "last");
  EXPECT_EQ(parsed.graph().CountOf(5), 2);
}

TEST(ProtobufTest, AMemberOfAOneofClearsTheOthers) {
  const Parsed parsed(Len(7, Len(11, Len(2, Len(1, Int(1, 7)) + Len(6, "kept") +
                                                Len(4, "") + Len(1, "")))));
  const Field& type = *parsed.graph().Find(11)->Find(2);
  EXPECT_EQ(type.Find(4), nullptr);
  EXPECT_EQ(type.Find(1)->Integer(1), 0);
  EXPECT_EQ(type.Text(6), "kept");
}

TEST(ProtobufTest, WrongWireTypesAndEnumValuesAreUnknownFields) {
  const Parsed parsed(InTensor(Int(14, 1) + Int(14, 2) + Int(9, 5) +
                               Int(2, (int64_t{1} << 32) + 7)));
  EXPECT_EQ(parsed.tensor().Integer(14), 1);
  EXPECT_EQ(parsed.tensor().Find(9), nullptr);
  EXPECT_EQ(parsed.tensor().Integer(2), 7);
  EXPECT_EQ(parsed.message.unknown_fields.count, 2);
}

TEST(ProtobufTest, BoundsNestingWhateverTheLimit) {
  const auto groups = [](size_t depth) {
    return std::string(depth, '\x4b') + std::string(depth, '\x4c');
  };
  EXPECT_EQ(test::RuleId(Parsed(groups(5), {.max_depth = 5}).status), "ok");
  EXPECT_EQ(test::RuleId(Parsed(groups(6), {.max_depth = 5}).status),
            "over-limit");
  EXPECT_EQ(
      test::RuleId(Parsed(groups(1'000'000), {.max_depth = UINT64_MAX}).status),
      "over-limit");
}

TEST(ProtobufTest, ChargesFieldsButNotRunsOfValues) {
  std::string values;
  std::string nodes;
  for (int i = 0; i < 20'000; ++i) {
    values += Int(7, i);
    nodes += Len(1, "");
  }
  EXPECT_EQ(test::RuleId(
                Parsed(InTensor(values), {.max_memory_bytes = 200'000}).status),
            "ok");
  EXPECT_EQ(
      test::RuleId(Parsed(Len(7, nodes), {.max_memory_bytes = 200'000}).status),
      "over-limit");
}

RC_GTEST_PROP(
    ProtobufTest, NumbersReadTheSameHoweverTheyAreSplit,
    (const std::vector<std::pair<bool, std::vector<int64_t>>>& pieces)) {
  std::string fields;
  std::vector<uint64_t> expected;
  for (const auto& [packed, values] : pieces) {
    if (packed) fields += Packed(7, values);
    for (const int64_t value : values) {
      if (!packed)
        fields += Int(7, value) + (value % 5 == 0 ? Len(8, "name") : "");
      expected.push_back(value);
    }
  }
  const Parsed parsed(InTensor(fields));
  std::vector<uint64_t> read(parsed.tensor().CountOf(7));
  RC_ASSERT(protobuf::NumberReader(parsed.source, parsed.tensor().Find(7))
                .Read(read)
                .ok());
  RC_ASSERT(read == expected);
}

extern const protobuf::MessageSpec kEveryKind;
constexpr std::string_view kEnumerators[] = {"zero", "one"};
constexpr protobuf::FieldSpec kEveryKindFields[] = {
    {1, "number", Type::kInt32},
    {2, "texts", Type::kString, protobuf::kRepeated},
    protobuf::One(3, "child", kEveryKind),
    {4, "choice", Type::kString, protobuf::kOneOf},
    protobuf::Many(6, "children", kEveryKind),
    protobuf::One(7, "other choice", kEveryKind, protobuf::kOneOf),
    {8, "enum", Type::kEnum, protobuf::kOptional, nullptr, kEnumerators},
    {9, "payload", Type::kBytes, protobuf::kPayload}};
const protobuf::MessageSpec kEveryKind = {"EveryKind", kEveryKindFields};

// Two encodings of the same length. The parser's shortcut takes no padded tag.
struct Padded {
  std::string in_tags;
  std::string in_values;
};

Padded RandomMessage(int depth) {
  const auto pad = [](std::string varint) {
    varint.back() |= '\x80';
    return varint + '\0';
  };
  Padded message;
  for (int left = *rc::gen::inRange(0, depth < 3 ? 8 : 1); left > 0; --left) {
    const bool has_body = *rc::gen::arbitrary<bool>();
    const Padded body = has_body ? RandomMessage(depth + 1) : Padded();
    const int number = *rc::gen::resize(100, rc::gen::inRange(1, 11));
    const bool is_text = number == 2 || number == 4;
    const std::string tag = Tag(number, has_body ? 2 : 0);
    const std::string value = Varint(
        has_body ? body.in_tags.size() : *rc::gen::arbitrary<uint64_t>() / 4);
    absl::StrAppend(&message.in_tags, pad(tag), value, body.in_tags);
    absl::StrAppend(&message.in_values, tag, pad(value),
                    is_text ? body.in_tags : body.in_values);
  }
  return message;
}

std::string Dump(const Field& field) {
  std::string text = absl::StrCat(
      field.spec->name, " ", field.offset, " ", field.end, " ", field.value,
      " ", field.head_bytes, field.has_unknown_fields ? " unknown(" : "(");
  if (field.spec->type == Type::kString) text += field.text();
  if (field.spec->type != Type::kMessage) return text + ")";
  for (const Field& child : field.fields()) {
    absl::StrAppend(&text, Dump(child), field.CountOf(child.spec->number));
  }
  return text + ")";
}

RC_GTEST_PROP(ProtobufTest, TheShortcutBuildsTheSameTree, (bool lists)) {
  const Padded message = RandomMessage(0);
  const protobuf::FieldSpec root = protobuf::One(
      0, "root", kEveryKind, lists ? protobuf::kListsUnknown : uint8_t{0});
  const auto dump = [&](const auto& input) {
    Budget budget{Limits()};
    protobuf::ParsedMessage parsed;
    RC_ASSERT(protobuf::Parse(input, root, budget, parsed).ok());
    return absl::StrCat(Dump(*parsed.root), parsed.depth, " ",
                        parsed.unknown_fields.count);
  };
  const std::string expected = dump(AsBytes(message.in_tags));
  RC_ASSERT(dump(AsBytes(message.in_values)) == expected);
  RC_ASSERT(dump(MemorySource(AsBytes(message.in_values))) == expected);
}

TEST(ProtobufTest, OnlyWhatCanBeSparedGoesToAHugePage) {
  constexpr uint64_t kPlenty = 1 << 30;
  constexpr uint64_t kLittle = 8 << 20;
  const struct {
    size_t name_bytes;
    uint64_t memory;
    uint64_t work;
    bool is_huge;
  } cases[] = {{20, kPlenty, kPlenty, true},
               {0, kPlenty, kPlenty, false},
               {20, kLittle, kPlenty, false},
               {20, kPlenty, kLittle, false}};
  for (const auto& c : cases) {
    std::string nodes;
    for (int i = 0; i < 1000; ++i)
      nodes += Len(1, Len(3, std::string(c.name_bytes, 'n')));
    test::Must(Metered([&] {
      Admit(&c, c.work, c.work);
      const Parsed parsed(Len(7, nodes), {.max_memory_bytes = c.memory});
      EXPECT_EQ(parsed.graph().CountOf(1), 1000);
      EXPECT_EQ(parsed.budget.used() > 1 << 20, c.is_huge) << &c - cases;
      return parsed.status;
    }));
  }
}

TEST(DetectTest, KnowsModelsAndNothingElse) {
  const std::string graph =
      Len(7, Node("Relu", "y") + Initializer(InlineBytes("w", "abcd")));
  const struct {
    std::string_view name;
    std::string bytes;
    bool is_model;
  } cases[] = {
      {"plain", ModelOf(""), true},
      {"version last", Len(8, Int(2, 17)) + graph + Int(1, 9), true},
      {"cut before its version", graph.substr(0, 20), true},
      {"long text first", Len(6, std::string(100'000, 'x')) + graph + Int(1, 9),
       true},
      {"unknown fields first",
       Int(99, 1) + Tag(98, 3) + Tag(98, 4) + ModelOf(""), true},
      {"control characters in the producer",
       Int(1, 9) + Len(2, "\x1b[2J") + graph, true},
      {"garbage after the graph", ModelOf("") + "\xff\xff\x07", true},
      {"a lone TensorProto", InlineBytes("w", "abcd"), false},
      {"a TensorFlow SavedModel", Int(1, 1) + Len(2, Len(1, Len(4, "serve"))),
       false},
      {"a SentencePiece model", Len(1, Len(1, "<unk>")), false},
      {"a safetensors length that reads as tags",
       "\x08\x01\x3a\x05\0\0\0\0{\"a\":"s, false},
      {"text", "(a(b: some words", false},
  };
  for (const auto& c : cases)
    EXPECT_EQ(onnx::LooksLikeModel(MemorySource(AsBytes(c.bytes))), c.is_model)
        << c.name;
}

TEST(DetectTest, KnowsTheTextEncodings) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"# c\n#\n ir_version: 9", "textproto"},
      {"graph { node { op_type: \"Relu\"", "textproto"},
      {"\xEF\xBB\xBF{ \"irVersion\" : \"9\"", "json"},
      {"{\"producer_name\": \"x\", \"ir_version\": 9", "json"},
      {"<\n ir_version: 9,", "onnxtxt"},
      {"{\"graph\": {\"nodes\": []}}", ""},
      {"{\"notes\": \"ir_version\"}", ""},
      {"ir_version is a field", ""},
  };
  for (const auto& [text, encoding] : cases)
    EXPECT_EQ(onnx::TextEncoding(text).value_or(""), encoding) << text;
}

}  // namespace
}  // namespace tensorgate::proto
