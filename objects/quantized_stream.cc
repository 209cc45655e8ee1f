// A value is (integer - zero point) * scale. torch rounds that differently for
// each kind of quantizer (aten/src/ATen/native/quantized/cpu/kernels/
// QuantizedOpKernels.cpp), and we follow it to the bit.
#include "objects/quantized_stream.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/checked.h"
#include "base/memory_lease.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "objects/derived_stream.h"

namespace tensorgate::objects {
namespace {

std::vector<const TensorRecord*> PartsOf(const QuantizedForm& form) {
  std::vector parts = {form.integers, form.scales.tensor,
                       form.zero_points.tensor};
  std::erase(parts, nullptr);
  return parts;
}

class QuantizedStream final : public DerivedStream {
 public:
  explicit QuantizedStream(const QuantizedForm& form)
      : DerivedStream(PartsOf(form)),
        form_(form),
        reader_(*form.integers, form.integers->layout.dtype),
        run_(Product(DropPrefix(form.shape, form.axis ? *form.axis + 1 : 0))
                 .Saturated()) {}

 private:
  absl::Status ReadTables() {
    const uint64_t channels = form_.axis ? form_.shape[*form_.axis] : 1;
    TakeMemory(2 * sizeof(double) * channels);
    ASSIGN_OR_RETURN(scales_, form_.scales.Read());
    ASSIGN_OR_RETURN(zero_points_, form_.zero_points.Read());
    return absl::OkStatus();
  }

  // The last byte's spare bits give values too, which nobody reads.
  void Unpack(ByteSpan bytes) {
    const DType dtype = form_.integers->layout.dtype;
    if (dtype == DType::kI32) {
      integers_.resize(bytes.size() / sizeof(int32_t));
      std::ranges::copy(bytes, BytesOf(integers_).begin());
    } else if (dtype == DType::kI8) {
      integers_.resize(bytes.size());
      std::ranges::transform(bytes, integers_.begin(), [](uint8_t byte) {
        return static_cast<int8_t>(byte);
      });
    } else if (form_.values_per_integer == 1) {
      integers_.assign(bytes.begin(), bytes.end());
    } else {
      const int bits = 8 / form_.values_per_integer;
      integers_.clear();
      for (const uint8_t byte : bytes) {
        for (int shift = 0; shift < 8; shift += bits)
          integers_.push_back((byte >> shift) & ((1 << bits) - 1));
      }
    }
  }

  void Dequantize(std::span<const int32_t> in, size_t channel,
                  float* out) const {
    const double scale = scales_[channel];
    const auto narrow_scale = static_cast<float>(scale);
    const auto zero = static_cast<float>(zero_points_[channel]);
    if (!form_.axis) {
      // The difference is taken in 32 bits, and wraps.
      const auto whole_zero =
          static_cast<uint32_t>(static_cast<int32_t>(zero_points_[channel]));
      std::ranges::transform(in, out, [&](uint32_t value) {
        return static_cast<float>(static_cast<int32_t>(value - whole_zero)) *
               narrow_scale;
      });
    } else if (form_.has_float_zero_points) {
      std::ranges::transform(in, out, [&](int32_t value) {
        return (static_cast<float>(value) - zero) * narrow_scale;
      });
    } else {
      std::ranges::transform(in, out, [&](int32_t value) {
        return static_cast<float>((static_cast<float>(value) - zero) * scale);
      });
    }
  }

  absl::StatusOr<ByteSpan> NextBlock() override {
    constexpr uint64_t kBlockIntegers = 16 << 10;
    if (scales_.empty()) RETURN_IF_ERROR(ReadTables());
    ASSIGN_OR_RETURN(const ByteSpan bytes, reader_.Next(kBlockIntegers));
    Unpack(bytes);
    values_.resize(integers_.size());
    for (size_t at = 0; at < values_.size();) {
      const std::span<const int32_t> run =
          Prefix(DropPrefix(integers_, at), run_ - done_ % run_);
      Dequantize(run, done_ / run_ % scales_.size(), &values_[at]);
      at += run.size();
      done_ += run.size();
    }
    return BytesOf(values_);
  }

  const QuantizedForm& form_;
  PartReader reader_;
  // How many values in a row have the same channel.
  const uint64_t run_;
  uint64_t done_ = 0;
  std::vector<double> scales_;
  std::vector<double> zero_points_;
  std::vector<int32_t> integers_;
  std::vector<float> values_;
};

}  // namespace

absl::StatusOr<std::vector<double>> QuantizerTable::Read() const {
  if (tensor == nullptr) {
    RETURN_IF_ERROR(ChargeWork(numbers.size() * sizeof(double)));
    return numbers;
  }
  std::vector<double> read(tensor->elements);
  RETURN_IF_ERROR(ReadPart(*tensor, DType::kF64, BytesOf(read)));
  return read;
}

Decoder QuantizedDecoder(std::shared_ptr<const QuantizedForm> form) {
  return [form = std::move(form)](
             const Source&) -> absl::StatusOr<std::unique_ptr<ByteStream>> {
    return std::make_unique<QuantizedStream>(*form);
  };
}

}  // namespace tensorgate::objects
