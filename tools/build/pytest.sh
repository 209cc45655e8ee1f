#!/usr/bin/env bash
# Runs pytest for tg_pytest, with the environment's Python as first argument.
python=$1
shift
exec "$python" -B -m pytest -q -p no:cacheprovider --basetemp="$TEST_TMPDIR/pytest" "$@"
