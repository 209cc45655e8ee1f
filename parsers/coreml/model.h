#ifndef TENSORGATE_PARSERS_COREML_MODEL_H_
#define TENSORGATE_PARSERS_COREML_MODEL_H_

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "base/budget.h"
#include "base/source.h"
#include "parsers/protobuf/document.h"
#include "parsers/protobuf/parser.h"

namespace tensorgate::coreml {

using protobuf::Field;

// A parsed message, whose fields go by their names in Apple's schema. As in
// protobuf, an absent message reads as an empty one, so calls can be chained.
class Message {
 public:
  Message() = default;
  // `field` is a message or null.
  explicit Message(const Field* field) : field_(field) {}

  explicit operator bool() const { return field_ != nullptr; }
  // The message must be present for these three.
  const Field& field() const { return *field_; }
  std::string_view type() const { return field_->spec->message->name; }
  uint64_t offset() const { return field_->offset; }

  // The first value of a field; null if there is none.
  const Field* Find(std::string_view name) const {
    return field_ == nullptr ? nullptr : field_->FindNamed(name);
  }
  protobuf::FieldRange All(std::string_view name) const {
    const Field* first = Find(name);
    if (first == nullptr) return {nullptr, nullptr};
    return field_->All(first->spec->number);
  }
  Message At(std::string_view name) const { return Message(Find(name)); }
  std::string_view Text(std::string_view name) const {
    const Field* field = Find(name);
    return field == nullptr ? std::string_view() : field->text();
  }
  // A negative number reads as a huge one.
  uint64_t Number(std::string_view name) const {
    const Field* field = Find(name);
    return field == nullptr ? 0 : field->value;
  }
  // How many values a field holds, or how many bytes.
  uint64_t CountOf(std::string_view name) const {
    const Field* first = Find(name);
    return first == nullptr ? 0 : field_->CountOf(first->spec->number);
  }

  // The member of the oneof that is set; null if none is.
  const Field* Choice() const;
  std::string_view ChoiceName() const;
  bool HasUnknownFields() const { return field_->has_unknown_fields; }

 private:
  const Field* field_ = nullptr;
};

// Parses all of `source`, which may hold any bytes, as a Model. Weights stay in
// the file. After a failure, `out` holds what came before it.
absl::Status ParseModel(const Source& source, Budget& budget,
                        protobuf::ParsedMessage& out);

// Whether the outermost fields are a Model's own, and end with its kind. The
// file may be cut short within that.
bool LooksLikeModel(const Source& source);

}  // namespace tensorgate::coreml

#endif  // TENSORGATE_PARSERS_COREML_MODEL_H_
