"""Writes NumPy's files, and bare pickles as pickle.dump and joblib.dump do."""

import struct
from collections.abc import Callable

from real_loaders.inputs import checkpoints, codecs, trees, zips
from real_loaders.inputs.choices import Choices
from real_loaders.inputs.opcodes import Assembler, Code, counted
from real_loaders.inputs.payload import Payload, Weight

JOBLIB_WRAPPER = ("joblib.numpy_pickle", "NumpyArrayWrapper")


def dtype(a: Assembler, code: str, flags: int = 0) -> Code:
    order = a.c.odd("array_byteorder", "<", [">", "=", "|"], 0.05)
    state = (3, "|" if code[0] == "O" else order, None, None, None, -1, -1, flags)
    return Code(a.call("numpy", "dtype", code, False, True) + a.value(state) + b"b")


def reconstruct(a: Assembler, shape: tuple[int, ...], kind: Code, data: object) -> Code:
    start = a.call("numpy._core.multiarray", "_reconstruct", a.name("numpy", "ndarray"), (0,), b"b")
    return Code(start + a.value((1, shape, kind, a.c.flag("fortran", 0.05), data)) + b"b")


def inline_array(a: Assembler, weight: Weight) -> Code:
    """joblib reads what follows the wrapper's BUILD itself: raw bytes, or a nested pickle."""
    c = a.c.within("inline")
    # Such bytes can look like the end of the pickle to a reader that does not know the wrapper.
    data = c.variant("data", {"values": weight.data, "stop": b".".ljust(len(weight.data))}, 0.5)
    kind = dtype(a, weight.dtype.numpy)
    if c.flag("objects", 0.4):
        kind, data = dtype(a, "O8", 63), Assembler(c).dump(None, c.flag("marker", 0.3))
    subclass = None if c.flag("no_subclass", 0.7) else a.name("numpy", "ndarray")
    state = {"subclass": subclass, "shape": weight.shape, "order": "C", "dtype": kind}
    return Code(
        a.name(*JOBLIB_WRAPPER) + b")\x81" + a.value(state | {"allow_mmap": False}) + b"b" + data
    )


def array(a: Assembler, weight: Weight) -> Code:
    c, kind = a.c, dtype(a, weight.dtype.numpy)

    def nested_save() -> Code:
        inner = c.within("nested")
        payload = Payload((weight, weight), inner.flag("marker", 0.2))
        write = inner.any("container", ["legacy", "legacy", "zip"])
        save = checkpoints.zip_checkpoint if write == "zip" else checkpoints.legacy_checkpoint
        return a.call("torch.storage", "_load_from_bytes", save(inner, payload))

    def from_buffer() -> Code:
        arguments = (weight.data, kind, weight.shape, c.any("order", ["C", "F"]))
        return a.call("numpy._core.numeric", "_frombuffer", *arguments)

    def changed_later() -> Code:
        """The array shares its dtype and its buffer with the memo, where opcodes can reach them."""
        start = a.call("numpy", "dtype", weight.dtype.numpy, False, True)
        shared_kind = Code((kind if c.flag("dtype_built", 0.5) else start) + b"q\xe1")
        buffer = Code(counted(b"\x96", 8, weight.data) + b"q\xe2")
        made = a.call("numpy._core.numeric", "_frombuffer", buffer, shared_kind, weight.shape, "C")
        changes = {
            "dtype": b"h\xe1" + a.value((3, ">", None, None, None, -1, -1, 0)) + b"b0",
            "buffer": b"h\xe2K\0K\1s0",
            "state": a.value((1, weight.shape, kind, False, weight.data[::-1])) + b"b",
            "element": a.value(0) + a.value(1) + b"s",
        }
        return Code(made + changes[c.trait("change", list(changes))])

    forms: dict[str, Callable[[], Code]] = {
        "reconstruct": lambda: reconstruct(a, weight.shape, kind, weight.data),
        "from_buffer": from_buffer,
        "nested_save": nested_save,
        "changed_later": changed_later,
        "joblib": lambda: inline_array(a, weight),
    }
    return c.variant("array", forms, 0.45)()


def arrays_tree(a: Assembler, payload: Payload) -> Code | None:
    if a.c.flag("no_arrays", 0.3):
        return None
    return trees.tree(a, [(weight.name, array(a, weight)) for weight in payload.weights])


def bare_pickle(c: Choices, payload: Payload) -> bytes:
    a = Assembler(c)
    value = arrays_tree(a, payload)
    if c.flag("second_pickle", 0.06):
        return a.dump(value) + Assembler(c.within("second")).dump(None, payload.marker)
    return a.dump(value, payload.marker)


def compressed_pickle(c: Choices, payload: Payload) -> bytes:
    return codecs.compress(c, bare_pickle(c, payload))


def npy_header(c: Choices, descr: str, shape: tuple[int, ...]) -> bytes:
    fields = f"'descr':{descr},'fortran_order':{c.flag('fortran', 0.05)},'shape':{shape}"
    forms = {
        "usual": "{%s}",
        "repeated_key": "{'descr':'|O','shape':(1,),%s}",
        "overridden": "{%s,'descr':'|O'}",
        "comment": "{%s}#,'descr':'|O'}",
        "comment_line": "{%s#}\n,'descr':'|O'}",
        "carriage_return": "{%s#\r,'descr':'|O'\n}",
        "parenthesized": " ({%s,})",
    }
    text = c.variant("header", forms, 0.08) % fields
    text = text.ljust(c.size("header_size") if c.flag("long_header", 0.03) else 0) + "\n"
    version = c.odd("version", 1, [2, 3], 0.05) if len(text) < 1 << 16 else 2
    length = struct.pack("<H" if version == 1 else "<I", len(text))
    return b"\x93NUMPY" + bytes([version, 0]) + length + text.encode()


def npy_of(c: Choices, payload: Payload, weight: Weight) -> bytes:
    if payload.marker or c.flag("objects", 0.1):
        a = Assembler(c)
        spellings = ["'O'", "'object'", "'O8'", "[('a','O')]", "('O',())", "'|' 'O'", r"'\x4f'"]
        spellings += ["'O,'", "'T'", "('<i8','O')", "[('a',[('b','O')],(0,))]", "'i1,O'", "u'O'"]
        objects = reconstruct(a, (1,), dtype(a, "O8", 63), [arrays_tree(a, payload)])
        header = npy_header(c, c.odd("descr", "'|O'", spellings, 0.4), (1,))
        return header + a.dump(objects, payload.marker)
    form = c.odd("descr", "'<%s'", ["'>%s'", "'=%s'", "'%s'", "('<%s',())", "('<%s',(1,))"])
    return npy_header(c, form % weight.dtype.numpy, weight.shape) + weight.data


def npy(c: Choices, payload: Payload) -> bytes:
    return npy_of(c, payload, payload.weights[0])


def npz_members(c: Choices, payload: Payload) -> dict[str, bytes]:
    suffix = c.odd("suffix", ".npy", ["", ".NPY", ".npy.npy", ".txt"], 0.15)
    first, second = payload.weights
    return {
        first.name + ".npy": npy_of(c, Payload(payload.weights), first),
        second.name + suffix: npy_of(c, payload, second),
    }


def npz(c: Choices, payload: Payload) -> bytes:
    files = npz_members(c, payload)
    return zips.archive(c.within("zip"), b"", files, lambda: npz_members(*checkpoints.rival_of(c)))
