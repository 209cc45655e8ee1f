#ifndef TENSORGATE_CLI_METADATA_DIFF_H_
#define TENSORGATE_CLI_METADATA_DIFF_H_

#include <string>
#include <string_view>
#include <vector>

#include "cli/json_printer.h"
#include "tensorgate/model.h"

namespace tensorgate::cli {

// The metadata keys in which two models differ.
class MetadataDiff {
 public:
  MetadataDiff(const Model& a, const Model& b);
  MetadataDiff(const MetadataDiff&) = delete;
  MetadataDiff& operator=(const MetadataDiff&) = delete;

  size_t size() const { return changes_.size(); }
  // False if a list was too large to hold, and equal as far as it went.
  bool is_complete() const { return is_complete_; }

  void PrintText() const;
  void PrintJson(JsonPrinter& json) const;

 private:
  struct Change {
    std::string_view key;
    // Null for the model that lacks the key.
    const Value* a = nullptr;
    const Value* b = nullptr;
    // Like "uint32 -> int32", if both are GGUF and store it in different types.
    std::string types;
  };

  const Value::Map a_;
  const Value::Map b_;
  std::vector<Change> changes_;
  bool is_complete_ = true;
};

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_METADATA_DIFF_H_
