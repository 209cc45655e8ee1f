// Parses the XML of an OpenVINO IR, as OpenVINO's XmlDeserializer walks it
// (src/core/xml_util/src/xml_deserialize_util.cpp).
//
//   <net name version>
//     <layers>
//       <layer id name type version>
//         <data element_type shape offset size/>    a Const's range of the .bin
//         <output> <port precision> <dim>
//         <body>, <then_body>, <else_body>          each has layers and edges
//     <edges> <edge from-layer to-layer/>
//     <pre-process reference-layer-name> <channel id> <mean offset size/>
//     <rt_info>, or before it <meta_data> and <quantization_parameters>
//
// Other elements are ignored, as OpenVINO ignores them. Where it looks for one
// element of a name it takes the first, so we refuse a second.
#include "parsers/openvino/network.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/openvino.h"
#include "base/status_macros.h"
#include "parsers/openvino/xml.h"
#include "tensorgate/text.h"

namespace tensorgate::openvino {
namespace {

constexpr std::string_view kMemory = "memory for the network";

// What an element is, given where it stands.
enum class Role : uint8_t {
  kIgnored,
  kNet,
  kBody,
  kLayers,
  kLayer,
  kData,
  kOutput,
  kPort,
  kDim,
  kBlobs,
  kBlob,
  kEdges,
  kEdge,
  kPreProcess,
  kChannel,
  kMean,
  kProperties,
  kProperty,
};

struct Child {
  Role parent;
  std::string_view name;  // Empty for any.
  Role role;
  bool may_repeat = false;
};

constexpr Child kChildren[] = {
    {Role::kNet, "layers", Role::kLayers},
    {Role::kNet, "edges", Role::kEdges},
    {Role::kNet, "pre-process", Role::kPreProcess},
    {Role::kNet, "rt_info", Role::kProperties, true},
    {Role::kNet, "meta_data", Role::kProperties, true},
    {Role::kNet, "quantization_parameters", Role::kProperty, true},
    {Role::kBody, "layers", Role::kLayers},
    {Role::kBody, "edges", Role::kEdges},
    {Role::kLayers, "layer", Role::kLayer, true},
    {Role::kLayer, "data", Role::kData},
    {Role::kLayer, "output", Role::kOutput},
    {Role::kLayer, "body", Role::kBody},
    {Role::kLayer, "then_body", Role::kBody},
    {Role::kLayer, "else_body", Role::kBody},
    {Role::kLayer, "blobs", Role::kBlobs},
    {Role::kOutput, "port", Role::kPort},
    {Role::kPort, "dim", Role::kDim, true},
    {Role::kBlobs, "", Role::kBlob, true},
    {Role::kEdges, "edge", Role::kEdge, true},
    {Role::kPreProcess, "channel", Role::kChannel, true},
    {Role::kChannel, "mean", Role::kMean},
    {Role::kProperties, "", Role::kProperty, true},
    {Role::kProperty, "", Role::kProperty, true},
};
static_assert(std::size(kChildren) <= 32);

// An element whose end tag is still to come.
struct OpenElement {
  Role role = Role::kIgnored;
  uint64_t graph = 0;
  // The index of the layer that it is in, if it is in one.
  size_t layer = 0;
  // The length of the path of properties outside it.
  size_t outer_path = 0;
  // A bit for each row of kChildren that has occurred in it.
  uint32_t children = 0;
};

class NetworkParser final : public XmlHandler {
 public:
  NetworkParser(Arena& arena, Budget& budget)
      : arena_(arena), budget_(budget) {}

  absl::Status Start(const XmlTag& tag) override {
    RETURN_IF_ERROR(budget_.Check(&Limits::max_depth, open_.size() + 1,
                                  "the depth of the XML"));
    OpenElement element{.role = Role::kNet};
    if (!open_.empty()) {
      RETURN_IF_ERROR(Text(" "));
      OpenElement& parent = open_.back();
      element = {.graph = parent.graph,
                 .layer = parent.layer,
                 .outer_path = path_.size()};
      ASSIGN_OR_RETURN(element.role, RoleOf(tag.name, parent));
    }
    RETURN_IF_ERROR(Enter(tag, element));
    return budget_.Append(open_, element, kMemory);
  }

  absl::Status End() override {
    const OpenElement element = open_.back();
    open_.pop_back();
    path_.resize(element.outer_path);
    if (element.role == Role::kPort)
      return Keep(std::exchange(dims_, ""), LayerOf(element).data.shape);
    if (element.role == Role::kNet && !has_layers_)
      return Fault(rules::kOpenVinoStructure, "the network has no <layers>");
    return absl::OkStatus();
  }

