#ifndef TENSORGATE_CLI_SYSTEM_CALL_FILTER_H_
#define TENSORGATE_CLI_SYSTEM_CALL_FILTER_H_

namespace tensorgate::cli {

// Installs a seccomp filter under which every system call but those for memory,
// threads, reading and, if `writes_files`, atomic writes fails with ENOSYS.
// That error makes a newer C library fall back to an older call. With
// `makes_folders`, mkdirat is allowed too. Sets errno on failure.
bool FilterSystemCalls(bool writes_files, bool makes_folders);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_SYSTEM_CALL_FILTER_H_
