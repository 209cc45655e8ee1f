// Judges what an IR says besides its weights.
//
// No operation of the standard sets reaches files, the network or Python, and
// OpenVINO refuses a type that a set lacks, so types need no allow-list. Other
// layers exist only if the program has loaded an extension for them.
#include "validators/openvino/network.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/rules/openvino.h"
#include "base/rules/pickle.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"
#include "validators/chat_template.h"
#include "validators/containment.h"

namespace tensorgate::openvino {
namespace {

// The newest set whose operations have been reviewed.
constexpr uint64_t kNewestOpset = 17;

bool IsStandardSet(std::string_view version) {
  return absl::ConsumePrefix(&version, "opset") && !version.starts_with('0') &&
         ParseNumber(version, "version").value_or(UINT64_MAX) <= kNewestOpset;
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

void CheckLayers(const Network& network, Findings& findings) {
  absl::flat_hash_set<std::string_view> sets;
  for (const Layer& layer : network.layers) {
    CheckType(layer, findings);
    if (!sets.insert(layer.version).second || IsStandardSet(layer.version))
      continue;
    findings.Add(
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

absl::Status ValidateNetwork(const Network& network, Budget& budget,
                             Findings& findings) {
  // A place in a hash table, with room to grow.
  constexpr uint64_t kBytesPerLayer = 64;
  const Budget::Loan loan(budget);
  RETURN_IF_ERROR(
      budget.Charge(CheckedU64(network.layers.size()) * kBytesPerLayer,
                    "memory for the layers' ids"));
  CheckConnections(network, findings);
  CheckLayers(network, findings);
  for (const Property& property : network.properties)
    CheckProperty(property, findings);
  return absl::OkStatus();
}

}  // namespace tensorgate::openvino
