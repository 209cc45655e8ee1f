#include "parsers/gguf/encoder.h"

#include "parsers/gguf/arrays.h"
#include "parsers/gguf/gguf.h"

namespace tensorgate {

void GgufEncoder::PutNumber(uint64_t bits, uint64_t width) {
  for (uint64_t i = 0; i < width; ++i) {
    const uint64_t place = order_ == std::endian::big ? width - 1 - i : i;
    out_ += static_cast<char>(bits >> 8 * place);
  }
}

void GgufEncoder::PutType(GgufType type) {
  PutNumber(static_cast<uint32_t>(type), 4);
}

void GgufEncoder::PutString(std::string_view text) {
  PutNumber(text.size(), 8);
  out_ += text;
}

void GgufEncoder::PutValue(const GgufValue& value) {
  PutType(value.type());
  if (value.type() == GgufType::kString) return PutString(*value.AsString());
  out_ += AsText(value.stored_bytes());
  // Nested arrays are listed in the order of the file, so none needs recursion.
  const GgufArrays& arrays = value.arrays();
  for (const GgufArray& array : arrays.Within(value)) {
    PutType(array.element_type);
    PutNumber(array.count, 8);
    out_ += AsText(array.bytes);
    for (const GgufStringRun& run : arrays.RunsOf(array))
      arrays.ForEachString(run, [this](auto text) { PutString(text); });
  }
}

void GgufEncoder::PutHeader(uint64_t tensor_count, uint64_t metadata_count) {
  constexpr uint32_t kVersion = 3;
  out_ += kGgufMagic;
  PutNumber(kVersion, 4);
  PutNumber(tensor_count, 8);
  PutNumber(metadata_count, 8);
}

void GgufEncoder::PutTensorInfo(const GgufTensorInfo& info, uint64_t offset) {
  PutString(info.name);
  PutNumber(info.dimensions.size(), 4);
  for (const uint64_t dimension : info.dimensions) PutNumber(dimension, 8);
  PutNumber(info.type_id, 4);
  PutNumber(offset, 8);
}

}  // namespace tensorgate
