"""The `tensorgate` command: becomes the program that the wheel carries."""

import os
import signal
import sys
from typing import NoReturn


def main() -> NoReturn:
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "bin", "tensorgate")
    os.execv(program, ["tensorgate", *sys.argv[1:]])


if __name__ == "__main__":
    main()
