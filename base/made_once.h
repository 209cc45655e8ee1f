#ifndef TENSORGATE_BASE_MADE_ONCE_H_
#define TENSORGATE_BASE_MADE_ONCE_H_

#include <atomic>

namespace tensorgate {

// What the lambda `make` returns, made at the first call and never destroyed.
//
// Use it for a static variable whose making allocates. A failed allocation
// passes through our frames without releasing the lock of a plain one, and
// every later call would wait for ever. Threads that race here each make one.
template <typename Make>
const auto& MadeOnce(Make make) {
  using Made = const decltype(make());
  static constinit std::atomic<Made*> kept = nullptr;
  Made* first = kept;
  if (first != nullptr) return *first;
  Made* const made = new Made(make());
  if (kept.compare_exchange_strong(first, made)) return *made;
  delete made;
  return *first;
}

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_MADE_ONCE_H_
