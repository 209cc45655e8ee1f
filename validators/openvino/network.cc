// Judges what an IR says besides its weights.
//
// OpenVINO builds a layer of a set named "opsetN" by itself, so its type must
// be on the allow-list: a later release may add an operation to any such set.
// Other layers exist only if the program has loaded an extension for them,
// except for eight listed types that OpenVINO also takes from "experimental"
// and "extension" (XmlDeserializer::create_node).
#include "validators/openvino/network.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/rules/openvino.h"
#include "base/rules/pickle.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"
#include "validators/chat_template.h"
#include "validators/containment.h"
#include "validators/name_list.h"

namespace tensorgate::openvino {
namespace {

#include "validators/openvino/operators.inc"

// The N of a set that is named "opsetN".
std::optional<uint64_t> OpsetNumber(std::string_view version) {
  if (!absl::ConsumePrefix(&version, "opset") || version.starts_with('0'))
    return std::nullopt;
  const absl::StatusOr<uint64_t> number = ParseNumber(version, "version");
  return number.ok() ? std::optional(*number) : std::nullopt;
}

// OpenVINO keeps the last layer of an id, and other readers keep all. It fails
// on an edge from nowhere, and ignores one that leads nowhere.
void CheckConnections(const Network& network, Findings& findings) {
  absl::flat_hash_set<std::pair<uint64_t, uint64_t>> ids;
  ids.reserve(network.layers.size());
  for (const Layer& layer : network.layers) {
    if (ids.emplace(layer.graph, layer.id).second) continue;
    findings.Add(rules::kOpenVinoStructure,
                 absl::StrCat("a second layer has the id ", layer.id),
                 {layer.declared_at});
  }
  for (const Edge& edge : network.edges) {
    if (ids.contains({edge.graph, edge.from_layer}) ||
        !ids.contains({edge.graph, edge.to_layer}))
      continue;
    findings.Add(rules::kOpenVinoStructure,
                 absl::StrCat("an edge starts at layer ", edge.from_layer,
                              ", which its graph does not have"),
                 {edge.declared_at});
  }
}

// OpenVINO finds an operation whatever the case of its type, but gives a
// constant its data, and checks their size, only if the type is "Const".
void CheckType(const Layer& layer, Findings& findings) {
  const bool is_misspelled =
      layer.type != "Const" && (absl::EqualsIgnoreCase(layer.type, "Const") ||
                                absl::EqualsIgnoreCase(layer.type, "Constant"));
  if (!is_misspelled && !layer.type.empty()) return;
  findings.Add(rules::kOpenVinoStructure,
               absl::StrCat("the layer ", Quote(layer.name),
                            is_misspelled ? " is a constant whose type is not "
                                            "spelled \"Const\""
                                          : " has no type"),
               {layer.declared_at});
}

// OpSet::create_insensitive() ignores the case of a type.
void CheckOperator(const Layer& layer, const ScanContext& scan) {
  if (layer.type.empty() ||
      IsListed<kOperators>(absl::AsciiStrToLower(layer.type)))
    return;
  RefuseUnlessAdmitted(
      rules::kOpenVinoOperator,
      {"operation", absl::StrCat("openvino.", layer.type), {layer.declared_at}},
      scan);
}

void CheckLayers(const Network& network, const ScanContext& scan) {
  absl::flat_hash_set<std::string_view> custom_sets;
  for (const Layer& layer : network.layers) {
    CheckType(layer, scan.findings);
    const std::optional<uint64_t> opset = OpsetNumber(layer.version);
    if (opset) CheckOperator(layer, scan);
    const bool is_standard = opset && *opset <= kNewestOpset;
    if (is_standard || !custom_sets.insert(layer.version).second) continue;
    scan.findings.Add(
        rules::kOpenVinoCustomLayers,
        absl::StrCat("custom layers from the set ", Quote(layer.version),
                     ", such as ", Quote(layer.type)),
        {layer.declared_at});
  }
}

void CheckProperty(const Property& property, Findings& findings) {
  const Place place{property.declared_at};
  const auto holder = [&] {
    return absl::StrCat("the property ", Quote(property.path));
  };
  // OpenVINO GenAI and the model server render "chat_template" and
  // "simplified_chat_template" of a tokenizer.
  if (absl::StrContains(property.path, "chat_template")) {
    NoteChatTemplate(property.value, holder(), place, findings);
    LintChatTemplate(property.value, holder(), place, findings);
  }
  // These tell a device where to read the weights of a cached model from, and
  // OpenVINO GenAI where to look for further models. OpenVINO never saves the
  // first, and replaces it only if it opens a .bin file itself. Even a plain
  // name is relative to the working directory, and not to the model.
  if (absl::StrContains(property.path, "__weights_path") ||
      absl::StrContains(property.path, "WEIGHTS_PATH")) {
    absl::Status path = CheckRelativePath(property.value);
    path.Update(
        Fault(rules::kOtherReading,
              absl::StrCat("OpenVINO may take weights from ",
                           Quote(property.value), ", which was not checked")));
    findings.Add(At(Within(holder(), path), place));
  }
}

}  // namespace

absl::Status ValidateNetwork(const Network& network, const ScanContext& scan) {
  // A place in a hash table, with room to grow.
  constexpr uint64_t kBytesPerLayer = 64;
  const Budget::Loan loan(scan.budget);
  RETURN_IF_ERROR(
      scan.budget.Charge(CheckedU64(network.layers.size()) * kBytesPerLayer,
                         "memory for the layers' ids"));
  CheckConnections(network, scan.findings);
  CheckLayers(network, scan);
  for (const Property& property : network.properties)
    CheckProperty(property, scan.findings);
  return absl::OkStatus();
}

}  // namespace tensorgate::openvino
