// The fields of an exported program, as in torch/_export/serde/schema.py at
// version 8.15. torch ignores a field that it does not know and checks the type
// of none, so both are done here.
#ifndef TENSORGATE_VALIDATORS_EXPORT_SCHEMA_H_
#define TENSORGATE_VALIDATORS_EXPORT_SCHEMA_H_

#include <string_view>

#include "absl/functional/function_ref.h"
#include "base/findings.h"
#include "parsers/json/json_tree.h"

namespace tensorgate::torch_export {

// Is given a value that has the form of its type, after all that it holds.
// `field` is the nearest key above it. Types in capitals are records; the
// others are strings, named for what torch does with them.
using ValueVisitor = absl::FunctionRef<void(
    std::string_view type, std::string_view field, const JsonNode& value)>;

// Holds `root` against a record of the schema, such as "ExportedProgram", and
// reports each difference as `program-field`. Returns whether there was none.
bool CheckSchema(const JsonNode& root, std::string_view type,
                 Findings& findings, ValueVisitor visit);

}  // namespace tensorgate::torch_export

#endif  // TENSORGATE_VALIDATORS_EXPORT_SCHEMA_H_
