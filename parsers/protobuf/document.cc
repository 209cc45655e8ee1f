#include "parsers/protobuf/document.h"

#include <algorithm>

#include "base/status_macros.h"

namespace tensorgate::protobuf {

FieldRange Field::fields() const { return {first_, nullptr}; }

const Field* Field::Find(uint32_t number) const {
  const Field* field = first_;
  while (field != nullptr && field->spec->number < number)
    field = field->last_->next_;
  return field != nullptr && field->spec->number == number ? field : nullptr;
}

FieldRange Field::All(uint32_t number) const {
  const Field* first = Find(number);
  return {first, first == nullptr ? nullptr : first->last_->next_};
}

std::string_view Field::Text(uint32_t number) const {
  const Field* field = Find(number);
  return field == nullptr ? std::string_view() : field->text();
}

int64_t Field::Integer(uint32_t number) const {
  const Field* field = Find(number);
  return field == nullptr ? 0 : static_cast<int64_t>(field->value);
}

uint64_t Field::CountOf(uint32_t number) const {
  uint64_t count = 0;  // At most the file's size.
  for (const Field& field : All(number))
    count += field.spec->is(kPayload) ? field.value : 1;
  return count;
}

absl::StatusOr<Field*> Document::New(const FieldSpec& spec, Budget& budget) {
  constexpr size_t kSmallestBlock = 32;
  constexpr size_t kLargestBlock = 1024;
  if (blocks_.empty() || blocks_.back().size() == blocks_.back().capacity()) {
    const size_t count =
        std::min(kSmallestBlock * (blocks_.size() + 1), kLargestBlock);
    RETURN_IF_ERROR(
        budget.Charge(count * sizeof(Field), "memory for the graph"));
    blocks_.emplace_back().reserve(count);
  }
  Field& field = blocks_.back().emplace_back();
  field.spec = &spec;
  field.last_ = &field;
  return &field;
}

Field** Document::Position(Field& message, uint32_t number) {
  Field** link = &message.first_;
  while (*link != nullptr && (*link)->spec->number < number)
    link = &(*link)->last_->next_;
  return link;
}

Field* Document::Last(Field& message, const FieldSpec& spec) {
  Field* first = *Position(message, spec.number);
  return first != nullptr && first->spec == &spec ? first->last_ : nullptr;
}

absl::StatusOr<Field*> Document::Add(Field& message, const FieldSpec& spec,
                                     Budget& budget) {
  if (spec.is(kOneOf)) {
    for (Field** link = &message.first_; *link != nullptr;
         link = &(*link)->last_->next_) {
      if ((*link)->spec->is(kOneOf) && (*link)->spec != &spec) {
        *link = (*link)->next_;
        break;
      }
    }
  }
  Field** link = Position(message, spec.number);
  Field* first = *link != nullptr && (*link)->spec == &spec ? *link : nullptr;
  if (first != nullptr && !spec.is(kRepeated)) return first;
  ASSIGN_OR_RETURN(Field * field, New(spec, budget));
  if (first != nullptr) {
    link = &first->last_->next_;
    first->last_ = field;
  }
  field->next_ = *link;
  *link = field;
  return field;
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
