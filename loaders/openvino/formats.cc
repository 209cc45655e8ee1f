#include "loaders/openvino/formats.h"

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

Match MatchOpenVino(const Probe&) { return Match::kNo; }

absl::Status Refuse(LoadContext&, const Input&) {
  return Fault(rules::kUnsupportedFormat,
               "tensorgate does not read OpenVINO models");
}

}  // namespace

constexpr Format kOpenVinoFormat = {.name = "openvino",
                                    .extensions = "",
                                    .match = MatchOpenVino,
                                    .load = Refuse,
                                    .is_read_by_name = true};

}  // namespace tensorgate
