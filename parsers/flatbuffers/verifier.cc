#include "parsers/flatbuffers/verifier.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/fault.h"

namespace tensorgate::flatbuffers {
namespace {

class Verifier {
 public:
  explicit Verifier(Reader& reader) : reader_(reader) {}

  absl::StatusOr<std::optional<Unknown>> Run(const Type& root) && {
    VisitTable(reader_.Root(), root);
    if (reader_.ok()) return std::move(unknown_);
    return place_.empty() ? reader_.status() : Within(place_, reader_.status());
  }

 private:
  void VisitTable(const Table& table, const Type& type) {
    for (uint32_t slot = 0; slot < table.slots; ++slot) {
      const uint64_t offset = reader_.FieldOffset(table, slot);
      if (offset == 0) continue;
      if (slot >= type.fields.size())
        return NoteUnknown("field ", slot, type, offset);
      const Field& field = type.fields[slot];
      VisitField(table, slot, field, offset);
      if (reader_.ok()) continue;
      if (place_.empty()) place_ = absl::StrCat(type.name, ".", field.name);
      return;
    }
  }

  void VisitField(const Table& table, uint32_t slot, const Field& field,
                  uint64_t offset) {
    switch (field.kind) {
      case Kind::kDeprecated:
        break;
      case Kind::kScalar:
        reader_.Reach(offset, field.width, "a number");
        break;
      case Kind::kString:
        reader_.StringIn(table, slot);
        break;
      case Kind::kVector:
        reader_.VectorIn(table, slot, field.width);
        break;
      case Kind::kTable:
        return VisitTable(reader_.TableIn(table, slot), *field.type);
      case Kind::kTables:
        return VisitTables(reader_.TablesIn(table, slot), *field.type);
      case Kind::kUnion:
        return VisitUnion(table, slot, *field.type);
    }
  }

  void VisitTables(const Vector& tables, const Type& type) {
    for (uint64_t i = 0; i < tables.count && reader_.ok(); ++i)
      VisitTable(reader_.TableOf(tables, i), type);
  }

  void VisitUnion(const Table& table, uint32_t slot, const Type& type) {
    const uint32_t member = reader_.Scalar<uint8_t>(table, slot - 1);
    if (member > type.fields.size()) {
      NoteUnknown("member ", member, type, table.offset);
    } else if (member > 0) {
      VisitTable(reader_.TableIn(table, slot), *type.fields[member - 1].type);
    }
  }

  void NoteUnknown(std::string_view kind, uint32_t number, const Type& type,
                   uint64_t offset) {
    if (!unknown_)
      unknown_ = {absl::StrCat(kind, number, " of ", type.name), offset};
  }

  Reader& reader_;
  std::optional<Unknown> unknown_;
  // The innermost field in which the fault was met.
  std::string place_;
};

}  // namespace

absl::StatusOr<std::optional<Unknown>> Verify(Reader& reader,
                                              const Type& root) {
  return Verifier(reader).Run(root);
}

}  // namespace tensorgate::flatbuffers
