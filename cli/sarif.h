#ifndef TENSORGATE_CLI_SARIF_H_
#define TENSORGATE_CLI_SARIF_H_

#include "tensorgate/report.h"

namespace tensorgate::cli {

// A SARIF 2.1.0 log: a result for each finding, and an artifact for each entry.
void PrintSarif(const Report& report, int exit_code);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_SARIF_H_
