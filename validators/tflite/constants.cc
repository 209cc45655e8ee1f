#include "validators/tflite/constants.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/tflite.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "parsers/tflite/schema.h"
#include "tensorgate/text.h"
#include "validators/layout.h"
#include "validators/tflite/sparse.h"

namespace tensorgate::tflite {
namespace {

constexpr std::string_view kMemory = "memory for tensors";
// For an entry of a hash table, with room to grow.
constexpr uint64_t kBytesPerEntry = 128;

// Kernels read a scale and a zero point for each index along the axis. TFLite
// Micro's own models give a bias the axis of its filter, so the axis of a
// vector does not count.
absl::Status CheckScales(const TensorInfo& tensor) {
  const Quantization& quantization = tensor.quantization;
  const uint64_t scales = quantization.scales.count;
  const uint64_t zero_points = quantization.zero_points.count;
  if (scales == 0 || quantization.names_tensors()) return absl::OkStatus();
  if (zero_points != scales && zero_points != 1) {
    return Fault(rules::kTfLiteData,
                 absl::StrCat("it has ", Count(scales, "scale"), " and ",
                              Count(zero_points, "zero point")));
  }
  const Indexes& shape = tensor.shape;
  if (scales == 1 || shape.empty()) return absl::OkStatus();
  const size_t axis = shape.size() == 1 ? 0 : quantization.axis;
  if (axis < shape.size() && std::cmp_equal(shape[axis], scales))
    return absl::OkStatus();
  return Fault(rules::kTfLiteData,
               absl::StrCat("its ", scales, " scales do not fit axis ",
                            quantization.axis, " of its shape"));
}

// The data is an i32 count, an i32 offset for each string and one for the end,
// and the text. GetString() in string_util.cc follows the offsets unchecked.
absl::Status CheckStrings(const Constant& constant, flatbuffers::Reader& in) {
  const Vector numbers{constant.offset, constant.length / sizeof(int32_t),
                       sizeof(int32_t)};
  const uint64_t count = Product(constant.layout.shape).Saturated();
  const auto valid = [] {
    return Fault(rules::kUnreadableTensor,
                 "the tensor holds strings, which the metadata shows");
  };
  if (count == 0 && constant.length == 0) return valid();
  if (numbers.count < 2 || count > numbers.count - 2 ||
      in.Unsigned(numbers, 0) != count) {
    return Fault(rules::kTfLiteData, absl::StrCat("its data does not hold ",
                                                  Count(count, "string")));
  }
  uint64_t end = (count + 2) * numbers.width;
  for (uint64_t i = 0; i <= count; ++i) {
    const uint64_t next = in.Unsigned(numbers, i + 1);
    if (next < end || next > std::min<uint64_t>(constant.length, INT32_MAX))
      return Fault(rules::kTfLiteData, "a string lies outside its data");
    end = next;
  }
  return valid();
}

class ConstantFinder {
 public:
  ConstantFinder(const ModelClaims& claims, const Source& source,
                 const ScanContext& scan)
      : claims_(claims),
        in_(source),
        scan_(scan),
        is_used_(claims.buffers.size()) {}

  absl::StatusOr<std::vector<Constant>> Run() && {
    RETURN_IF_ERROR(IndexExternalBuffers());
    for (const int32_t index : claims_.metadata_buffers) is_used_[index] = true;
    for (const NamedIndex& entry : claims_.metadata) {
      is_used_[entry.index] = true;
      is_compressed_ |= entry.name == "COMPRESSION_METADATA";
    }
    if (is_compressed_) {
      scan_.findings.Add(rules::kTfLiteUnknown,
                         "the weights are compressed for TFLite Micro");
    }
    for (const Subgraph& subgraph : claims_.subgraphs) {
      for (const TensorInfo& tensor : subgraph.tensors) {
        const absl::Status status = Visit(subgraph, tensor);
        RETURN_IF_ERROR(in_.status());
        if (status.ok()) continue;
        absl::Status placed = At(status, {tensor.offset, tensor.name});
        if (RuleOf(status) == &rules::kOverLimit) return placed;
        scan_.findings.Add(placed);
        RETURN_IF_ERROR(ChargeWork(0));
      }
    }
    ReportUnusedBuffers();
    return std::move(constants_);
  }

