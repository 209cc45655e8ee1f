#ifndef TENSORGATE_VALIDATORS_KERAS_REPORTER_H_
#define TENSORGATE_VALIDATORS_KERAS_REPORTER_H_

#include <string>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "base/scan_context.h"
#include "parsers/json/json_tree.h"

namespace tensorgate::keras {

// Words the findings about one configuration, and applies --allow-global.
class Reporter {
 public:
  // `what` names the text. Without `has_offsets`, its place is not known.
  Reporter(std::string_view what, bool has_offsets, const ScanContext& scan)
      : what_(what), has_offsets_(has_offsets), scan_(scan) {}

  // `predicate` reads like "holds bytecode".
  void Add(const Rule& rule, std::string_view predicate, const JsonNode& at);

  // Reports a name that is on no list, once however often it occurs. `kind`
  // reads like "class".
  void AddName(const Rule& rule, std::string_view kind, std::string_view name,
               const JsonNode& at);

 private:
  Finding About(const Rule& rule, std::string_view predicate,
                const JsonNode& at) const;

  std::string_view what_;
  bool has_offsets_;
  const ScanContext& scan_;
  absl::flat_hash_set<std::string> reported_;
};

}  // namespace tensorgate::keras

#endif  // TENSORGATE_VALIDATORS_KERAS_REPORTER_H_
