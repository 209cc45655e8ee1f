#include "io/system_calls.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "io/descriptor.h"

namespace tensorgate {

SystemCalls& System() {
  static SystemCalls calls = {
      .openat = [](int folder, const char* name, int flags,
                   mode_t mode) { return ::openat(folder, name, flags, mode); },
      .fstatat =
          [](int folder, const char* name, struct stat* facts, int flags) {
            return ::fstatat(folder, name, facts, flags);
          },
      .readlink = ::readlink,
      .readdir = ::readdir,
      .pread = ::pread,
      .write = ::write,
      .fsync = ::fsync,
      .close = ::close,
      .linkat = ::linkat,
      .renameat2 = ::renameat2,
  };
  return calls;
}

bool StatAt(int folder, const char* name, int flags, struct stat& facts) {
  return Retrying([&] {
           return System().fstatat(folder, name, &facts, flags);
         }) == 0;
}

bool StatOf(int file, struct stat& facts) {
  return StatAt(file, "", AT_EMPTY_PATH, facts);
}

ssize_t ReadLink(const char* path, std::span<char> target) {
  return Retrying(
      [&] { return System().readlink(path, target.data(), target.size()); });
}

}  // namespace tensorgate
