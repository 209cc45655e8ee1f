#include "loaders/pickle/scanner.h"

namespace tensorgate::pickle {

std::optional<Ref> Scanner::Read(Reader& reader, const Origin& origin) {
  return Judge(reader, reader.Next(), origin);
}

std::optional<Ref> Scanner::ReadTableRow(Reader& reader, const Origin& origin) {
  const absl::StatusOr<Ref> row = reader.Next();
  if (row.ok()) policy_.AddTableRow(*row);
  return Judge(reader, row, origin);
}

std::optional<Ref> Scanner::Judge(const Reader& reader,
                                  const absl::StatusOr<Ref>& value,
                                  const Origin& origin) {
  const bool judged = origin.Report(policy_.Check(origin), findings_);
  origin.Report(reader.ambiguity(), findings_);
  if (!origin.Report(value.status(), findings_) || !judged) return std::nullopt;
  return *value;
}

}  // namespace tensorgate::pickle
