#ifndef TENSORGATE_OBJECTS_SCANNER_H_
#define TENSORGATE_OBJECTS_SCANNER_H_

#include <cstdint>

#include "base/arena.h"
#include "base/budget.h"
#include "base/findings.h"
#include "base/source.h"
#include "base/status_macros.h"
#include "parsers/pickle/graph.h"
#include "parsers/pickle/reader.h"
#include "validators/pickle/meanings.h"
#include "validators/pickle/policy.h"

namespace tensorgate::pickle {

// The values of all the pickles in one file.
struct Pickles {
  Pickles() = default;
  Pickles(const Pickles&) = delete;
  Pickles& operator=(const Pickles&) = delete;

  Arena arena;
  Graph graph;
  Meanings meanings{graph};
};

// Reads pickles so that none escapes the policy.
class Scanner {
 public:
  Scanner(Pickles& pickles, const OpenOptions& options, Budget& budget,
          Findings& findings)
      : pickles_(pickles),
        budget_(budget),
        findings_(findings),
        policy_(pickles.meanings, options, budget, findings) {}

  Reader Open(const Source& source, uint64_t begin, uint64_t end) {
    return {source, begin, end, pickles_.graph, pickles_.arena, budget_};
  }

  // Reads and judges the next pickle, or as much of it as is well-formed. A row
  // of a TAR checkpoint's tables may end in a class.
  absl::StatusOr<Ref> Read(Reader& reader, const Origin& origin,
                           bool is_table_row = false) {
    const absl::StatusOr<Ref> value = reader.Next();
    if (is_table_row && value.ok()) policy_.AddTableRow(*value);
    RETURN_IF_ERROR(Judge(reader, origin));
    RETURN_IF_ERROR(origin.Locate(value.status()));
    return *value;
  }

  // Judges what the caller has read with `reader` itself.
  absl::Status Judge(const Reader& reader, const Origin& origin) {
    findings_.Add(origin.Locate(reader.ambiguity()));
    return origin.Locate(policy_.Check(origin));
  }

  Policy& policy() { return policy_; }

 private:
  Pickles& pickles_;
  Budget& budget_;
  Findings& findings_;
  Policy policy_;
};

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_OBJECTS_SCANNER_H_
