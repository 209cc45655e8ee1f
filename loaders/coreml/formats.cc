#include "loaders/coreml/formats.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "base/cursor.h"
#include "base/rules/common.h"
#include "base/rules/torch.h"
#include "loaders/archive.h"
#include "loaders/magics.h"
#include "loaders/members.h"

namespace tensorgate {
namespace {

Match MatchCoreMl(const Probe&) { return Match::kIfNamedSo; }

absl::Status Refuse(LoadContext&, const Input&) {
  return Fault(rules::kUnsupportedFormat,
               "tensorgate does not read Core ML models");
}

}  // namespace

constexpr Format kCoreMlFormat = {.name = "coreml",
                                  .extensions = ".mlmodel",
                                  .match = MatchCoreMl,
                                  .load = Refuse,
                                  .is_read_by_name = true};

}  // namespace tensorgate
