#include "tests/validators/table.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "tensorgate/rule.h"

namespace tensorgate {

void ExpectRows(std::initializer_list<TableRow> rows) {
  for (const TableRow& row : rows) EXPECT_EQ(row.got, row.want) << row.name;
}

std::string Fired(const Findings& findings) {
  std::vector<std::string_view> ids;
  ids.reserve(findings.list().size());
  for (const Finding& finding : findings.list())
    ids.push_back(finding.rule->id);
  std::ranges::sort(ids);
  return absl::StrJoin(ids, " ");
}

std::string Fired(const absl::Status& status) {
  if (status.ok()) return "";
  const Rule* rule = RuleOf(status);
  return rule != nullptr ? std::string(rule->id) : status.ToString();
}

std::string Fired(const Findings& findings, const absl::Status& status) {
  std::string fired = Fired(findings);
  if (!status.ok())
    absl::StrAppend(&fired, fired.empty() ? "" : " ", "stops at ",
                    Fired(status));
  return fired;
}

}  // namespace tensorgate
