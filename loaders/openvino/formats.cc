// Loads an OpenVINO IR: an XML file that describes a network, and the .bin file
// of the same stem that holds its constants.
//
//   1. Parse the XML (parsers/openvino/network.cc has the layout).
//   2. Judge its layers, its properties and the sizes of its constants.
//   3. Open the .bin file, and hold the constants against it.
//   4. Add each as a tensor, under its layer's name.
#include "loaders/openvino/formats.h"

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/openvino.h"
#include "base/rules/pickle.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "loaders/openvino/details.h"
#include "parsers/openvino/detect.h"
#include "parsers/openvino/element_type.h"
#include "parsers/openvino/network.h"
#include "validators/openvino/constants.h"
#include "validators/openvino/network.h"
#include "validators/openvino/weights.h"

namespace tensorgate {
namespace {

using openvino::Constant;

Match MatchOpenVino(const Probe& probe) {
  return openvino::MayBeNetwork(probe.head, probe.source,
                                absl::EndsWithIgnoreCase(probe.path, ".xml"))
             ? Match::kYes
             : Match::kNo;
}

absl::StatusOr<TensorClaim> Describe(const Constant& constant,
                                     const Input& weights,
                                     ModelBuilder& model) {
  TensorClaim claim{.name = constant.name,
                    .layout = {.shape = constant.shape},
                    .declared_at = constant.declared_at,
                    .unreadable = constant.unreadable};
  const openvino::ElementType* const type = constant.type;
  if (type == nullptr) return claim;
  claim.layout.dtype = type->dtype;
  if (type->packing == openvino::Packing::kStrings)
    claim.layout.shape = {constant.size};
  ASSIGN_OR_RETURN(Storage* const storage,
                   model.AddStorage(weights, constant.offset, constant.size));
  if (type->is_unpacked()) {
    storage->length = ByteLength(type->dtype, constant.elements).value_or(0);
    storage->decoder = [type, offset = constant.offset,
                        elements = constant.elements](const Source& source) {
      return openvino::Unpack(*type, source, offset, elements);
    };
  }
  claim.storage = storage;
  return claim;
}

bool IsSameArray(const Constant& a, const Constant& b) {
  return a.type != nullptr && a.type == b.type && a.shape == b.shape &&
         a.offset == b.offset && a.size == b.size;
}

absl::Status AddTensors(std::span<const Constant> constants,
                        const Input& weights, ModelBuilder& model) {
  // A place in the table, and a decoder.
  constexpr uint64_t kBytesPerConstant = 128;
  RETURN_IF_ERROR(model.budget().Charge(constants.size() * kBytesPerConstant,
                                        "memory for constants"));
  absl::flat_hash_map<std::string_view, const Constant*> first_of_name;
  for (const Constant& constant : constants) {
    // Each body that uses a constant has its own copy of the layer.
    const auto [first, is_new] =
        first_of_name.emplace(constant.name, &constant);
    if (!is_new && IsSameArray(*first->second, constant)) continue;
    ASSIGN_OR_RETURN(TensorClaim claim, Describe(constant, weights, model));
    RETURN_IF_ERROR(model.AddTensor(std::move(claim), OnDuplicate::kRename));
  }
  return absl::OkStatus();
}

absl::Status LoadWeights(LoadContext& context, const Input& input,
                         std::span<const Constant> constants) {
  const std::string_view own = BaseName(input.path);
  const std::string name = absl::StrCat(Prefix(own, own.rfind('.')), ".bin");
  if (absl::EqualsIgnoreCase(name, own)) {
    return Fault(rules::kOpenVinoStructure,
                 "the XML is named .bin, so OpenVINO would take it for its "
                 "own weights");
  }
  absl::StatusOr<OpenedFile> file = context.resolver().Open(name);
  // OpenVINO needs no such file for a network without constants.
  if (constants.empty() && RuleOf(file.status()) == &rules::kMissingFile)
    return absl::OkStatus();
  RETURN_IF_ERROR(file.status());
  // Older releases cut the whole path at its last dot, so that "v1.0/model"
  // gets "v1.bin".
  if (!absl::StrContains(own, '.')) {
    context.findings().Add(rules::kOtherReading,
                           "the XML has no extension, so older releases of "
                           "OpenVINO take its weights from another file");
  }
  RETURN_IF_ERROR(
      context.budget().Check(&Limits::max_files, 1, "the number of files"));
  Input weights;
  const bool is_valid = context.WithOpenedSibling(
      name, *std::move(file), [&](const Input& sibling) {
        weights.file = sibling.file;
        return openvino::ValidateWeights(constants, *sibling.source,
                                         context.budget(), context.findings());
      });
  // The findings about tensors give places in the XML, so they come outside.
  return is_valid ? AddTensors(constants, weights, context.model())
                  : absl::OkStatus();
}

absl::Status LoadOpenVino(LoadContext& context, const Input& input) {
  Budget& budget = context.budget();
  ASSIGN_OR_RETURN(
      openvino::Network network,
      openvino::ParseNetwork(*input.source, context.model().arena(), budget));
  RETURN_IF_ERROR(openvino::ValidateNetwork(network, context.scan()));
  ASSIGN_OR_RETURN(
      const std::vector<Constant> constants,
      openvino::ValidateConstants(network, budget, context.findings()));
  RETURN_IF_ERROR(LoadWeights(context, input, constants));
  return openvino::AddDetails(std::move(network), context.model());
}

}  // namespace

// Most ".xml" files are no models, so the format claims no extension. Any file
// that is detected as something else is then also tried as an IR.
constexpr Format kOpenVinoFormat = {.name = "openvino",
                                    .extensions = "",
                                    .match = MatchOpenVino,
                                    .load = LoadOpenVino,
                                    .parts = Parts::kRawData,
                                    .is_read_by_name = true};

}  // namespace tensorgate