  absl::Status Text(std::string_view piece) override {
    if (open_.empty() || open_.back().role != Role::kDim)
      return absl::OkStatus();
    if (absl::StrContains(piece, ','))
      return Fault(rules::kOpenVinoStructure, "a <dim> has several numbers");
    return Extend(dims_, piece);
  }

  Network Finish() && { return std::move(network_); }

 private:
  static absl::StatusOr<Role> RoleOf(std::string_view name,
                                     OpenElement& parent) {
    if (parent.role == Role::kIgnored) return Role::kIgnored;
    uint32_t bit = 1;
    for (const Child& child : kChildren) {
      if (child.parent == parent.role &&
          (child.name.empty() || child.name == name)) {
        if (!child.may_repeat && (parent.children & bit) != 0) {
          return Fault(rules::kOpenVinoStructure,
                       absl::StrCat("a second <", child.name,
                                    ">, of which OpenVINO reads only one"));
        }
        parent.children |= bit;
        return child.role;
      }
      bit <<= 1;
    }
    return Role::kIgnored;
  }

  Layer& LayerOf(const OpenElement& element) {
    return network_.layers[element.layer];
  }

  // Copies `text` into the arena, or leaves `kept` as it is if there is none.
  template <typename Kept>
  absl::Status Keep(std::optional<std::string_view> text, Kept& kept) {
    if (!text) return absl::OkStatus();
    ASSIGN_OR_RETURN(kept, arena_.Copy(*text, budget_));
    return absl::OkStatus();
  }

  absl::Status Extend(std::string& text, std::string_view more) {
    RETURN_IF_ERROR(budget_.Charge(CheckedU64(more.size()) * 2, kMemory));
    text += more;
    return absl::OkStatus();
  }

  absl::Status Enter(const XmlTag& tag, OpenElement& element) {
    switch (element.role) {
      case Role::kNet:
        return ReadRoot(tag);
      case Role::kBody:
        element.graph = ++bodies_;
        return absl::OkStatus();
      case Role::kLayers:
        has_layers_ = true;
        return absl::OkStatus();
      case Role::kLayer:
        element.layer = network_.layers.size();
        return ReadLayer(tag, element.graph);
      case Role::kData: {
        Layer& layer = LayerOf(element);
        if (layer.type != "Const" && layer.type != "Parameter")
          return absl::OkStatus();
        return ReadData(tag, layer.data);
      }
      case Role::kOutput:
        if (!IsDescribedByPort(LayerOf(element))) element.role = Role::kIgnored;
        return absl::OkStatus();
      case Role::kPort:
        return Keep(tag.Attribute("precision"),
                    LayerOf(element).data.element_type);
      case Role::kDim:
        return Extend(dims_, dims_.empty() ? " " : ",");
      case Role::kBlob:
        return ReadBlob(tag, absl::StrCat(LayerOf(element).name, "/", tag.name),
                        network_.blobs);
      case Role::kEdge:
        return ReadEdge(tag, element.graph);
      case Role::kPreProcess:
        return Keep(tag.Attribute("reference-layer-name"), network_.mean_input);
      case Role::kChannel:
        return ReadChannel(tag);
      case Role::kMean:
        return ReadBlob(tag, absl::StrCat("pre-process/mean/", channel_),
                        network_.means);
      case Role::kProperty:
        return ReadProperty(tag);
      default:
        return absl::OkStatus();
    }
  }

  bool IsDescribedByPort(const Layer& layer) const {
    return network_.version == 10 && layer.type == "Const" &&
           !layer.data.element_type && !layer.data.shape;
  }

  absl::Status ReadRoot(const XmlTag& tag) {
    if (!absl::EqualsIgnoreCase(tag.name, "net"))
      return Fault(rules::kOpenVinoStructure, "the root is not <net>");
    ASSIGN_OR_RETURN(network_.version,
                     ParseNumber(tag.Attribute("version"), "version"));
    if (network_.version != 10 && network_.version != 11) {
      return Fault(rules::kUnsupportedVersion,
                   absl::StrCat("the IR has version ", network_.version,
                                "; only 10 and 11 are read"));
    }
    return Keep(tag.Attribute("name"), network_.name);
  }

  absl::Status ReadLayer(const XmlTag& tag, uint64_t graph) {
    Layer layer{.declared_at = tag.offset, .graph = graph};
    ASSIGN_OR_RETURN(layer.id, ParseNumber(tag.Attribute("id"), "id"));
    RETURN_IF_ERROR(Keep(tag.Attribute("name"), layer.name));
    RETURN_IF_ERROR(Keep(tag.Attribute("type"), layer.type));
    RETURN_IF_ERROR(Keep(tag.Attribute("version"), layer.version));
    return budget_.Append(network_.layers, layer, kMemory);
  }

