#include "parsers/npy/fields.h"

#include <span>
#include <string_view>
#include <utility>

#include "base/checked.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/utf8.h"

namespace tensorgate {
namespace {

using Kind = PyLiteral::Kind;

constexpr std::string_view kWhat = "memory for the array's fields";

// A name is text, or a pair of a title and text. Empty for anything else.
std::optional<std::string> NameOf(const PyLiteral& label) {
  const PyLiteral& name = label.items.size() == 2 ? label.items[1] : label;
  if (name.kind != Kind::kString) return std::nullopt;
  if (IsUtf8(name.text)) return name.text;
  // Headers before version 3 are Latin-1.
  std::string text;
  for (const uint8_t byte : AsBytes(name.text)) AppendUtf8(byte, text);
  return text;
}

class Flattener {
 public:
  explicit Flattener(Budget& budget) : budget_(budget) {}

  // Adds the fields of one record, at offsets from its start. Returns its size.
  // NOLINTNEXTLINE(misc-no-recursion): a literal's nesting is bounded.
  absl::StatusOr<CheckedU64> AddRecord(const PyLiteral& record) {
    CheckedU64 offset = 0;
    for (const PyLiteral& field : record.items) {
      const std::span<const PyLiteral> parts = field.items;
      if (parts.size() != 2 && parts.size() != 3) return GiveUp();
      const std::optional<std::string> name = NameOf(parts[0]);
      const std::optional<Shape> shape =
          parts.size() == 3 ? ToShape(parts[2]) : Shape();
      if (!name || !shape) return GiveUp();
      const size_t first = fields_.size();
      ASSIGN_OR_RETURN(const CheckedU64 bytes, AddType(parts[1], *name));
      for (NpyField& inner : DropPrefix(fields_, first))
        RETURN_IF_ERROR(Enclose(*name, offset, *shape, bytes, inner));
      offset += bytes * Product(*shape);
    }
    return offset;
  }

  std::vector<NpyField> Take() && {
    if (!is_plain_) return {};
    return std::move(fields_);
  }

 private:
  CheckedU64 GiveUp() {
    is_plain_ = false;
    return 0;
  }

  // NOLINTNEXTLINE(misc-no-recursion): a literal's nesting is bounded.
  absl::StatusOr<CheckedU64> AddType(const PyLiteral& type,
                                     std::string_view name) {
    // Only padding has no name.
    if (name.empty() && !type.text.starts_with("|V")) return GiveUp();
    if (type.kind == Kind::kList) return AddRecord(type);
    const std::optional<NpyDescr> descr = ParseNpyDescr(type.text);
    if (!descr) return GiveUp();
    if (!name.empty()) {
      RETURN_IF_ERROR(budget_.Append(
          fields_, NpyField{.descr = *descr, .descr_text = type.text}, kWhat));
    }
    return CheckedU64(descr->item_bytes);
  }

  // Makes `inner` count from the record that holds its own as the field `name`.
  absl::Status Enclose(std::string_view name, CheckedU64 offset,
                       const Shape& shape, CheckedU64 stride, NpyField& inner) {
    RETURN_IF_ERROR(budget_.Check(&Limits::max_rank,
                                  inner.shape.size() + shape.size(),
                                  "the rank of a field"));
    RETURN_IF_ERROR(budget_.Charge(
        inner.path.size() + name.size() + 1 + 16 * shape.size(), kWhat));
    inner.path.insert(0, name).insert(0, ".");
    inner.offset = (offset + inner.offset).Saturated();
    for (size_t axis = shape.size(); axis-- > 0;) {
      const uint64_t extent = shape[axis];
      inner.shape.insert(inner.shape.begin(), extent);
      inner.strides.insert(inner.strides.begin(), stride.Saturated());
      stride *= extent;
    }
    return absl::OkStatus();
  }

  Budget& budget_;
  std::vector<NpyField> fields_;
  bool is_plain_ = true;
};

}  // namespace

std::optional<Shape> ToShape(const PyLiteral& literal) {
  if (literal.kind != Kind::kTuple) return std::nullopt;
  Shape shape;
  for (const PyLiteral& extent : literal.items) {
    if (extent.kind != Kind::kInteger) return std::nullopt;
    shape.push_back(extent.number);
  }
  return shape;
}

absl::StatusOr<std::vector<NpyField>> FlattenFields(const PyLiteral& descr,
                                                    Budget& budget) {
  Flattener flattener(budget);
  if (descr.kind == Kind::kList)
    RETURN_IF_ERROR(flattener.AddRecord(descr).status());
  return std::move(flattener).Take();
}

}  // namespace tensorgate
