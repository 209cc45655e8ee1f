#ifndef TENSORGATE_IO_SYSTEM_CALLS_H_
#define TENSORGATE_IO_SYSTEM_CALLS_H_

#include <sys/types.h>

#include <cstddef>

namespace tensorgate {

// The calls whose failure we must survive. Tests replace them to inject faults.
struct SystemCalls {
  int (*openat)(int folder, const char* name, int flags, mode_t mode);
  ssize_t (*pread)(int file, void* out, size_t length, off_t offset);
  ssize_t (*write)(int file, const void* bytes, size_t length);
  int (*fsync)(int file);
  int (*close)(int file);
  int (*linkat)(int from_folder, const char* from, int to_folder,
                const char* to, int flags);
  int (*renameat2)(int from_folder, const char* from, int to_folder,
                   const char* to, unsigned flags);
};

SystemCalls& System();

}  // namespace tensorgate

#endif  // TENSORGATE_IO_SYSTEM_CALLS_H_
