"""Loads and frees random pickles on a small stack: rebuild_cases.py FIRST_SEED COUNT.

Each pickle wraps a value in a random pattern of containers, a few times or thousands of times,
and shares what it has built. A crash ends this process, whose last line names the seed.
"""

import contextlib
import gc
import pickle
import random
import sys
import threading
import tracemalloc
import warnings

import tensorgate
from tensorgate.torch import load

MAX_MEMORY = 32 << 20
NAMES = [
    b"collections\ndeque",
    b"collections\ndefaultdict",
    b"collections\nOrderedDict",
    b"collections\nCounter",
    b"builtins\nslice",
    b"builtins\nrange",
    b"argparse\nNamespace",
    b"pathlib\nPosixPath",
    b"numpy._core.multiarray\n_reconstruct",
    b"numpy\nndarray",
    b"m\nC",
]
OBJECT_DTYPE = b"cnumpy\ndtype\nVO8\n\x89\x88\x87R(K\3V|\nNNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK?tb"
# The memo holds NAMES, then these.
DTYPE, KEY, LAST, EARLIER = (bytes([len(NAMES) + i]) for i in range(4))

# Each makes a value that holds the one that "@" stands for.
PLAIN_WRAPPERS = [b"]@a", b"@\x85", b"@@\x86", b"}h" + KEY + b"@s", b"]@ah" + EARLIER + b"a"]
WRAPPERS = [
    *PLAIN_WRAPPERS,
    b"}@Ns",
    b"\x8f(@\x90",
    b"(@\x91",
    b"h\0)R@a",
    b"h\1)Rh" + KEY + b"@s",
    b"h\2)R@@s",
    b"h\3)Rh" + KEY + b"@s",
    b"h\4@NN\x87R",
    b"h\5@\x85R",
    b"h\6)\x81}h" + KEY + b"@sb",
    b"h\7@\x85R",
    b"h\x08h\tK\0\x85C\1b\x87R(K\1K\1\x85h" + DTYPE + b"\x89]@atb",
    b"h\n@\x85R",
    b"h\n)\x81@b",
]
LEAVES = [None, 7, -(2**70), 2**3000, 0.5, "a/" * 3000, "\u20ac", b"\xff", (), [], {}]


def make_pickle(choose, wrappers, repeats):
    def put(value, slot):
        return value + b"q" + slot + b"0"

    start = b""
    if wrappers is WRAPPERS:
        start += b"".join(put(b"c" + name + b"\n", bytes([i])) for i, name in enumerate(NAMES))
        start += put(OBJECT_DTYPE, DTYPE)
    for slot in (LAST, EARLIER):
        start += put(pickle.dumps(choose.choice(LEAVES), 3)[2:-1].replace(b"q\0", b""), slot)
    pattern = b"".join(
        wrapper.replace(b"@", b"h" + LAST) + b"q" + choose.choice([LAST, LAST, LAST, EARLIER])
        for wrapper in choose.choices(wrappers, k=choose.randint(1, 4))
    )
    # The list holds every link, so that no walk is deep. It is freed first, and the chain last.
    return (
        b"\x80\4"
        + start
        + put(b"Vk\n", KEY)
        + b"(h"
        + LAST
        + pattern * repeats
        + b"lh"
        + LAST
        + b"\x86."
    )


def agrees_with_python(seed):
    choose = random.Random(seed)
    data = make_pickle(choose, PLAIN_WRAPPERS, choose.randint(1, 2))
    assert repr(load(data)) == repr(pickle.loads(data))


def survives(seed):
    """Whether it loaded."""
    choose = random.Random(seed)
    data = make_pickle(choose, WRAPPERS, choose.choice([1, 3, 30, 3000]))
    loaded = False
    tracemalloc.reset_peak()
    with contextlib.suppress(tensorgate.Error):
        links, last = load(data, max_memory_bytes=MAX_MEMORY)
        loaded = True
        del links
        del last
    assert tracemalloc.get_traced_memory()[1] < MAX_MEMORY + (8 << 20)
    gc.collect(0)
    return loaded


def run(seeds):
    loaded = 0
    for seed in seeds:
        print("seed", seed, flush=True)
        agrees_with_python(seed)
        loaded += survives(seed)
    print("loaded", loaded)


if __name__ == "__main__":
    import numpy  # noqa: F401

    warnings.simplefilter("ignore")
    tracemalloc.start()
    threading.stack_size(128 << 10)
    first, count = map(int, sys.argv[1:])
    threading.Thread(target=run, args=(range(first, first + count),)).start()
