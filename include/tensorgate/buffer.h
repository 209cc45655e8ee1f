#ifndef TENSORGATE_BUFFER_H_
#define TENSORGATE_BUFFER_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

namespace tensorgate {

using ByteSpan = std::span<const uint8_t>;
using MutableByteSpan = std::span<uint8_t>;

inline ByteSpan AsBytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

inline std::string_view AsText(ByteSpan bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Writable bytes that stay valid for as long as the Buffer lives, whatever
// happens to the model they came from. Aligned for their element type.
class Buffer {
 public:
  // Gives back the memory behind a Buffer.
  struct Release {
    void (*function)(void* base, size_t length);
    size_t length;
    void operator()(void* base) const { function(base, length); }
  };
  using Owner = std::unique_ptr<void, Release>;

  // Uninitialized memory. Fails with ResourceExhausted and never throws.
  static absl::StatusOr<Buffer> Allocate(uint64_t size);

  Buffer() = default;
  Buffer(Owner owner, MutableByteSpan bytes, bool mapped)
      : owner_(std::move(owner)), bytes_(bytes), mapped_(mapped) {}
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    owner_ = std::move(other.owner_);
    bytes_ = std::exchange(other.bytes_, {});
    mapped_ = std::exchange(other.mapped_, false);
    return *this;
  }

  uint8_t* data() { return bytes_.data(); }
  const uint8_t* data() const { return bytes_.data(); }
  size_t size() const { return bytes_.size(); }
  MutableByteSpan bytes() { return bytes_; }
  ByteSpan bytes() const { return bytes_; }

  // The bytes as elements. T must be the type that they were read as.
  template <typename T>
  std::span<T> as() {
    return {reinterpret_cast<T*>(data()), size() / sizeof(T)};
  }
  template <typename T>
  std::span<const T> as() const {
    return {reinterpret_cast<const T*>(data()), size() / sizeof(T)};
  }

  // True for a copy-on-write view of a file, false for a copy in memory.
  bool mapped() const { return mapped_; }

 private:
  Owner owner_;
  MutableByteSpan bytes_;
  bool mapped_ = false;
};

// A Buffer whose element type is known.
template <typename T>
class TypedBuffer {
 public:
  explicit TypedBuffer(Buffer buffer) : buffer_(std::move(buffer)) {}

  std::span<T> values() { return buffer_.as<T>(); }
  std::span<const T> values() const { return buffer_.as<T>(); }
  bool mapped() const { return buffer_.mapped(); }

 private:
  Buffer buffer_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_BUFFER_H_