  absl::Status ReadData(const XmlTag& tag, Data& data) {
    RETURN_IF_ERROR(Keep(tag.Attribute("element_type"), data.element_type));
    RETURN_IF_ERROR(Keep(tag.Attribute("shape"), data.shape));
    RETURN_IF_ERROR(Keep(tag.Attribute("offset"), data.offset));
    RETURN_IF_ERROR(Keep(tag.Attribute("size"), data.size));
    return Keep(tag.Attribute("value"), data.value);
  }

  absl::Status ReadBlob(const XmlTag& tag, std::string_view name,
                        std::vector<Blob>& blobs) {
    Blob blob{.declared_at = tag.offset};
    RETURN_IF_ERROR(Keep(name, blob.name));
    RETURN_IF_ERROR(ReadData(tag, blob.data));
    return budget_.Append(blobs, blob, kMemory);
  }

  absl::Status ReadEdge(const XmlTag& tag, uint64_t graph) {
    Edge edge{.declared_at = tag.offset, .graph = graph};
    ASSIGN_OR_RETURN(edge.from_layer,
                     ParseNumber(tag.Attribute("from-layer"), "from-layer"));
    ASSIGN_OR_RETURN(edge.to_layer,
                     ParseNumber(tag.Attribute("to-layer"), "to-layer"));
    return budget_.Append(network_.edges, edge, kMemory);
  }

  // A channel without an id is known by its position.
  absl::Status ReadChannel(const XmlTag& tag) {
    channel_ = channels_++;
    if (const auto id = tag.Attribute("id")) {
      ASSIGN_OR_RETURN(channel_, ParseNumber(id, "id"));
    }
    return absl::OkStatus();
  }

  // A key is written <KEY> or <info name="KEY">. If an element has both, each
  // is the key to some release, so the path gets both.
  absl::Status ReadProperty(const XmlTag& tag) {
    if (!path_.empty()) RETURN_IF_ERROR(Extend(path_, "/"));
    const std::optional<std::string_view> name = tag.Attribute("name");
    if (name && tag.name != "info")
      RETURN_IF_ERROR(Extend(path_, absl::StrCat(tag.name, "/")));
    RETURN_IF_ERROR(Extend(path_, name.value_or(tag.name)));
    const std::optional<std::string_view> value = tag.Attribute("value");
    if (!value) return absl::OkStatus();
    Property property{.declared_at = tag.offset};
    RETURN_IF_ERROR(Keep(path_, property.path));
    RETURN_IF_ERROR(Keep(value, property.value));
    return budget_.Append(network_.properties, property, kMemory);
  }

  Arena& arena_;
  Budget& budget_;
  Network network_;
  std::vector<OpenElement> open_;
  std::string path_;
  // The <dim>s of the open port, written as a shape.
  std::string dims_;
  uint64_t bodies_ = 0;
  uint64_t channels_ = 0;
  uint64_t channel_ = 0;
  bool has_layers_ = false;
};

absl::Status Missing(std::string_view attribute) {
  return Fault(rules::kOpenVinoStructure,
               absl::StrCat("the attribute \"", attribute, "\" is missing"));
}

}  // namespace

absl::StatusOr<Network> ParseNetwork(const Source& source, Arena& arena,
                                     Budget& budget) {
  NetworkParser parser(arena, budget);
  RETURN_IF_ERROR(ParseXml(source, budget, parser));
  return std::move(parser).Finish();
}

absl::StatusOr<uint64_t> ParseNumber(std::optional<std::string_view> text,
                                     std::string_view what) {
  if (!text) return Missing(what);
  int64_t number = 0;
  if (std::ranges::all_of(*text, absl::ascii_isdigit) &&
      absl::SimpleAtoi(*text, &number))
    return number;
  return Fault(rules::kOpenVinoStructure,
               absl::StrCat("the attribute \"", what, "\" has ", Quote(*text),
                            " in place of a whole number below 2^63"));
}

absl::StatusOr<Shape> ParseShape(std::optional<std::string_view> text,
                                 const Budget& budget) {
  if (!text) return Missing("shape");
  Shape shape;
  if (text->empty()) return shape;
  for (const std::string_view extent : absl::StrSplit(*text, ',')) {
    RETURN_IF_ERROR(
        budget.Check(&Limits::max_rank, shape.size() + 1, "its rank"));
    ASSIGN_OR_RETURN(shape.emplace_back(),
                     ParseNumber(absl::StripAsciiWhitespace(extent), "shape"));
  }
  return shape;
}

}  // namespace tensorgate::openvino
