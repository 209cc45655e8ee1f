"""tensorgate.torch.load on pickles without torch tensors, which need no torch."""

import argparse
import collections
import copy
import datetime
import io
import pathlib
import pickle
import sys
import warnings

import numpy as np
import pytest
import tensorgate
from numpy.testing import assert_array_equal
from tensorgate.torch import Placeholder, load

PLAIN = [
    None,
    True,
    -(2**63),
    -(10**40),
    1.5,
    1 - 2j,
    "text \u20ac \ud800",
    b"\xff",
    bytearray(b"ab"),
    ((), (1, [2])),
    {1: 2, (3, "a"): None, 2.5: {"b"}},
    frozenset({1, (2,)}),
    range(1, 9, 2),
    slice(None, 3),
    collections.OrderedDict(b=1, a=2),
    collections.Counter("aab"),
    collections.defaultdict(list, a=[1]),
    collections.deque([1, 2], maxlen=5),
    argparse.Namespace(rate=0.1, layers=[1]),
    datetime.datetime(2020, 1, 2, 3, tzinfo=datetime.timezone(datetime.timedelta(hours=1))),
    datetime.date(2020, 1, 2),
    datetime.time(1, 2),
    pathlib.PosixPath("/a/b"),
    pathlib.PureWindowsPath("C:/a"),
    np.float32(1.5),
    np.str_("word"),
    np.dtype("int16"),
    np.arange(6).reshape(2, 3).T,
    np.array([["a", "bc"], ["d", "e"]], order="F"),
    np.array([[1, "a"], [None, [2]]], object, order="F"),
]


@pytest.mark.parametrize("protocol", [2, 4])
@pytest.mark.parametrize("value", PLAIN, ids=lambda value: type(value).__name__)
def test_plain_values_come_back(value, protocol):
    loaded = load(io.BytesIO(pickle.dumps({"value": value}, protocol)))["value"]
    assert type(loaded) is type(value)
    assert repr(loaded) == repr(value)


def test_text_that_is_not_utf8_keeps_its_bytes():
    assert load(b"\x80\x02X\x02\x00\x00\x00a\xff.") == "a\udcff"


def test_sharing_and_cycles_survive():
    shared, ring = np.ones(2), []
    ring.append((ring, shared))
    loaded = load(pickle.dumps({"ring": ring, "again": shared}))
    assert loaded["ring"][0][0] is loaded["ring"]
    assert loaded["ring"][0][1] is loaded["again"]


class Config:
    def __init__(self):
        self.weight = np.ones(2)
        self.owner = self


def test_a_foreign_object_is_inert():
    with pytest.warns(tensorgate.ModelWarning, match="Config"):
        loaded = load(pickle.dumps([Config()]))[0]
    assert type(loaded) is Placeholder
    assert loaded.type_name.endswith(".Config")
    assert loaded.owner is loaded
    assert_array_equal(copy.deepcopy(loaded).weight, [1, 1])
    assert not hasattr(loaded, "other")


def test_nothing_is_imported_or_called():
    with pytest.warns(tensorgate.ModelWarning):
        call, name = load(b"\x80\x02cos\ngetcwd\n)Rcthis\ns\n\x86.")
    assert (call.type_name, name.type_name) == ("os.getcwd", "this.s")
    assert "this" not in sys.modules


def test_a_state_dict_keeps_its_metadata():
    state = collections.OrderedDict(a=1)
    state._metadata = {"": {"version": 1}}
    assert load(pickle.dumps(state))._metadata == state._metadata


def test_nesting_needs_no_recursion():
    depth = 50_000
    loaded = load(b"\x80\x02" + b"]" * depth + b"a" * (depth - 1) + b".", max_depth=depth + 1)
    for _ in range(depth - 1):
        (loaded,) = loaded
    assert loaded == []


COLLIDING = b"".join(pickle.dumps((2**61 - 1) * i, 2)[2:-1] + b"N" for i in range(9, 200))


@pytest.mark.parametrize(
    "body",
    [b"})" + b"2\x86" * 80 + b"Ns", b"}(" + COLLIDING + b"u", b"}N" + b"\x85" * 200 + b"Ns"],
    ids=["a key that doubles 80 times", "keys with one hash", "a deep key"],
)
def test_keys_that_would_stall_python_are_refused(body):
    with pytest.raises(tensorgate.UncheckedError) as caught:
        load(b"\x80\x02" + body + b".")
    assert caught.value.rule == "over-limit"


def text(length):
    return b"X" + length.to_bytes(4, "little") + b"a" * length


def calls(callee, arguments, count):
    return b"c" + callee + b"\nq\x000" + arguments + b"q\x010(" + b"h\x00h\x01R" * count + b"l"


def dicts_of_colliding_keys(count):
    numbers = (pickle.dumps(2**64 + (2**61 - 1) * i, 2)[2:-1] for i in range(30))
    keys = b"".join(b"(" + b"N" * 100 + n + b"tq%c0" % i for i, n in enumerate(numbers))
    return keys + b"(" + (b"}(" + b"".join(b"h%cN" % i for i in range(30)) + b"u") * count + b"l"


COSTLY = {
    "lists": lambda count: b"(" + b"]" * 500 * count + b"l",
    "dicts": lambda count: b"(" + b"}" * 200 * count + b"l",
    "calls that share a text": lambda count: calls(
        b"pathlib\nPosixPath", text(9000) + b"\x85", count
    ),
    "dicts that share colliding keys": dicts_of_colliding_keys,
}


@pytest.mark.parametrize("kind", COSTLY)
def test_what_python_builds_is_charged(kind):
    assert load(b"\x80\x02" + COSTLY[kind](2) + b".", max_memory_bytes="16MiB")
    costly = b"\x80\x02" + COSTLY[kind](120) + b"."
    assert tensorgate.open_bytes(costly, max_memory_bytes="16MiB").report.verdict == "ok"
    with pytest.raises(tensorgate.UncheckedError, match=r"load_file\(\).*max_memory_bytes"):
        load(costly, max_memory_bytes="16MiB")


def test_a_stream_is_left_after_each_save():
    saves = [{"w": np.arange(3)}, [1, 2], {"v": np.ones(2)}]
    stream = io.BytesIO()
    stream.write(b"header")
    ends = []
    for save in saves:
        pickle.dump(save, stream)
        ends.append(stream.tell())
    stream.seek(len(b"header"))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for save, end in zip(saves, ends, strict=True):
            assert repr(load(stream, allow_globals=iter(["a.b"]))) == repr(save)
            assert stream.tell() == end
