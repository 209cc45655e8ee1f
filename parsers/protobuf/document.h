// A parsed message as a tree, without its payloads.
#ifndef TENSORGATE_PARSERS_PROTOBUF_DOCUMENT_H_
#define TENSORGATE_PARSERS_PROTOBUF_DOCUMENT_H_

#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/status_macros.h"
#include "parsers/protobuf/schema.h"

namespace tensorgate::protobuf {

class FieldRange;

// One value of a field or, for a payload, one stretch of the file that holds
// values. A message lists its fields by number, and repeats in the file's
// order.
class Field {
 public:
  const FieldSpec* spec = nullptr;
  // From the tag to the last byte.
  uint64_t offset = 0;
  uint64_t end = 0;
  // The bits of a number, the length of text or of a single `bytes` payload, or
  // how many values a stretch of a repeated payload holds.
  uint64_t value = 0;
  // The size of tag and length, for a payload whose values lie back to back
  // behind them. Zero for a stretch in which every value has its own tag.
  uint8_t head_bytes = 0;
  // For a message: whether it has a field that the schema lacks.
  bool has_unknown_fields = false;

  uint64_t body_offset() const { return offset + head_bytes; }
  std::string_view text() const { return {text_, value}; }
  // The next value of the same field, if any.
  const Field* next_repeat() const {
    return next_ != nullptr && next_->spec == spec ? next_ : nullptr;
  }

  // The rest is for messages.

  FieldRange fields() const;
  // The first value of a field; null if absent.
  const Field* Find(uint32_t number) const;
  const Field* FindNamed(std::string_view name) const;
  FieldRange All(uint32_t number) const;
  // An absent field reads as empty or zero.
  std::string_view Text(uint32_t number) const;
  int64_t Integer(uint32_t number) const;
  // How many values a field holds; the bytes, for a single `bytes` payload.
  uint64_t CountOf(uint32_t number) const;

 private:
  friend class Document;
  friend class FieldRange;

  // The same as in `spec`, where a lookup would have to go and fetch it.
  uint32_t number_ = 0;
  union {
    Field* first_ = nullptr;
    const char* text_;
  };
  Field* next_ = nullptr;
  // The first value of a repeated field points to the last one. A lookup can
  // then step over all the repeats at once, however many the file has.
  Field* last_ = nullptr;
};

class FieldRange {
 public:
  FieldRange(const Field* first, const Field* stop) : at_(first), stop_(stop) {}

  FieldRange begin() const { return *this; }
  FieldRange end() const { return {stop_, stop_}; }
  const Field& operator*() const { return *at_; }
  void operator++() { at_ = at_->next_; }
  bool operator==(const FieldRange&) const = default;

 private:
  const Field* at_;
  const Field* stop_;
};

inline FieldRange Field::fields() const { return {first_, nullptr}; }

inline const Field* Field::Find(uint32_t number) const {
  const Field* field = first_;
  while (field != nullptr && field->number_ < number)
    field = field->last_->next_;
  return field != nullptr && field->number_ == number ? field : nullptr;
}

inline const Field* Field::FindNamed(std::string_view name) const {
  const Field* field = first_;
  while (field != nullptr && field->spec->name != name)
    field = field->last_->next_;
  return field;
}

inline FieldRange Field::All(uint32_t number) const {
  const Field* first = Find(number);
  return {first, first == nullptr ? nullptr : first->last_->next_};
}

inline std::string_view Field::Text(uint32_t number) const {
  const Field* field = Find(number);
  return field == nullptr ? std::string_view() : field->text();
}

inline int64_t Field::Integer(uint32_t number) const {
  const Field* field = Find(number);
  return field == nullptr ? 0 : static_cast<int64_t>(field->value);
}

// Owns fields and their text. Nothing in it moves, and freeing it does not
// recurse.
class Document {
 public:
  class Appender;

