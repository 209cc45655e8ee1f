#include "kernels/normalize.h"

#include <cstring>

namespace tensorgate {
namespace {

// Replaces every `period`th word, from the word at `first`.
template <typename Word, typename Change>
void ChangeWords(MutableByteSpan bytes, Change change, size_t first = 0,
                 size_t period = 1) {
  for (size_t i = first; i < bytes.size() / sizeof(Word); i += period) {
    Word word;
    std::memcpy(&word, bytes.data() + i * sizeof(Word), sizeof(Word));
    word = static_cast<Word>(change(word));
    std::memcpy(bytes.data() + i * sizeof(Word), &word, sizeof(Word));
  }
}

// A word is an element, or one half of a complex element.
template <typename Word>
void NormalizeWords(const Layout& layout, MutableByteSpan bytes) {
  constexpr int kBits = 8 * sizeof(Word);
  constexpr Word kSign = Word{1} << (kBits - 1);
  const DTypeKind kind = Info(layout.dtype).kind;
  const auto flip_sign = [](Word word) { return word ^ kSign; };
  if (layout.big_endian) {
    ChangeWords<Word>(bytes, [](Word word) {
      return __builtin_bswap64(word) >> (64 - kBits);
    });
  }
  if (layout.conjugated && kind == DTypeKind::kComplex)
    ChangeWords<Word>(bytes, flip_sign, 1, 2);
  if (kind == DTypeKind::kBool) {
    ChangeWords<Word>(bytes, [](Word word) { return word != 0; });
  } else if (!layout.negated) {
    return;
  } else if (layout.dtype == DType::kF8E4M3Fnuz ||
             layout.dtype == DType::kF8E5M2Fnuz) {
    // Zero and NaN have no sign in these types.
    ChangeWords<Word>(bytes, [](Word word) {
      return (word | kSign) == kSign ? word : word ^ kSign;
    });
  } else if (kind == DTypeKind::kFloat || kind == DTypeKind::kComplex) {
    ChangeWords<Word>(bytes, flip_sign);
  } else {
    ChangeWords<Word>(bytes, [](Word word) { return 0 - word; });
  }
}

}  // namespace

bool NeedsNormalizing(const Layout& layout) {
  return layout.big_endian || layout.negated || layout.conjugated ||
         layout.dtype == DType::kBool;
}

void Normalize(const Layout& layout, MutableByteSpan elements) {
  const DTypeInfo& info = Info(layout.dtype);
  if (!NeedsNormalizing(layout) || info.block_elements != 1) return;
  switch (info.kind == DTypeKind::kComplex ? info.block_bytes / 2
                                           : info.block_bytes) {
    case 1:
      return NormalizeWords<uint8_t>(layout, elements);
    case 2:
      return NormalizeWords<uint16_t>(layout, elements);
    case 4:
      return NormalizeWords<uint32_t>(layout, elements);
    default:
      return NormalizeWords<uint64_t>(layout, elements);
  }
}

}  // namespace tensorgate
