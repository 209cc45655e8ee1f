#ifndef TENSORGATE_PARSERS_OPENVINO_NETWORK_H_
#define TENSORGATE_PARSERS_OPENVINO_NETWORK_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/layout.h"
#include "base/source.h"

namespace tensorgate::openvino {

// The attributes that describe an array, as they are written.
struct Data {
  std::optional<std::string_view> element_type;
  std::optional<std::string_view> shape;
  std::optional<std::string_view> offset;
  std::optional<std::string_view> size;
  std::optional<std::string_view> value;
};

struct Layer {
  uint64_t declared_at = 0;
  // The network is graph 0, and each body of a loop or a branch is another.
  uint64_t graph = 0;
  uint64_t id = 0;
  std::string_view name;
  std::string_view type;
  std::string_view version;
  // Kept only for a Const and a Parameter. The earliest writers of version 10
  // gave a Const's type and shape only in its port, and then they are those.
  Data data;
};

struct Edge {
  uint64_t declared_at = 0;
  uint64_t graph = 0;
  uint64_t from_layer = 0;
  uint64_t to_layer = 0;
};

// Weights that belong to no Const: a channel's mean, or a layer's <blobs>.
struct Blob {
  uint64_t declared_at = 0;
  std::string_view name;
  Data data;
};

// A value under <rt_info>, or under the elements that came before it.
struct Property {
  uint64_t declared_at = 0;
  // The names that lead to it, joined by slashes.
  std::string_view path;
  std::string_view value;
};

// What the XML claims. All text points into the arena that it was parsed with.
struct Network {
  std::string_view name;
  uint64_t version = 0;
  // Of all graphs, in the file's order.
  std::vector<Layer> layers;
  std::vector<Edge> edges;
  // The name of the input that the means are subtracted from. May be empty.
  std::string_view mean_input;
  std::vector<Blob> means;
  std::vector<Blob> blobs;
  std::vector<Property> properties;
};

// `source` may hold any bytes. Only versions 10 and 11 are parsed.
absl::StatusOr<Network> ParseNetwork(const Source& source, Arena& arena,
                                     Budget& budget);

// These take only plain decimal numbers that fit in 63 bits, because OpenVINO
// reads anything else differently from one release to the next. `what` names
// the attribute.
absl::StatusOr<uint64_t> ParseNumber(std::optional<std::string_view> text,
                                     std::string_view what);
absl::StatusOr<Shape> ParseShape(std::optional<std::string_view> text,
                                 const Budget& budget);

}  // namespace tensorgate::openvino

#endif  // TENSORGATE_PARSERS_OPENVINO_NETWORK_H_
