// Parses a TFLite model: one FlatBuffer with the identifier TFL3
// (tensorflow/compiler/mlir/lite/schema/schema.fbs).
//
//   [FlatBuffer] [data that it names by file offset] [ZIP archive of labels]
//
//   Model     operator codes, subgraphs, buffers, metadata, signatures
//   SubGraph  tensors, which index the buffers, and operators, which index the
//             codes and the tensors
//
// A first pass takes out the claims, and a second verifies every table against
// the schema. The numbers below are slots; schema.inc lists them in order.

#include "parsers/tflite/model.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "parsers/tflite/schema.h"

namespace tensorgate::tflite {
namespace {

using flatbuffers::Table;

constexpr uint32_t kSchemaVersion = 3;

// Where the options of an operator name the subgraphs that it calls.
struct Caller {
  int32_t builtin;
  // The operator's slot for the union's type, and the member that it must have.
  uint32_t type_slot;
  uint8_t member;
  uint32_t first_slot;
  // Zero if the one slot holds a vector.
  uint32_t slots;
};

constexpr Caller kCallers[] = {
    {31, 3, 16, 0, 1},                   // CALL
    {118, 3, 92, 0, 2},                  // IF
    {119, 3, 93, 0, 2},                  // WHILE
    {129, 3, 103, 0, 1},                 // CALL_ONCE
    {kCustomCallOperator, 11, 5, 4, 0},  // STABLEHLO_CUSTOM_CALL
    {174, 11, 6, 1, 1},                  // STABLEHLO_REDUCE
    {190, 11, 7, 6, 1},                  // STABLEHLO_SCATTER
    {198, 11, 13, 5, 1},                 // STABLEHLO_REDUCE_WINDOW
    {199, 11, 14, 2, 1},                 // STABLEHLO_SORT
    {200, 11, 15, 0, 2},                 // STABLEHLO_WHILE
    {206, 11, 21, 1, 1},                 // STABLEHLO_COMPOSITE
    {209, 11, 23, 0, 0},                 // STABLEHLO_CASE
};

class Parser {
 public:
  Parser(const Source& source, Budget& budget, ModelClaims& claims)
      : in_(source), budget_(budget), claims_(claims) {}

  absl::Status Run() {
    const Table model = in_.Root();
    const auto version = in_.Scalar<uint32_t>(model, 0);
    RETURN_IF_ERROR(in_.status());
    if (version != kSchemaVersion) {
      return Fault(rules::kUnsupportedVersion,
                   absl::StrCat("version ", version,
                                " of the TFLite schema cannot be read"),
                   {model.offset});
    }
    claims_.codes = Each(model, 1, &Parser::ParseCode);
    claims_.external_groups = Each(model, 8, &Parser::ParseExternalGroup);
    claims_.subgraphs = Each(model, 2, &Parser::ParseSubgraph);
    claims_.description = String(model, 3);
    claims_.buffers = Each(model, 4, &Parser::ParseBuffer);
    claims_.metadata_buffers = Integers(model, 5);
    claims_.metadata = Each(model, 6, &Parser::ParseNamedIndex);
    claims_.signatures = Each(model, 7, &Parser::ParseSignature);
    claims_.external_buffers = Each(model, 9, &Parser::ParseExternalBuffer);
    claims_.end = in_.extent();
    return in_.status();
  }

 private:
  // Returns `count`, or zero if there has been a fault.
  uint64_t Afford(uint64_t count, uint64_t item_bytes) {
    // What the allocator adds to a block.
    constexpr uint64_t kOverhead = 32;
    if (count == 0) return 0;
    in_.Update(budget_.Charge(CheckedU64(count) * item_bytes + kOverhead,
                              "memory for the model's graph"));
    return in_.ok() ? count : 0;
  }

  template <typename Item>
  std::vector<Item> Each(const Table& table, uint32_t slot,
                         Item (Parser::*parse)(const Table&)) {
    const Vector tables = in_.TablesIn(table, slot);
    std::vector<Item> items;
    items.reserve(Afford(tables.count, sizeof(Item)));
    for (uint64_t i = 0; i < tables.count && in_.ok(); ++i)
      items.push_back((this->*parse)(in_.TableOf(tables, i)));
    return items;
  }

  std::string String(const Table& table, uint32_t slot) {
    const Vector text = in_.StringIn(table, slot);
    Afford(text.count, 1);
    return in_.Text(text);
  }

  Indexes Integers(const Table& table, uint32_t slot) {
    const Vector vector = in_.VectorIn(table, slot, sizeof(int32_t));
    Indexes numbers(Afford(vector.count, vector.width));
    in_.Copy(vector.offset,
             {reinterpret_cast<uint8_t*>(numbers.data()),
              numbers.size() * vector.width},
             "a vector");
    return numbers;
  }

  // The converter writes an offset and a size of 1 where it has no data.
  Payload ParsePayload(const Table& table, uint32_t vector_slot,
                       uint32_t offset_slot) {
    Payload payload{in_.VectorIn(table, vector_slot, 1)};
    const Vector behind{in_.Scalar<uint64_t>(table, offset_slot),
                        in_.Scalar<uint64_t>(table, offset_slot + 1)};
    const bool is_placeholder =
        behind.offset == 1 && behind.count <= 1 && payload.inside.count == 0;
    if (behind.offset != 0 && !is_placeholder &&
        in_.Reach(behind.offset, behind.count, "data behind the FlatBuffer"))
      payload.behind = behind;
    return payload;
  }

  Payload ParseBuffer(const Table& table) { return ParsePayload(table, 0, 1); }

