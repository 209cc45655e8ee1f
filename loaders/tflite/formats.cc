#include "loaders/tflite/formats.h"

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

Match MatchTfLite(const Probe& probe) { return MatchFlatBuffer(probe, "TFL3"); }

absl::Status Refuse(LoadContext&, const Input&) {
  return Fault(rules::kUnsupportedFormat,
               "tensorgate does not read TFLite models");
}

}  // namespace

constexpr Format kTfLiteFormat = {.name = "tflite",
                                  .extensions = ".tflite",
                                  .match = MatchTfLite,
                                  .load = Refuse,
                                  .is_read_by_name = true};

}  // namespace tensorgate
