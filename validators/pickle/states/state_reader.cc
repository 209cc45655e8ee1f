#include "validators/pickle/states/state_reader.h"

#include <algorithm>
#include <bit>
#include <span>

#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/pickle.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "parsers/pickle/literals.h"

namespace tensorgate::pickle {
namespace {

constexpr std::string_view kWhat = "memory for checking an object's state";

bool IsInteger(const ArrayDType& type) {
  return type.kind == 'i' || type.kind == 'u';
}

std::optional<uint64_t> StoredLength(const PickledBytes& bytes) {
  return bytes.is_text ? Latin1Length(bytes.blob.held) : bytes.blob.length;
}

int64_t ToInteger(ByteSpan bytes, const ArrayDType& type) {
  uint64_t bits = 0;
  for (size_t i = 0; i < bytes.size(); ++i)
    bits = bits << 8 | bytes[type.descr.big_endian ? i : bytes.size() - 1 - i];
  const size_t unused = 64 - 8 * bytes.size();
  return type.kind == 'i' ? static_cast<int64_t>(bits << unused) >> unused
                          : static_cast<int64_t>(bits);
}

// A numpy.matrix gives its views and copies two axes, whatever it has itself.
bool IsMatrix(const Meanings& meanings, Ref array) {
  std::span<const Ref> args = meanings.Arguments(array);
  if (meanings.MadeBy(array) == Role::kWrappedArray && args.size() > 1)
    args = meanings.graph.Items(args[1]);
  return !args.empty() && args[0].is(Kind::kGlobal) &&
         meanings.graph.globals[args[0].index()].name == "matrix";
}

// Passes `bytes` in pieces of whole items.
absl::Status ForEachPiece(const PickledBytes& bytes, uint64_t item_bytes,
                          Budget& budget,
                          absl::FunctionRef<absl::Status(ByteSpan)> consume) {
  constexpr uint64_t kPieceBytes = 256 << 10;
  const Blob& blob = bytes.blob;
  if (blob.is_held() && !bytes.is_text) return consume(AsBytes(blob.held));
  const uint64_t size =
      bytes.is_text
          ? *Latin1Length(blob.held)
          : std::min(blob.length, (kPieceBytes / item_bytes + 1) * item_bytes);
  RETURN_IF_ERROR(budget.Charge(size, kWhat));
  ASSIGN_OR_RETURN(Buffer piece, Buffer::Allocate(size));
  if (bytes.is_text) {
    EncodeLatin1(blob.held, piece.bytes());
    return consume(piece.bytes());
  }
  for (uint64_t done = 0; done < blob.length; done += size) {
    const MutableByteSpan part = Prefix(piece.bytes(), blob.length - done);
    RETURN_IF_ERROR(blob.source->ReadAt(blob.offset + done, part));
    RETURN_IF_ERROR(consume(part));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Broken(std::string_view what) {
  return Fault(rules::kObjectState, what);
}

absl::Status Unclear(std::string_view what) {
  return Fault(rules::kUncheckedState,
               absl::StrCat(what, ", so its state was not checked"));
}

std::string_view StateReader::ClassOf(Ref object) const {
  Ref named = meanings_.MakerOf(object);
  if (meanings_.SymbolOf(named).role == Role::kFunction &&
      !meanings_.Arguments(object).empty())
    named = meanings_.Arguments(object)[0];
  return meanings_.SymbolOf(named).role == Role::kUnlisted
             ? ""
             : graph_.globals[named.index()].name;
}

Ref StateReader::StateOf(Ref object) const {
  return object.is(Kind::kCall) ? graph_.calls[object.index()].state : Ref();
}

Ref StateReader::Entry(Ref dict, std::string_view key) const {
  if (!dict.is(Kind::kDict)) return {};
  const std::span<const Ref> items = graph_.Items(dict);
  // Many estimators can share one part, which is then searched for each.
  CountWork(items.size() * sizeof(Ref));
  std::optional<Ref> found;
  for (size_t i = 0; i < items.size(); i += 2) {
    // A call can give a subclass of str, which then stands for any key.
    if (items[i].is(Kind::kCall)) return {Kind::kUnknown, 0};
    if (graph_.Text(items[i]) == key)
      found = found ? Ref(Kind::kUnknown, 0) : items[i + 1];
  }
  return found.value_or(Ref());
}

Ref StateReader::Attribute(Ref object, std::string_view name,
                           std::string_view old_name) const {
  const Ref value = Attribute(object, name);
  return value.is(Kind::kNone) ? Attribute(object, old_name) : value;
}

bool StateReader::HoldsCallable(Ref object) const {
  return std::ranges::any_of(graph_.Items(StateOf(object)), [&](Ref item) {
    return meanings_.SymbolOf(item).role == Role::kInert;
  });
}

absl::StatusOr<uint64_t> StateReader::WidthOf(Ref estimator) const {
  const std::optional<uint64_t> width =
      graph_.Size(Attribute(estimator, "n_features_in_", "n_features_"));
  if (!width) return Unclear("no plain number of features");
  return *width;
}

absl::StatusOr<Shape> StateReader::ShapeOf(Ref array, size_t rank,
                                           std::string_view what) const {
  RETURN_IF_ERROR(CheckWork());
  const Family family = FamilyOf(array);
  const std::optional<ArrayParts> parts = FindArrayParts(meanings_, array);
  std::optional<Shape> shape;
  if (family >= Family::kCompressedRows && family <= Family::kDiagonals) {
    shape = FindShape(graph_, Attribute(array, "_shape"));
  } else if (parts && parts->axis_order.is(Kind::kNone) &&
             !IsMatrix(meanings_, array)) {
    shape = FindShape(graph_, parts->shape);
  }
  if (!shape) return Unclear(absl::StrCat("no plain array as ", what));
  if (shape->size() != rank)
    return Broken(absl::StrCat(what, " of rank ", shape->size(), ", where ",
                               rank, " is needed"));
  return *shape;
}

absl::StatusOr<uint64_t> StateReader::LengthOf(Ref array,
                                               std::string_view what) const {
  ASSIGN_OR_RETURN(const Shape shape, ShapeOf(array, 1, what));
  return shape[0];
}

std::vector<RecordField> StateReader::FieldsOf(Ref array) const {
  const std::optional<ArrayParts> parts = FindArrayParts(meanings_, array);
  return parts ? FindFields(meanings_, parts->dtype)
               : std::vector<RecordField>();
}

absl::StatusOr<int64_t> StateReader::Integer(Ref value, std::string_view what) {
  if (const std::optional<int64_t> plain = graph_.Int(value)) return *plain;
  const auto unclear = [&] {
    return Unclear(absl::StrCat("no integer as ", what));
  };
  if (meanings_.MadeBy(value) != Role::kScalar ||
      meanings_.misused.contains(value))
    return unclear();
  const ArrayDType& type = *meanings_.DTypeOf(meanings_.Arguments(value)[0]);
  const std::optional<PickledBytes> bytes =
      FindBytes(meanings_, meanings_.Arguments(value)[1]);
  if (!IsInteger(type) || !bytes ||
      StoredLength(*bytes) != type.descr.item_bytes)
    return unclear();
  const Budget::Loan loan(budget_);
  int64_t integer = 0;
  RETURN_IF_ERROR(
      ForEachPiece(*bytes, type.descr.item_bytes, budget_, [&](ByteSpan piece) {
        integer = ToInteger(piece, type);
        return absl::OkStatus();
      }));
  return integer;
}

absl::Status StateReader::ForEach(Ref array, std::string_view what,
                                  Consumer consume, const RecordField* field) {
  ASSIGN_OR_RETURN(const uint64_t length, LengthOf(array, what));
  const ArrayParts parts =
      FindArrayParts(meanings_, array).value_or(ArrayParts());
  const ArrayDType* item = meanings_.DTypeOf(parts.dtype);
  const ArrayDType* type = field != nullptr ? field->type : item;
  const std::optional<PickledBytes> bytes = FindBytes(meanings_, parts.data);
  if (type == nullptr || !IsInteger(*type) || !bytes ||
      (field != nullptr && !field->shape.empty()))
    return Unclear(absl::StrCat("no integers as ", what));
  const uint64_t item_bytes = item->descr.item_bytes;
  RETURN_IF_ERROR(ChargeWork(bytes->blob.length));
  const std::optional<uint64_t> stored = StoredLength(*bytes);
  if (!stored || (CheckedU64(length) * item_bytes).ToOptional() != stored)
    return Broken(absl::StrCat(what, " whose data does not fit their shape"));
  return ForEachPiece(*bytes, item_bytes, budget_, [&](ByteSpan piece) {
    for (uint64_t at = field != nullptr ? field->offset : 0; at < piece.size();
         at += item_bytes)
      RETURN_IF_ERROR(
          consume(ToInteger(*Slice(piece, at, type->descr.item_bytes), *type)));
    return absl::OkStatus();
  });
}

absl::StatusOr<std::vector<int64_t>> StateReader::Read(
    Ref array, std::string_view what, const RecordField* field) {
  std::vector<int64_t> values;
  RETURN_IF_ERROR(ForEach(
      array, what,
      [&](int64_t value) { return budget_.Append(values, value, kWhat); },
      field));
  return values;
}

absl::Status StateReader::CheckIndices(Ref array, std::string_view what,
                                       uint64_t end) {
  return ForEach(array, what, [&](int64_t index) {
    if (static_cast<uint64_t>(index) < end) return absl::OkStatus();
    return Broken(absl::StrCat(index, " among its ", what,
                               ", which must be less than ", end,
                               " and not negative"));
  });
}

}  // namespace tensorgate::pickle
