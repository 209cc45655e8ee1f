"""`tensorgate run`: runs a Python program under the guard."""

import argparse
import os
import runpy
import sys
import types

from tensorgate._errors import Error
from tensorgate._guard.guard import guard


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tensorgate run",
        description="Runs a Python program, and checks each file before a loader gets it.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--allow-global", action="append", metavar="MODULE.NAME", help="admit this global")
    add("--no-profiles", action="store_const", const=False, help="take the bare allow-list")
    add("--lock", metavar="FILE", help="take only the files in this lock, under its policy")
    add("--strict", action="store_true", help="refuse on a warning too")
    add("--log-only", action="store_true", help="say what would be refused, and load it")
    add("-m", dest="is_module", action="store_true", help="PROGRAM is the name of a module")
    add("program", metavar="PROGRAM")
    add("arguments", metavar="ARGUMENTS", nargs=argparse.REMAINDER)
    return parser


def run(arguments: list[str]) -> None:
    parser = _parser()
    options = parser.parse_args(arguments)
    if not options.is_module and not os.path.isfile(options.program):
        parser.error(f"there is no file {options.program!r}")
    try:
        guard(
            lock=options.lock,
            strict=options.strict,
            log_only=options.log_only,
            allow_globals=options.allow_global,
            profiles=options.no_profiles,
        )
    except (Error, OSError) as error:
        parser.exit(2, f"error: {error}\n")
    # argparse would drop a "--" that is meant for the program.
    start = len(arguments) - len(options.arguments)
    sys.argv = [options.program, *arguments[start - (arguments[start - 1] == "--") :]]
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    if options.is_module:
        sys.path[0] = os.getcwd()
        # What `python -m` itself calls. runpy's public functions take __main__ away again, which
        # the program's threads and exit handlers still need in order to pickle its classes.
        runpy._run_module_as_main(options.program)  # type: ignore[attr-defined]
        return
    sys.path[0] = os.path.dirname(os.path.realpath(options.program))
    main.__file__ = os.path.abspath(options.program)
    with open(options.program, "rb") as file:
        code = compile(file.read(), main.__file__, "exec", dont_inherit=True)
    exec(code, vars(main))
