#ifndef TENSORGATE_IO_DESCRIPTOR_H_
#define TENSORGATE_IO_DESCRIPTOR_H_

#include <unistd.h>

#include <cerrno>
#include <utility>

namespace tensorgate {

// Owns a file descriptor, or holds the -1 of a failed call.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.Release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    const int error_to_report = errno;
    if (valid()) close(number_);
    errno = error_to_report;
  }

  bool valid() const { return number_ >= 0; }
  int get() const { return number_; }
  int Release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

// Repeats a system call that a signal interrupted.
template <typename Call>
auto Retrying(Call call) {
  while (true) {
    const auto result = call();
    if (result != -1 || errno != EINTR) return result;
  }
}

}  // namespace tensorgate

#endif  // TENSORGATE_IO_DESCRIPTOR_H_
