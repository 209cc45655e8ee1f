// Walks all of a FlatBuffer by its schema, so that the fields that we have no
// use for are known to lie inside the file too.
#ifndef TENSORGATE_PARSERS_FLATBUFFERS_VERIFIER_H_
#define TENSORGATE_PARSERS_FLATBUFFERS_VERIFIER_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "parsers/flatbuffers/reader.h"

namespace tensorgate::flatbuffers {

enum class Kind : uint8_t {
  kDeprecated,  // No loader reads it.
  kScalar,
  kString,
  kVector,  // Of scalars.
  kTable,
  kTables,
  kUnion,  // A table, whose type is in the slot before.
};

struct Type;

struct Field {
  std::string_view name;
  Kind kind = Kind::kDeprecated;
  // Of a scalar.
  uint8_t width = 0;
  const Type* type = nullptr;
};

// A table, with a field for each slot, or a union, with one for each member. No
// type may contain itself, since the schema is what bounds the walk's depth.
struct Type {
  std::string_view name;
  std::span<const Field> fields;
};

// Something in the file that the schema lacks.
struct Unknown {
  std::string what;
  uint64_t offset;
};

// Returns the first such thing, if there is any.
absl::StatusOr<std::optional<Unknown>> Verify(Reader& reader, const Type& root);

}  // namespace tensorgate::flatbuffers

#endif  // TENSORGATE_PARSERS_FLATBUFFERS_VERIFIER_H_
