// What the validators' tables share. A row has a name, the outcome of calling a
// validator, and the outcome that the format's documentation asks for:
//
//   ExpectRows({
//       {"exact", Check({4, 8}, 128), ""},
//       {"one byte short", Check({4, 8}, 127), "byte-length"},
//   });
//
// Outcomes are text, so that one assertion serves every table. That keeps these
// files quick to compile.
#ifndef TENSORGATE_TESTS_VALIDATORS_TABLE_H_
#define TENSORGATE_TESTS_VALIDATORS_TABLE_H_

#include <initializer_list>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "base/findings.h"

namespace tensorgate {

struct TableRow {
  const char* name;
  std::string got;
  const char* want;
};

// Fails the test, by the row's name, for each row whose outcomes differ.
void ExpectRows(std::initializer_list<TableRow> rows);

// The id of each finding's rule, sorted and with spaces between. A rule that
// fired with two different messages is there twice.
std::string Fired(const Findings& findings);
// The id of the rule that `status` failed under; empty for success.
std::string Fired(const absl::Status& status);
// For a validator that has both: the findings, then "stops at " and the
// status's rule if it failed.
std::string Fired(const Findings& findings, const absl::Status& status);

inline std::string YesNo(bool answer) { return answer ? "yes" : "no"; }

}  // namespace tensorgate

#endif  // TENSORGATE_TESTS_VALIDATORS_TABLE_H_
