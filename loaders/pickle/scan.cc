#include "loaders/pickle/scan.h"

#include "base/rules/common.h"
#include "loaders/pickle/scanner.h"

namespace tensorgate {

void ScanPickles(const PickleRange& range, const OpenOptions& options,
                 Budget& budget, Findings& findings) {
  pickle::Pickles pickles;
  pickle::Scanner scanner(pickles, options.allow_globals, budget, findings);
  const pickle::Origin origin{std::string(range.label), range.has_file_offsets};
  pickle::Reader reader = scanner.Open(range.source, range.begin, range.end);
  while (scanner.Read(reader, origin) && reader.records().remaining() > 0) {
  }
  for (const pickle::Symbol* symbol : pickles.meanings.symbols) {
    if (symbol->role == pickle::Role::kNestedLoad)
      origin.Report(rules::kUnknownFormat, "holds a nested PyTorch save", {},
                    findings);
  }
}

}  // namespace tensorgate
