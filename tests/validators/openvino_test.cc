// The allow-list of OpenVINO's operations (docs/formats/openvino.md).
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "base/scan_context.h"
#include "gtest/gtest.h"
#include "parsers/openvino/network.h"
#include "tests/validators/table.h"
#include "validators/openvino/network.h"

namespace tensorgate::openvino {
namespace {

std::string CheckLayer(std::string_view type, std::string_view version) {
  const OpenOptions options = {.allow_globals = {"openvino.Mine"}};
  Budget budget(options.limits);
  Findings findings;
  Network network;
  network.layers.push_back({.type = type, .version = version});
  const absl::Status status =
      ValidateNetwork(network, {options, budget, findings});
  return Fired(findings, status);
}

TEST(OpenVinoLayersTest, HoldsStandardSetsToTheAllowList) {
  constexpr char kCustom[] = "openvino-custom-layers";
  constexpr char kOperator[] = "openvino-operator";
  ExpectRows({
      {"listed", CheckLayer("Add", "opset1"), ""},
      {"of the newest set", CheckLayer("ErfInv", "opset17"), ""},
      {"another case", CheckLayer("sOFTmAX", "opset8"), ""},
      {"an alias", CheckLayer("Const", "opset1"), ""},
      {"unlisted", CheckLayer("Novel", "opset1"), kOperator},
      {"two listed names", CheckLayer("Abs Acos", "opset1"), kOperator},
      {"a base class", CheckLayer("FrameworkNode", "opset17"), kOperator},
      {"admitted", CheckLayer("Mine", "opset1"), "pickle-admitted"},
      {"no type", CheckLayer("", "opset1"), "openvino-structure"},
      {"listed, in a later set", CheckLayer("Add", "opset18"), kCustom},
      {"unlisted, in a later set", CheckLayer("Novel", "opset18"),
       "openvino-custom-layers openvino-operator"},
      {"of a tokenizer", CheckLayer("RegexSplit", "extension"), kCustom},
      {"no standard name", CheckLayer("Novel", "opset01"), kCustom},
  });
}

}  // namespace
}  // namespace tensorgate::openvino