  OperatorCode ParseCode(const Table& table) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): the field is signed.
    const int32_t old_code = in_.Scalar<int8_t>(table, 0);
    const auto new_code = in_.Scalar<int32_t>(table, 3);
    std::string name = String(table, 1);
    name.resize(std::min(name.size(), name.find('\0')));
    return {table.offset, std::max(old_code, new_code),
            old_code == kCustomOperator || new_code == kCustomOperator,
            std::move(name)};
  }

  Quantization ParseQuantization(const Table& table) {
    Quantization result{.scales = in_.VectorIn(table, 2, sizeof(float)),
                        .zero_points = in_.VectorIn(table, 3, sizeof(int64_t)),
                        .axis = in_.Scalar<int32_t>(table, 6),
                        .details = in_.Scalar<uint8_t>(table, 4)};
    if (!result.names_tensors()) return result;
    const Table details = in_.TableIn(table, 5);
    result.scale_tensor =
        details.is_present() ? in_.Scalar<int32_t>(details, 0) : -1;
    result.zero_point_tensor = in_.Scalar<int32_t>(details, 1);
    result.block_size = in_.Scalar<int32_t>(details, 2);
    result.dimensions = Integers(details, 3);
    return result;
  }

  // The union's members hold numbers of four bytes, two and one.
  Vector ParseSparseIndexes(const Table& table, uint32_t type_slot) {
    const auto member = in_.Scalar<uint8_t>(table, type_slot);
    if (member == 0 || member > 3) return {};
    return in_.VectorIn(in_.TableIn(table, type_slot + 1), 0, 8U >> member);
  }

  SparseLevel ParseSparseLevel(const Table& table) {
    return {in_.Scalar<uint8_t>(table, 0), in_.Scalar<int32_t>(table, 1),
            ParseSparseIndexes(table, 2), ParseSparseIndexes(table, 4)};
  }

  std::optional<Sparsity> ParseSparsity(const Table& table) {
    if (!table.is_present()) return std::nullopt;
    return Sparsity{Integers(table, 0), Integers(table, 1),
                    Each(table, 2, &Parser::ParseSparseLevel)};
  }

  TensorInfo ParseTensor(const Table& table) {
    return {.offset = table.offset,
            .name = String(table, 3),
            .shape = Integers(table, 0),
            .shape_signature = Integers(table, 7),
            .type = in_.Scalar<uint8_t>(table, 1),
            .buffer = in_.Scalar<uint32_t>(table, 2),
            .external_buffer = in_.Scalar<uint32_t>(table, 10),
            .quantization = ParseQuantization(in_.TableIn(table, 4)),
            .sparsity = ParseSparsity(in_.TableIn(table, 6))};
  }

  // The runtime takes options of another type for none, and so calls subgraph
  // zero.
  void ParseCalls(const Table& table, const Caller& caller, Operator& result) {
    const Table options =
        in_.Scalar<uint8_t>(table, caller.type_slot) == caller.member
            ? in_.TableIn(table, caller.type_slot + 1)
            : Table();
    if (caller.builtin == kCustomCallOperator)
      result.call_target = String(options, 0);
    if (caller.slots == 0)
      result.callees = Integers(options, caller.first_slot);
    Afford(caller.slots, sizeof(int32_t));
    for (uint32_t i = 0; i < caller.slots; ++i) {
      result.callees.push_back(
          in_.Scalar<int32_t>(options, caller.first_slot + i));
    }
  }

  Operator ParseOperator(const Table& table) {
    Operator result{.offset = table.offset,
                    .code = in_.Scalar<uint32_t>(table, 0),
                    .inputs = Integers(table, 1),
                    .outputs = Integers(table, 2),
                    .intermediates = Integers(table, 8),
                    .custom_options = ParsePayload(table, 5, 9)};
    if (result.code >= claims_.codes.size()) return result;
    const auto* caller = std::ranges::find(
        kCallers, claims_.codes[result.code].builtin, &Caller::builtin);
    if (caller != std::end(kCallers)) ParseCalls(table, *caller, result);
    return result;
  }

  Subgraph ParseSubgraph(const Table& table) {
    return {table.offset, Each(table, 0, &Parser::ParseTensor),
            Integers(table, 1), Integers(table, 2),
            Each(table, 3, &Parser::ParseOperator)};
  }

  NamedIndex ParseNamedIndex(const Table& table) {
    return {table.offset, String(table, 0), in_.Scalar<uint32_t>(table, 1)};
  }

  Signature ParseSignature(const Table& table) {
    return {table.offset, String(table, 2), in_.Scalar<uint32_t>(table, 4),
            Each(table, 0, &Parser::ParseNamedIndex),
            Each(table, 1, &Parser::ParseNamedIndex)};
  }

  ExternalGroup ParseExternalGroup(const Table& table) {
    return {table.offset, String(table, 0)};
  }

  ExternalBuffer ParseExternalBuffer(const Table& table) {
    return {table.offset,
            in_.Scalar<uint32_t>(table, 0),
            in_.Scalar<uint32_t>(table, 1),
            in_.Scalar<uint64_t>(table, 2),
            in_.Scalar<uint64_t>(table, 3),
            String(table, 4)};
  }

  flatbuffers::Reader in_;
  Budget& budget_;
  ModelClaims& claims_;
};

}  // namespace

absl::Status ParseModel(const Source& source, Budget& budget,
                        ModelClaims& claims) {
  absl::Status parsed = Parser(source, budget, claims).Run();
  // The verifier meets the same damage, and can say which field has it.
  if (!parsed.ok() && RuleOf(parsed)->verdict != Verdict::kInvalid)
    return parsed;
  flatbuffers::Reader reader(source);
  ASSIGN_OR_RETURN(claims.unknown, flatbuffers::Verify(reader, ModelType()));
  claims.end = std::max(claims.end, reader.extent());
  return parsed;
}

}  // namespace tensorgate::tflite
