// The objects of a PyTorch checkpoint as plain data, for callers that need its
// structure as well as its tensors.
//
//   absl::StatusOr<TorchGraph> graph = ReadTorchGraph(model);
//   for (const auto& [key, value] : graph->root().entries) ...
#ifndef TENSORGATE_TORCH_H_
#define TENSORGATE_TORCH_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "tensorgate/model.h"
#include "tensorgate/tensor.h"

namespace tensorgate {

struct TorchTensor {
  enum class Origin : uint8_t { kTensor, kParameter, kNumpyArray, kStorage };

  // Where a tensor lies in its storage, in elements.
  struct View {
    // An index into TorchGraph::storages. Tensors with the same one share
    // memory when torch loads them.
    size_t storage = 0;
    uint64_t offset = 0;
    std::vector<uint64_t> strides;
  };

  // How a sparse tensor is stored.
  struct Sparse {
    std::string layout;  // As in torch: "sparse_coo", "sparse_csr" and so on.
    // The indices, or the compressed and the plain ones, and then the values.
    std::vector<Tensor> parts;
    // What the file claims: that COO indices are sorted and do not repeat.
    bool is_coalesced = false;
  };

  // How a quantized tensor is stored: value = (integer - zero point) * scale.
  struct Quantized {
    std::string dtype;  // As in torch: "qint8", "quint4x2" and so on.
    // Of the tensor's shape. For a sub-byte type, the bytes that hold them.
    Tensor integers;
    // One of each, or with an axis one for each index along it.
    std::vector<double> scales;
    std::vector<double> zero_points;
    std::optional<uint64_t> axis;
    // Whether torch holds the scales and zero points as float32.
    bool has_float_zero_points = false;
  };

  // Not readable() if it is nested, meta or damaged. A sparse tensor reads as
  // dense unless that is too large, and a quantized one as F32. The name is the
  // first that Model::tensors() gives it, or says where it lies.
  Tensor tensor;
  Origin origin = Origin::kTensor;
  bool requires_grad = false;
  // Empty for NumPy arrays, for tensors that are unreadable, sparse, quantized
  // or sub-byte, and for lazily negated or conjugated ones.
  std::optional<View> view;
  std::optional<Sparse> sparse;
  std::optional<Quantized> quantized;
};

// One Python object. It refers to others by their index in TorchGraph::nodes,
// so an object that is shared, or that contains itself, is still one node.
struct TorchNode {
  enum class Kind : uint8_t {
    kNone,
    kBool,       // `integer`
    kInt,        // `integer`
    kBigInt,     // `text`, in little-endian two's complement
    kFloat,      // `number`
    kString,     // `text`: UTF-8, in which Python allows lone surrogates
    kBytes,      // `text`; also a Python 2 string that is not UTF-8
    kByteArray,  // `text`
    kTuple,      // `items`
    kSet,        // `items`
    kFrozenSet,  // `items`
    // `items`. For a collections.deque, `text` is that name, and `arguments`
    // has its maximum length if there is one.
    kList,
    // `entries` and `attributes`. For collections.OrderedDict, Counter and
    // defaultdict, `text` is that name; `arguments` has a defaultdict's
    // factory.
    kDict,
    // `integer` is an index into TorchGraph::tensors. May have `attributes`.
    kTensor,
    // A class, function or constant that is only named, in `text`, such as
    // "torch.float16". Nothing says that it is safe to import.
    kGlobal,
    // A value of a class on the allow-list: `text` applied to `arguments`,
    // whose types were checked, with `attributes` for an argparse.Namespace.
    // The names are builtins.complex, slice and range; datetime.datetime, date,
    // time, timedelta and timezone; pathlib's classes; argparse.Namespace;
    // torch.Size, torch.device, torch.serialization._get_layout and
    // torch.torch_version.TorchVersion; and
    //   numpy.dtype    (a string such as "<U3")
    //   numpy.generic  (dtype, bytes)
    //   numpy.ndarray  (dtype, shape, is Fortran order, bytes or a list), for
    //                  arrays that are not numeric and so not tensors.
    kValue,
    // Anything else, left inert. `text` names its class, if that is known, and
    // the other fields hold what it would have been made from. An nn.Module has
    // the attributes `_parameters`, `_buffers` and `_modules`.
    kObject,
  };
  using Pairs = std::vector<std::pair<size_t, size_t>>;

  Kind kind = Kind::kNone;
  int64_t integer = 0;
  double number = 0;
  std::string text;
  std::vector<size_t> arguments;
  std::vector<size_t> items;
  // Keys and values, in order and without repeated keys.
  Pairs entries;
  Pairs attributes;
  // The state of a kObject, when that is not a dict of attributes.
  std::optional<size_t> state;
};

struct TorchGraph {
  const TorchNode& root() const { return nodes.front(); }

  // Nesting is not bounded, and cycles may pass through any kind that refers to
  // other nodes, so walk them without recursion.
  std::vector<TorchNode> nodes;
  std::vector<TorchTensor> tensors;
  // Each is a whole storage, as a vector of its tensors' element type.
  std::vector<Tensor> storages;
  // Whether a ZIP or legacy checkpoint has storages from any device but the
  // CPU.
  bool has_other_devices = false;
};

// The object that was saved, or the subtree that OpenOptions::key selected.
// InvalidArgument for a model of another format and for a shard index.
absl::StatusOr<TorchGraph> ReadTorchGraph(const Model& model);

// Where the first save ends, if the file is a legacy checkpoint or a pickle.
// Programs write several of those to one stream.
std::optional<uint64_t> EndOfFirstSave(const Model& model);

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_TORCH_H_