 private:
  // LiteRT takes the first buffer with an id, and other readers the last.
  absl::Status IndexExternalBuffers() {
    RETURN_IF_ERROR(scan_.budget.Charge(
        claims_.external_buffers.size() * kBytesPerEntry, kMemory));
    for (const ExternalBuffer& buffer : claims_.external_buffers) {
      if (external_.try_emplace(buffer.id, &buffer).second) continue;
      return Fault(rules::kDuplicateName,
                   absl::StrCat("two external buffers have the id ", buffer.id),
                   {buffer.offset});
    }
    return absl::OkStatus();
  }

  absl::Status Visit(const Subgraph& subgraph, const TensorInfo& tensor) {
    Constant constant{&subgraph, &tensor};
    ASSIGN_OR_RETURN(const bool has_data, FindData(constant));
    // The interpreter multiplies the dimensions to size its arena.
    const int32_t least = has_data ? 0 : -1;
    if (std::ranges::any_of(tensor.shape, [&](int32_t n) { return n < least; }))
      return Fault(rules::kTfLiteData, "it has a negative dimension");
    if (!has_data) {
      return TypeName(tensor.type).empty() ? UnsupportedType(tensor)
                                           : CheckScales(tensor);
    }
    RETURN_IF_ERROR(
        scan_.budget.Check(&Limits::max_rank, tensor.shape.size(), "its rank"));
    constant.layout = {
        .dtype = DTypeOf(tensor.type),
        .shape = Shape(tensor.shape.begin(), tensor.shape.end())};
    RETURN_IF_ERROR(CheckScales(tensor));
    constant.unreadable = CheckData(constant);
    if (!constant.unreadable.ok() &&
        RuleOf(constant.unreadable)->verdict == Verdict::kInvalid)
      return constant.unreadable;
    RETURN_IF_ERROR(GiveName(constant));
    return scan_.budget.Append(constants_, std::move(constant), kMemory);
  }

  // Returns false for a tensor that is computed when the model runs. Some
  // writers give such a tensor an empty vector.
  absl::StatusOr<bool> FindData(Constant& constant) {
    const TensorInfo& tensor = *constant.tensor;
    Vector data;
    if (tensor.buffer != 0) {
      is_used_[tensor.buffer] = true;
      data = claims_.buffers[tensor.buffer].bytes();
    }
    constant.offset = data.offset;
    constant.length = data.count;
    if (tensor.external_buffer == 0) {
      return data.count > 0 ||
             (data.is_present() &&
              (tensor.sparsity || std::ranges::count(tensor.shape, 0) > 0));
    }
    if (data.count > 0)
      return Fault(rules::kTfLiteData, "it has a buffer and an external one");
    const auto found = external_.find(tensor.external_buffer);
    if (found == external_.end()) {
      return Fault(rules::kTfLiteIndex,
                   absl::StrCat("no external buffer has its id, ",
                                tensor.external_buffer));
    }
    constant.external = found->second;
    constant.offset = constant.external->data_offset;
    constant.length = constant.external->length;
    return true;
  }

  static absl::Status UnsupportedType(const TensorInfo& tensor) {
    return Fault(
        rules::kUnsupportedDType,
        absl::StrCat("tensors of type ", int{tensor.type}, " cannot be read"));
  }

  absl::Status CheckData(Constant& constant) {
    const TensorInfo& tensor = *constant.tensor;
    const DType dtype = constant.layout.dtype;
    if (dtype == DType::kUnknown) return UnsupportedType(tensor);
    if (const ExternalBuffer* external = constant.external) {
      if (!external->packing.empty() && external->packing != "unpacked") {
        return Fault(rules::kTfLiteUnknown,
                     absl::StrCat("its packing, ", Quote(external->packing),
                                  ", is not known"));
      }
    }
    const bool is_string = dtype == DType::kString;
    if (int{is_string} + int{tensor.sparsity.has_value()} +
            int{constant.external != nullptr} >
        1) {
      return Fault(rules::kTfLiteUnknown,
                   "only one of strings, sparsity and external data can be "
                   "read at a time");
    }
    if (is_string) return CheckStrings(constant, in_);
    if (tensor.sparsity) return CheckSparse(constant);
    DropPadding(constant);
    // The interpreter refuses too few bytes, and TFLite Micro reads on.
    absl::Status fits =
        ValidateByteLength(dtype, constant.layout.shape, constant.length);
    if (fits.ok() || !is_compressed_) return fits;
    return Fault(rules::kTfLiteUnknown, "it is compressed");
  }

