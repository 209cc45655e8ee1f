#include "parsers/protobuf/document.h"

#include <algorithm>

#include "base/status_macros.h"

namespace tensorgate::protobuf {

uint64_t Field::CountOf(uint32_t number) const {
  uint64_t count = 0;  // At most the file's size.
  for (const Field& field : All(number))
    count += field.spec->is(kPayload) ? field.value : 1;
  return count;
}

absl::Status Document::AddBlock(Budget& budget) {
  constexpr size_t kSmallestBlock = 16;
  constexpr size_t kLargestBlock = 1024;
  const size_t count = blocks_.empty()
                           ? kSmallestBlock
                           : std::min(2 * blocks_.back().size(), kLargestBlock);
  RETURN_IF_ERROR(budget.Charge(count * sizeof(Field), "memory for the graph"));
  blocks_.emplace_back().reserve(count);
  return absl::OkStatus();
}

Field* Document::Last(Field& message, const FieldSpec& spec) {
  Field* first = *Position(message, spec.number);
  return first != nullptr && first->spec == &spec ? first->last_ : nullptr;
}

absl::Status Document::AddCopy(Field& message, const Field& field,
                               Budget& budget) {
  ASSIGN_OR_RETURN(Field * added, Add(message, *field.spec, budget));
  Field copy = field;
  copy.next_ = added->next_;
  copy.last_ = added->last_;
  *added = copy;
  return absl::OkStatus();
}

absl::Status Document::SetText(Field& field, std::string_view text,
                               Budget& budget) {
  ASSIGN_OR_RETURN(const std::string_view copy, text_.Copy(text, budget));
  field.text_ = copy.data();
  field.value = copy.size();
  return absl::OkStatus();
}

}  // namespace tensorgate::protobuf
