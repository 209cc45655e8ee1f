#ifndef TENSORGATE_PARSERS_JSON_JSON_FIELDS_H_
#define TENSORGATE_PARSERS_JSON_JSON_FIELDS_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "parsers/json/json_tree.h"

namespace tensorgate {

// Reads the members of an object whose schema is fixed. The first fault goes to
// `status`, as `json-schema`, and a read that fails gives an empty value, so a
// caller can read a whole record and then test once.
class JsonFields {
 public:
  // `what` reads like "the lock". All three must outlive this.
  JsonFields(const JsonNode& object, std::string_view what,
             absl::Status& status);

  // A member that is null counts as absent.
  bool Has(std::string_view key);

  std::string_view String(std::string_view key);
  // In lower case. A `digits` of zero admits any whole number of bytes.
  std::string_view Hex(std::string_view key, size_t digits = 0);
  bool Bool(std::string_view key);
  // Protobuf's JSON may write a whole number as 5.0, so that is taken too.
  uint64_t Unsigned(std::string_view key);
  std::span<const JsonNode> Array(std::string_view key);
  std::vector<std::string_view> Strings(std::string_view key);
  const JsonNode& Member(std::string_view key, JsonNode::Kind kind);

  // Fails if the object has a member that was not asked for.
  void ExpectNoOthers();
  // `problem` reads like "is negative".
  void Refuse(std::string_view key, std::string_view problem);

 private:
  void Fail(const JsonNode& node, std::string_view problem);

  const JsonNode& object_;
  std::string_view what_;
  absl::Status& status_;
  std::vector<std::string_view> asked_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_JSON_JSON_FIELDS_H_
