#ifndef TENSORGATE_BASE_CHECKED_H_
#define TENSORGATE_BASE_CHECKED_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace tensorgate {

static_assert(std::endian::native == std::endian::little &&
                  sizeof(size_t) == sizeof(uint64_t),
              "tensorgate runs on 64-bit little-endian hosts");

// An unsigned number that remembers whether any step towards it wrapped.
class CheckedU64 {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): plain numbers mix in freely.
  constexpr CheckedU64(uint64_t value = 0) : value_(value) {}

  constexpr CheckedU64& operator+=(CheckedU64 other) {
    wrapped_ |=
        __builtin_add_overflow(value_, other.value_, &value_) || other.wrapped_;
    return *this;
  }
  constexpr CheckedU64& operator-=(CheckedU64 other) {
    wrapped_ |=
        __builtin_sub_overflow(value_, other.value_, &value_) || other.wrapped_;
    return *this;
  }
  constexpr CheckedU64& operator*=(CheckedU64 other) {
    wrapped_ |=
        __builtin_mul_overflow(value_, other.value_, &value_) || other.wrapped_;
    return *this;
  }
  friend constexpr CheckedU64 operator+(CheckedU64 a, CheckedU64 b) {
    return a += b;
  }
  friend constexpr CheckedU64 operator-(CheckedU64 a, CheckedU64 b) {
    return a -= b;
  }
  friend constexpr CheckedU64 operator*(CheckedU64 a, CheckedU64 b) {
    return a *= b;
  }

  // The next multiple of `multiple`. Zero has no multiples and counts as a
  // wrap.
  constexpr CheckedU64 RoundUp(uint64_t multiple) const {
    if (multiple == 0) return CheckedU64(0) - 1;
    return *this + (multiple - value_ % multiple) % multiple;
  }

  // False after a wrap, so a bounds check cannot pass by overflowing.
  constexpr bool AtMost(uint64_t bound) const {
    return !wrapped_ && value_ <= bound;
  }

  constexpr std::optional<uint64_t> ToOptional() const {
    return wrapped_ ? std::nullopt : std::optional(value_);
  }

  // The largest number after a wrap: for messages and for charging budgets.
  constexpr uint64_t Saturated() const {
    return wrapped_ ? UINT64_MAX : value_;
  }

 private:
  uint64_t value_;
  bool wrapped_ = false;
};

// Multiplies from the left, so a wrap before a zero still counts.
constexpr CheckedU64 Product(std::span<const uint64_t> factors) {
  CheckedU64 product = 1;
  for (const uint64_t factor : factors) product *= factor;
  return product;
}

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_CHECKED_H_
