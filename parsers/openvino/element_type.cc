// OpenVINO's element types, packed as release 2026.5 packs them. A file does
// not say which packing it has, and each release applies its own.
#include "parsers/openvino/element_type.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/fault.h"
#include "base/slice.h"
#include "base/status_macros.h"

namespace tensorgate::openvino {
namespace {

using enum DType;

constexpr std::string_view kTightlyPacked =
    "is read as U8, from bits that follow each other as in OpenVINO 2026.5; "
    "earlier releases split the bits over three bytes";

constexpr ElementType kTypes[] = {
    {"f32", "FP32", kF32, 32},
    {"f16", "FP16", kF16, 16},
    {"bf16", "BF16", kBF16, 16},
    {"f64", "FP64", kF64, 64},
    {"i64", "I64", kI64, 64},
    {"i32", "I32", kI32, 32},
    {"i16", "I16", kI16, 16},
    {"i8", "I8", kI8, 8},
    {"i4", "I4", kI4, 4},
    {"u64", "U64", kU64, 64},
    {"u32", "U32", kU32, 32},
    {"u16", "U16", kU16, 16},
    {"u8", "U8", kU8, 8},
    {"u4", "U4", kU4, 4},
    {"boolean", "BOOL", kBool, 8},
    {"f8e4m3", "F8E4M3", kF8E4M3, 8},
    {"f8e5m2", "F8E5M2", kF8E5M2, 8},
    {"f8e8m0", "F8E8M0", kF8E8M0, 8},
    {"f4e2m1", "F4E2M1", kF4, 4},
    {"u2", "U2", kU2, 2, Packing::kAsStored,
     "is read from the lowest bits of each byte; releases of OpenVINO from "
     "before July 2025 start at the highest"},
    {"u1", "BIN", kU8, 1, Packing::kHighBitsFirst,
     "is read as U8, one bit to a byte"},
    {"u3", "U3", kU8, 3, Packing::kLowBitsFirst, kTightlyPacked},
    {"u6", "U6", kU8, 6, Packing::kLowBitsFirst, kTightlyPacked},
    {"nf4", "NF4", kF32, 4, Packing::kNormalFloat,
     "is read as the F32 values that its codes stand for"},
    {"string", "STRING", kU8, 0, Packing::kStrings,
     "is read as its U8 bytes: a count, the offsets, and then the text"},
};

// The values of NormalFloat4, by code.
constexpr std::array<float, 16> kNormalFloats = {-1.0F,
                                                 -0.6961928009986877F,
                                                 -0.5250730514526367F,
                                                 -0.39491748809814453F,
                                                 -0.28444138169288635F,
                                                 -0.18477343022823334F,
                                                 -0.09105003625154495F,
                                                 0.0F,
                                                 0.07958029955625534F,
                                                 0.16093020141124725F,
                                                 0.24611230194568634F,
                                                 0.33791524171829224F,
                                                 0.44070982933044434F,
                                                 0.5626170039176941F,
                                                 0.7229568362236023F,
                                                 1.0F};

// Unpacks a batch of elements at a time, and hands it out in any pieces.
class UnpackedStream final : public ByteStream {
 public:
  UnpackedStream(const ElementType& type, const Source& source, uint64_t offset,
                 uint64_t elements)
      : type_(type), stored_(source, offset), elements_left_(elements) {}

  absl::Status Read(MutableByteSpan out) override {
    while (!out.empty()) {
      if (ready_.empty()) RETURN_IF_ERROR(UnpackBatch());
      const ByteSpan piece = Prefix(ready_, out.size());
      std::ranges::copy(piece, out.begin());
      ready_ = DropPrefix(ready_, piece.size());
      out = DropPrefix(out, piece.size());
    }
    return absl::OkStatus();
  }

 private:
  // A multiple of eight, so that each batch starts with a whole byte.
  static constexpr size_t kBatch = 16 << 10;

  uint32_t CodeAt(size_t index) const {
    const size_t bit = index * type_.bits;
    const uint32_t pair = packed_[bit / 8] | packed_[bit / 8 + 1] << 8;
    const size_t shift =
        type_.packing == Packing::kHighBitsFirst ? 7 - bit % 8 : bit % 8;
    return pair >> shift & ((1U << type_.bits) - 1);
  }

  absl::Status UnpackBatch() {
    if (elements_left_ == 0) return Truncated("the constant", 1);
    const size_t count = std::min<uint64_t>(elements_left_, kBatch);
    elements_left_ -= count;
    RETURN_IF_ERROR(
        stored_.Read(Prefix(packed_, type_.StoredBytes(count).Saturated())));
    if (type_.packing == Packing::kNormalFloat) {
      for (size_t i = 0; i < count; ++i)
        std::memcpy(&unpacked_[4 * i], &kNormalFloats[CodeAt(i)], 4);
      ready_ = Prefix(unpacked_, 4 * count);
    } else {
      for (size_t i = 0; i < count; ++i)
        unpacked_[i] = static_cast<uint8_t>(CodeAt(i));
      ready_ = Prefix(unpacked_, count);
    }
    return absl::OkStatus();
  }

  const ElementType& type_;
  RangeStream stored_;
  uint64_t elements_left_;
  std::array<uint8_t, kBatch> packed_ = {};
  std::array<uint8_t, 4 * kBatch> unpacked_;
  ByteSpan ready_;
};

}  // namespace

CheckedU64 ElementType::StoredBytes(uint64_t elements) const {
  return CheckedU64(elements / 8) * bits + (elements % 8 * bits + 7) / 8;
}

const ElementType* FindElementType(std::string_view name) {
  for (const ElementType& type : kTypes) {
    if (name == type.name || name == type.precision) return &type;
  }
  return nullptr;
}

std::unique_ptr<ByteStream> Unpack(const ElementType& type,
                                   const Source& source, uint64_t offset,
                                   uint64_t elements) {
  return std::make_unique<UnpackedStream>(type, source, offset, elements);
}

}  // namespace tensorgate::openvino
