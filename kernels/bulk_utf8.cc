// Validates UTF-8 a vector at a time. Whether a byte is allowed depends only on
// itself and the three bytes before it, so each lane can be judged alone from
// four overlapping loads. Scalar code checks the two ends of the text.
#include "kernels/bulk_utf8.h"

#include <cstddef>
#include <cstdint>

#include "base/utf8.h"
#include "tensorgate/buffer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/bulk_utf8.cc"
#include "hwy/foreach_target.h"
// Highway needs the include above to come first.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tensorgate::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using TextTag = hn::CappedTag<uint8_t, 32>;

// Whether a byte is out of place follows from it and the three before it.
HWY_INLINE hn::Mask<TextTag> MisplacedBytes(const uint8_t* at) {
  const TextTag tag;
  const auto byte = hn::LoadU(tag, at);
  const auto before = hn::LoadU(tag, at - 1);
  const auto overlong_two =
      hn::Eq(hn::And(byte, hn::Set(tag, 0xFE)), hn::Set(tag, 0xC0));
  const auto never_valid =
      hn::Or(overlong_two, hn::Gt(byte, hn::Set(tag, 0xF4)));

  const auto continues =
      hn::Eq(hn::And(byte, hn::Set(tag, 0xC0)), hn::Set(tag, 0x80));
  const auto must_continue =
      hn::Or(hn::Gt(before, hn::Set(tag, 0xBF)),
             hn::Or(hn::Gt(hn::LoadU(tag, at - 2), hn::Set(tag, 0xDF)),
                    hn::Gt(hn::LoadU(tag, at - 3), hn::Set(tag, 0xEF))));

  // Overlong forms, surrogates and numbers past U+10FFFF, by their first two
  // bytes.
  const auto bad_three = hn::IfThenElse(hn::Lt(byte, hn::Set(tag, 0xA0)),
                                        hn::Set(tag, 0xE0), hn::Set(tag, 0xED));
  const auto bad_four = hn::IfThenElse(hn::Lt(byte, hn::Set(tag, 0x90)),
                                       hn::Set(tag, 0xF0), hn::Set(tag, 0xF4));
  const auto out_of_range =
      hn::Or(hn::Eq(before, bad_three), hn::Eq(before, bad_four));

  return hn::Or(hn::Or(never_valid, out_of_range),
                hn::Xor(continues, must_continue));
}

// Judges every byte but the first three, of at least 35.
bool NoByteIsMisplaced(ByteSpan text) {
  const size_t lanes = hn::Lanes(TextTag());
  auto misplaced = MisplacedBytes(text.last(lanes).data());
  for (size_t at = 3; at + lanes < text.size(); at += lanes) {
    misplaced = hn::Or(misplaced, MisplacedBytes(text.data() + at));
  }
  return hn::AllFalse(TextTag(), misplaced);
}

}  // namespace tensorgate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensorgate {

HWY_EXPORT(NoByteIsMisplaced);

bool IsUtf8InBulk(std::string_view text) {
  const ByteSpan bytes = AsBytes(text);
  if (bytes.size() < 35) return IsUtf8(text);
  // Eight bytes hold every character that starts in the first three.
  const bool starts_well = ValidUtf8Prefix(text.substr(0, 8)) >= 3;
  const ByteSpan last = bytes.last(3);
  const bool ends_well = last[0] < 0xF0 && last[1] < 0xE0 && last[2] < 0xC0;
  return starts_well && ends_well &&
         HWY_DYNAMIC_DISPATCH(NoByteIsMisplaced)(bytes);
}

}  // namespace tensorgate
#endif
