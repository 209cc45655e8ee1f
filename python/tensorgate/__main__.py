"""The `tensorgate` command: becomes the program that the wheel carries, or fetches for it."""

import os
import signal
import sys
from typing import NoReturn


def main() -> NoReturn:
    program = os.path.join(os.path.dirname(__file__), "bin", "tensorgate")
    arguments = sys.argv[1:]
    if arguments[:1] == ["run"]:
        from tensorgate._guard.run import run

        run(arguments[1:])
        sys.exit(0)
    if any("://" in argument for argument in arguments):
        from tensorgate._remote import command

        if command.url_positions(arguments):
            command.run(program, arguments)
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(program, ["tensorgate", *arguments])


if __name__ == "__main__":
    main()