  // Small files are many, and are not worth a huge page each.
  void ExpectSourceOf(uint64_t bytes) { may_be_large_ = bytes >= 16 << 10; }

  // A field that belongs to no message yet.
  absl::StatusOr<Field*> New(const FieldSpec& spec, Budget& budget);

  // The field that the next value goes to, by protobuf's rules: a new one if it
  // repeats, and otherwise the present one, so that the last scalar wins and
  // messages merge. A member of a oneof removes the others.
  absl::StatusOr<Field*> Add(Field& message, const FieldSpec& spec,
                             Budget& budget);

  // Adds a field of another message, with which it then shares its content.
  absl::Status AddCopy(Field& message, const Field& field, Budget& budget);

  absl::Status SetText(Field& field, std::string_view text, Budget& budget) {
    ASSIGN_OR_RETURN(const std::string_view copy, text_.Copy(text, budget));
    field.text_ = copy.data();
    field.value = copy.size();
    return absl::OkStatus();
  }

  // The last value of a field; null if absent.
  static Field* Last(Field& message, const FieldSpec& spec);

 private:
  bool has_room() const { return next_ != stop_; }
  absl::Status AddBlock(Budget& budget);
  Field& NewInRoom(const FieldSpec& spec);
  // The link at which the values of field `number` are or would be.
  static Field** Position(Field& message, uint32_t number);

  struct FreeBlock {
    size_t count;
    void operator()(Field* block) const;
  };
  absl::InlinedVector<std::unique_ptr<Field, FreeBlock>, 1> blocks_;
  // What is free of the last block.
  Field* next_ = nullptr;
  Field* stop_ = nullptr;
  bool may_be_large_ = false;
  Arena text_;
};

// A shortcut for Document::Add(). Writers give a message's fields in the order
// of their numbers, so each goes to the end. It is stale once the message has
// been changed in another way.
class Document::Appender {
 public:
  Appender(Document& document, Field& message)
      : document_(document), end_(&message.first_) {
    for (; *end_ != nullptr; end_ = &run_->last_->next_) Enter(**end_);
  }

  // Null, and nothing is changed, where Add() has more to do.
  Field* Append(const FieldSpec& spec) {
    const bool repeats = spec.number <= number_;
    if ((repeats &&
         (run_ == nullptr || run_->spec != &spec || !spec.is(kRepeated))) ||
        (spec.traits & traits_ & kOneOf) != 0 || !document_.has_room())
      return nullptr;
    Field& field = document_.NewInRoom(spec);
    if (!repeats) Enter(field);
    run_->last_ = *end_ = &field;
    end_ = &field.next_;
    return &field;
  }

 private:
  void Enter(Field& first) {
    run_ = &first;
    number_ = first.number_;
    traits_ |= first.spec->traits;
  }

  Document& document_;
  Field** end_;
  // The first value of the last field, and its number.
  Field* run_ = nullptr;
  uint32_t number_ = 0;
  // Of all the fields.
  uint8_t traits_ = 0;
};

inline Field& Document::NewInRoom(const FieldSpec& spec) {
  Field& field = *std::construct_at(next_++);
  field.spec = &spec;
  field.number_ = spec.number;
  field.last_ = &field;
  return field;
}

inline absl::StatusOr<Field*> Document::New(const FieldSpec& spec,
                                            Budget& budget) {
  if (!has_room()) RETURN_IF_ERROR(AddBlock(budget));
  return &NewInRoom(spec);
}

inline Field** Document::Position(Field& message, uint32_t number) {
  Field** link = &message.first_;
  while (*link != nullptr && (*link)->number_ < number)
    link = &(*link)->last_->next_;
  return link;
}

inline absl::StatusOr<Field*> Document::Add(Field& message,
                                            const FieldSpec& spec,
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

}  // namespace tensorgate::protobuf

#endif  // TENSORGATE_PARSERS_PROTOBUF_DOCUMENT_H_
