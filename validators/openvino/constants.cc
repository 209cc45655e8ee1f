// Holds each array's size against its type and shape. There are three kinds:
// Const layers, the mean images of <pre-process>, and the <blobs> that custom
// layers had in the first releases with version 10.
#include "validators/openvino/constants.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/openvino.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"

namespace tensorgate::openvino {
namespace {

// OpenVINO computes the size that it needs without a check for overflow. It
// accepts a larger one, which then serves as the constant's size in copies.
absl::Status CheckSize(const Constant& constant) {
  const ElementType& type = *constant.type;
  if (type.packing == Packing::kStrings) return absl::OkStatus();
  const std::optional<uint64_t> needed =
      type.StoredBytes(constant.elements).ToOptional();
  if (!needed)
    return Fault(rules::kShapeOverflow, "its size overflows 64 bits");
  // The buffer of an empty constant has one byte, which is saved.
  if (constant.size == *needed || (*needed == 0 && constant.size == 1))
    return absl::OkStatus();
  return Fault(
      rules::kByteLength,
      absl::StrCat("expected ", *needed, " data bytes for ", type.name, " ",
                   ShapeText(constant.shape), ", found ", constant.size));
}

absl::Status ReadRange(const Data& data, Constant& constant) {
  ASSIGN_OR_RETURN(constant.offset, ParseNumber(data.offset, "offset"));
  ASSIGN_OR_RETURN(constant.size, ParseNumber(data.size, "size"));
  return absl::OkStatus();
}

// For a constant that has its range and its shape.
absl::Status ReadType(const Data& data, Constant& constant) {
  if (!data.element_type)
    return Fault(rules::kOpenVinoStructure, "it has no element type");
  const std::optional<uint64_t> elements = Product(constant.shape).ToOptional();
  if (!elements)
    return Fault(rules::kShapeOverflow, "its shape overflows 64 bits");
  constant.elements = *elements;
  constant.type = FindElementType(*data.element_type);
  if (constant.type != nullptr) return CheckSize(constant);
  constant.unreadable =
      Fault(rules::kUnsupportedDType,
            absl::StrCat("unknown element type ", Quote(*data.element_type)));
  return absl::OkStatus();
}

absl::Status ReadConst(const Data& data, const Budget& budget,
                       Constant& constant) {
  // OpenVINO takes this text for the data, and does not check its length.
  if (data.value) {
    return Fault(rules::kOpenVinoStructure,
                 "it has a \"value\", which replaces its data");
  }
  RETURN_IF_ERROR(ReadRange(data, constant));
  ASSIGN_OR_RETURN(constant.shape, ParseShape(data.shape, budget));
  return ReadType(data, constant);
}

// The input that is named, or else the first of rank 4, or else the first.
const Layer* InputOfMeans(const Network& network) {
  const std::string_view name = absl::StripAsciiWhitespace(network.mean_input);
  const Layer* first = nullptr;
  for (const Layer& layer : network.layers) {
    if (layer.graph != 0 || layer.type != "Parameter") continue;
    if (name.empty()
            ? std::ranges::count(layer.data.shape.value_or(""), ',') == 3
            : layer.name == name)
      return &layer;
    if (first == nullptr && name.empty()) first = &layer;
  }
  return first;
}

// The shape of one channel of the input, which a mean image has.
absl::StatusOr<Shape> ShapeOfMeans(const Layer* input, const Budget& budget) {
  if (input == nullptr)
    return Fault(rules::kOpenVinoStructure, "its input does not exist");
  ASSIGN_OR_RETURN(const Shape whole, ParseShape(input->data.shape, budget));
  if (whole.size() < 2 || whole.size() > 5) {
    return Fault(rules::kOpenVinoStructure,
                 absl::StrCat("its input has rank ", whole.size()));
  }
  // Only an input of rank 3 has no batch axis before its channels.
  Shape shape = {1};
  for (const uint64_t extent : DropPrefix(whole, whole.size() == 3 ? 1 : 2))
    shape.push_back(extent);
  return shape;
}

class Collector {
 public:
  Collector(Budget& budget, Findings& findings)
      : budget_(budget), findings_(findings) {}

  // `read` completes the constant, or says what is wrong with it.
  absl::Status Add(uint64_t declared_at, std::string_view name,
                   absl::FunctionRef<absl::Status(Constant&)> read) {
    constexpr std::string_view kMemory = "memory for constants";
    Constant constant{.declared_at = declared_at, .name = name};
    if (const absl::Status valid = read(constant); !valid.ok()) {
      absl::Status placed = At(valid, {declared_at, name});
      if (RuleOf(valid) == &rules::kOverLimit) return placed;
      findings_.Add(placed);
      return absl::OkStatus();
    }
    Remark(constant);
    RETURN_IF_ERROR(budget_.Charge(
        16 * constant.shape.size() + (constant.unreadable.ok() ? 0 : 1024),
        kMemory));
    return budget_.Append(constants_, std::move(constant), kMemory);
  }

  std::vector<Constant> Finish() && { return std::move(constants_); }

 private:
  void Remark(const Constant& constant) {
    const ElementType* type = constant.type;
    if (type == nullptr || type->remark.empty() ||
        !remarked_.insert(type).second)
      return;
    findings_.Add(rules::kOpenVinoElementType,
                  absl::StrCat("the type ", type->name, " ", type->remark),
                  {constant.declared_at, constant.name});
  }

  Budget& budget_;
  Findings& findings_;
  std::vector<Constant> constants_;
  absl::flat_hash_set<const ElementType*> remarked_;
};

absl::Status AddMeans(const Network& network, const Budget& budget,
                      Collector& collector) {
  if (network.means.empty()) return absl::OkStatus();
  const Layer* const input = InputOfMeans(network);
  const absl::StatusOr<Shape> shape = ShapeOfMeans(input, budget);
  for (const Blob& mean : network.means) {
    // A mean that is one number is written in the XML, and is metadata.
    if (mean.data.value && !mean.data.size) continue;
    RETURN_IF_ERROR(
        collector.Add(mean.declared_at, mean.name, [&](Constant& constant) {
          RETURN_IF_ERROR(ReadRange(mean.data, constant));
          ASSIGN_OR_RETURN(constant.shape, shape);
          return ReadType(input->data, constant);
        }));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Constant>> ValidateConstants(const Network& network,
                                                        Budget& budget,
                                                        Findings& findings) {
  Collector collector(budget, findings);
  for (const Layer& layer : network.layers) {
    if (layer.type != "Const") continue;
    RETURN_IF_ERROR(
        collector.Add(layer.declared_at, layer.name, [&](Constant& constant) {
          return ReadConst(layer.data, budget, constant);
        }));
  }
  RETURN_IF_ERROR(AddMeans(network, budget, collector));
  for (const Blob& blob : network.blobs) {
    RETURN_IF_ERROR(
        collector.Add(blob.declared_at, blob.name, [&](Constant& constant) {
          constant.unreadable =
              Fault(rules::kUnsupportedDType,
                    "a layer's blob has no shape, and is not read");
          return ReadRange(blob.data, constant);
        }));
  }
  return std::move(collector).Finish();
}

}  // namespace tensorgate::openvino
