#ifndef TENSORGATE_IO_SYSTEM_CALLS_H_
#define TENSORGATE_IO_SYSTEM_CALLS_H_

#include <dirent.h>
#include <sys/stat.h>
#include <sys/types.h>

#include <cstddef>
#include <span>

namespace tensorgate {

// The calls whose failure we must survive. Tests replace them to inject faults.
struct SystemCalls {
  int (*openat)(int folder, const char* name, int flags, mode_t mode);
  int (*fstatat)(int folder, const char* name, struct stat* facts, int flags);
  ssize_t (*readlink)(const char* path, char* target, size_t length);
  dirent* (*readdir)(DIR* folder);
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

// These try again after a signal, which would otherwise make a file seem
// absent. A failure leaves its cause in errno.
bool StatAt(int folder, const char* name, int flags, struct stat& facts);
bool StatOf(int file, struct stat& facts);
ssize_t ReadLink(const char* path, std::span<char> target);

}  // namespace tensorgate

#endif  // TENSORGATE_IO_SYSTEM_CALLS_H_
