#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/fault.h"
#include "base/status_macros.h"
#include "model/read.h"
#include "tensorgate/convert.h"
#include "writers/tensor_output.h"

namespace tensorgate {
namespace {

// NumPy's letter for the type, or zero if it has none.
char KindLetter(const DTypeInfo& info) {
  if (info.block_elements != 1) return 0;
  switch (info.kind) {
    case DTypeKind::kBool:
      return 'b';
    case DTypeKind::kUnsigned:
      return 'u';
    case DTypeKind::kSigned:
      return 'i';
    case DTypeKind::kComplex:
      return 'c';
    default:
      return info.block_bytes >= 4 || info.dtype == DType::kF16 ? 'f' : 0;
  }
}

}  // namespace

absl::Status WriteNpy(const Tensor& tensor, DType dtype, Sink& sink) {
  constexpr std::string_view kMagicAndVersion("\x93NUMPY\x01\x00", 8);
  constexpr size_t kAlignment = 64;
  constexpr size_t kMostDimensions = 64;
  RETURN_IF_ERROR(tensor.readable());
  const DTypeInfo& info = Info(dtype);
  const char letter = KindLetter(info);
  if (letter == 0)
    return CannotCarry(tensor, absl::StrCat("NumPy has no type ", dtype,
                                            "; --dtype F32 converts it"));
  if (tensor.shape().size() > kMostDimensions)
    return CannotCarry(tensor, "NumPy allows at most 64 dimensions");
  std::string header = absl::StrCat(
      "{'descr': '", std::string{info.block_bytes == 1 ? '|' : '<', letter},
      info.block_bytes, "', 'fortran_order': False, 'shape': (",
      absl::StrJoin(tensor.shape(), ", "),
      tensor.shape().size() == 1 ? ",), }" : "), }");
  header.append(
      -(kMagicAndVersion.size() + sizeof(uint16_t) + header.size() + 1) %
          kAlignment,
      ' ') += '\n';
  const std::string length = {static_cast<char>(header.size()),
                              static_cast<char>(header.size() >> 8)};
  RETURN_IF_ERROR(
      sink.Write(AsBytes(absl::StrCat(kMagicAndVersion, length, header))));
  return tensor.WriteTo(sink, dtype);
}

}  // namespace tensorgate
