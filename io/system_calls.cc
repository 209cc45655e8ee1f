#include "io/system_calls.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

namespace tensorgate {

SystemCalls& System() {
  static SystemCalls calls = {
      .openat = [](int folder, const char* name, int flags,
                   mode_t mode) { return ::openat(folder, name, flags, mode); },
      .pread = ::pread,
      .write = ::write,
      .fsync = ::fsync,
      .close = ::close,
      .linkat = ::linkat,
      .renameat2 = ::renameat2,
  };
  return calls;
}

}  // namespace tensorgate
