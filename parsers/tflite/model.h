// What a TFLite file claims. No index in it has been checked. Long vectors and
// all data are left in the file, and only their places are kept.
#ifndef TENSORGATE_PARSERS_TFLITE_MODEL_H_
#define TENSORGATE_PARSERS_TFLITE_MODEL_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "base/budget.h"
#include "base/source.h"
#include "parsers/flatbuffers/reader.h"
#include "parsers/flatbuffers/verifier.h"

namespace tensorgate::tflite {

using flatbuffers::Vector;
using Indexes = std::vector<int32_t>;

// A buffer's bytes or an operator's options, which lie inside the file.
struct Payload {
  Vector inside;
  // For a file that is larger than a FlatBuffer can be.
  Vector behind;

  const Vector& bytes() const { return inside.is_present() ? inside : behind; }
};

struct Quantization {
  // The members of the union QuantizationDetails.
  enum Details : uint8_t { kNone, kCustom, kBlockwise, kMultiAxis };

  Vector scales;
  Vector zero_points;
  int32_t axis = 0;
  uint8_t details = kNone;
  // With blockwise or multi-axis details, other tensors hold the numbers.
  int32_t scale_tensor = 0;
  int32_t zero_point_tensor = 0;
  int32_t block_size = 0;
  // The block's shape, or the axes.
  Indexes dimensions;

  bool names_tensors() const {
    return details == kBlockwise || details == kMultiAxis;
  }
};

// One level of the tree that leads to a sparse tensor's values.
struct SparseLevel {
  enum Format : uint8_t { kDense, kCompressed };

  uint8_t format = kDense;
  int32_t dense_size = 0;
  // Node i of the level above has the children segments[i] to segments[i + 1].
  Vector segments;
  // Each child's coordinate.
  Vector indexes;
};

struct Sparsity {
  // The axis of each level. Those from the rank on are axes of a block.
  Indexes order;
  // The tensor's axis that each axis of a block divides.
  Indexes block_map;
  std::vector<SparseLevel> levels;
};

struct TensorInfo {
  uint64_t offset = 0;
  std::string name;
  Indexes shape;
  // The same with -1 for what may vary. Often empty.
  Indexes shape_signature;
  uint8_t type = 0;
  uint32_t buffer = 0;
  // The id of an external buffer; zero for none.
  uint32_t external_buffer = 0;
  Quantization quantization;
  std::optional<Sparsity> sparsity;
};

struct OperatorCode {
  uint64_t offset = 0;
  // As runtimes take it today: the larger of the old and the new field.
  int32_t builtin = 0;
  // Whether either field says so. Runtimes before 2.4 read only the old one.
  bool is_custom = false;
  // Up to its first NUL, as runtimes read it.
  std::string custom_name;
};

struct Operator {
  uint64_t offset = 0;
  uint32_t code = 0;
  Indexes inputs;
  Indexes outputs;
  Indexes intermediates;
  // The subgraphs that it calls.
  Indexes callees;
  Payload custom_options;
  // Of a STABLEHLO_CUSTOM_CALL.
  std::string call_target;
};

struct Subgraph {
  uint64_t offset = 0;
  std::vector<TensorInfo> tensors;
  Indexes inputs;
  Indexes outputs;
  std::vector<Operator> operators;
};

// An entry of the metadata with its buffer, or of a signature with its tensor.
struct NamedIndex {
  uint64_t offset = 0;
  std::string name;
  uint32_t index = 0;
};

struct Signature {
  uint64_t offset = 0;
  std::string key;
  uint32_t subgraph = 0;
  std::vector<NamedIndex> inputs;
  std::vector<NamedIndex> outputs;
};

struct ExternalGroup {
  uint64_t offset = 0;
  std::string path;
};

struct ExternalBuffer {
  uint64_t offset = 0;
  uint32_t id = 0;
  uint32_t group = 0;
  uint64_t data_offset = 0;
  uint64_t length = 0;
  std::string packing;
};

struct ModelClaims {
  std::string description;
  std::vector<OperatorCode> codes;
  std::vector<Subgraph> subgraphs;
  std::vector<Payload> buffers;
  std::vector<NamedIndex> metadata;
  // The older form of the metadata, which has no names.
  Indexes metadata_buffers;
  std::vector<Signature> signatures;
  std::vector<ExternalGroup> external_groups;
  std::vector<ExternalBuffer> external_buffers;
  std::optional<flatbuffers::Unknown> unknown;
  // The end of the last thing that the model refers to.
  uint64_t end = 0;
};

// After a failure, `claims` has the operator codes and the external groups that
// could be read. It owns its memory, which `budget` has paid for.
absl::Status ParseModel(const Source& source, Budget& budget,
                        ModelClaims& claims);

}  // namespace tensorgate::tflite

#endif  // TENSORGATE_PARSERS_TFLITE_MODEL_H_
