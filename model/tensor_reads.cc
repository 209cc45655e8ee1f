#include "model/tensor_reads.h"

#include "base/fault.h"
#include "base/status_macros.h"
#include "model/model_reads.h"
#include "model/read.h"

namespace tensorgate {

absl::StatusOr<TensorReads> TensorReads::Of(std::span<const Tensor> tensors,
                                            std::span<const DType> dtypes) {
  if (!dtypes.empty() && dtypes.size() != tensors.size())
    return absl::InvalidArgumentError("needs one dtype for each tensor");
  TensorReads reads;
  reads.tensors_ = tensors;
  reads.dtypes_ = dtypes;
  reads.lengths_.reserve(tensors.size());
  for (size_t index = 0; const Tensor& tensor : tensors) {
    RETURN_IF_ERROR(tensor.readable());
    const absl::StatusOr<uint64_t> length =
        LengthAs(tensor.record(), reads.dtype(index++));
    RETURN_IF_ERROR(ReadFailure(tensor, length.status()));
    reads.lengths_.push_back(*length);
  }
  return reads;
}

absl::Status TensorReads::Run(
    const std::atomic<bool>* cancel,
    absl::FunctionRef<absl::Status(unsigned threads)> read) const {
  if (tensors_.empty()) return absl::OkStatus();
  const ModelFile& file = *tensors_.front().record().storage->file;
  return Located(file.path(), RunReads(file.reads(), cancel,
                                       [&] { return read(file.threads()); }));
}

}  // namespace tensorgate