  // The interpreter ignores bytes after a tensor's last element. Only a few
  // zeros pass as padding, since a conversion would lose anything else.
  void DropPadding(Constant& constant) {
    constexpr uint64_t kLongestPadding = 64;
    const DTypeInfo& type = Info(constant.layout.dtype);
    if (constant.external != nullptr || type.block_elements > 1) return;
    const uint64_t needed =
        (Product(constant.layout.shape) * type.block_bytes).Saturated();
    if (needed >= constant.length || constant.length - needed > kLongestPadding)
      return;
    const std::string rest =
        in_.Text({constant.offset + needed, constant.length - needed});
    if (rest.find_first_not_of('\0') == std::string::npos)
      constant.length = needed;
  }

  absl::Status CheckSparse(Constant& constant) {
    const Layout& layout = constant.layout;
    const DTypeInfo& type = Info(layout.dtype);
    const CheckedU64 bytes = Product(layout.shape) * type.block_bytes;
    if (!bytes.AtMost(INT64_MAX))
      return Fault(rules::kShapeOverflow, "its dense size overflows 63 bits");
    ASSIGN_OR_RETURN(SparsePlan plan,
                     ValidateSparsity(*constant.tensor->sparsity, layout.shape,
                                      type.block_bytes, in_));
    RETURN_IF_ERROR(
        ValidateByteLength(layout.dtype, {plan.values.count}, constant.length));
    if (type.block_elements > 1) {
      return Fault(rules::kUnreadableTensor,
                   "the tensor is sparse, and its elements share bytes");
    }
    if (!scan_.budget
             .CheckExpansion(scan_.budget.expanded(Expansion::kDerived) +
                                 dense_bytes_ + bytes,
                             "")
             .ok()) {
      return Fault(rules::kUnreadableTensor,
                   "the tensor is sparse, and too large as a dense array");
    }
    dense_bytes_ += bytes;
    RETURN_IF_ERROR(scan_.budget.Charge(
        kBytesPerEntry + 2 * plan.levels.size() * sizeof(SparsePlan::Level),
        kMemory));
    plan.values.offset = constant.offset;
    constant.sparse = std::make_shared<const SparsePlan>(std::move(plan));
    return absl::OkStatus();
  }

  // Runtimes find tensors by index, so ordinary models repeat or omit names.
  absl::Status GiveName(Constant& constant) {
    std::string own = constant.tensor->name;
    RETURN_IF_ERROR(scan_.budget.Charge(
        2 * own.size() + kBytesPerEntry + 8 * constant.layout.shape.size(),
        kMemory));
    if (own.empty()) {
      own = absl::StrCat(
          "subgraph", constant.subgraph - claims_.subgraphs.data(), "/tensor",
          constant.tensor - constant.subgraph->tensors.data());
    }
    constant.name = own;
    while (!last_suffix_.try_emplace(constant.name, 1).second)
      constant.name = absl::StrCat(own, "#", ++last_suffix_[own]);
    return absl::OkStatus();
  }

  void ReportUnusedBuffers() {
    for (size_t i = 0; i < is_used_.size(); ++i) {
      const Vector& data = claims_.buffers[i].bytes();
      if (is_used_[i] || data.count == 0) continue;
      scan_.findings.Add(
          rules::kTfLiteUnusedBuffer,
          absl::StrCat("no tensor uses the ", Count(data.count, "byte"),
                       " of buffer ", i),
          {data.offset});
      if (!ChargeWork(0).ok()) return;
    }
  }

  const ModelClaims& claims_;
  flatbuffers::Reader in_;
  const ScanContext& scan_;
  std::vector<bool> is_used_;
  bool is_compressed_ = false;
  CheckedU64 dense_bytes_;
  absl::flat_hash_map<uint32_t, const ExternalBuffer*> external_;
  absl::flat_hash_map<std::string, uint64_t> last_suffix_;
  std::vector<Constant> constants_;
};

}  // namespace

absl::StatusOr<std::vector<Constant>> ValidateConstants(
    const ModelClaims& claims, const Source& source, const ScanContext& scan) {
  return ConstantFinder(claims, source, scan).Run();
}

}  // namespace tensorgate::tflite
