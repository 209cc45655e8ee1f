#ifndef TENSORGATE_CHECK_H_
#define TENSORGATE_CHECK_H_

#include <string>

#include "tensorgate/options.h"
#include "tensorgate/report.h"

namespace tensorgate {

struct CheckOptions {
  OpenOptions open;
  // Skip whatever reads tensor payloads, such as their checksums.
  bool quick = false;
};

// Everything that Open() validates, and the checksums that the format has. It
// cannot fail: whatever goes wrong is a finding.
Report Check(const std::string& path, const CheckOptions& options = {});

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_H_
