#include "objects/scanner.h"

#include "base/status_macros.h"

namespace tensorgate::pickle {

absl::StatusOr<Ref> Scanner::Read(Reader& reader, const Origin& origin,
                                  bool is_table_row) {
  const absl::StatusOr<Ref> value = reader.Next();
  if (is_table_row && value.ok()) policy_.AddTableRow(*value);
  RETURN_IF_ERROR(Judge(reader, origin));
  RETURN_IF_ERROR(origin.Locate(value.status()));
  return *value;
}

absl::Status Scanner::Judge(const Reader& reader, const Origin& origin) {
  findings_.Add(origin.Locate(reader.ambiguity()));
  return origin.Locate(policy_.Check(origin));
}

}  // namespace tensorgate::pickle
