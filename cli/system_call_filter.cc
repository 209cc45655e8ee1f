#include "cli/system_call_filter.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

namespace tensorgate::cli {
namespace {

#if defined(__x86_64__)
constexpr uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#endif

// Newer than the headers that we build with. glibc aborts if a new thread
// cannot register with rseq, and asks for a terminal's state with TCGETS2.
constexpr uint32_t kRseq = kArchitecture == AUDIT_ARCH_X86_64 ? 334 : 293;
constexpr uint32_t kGetTerminal2 = 0x802C542A;

class Filter {
 public:
  Filter() {
    Load(offsetof(seccomp_data, arch));
    SkipIfEqual(kArchitecture, 1, 0);
    Return(SECCOMP_RET_ERRNO | ENOSYS);
  }

  void Allow(std::initializer_list<uint32_t> calls) {
    Load(offsetof(seccomp_data, nr));
    for (const uint32_t call : calls) {
      SkipIfEqual(call, 0, 1);
      Return(SECCOMP_RET_ALLOW);
    }
  }

  // Only if the bits of `mask` in that argument's low half are `value`.
  void AllowIf(uint32_t call, size_t argument, uint32_t value,
               uint32_t mask = UINT32_MAX) {
    Load(offsetof(seccomp_data, nr));
    SkipIfEqual(call, 0, 4);
    Load(offsetof(seccomp_data, args) + argument * sizeof(uint64_t));
    program_.push_back({BPF_ALU | BPF_AND | BPF_K, 0, 0, mask});
    SkipIfEqual(value, 0, 1);
    Return(SECCOMP_RET_ALLOW);
  }

  bool Install() && {
    Return(SECCOMP_RET_ERRNO | ENOSYS);
    const sock_fprog program = {static_cast<uint16_t>(program_.size()),
                                program_.data()};
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
  }

 private:
  void Load(size_t offset) {
    program_.push_back(
        {BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<uint32_t>(offset)});
  }
  void SkipIfEqual(uint32_t value, uint8_t if_equal, uint8_t otherwise) {
    program_.push_back({BPF_JMP | BPF_JEQ | BPF_K, if_equal, otherwise, value});
  }
  void Return(uint32_t action) {
    program_.push_back({BPF_RET | BPF_K, 0, 0, action});
  }

  std::vector<sock_filter> program_;
};

void AllowReading(Filter& filter) {
  filter.Allow({SYS_pread64, SYS_read, SYS_write, SYS_writev, SYS_close,
                SYS_lseek, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_readlinkat,
                SYS_faccessat, SYS_getdents64, SYS_getcwd});
#if defined(__x86_64__)
  filter.Allow({SYS_stat, SYS_lstat, SYS_readlink, SYS_access});
#endif
  filter.AllowIf(SYS_openat, 2, O_RDONLY, O_ACCMODE | O_CREAT | O_TRUNC);
  for (const uint32_t command : {F_GETFD, F_SETFD, F_GETFL})
    filter.AllowIf(SYS_fcntl, 1, command);
  for (const uint32_t request :
       {uint32_t{TCGETS}, kGetTerminal2, uint32_t{TIOCGWINSZ}})
    filter.AllowIf(SYS_ioctl, 1, request);
}

void AllowRunning(Filter& filter) {
  filter.Allow(
      {SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_brk});
  filter.Allow({SYS_futex, SYS_set_robust_list, kRseq, SYS_sched_getaffinity,
                SYS_sched_yield, SYS_exit, SYS_exit_group});
  filter.Allow({SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn,
                SYS_sigaltstack, SYS_restart_syscall});
  filter.Allow({SYS_clock_gettime, SYS_gettimeofday, SYS_nanosleep,
                SYS_clock_nanosleep, SYS_getrandom, SYS_sysinfo, SYS_uname});
  filter.Allow({SYS_getpid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid,
                SYS_getegid});
  // Threads, but no processes; signals and limits, but only our own.
  filter.AllowIf(SYS_clone, 0, CLONE_THREAD, CLONE_THREAD);
  filter.AllowIf(SYS_tgkill, 0, getpid());
  filter.AllowIf(SYS_prlimit64, 0, 0);
}

// Which folder these may touch is Landlock's part.
void AllowWriting(Filter& filter) {
  filter.Allow({SYS_openat, SYS_fsync, SYS_sync_file_range, SYS_fchmod,
                SYS_linkat, SYS_renameat, SYS_renameat2, SYS_unlinkat,
                SYS_fstatfs});
  filter.AllowIf(SYS_fallocate, 1, FALLOC_FL_KEEP_SIZE);
#if defined(__x86_64__)
  filter.Allow({SYS_unlink, SYS_rename});
#endif
}

}  // namespace

bool FilterSystemCalls(bool writes_files, bool makes_folders) {
  Filter filter;
  AllowReading(filter);
  AllowRunning(filter);
  if (writes_files) AllowWriting(filter);
  if (makes_folders) filter.Allow({SYS_mkdirat});
  return std::move(filter).Install();
}

}  // namespace tensorgate::cli
