#ifndef TENSORGATE_C_REPORT_H_
#define TENSORGATE_C_REPORT_H_

#include <string>
#include <vector>

#include "tensorgate/c_api.h"
#include "tensorgate/report.h"

// A report, with the strings that C wants and it lacks.
// NOLINTNEXTLINE(readability-identifier-naming)
struct tensorgate_report {
  struct Texts {
    std::string rule;
    std::string message;
    std::vector<const char*> globals;
  };

  explicit tensorgate_report(tensorgate::Report checked);
  tensorgate_report(const tensorgate_report&) = delete;
  tensorgate_report& operator=(const tensorgate_report&) = delete;

  const tensorgate::Report report;
  // For each finding of each file.
  std::vector<std::vector<Texts>> texts;
};

#endif  // TENSORGATE_C_REPORT_H_
