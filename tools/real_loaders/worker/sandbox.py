"""Takes the network, other programs and the right to write away from this process.

Landlock and seccomp need no privileges. Both bind only the calling thread and those that it
starts, so `confine` must run before any library starts one.
"""

import ctypes
import errno
import os
import platform
import resource
import struct
from collections.abc import Iterable, Sequence
from pathlib import Path

LIBC = ctypes.CDLL(None, use_errno=True)
PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 22, 38
LANDLOCK_CREATE_RULESET, LANDLOCK_ADD_RULE, LANDLOCK_RESTRICT_SELF = 444, 445, 446
# Writing a file, and removing or making any kind of entry.
LANDLOCK_WRITES = 0b1_1111_1111_0010
LANDLOCK_WRITE_FILE = 0b10
LANDLOCK_TRUNCATE = 1 << 14  # Since version 3.

# The audit numbers of x86-64 and AArch64, and each system call's number on the two.
ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
DENIED_CALLS = {
    "socket": (41, 198),
    "io_uring_setup": (425, 425),
    "kill": (62, 129),
    "ptrace": (101, 117),
    # A device in the writable folder would lead out of it.
    "mknod": (133, None),
    "mknodat": (259, 33),
    # Landlock does not govern these changes to a file.
    "truncate": (76, 45),
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
    "utimensat": (280, 88),
}
STARTING_PROGRAMS = {"execve": (59, 221), "execveat": (322, 281)}


def call(what: str, function: str, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = getattr(LIBC, function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"the loaders do not run without {what}")
    return result


def write_only_beneath(folder: Path) -> None:
    version = call("Landlock", "syscall", LANDLOCK_CREATE_RULESET, None, 0, 1)
    rights = LANDLOCK_WRITES | (LANDLOCK_TRUNCATE if version >= 3 else 0)
    rules = call("Landlock", "syscall", LANDLOCK_CREATE_RULESET, struct.pack("Q", rights), 8, 0)
    # Importing dill opens the null device for writing.
    for path, allowed in ((folder, rights), (Path(os.devnull), LANDLOCK_WRITE_FILE)):
        beneath = os.open(path, os.O_PATH)
        rule = struct.pack("=Qi", allowed, beneath)
        call("Landlock", "syscall", LANDLOCK_ADD_RULE, rules, 1, rule, 0)
        os.close(beneath)
    call("Landlock", "syscall", LANDLOCK_RESTRICT_SELF, rules, 0)
    os.close(rules)


def deny_system_calls(calls: Iterable[Sequence[int | None]]) -> None:
    load, if_equal, if_at_least, finish = 0x20, 0x15, 0x35, 0x06
    deny, allow = (finish, 0, 0, 0x50000 | errno.EPERM), (finish, 0, 0, 0x7FFF0000)
    column = list(ARCHITECTURES).index(platform.machine())
    program = [(load, 0, 0, 4), (if_equal, 1, 0, ARCHITECTURES[platform.machine()]), deny]
    # The x32 calls have other numbers, which all have this bit.
    program += [(load, 0, 0, 0), (if_at_least, 0, 1, 0x40000000), deny]
    for numbers in calls:
        if (number := numbers[column]) is not None:
            program += [(if_equal, 0, 1, number), deny]
    program.append(allow)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    call("seccomp", "prctl", PR_SET_SECCOMP, 2, header, 0, 0)


def confine(scratch: Path, may_start_programs: bool) -> None:
    """`scratch` stays writable, to unpack into. A program that is started is confined alike."""
    call("no_new_privs", "prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    write_only_beneath(scratch)
    deny_system_calls(DENIED_CALLS.values())
    if not may_start_programs:
        deny_system_calls(STARTING_PROGRAMS.values())
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (256 << 20, 256 << 20))


def limit_growth(size: int) -> None:
    """Lets the address space grow by `size` bytes beyond what the libraries already take."""
    now = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (now + size, now + size))
