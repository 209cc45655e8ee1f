"""The seeds for NumPy's generators and for SciPy's matrices, and each way to store an array."""

import struct

from profile_opcodes import (
    RECONSTRUCT,
    Cases,
    Op,
    build,
    call,
    dtype,
    from_buffer,
    instance,
    named,
    objects,
    pairs,
    raw_array,
    unbuilt_array,
    vector,
    void,
    zeros,
)

NDARRAY = named("numpy.ndarray")
ONE = struct.pack("<i", 1)


def matrix(kind: str = "csr", /, **changes: object) -> Op:
    """Two rows and columns with one entry, at (0, 1)."""
    parts = {"_shape": (2, 2), "data": zeros(1), "indices": vector(1), "indptr": vector(0, 1, 1)}
    return instance(f"scipy.sparse._{kind}.{kind}_matrix", parts, **changes)


def compressed() -> Cases:
    yield "pickle-profile.csr", matrix()
    yield "pickle-profile.csr_vector", matrix(_shape=(2,), indptr=vector(0, 1))
    yield "pickle-profile.csc", matrix("csc", _shape=(3, 2), indices=vector(2))
    yield "pickle-profile.bsr", matrix("bsr", _shape=(2, 4), data=zeros(1, 1, 2))
    yield "object-state.csc_vector", matrix("csc", _shape=(2,))
    yield "object-state.csr_no_shape", matrix(_shape=...)
    yield "object-state.csr_negative_shape", matrix(_shape=(2, -1))
    yield "object-state.csr_65_axes", matrix(_shape=(1,) * 65)
    yield "object-state.csr_data_rank", matrix(data=zeros(1, 1))
    yield "object-state.bsr_empty_blocks", matrix("bsr", data=zeros(1, 0, 1))
    yield "object-state.bsr_uneven_blocks", matrix("bsr", data=zeros(1, 1, 3))
    yield "object-state.csr_lengths", matrix(data=zeros(2))
    yield "object-state.csr_few_pointers", matrix(indptr=vector(0, 1))
    yield "object-state.csr_first_pointer", matrix(indptr=vector(1, 1, 1))
    yield "object-state.csr_falling_pointer", matrix(indptr=vector(0, 1, 0))
    yield "object-state.csr_last_pointer", matrix(indptr=vector(0, 1, 2))
    yield "object-state.csr_index", matrix(indices=vector(2))
    yield "object-state.csr_negative_index", matrix(indices=vector(-1))
    yield "unchecked-state.csr_no_indices", matrix(indices=[1])
    yield "unchecked-state.csr_no_pointers", matrix(indptr=...)
    yield "pickle-global.csr_other_attribute", matrix(nnz=9)


def coordinates() -> Cases:
    def coo(**changes: object) -> Op:
        parts = {"_shape": (2, 2), "data": zeros(1), "coords": (vector(0), vector(1))}
        return instance("scipy.sparse._coo.coo_matrix", parts, **changes)

    yield "pickle-profile.coo", coo()
    yield "pickle-profile.coo_rows", coo(coords=..., row=vector(0), col=vector(1))
    yield "unchecked-state.coo_both_forms", coo(row=vector(0))
    yield "unchecked-state.coo_number", coo(coords=1)
    yield "unchecked-state.coo_no_data", coo(data=...)
    yield "unchecked-state.coo_lists", coo(coords=([0], [1]))
    yield "object-state.coo_rank", coo(_shape=(2,))
    yield "object-state.coo_lengths", coo(data=zeros(2))
    yield "object-state.coo_index", coo(_shape=(2, 1))


def diagonals() -> Cases:
    def dia(*places: int, **changes: object) -> Op:
        parts = {"_shape": (2, 2), "data": zeros(len(places), 2), "offsets": vector(*places)}
        return instance("scipy.sparse._dia.dia_matrix", parts, **changes)

    yield "pickle-profile.dia", dia(1, -1)
    yield "pickle-profile.dia_empty", dia()
    yield "unchecked-state.dia_no_shape", dia(_shape=...)
    yield "unchecked-state.dia_no_data", dia(data=...)
    yield "unchecked-state.dia_no_offsets", dia(offsets=...)
    yield "object-state.dia_lengths", dia(0, data=zeros(2, 2))
    yield "object-state.dia_twice", dia(1, 1)
    yield "object-state.dia_far_below", dia(-(2**31))
    yield "object-state.dia_far_above", dia(2**31 - 1)


def index_forms() -> Cases:
    """Each is the `indices` of a matrix."""
    i4 = dtype("i4")
    encoded = call("_codecs.encode", ONE.decode(), "latin1")
    nested = call("builtins.bytes", call("builtins.bytearray", encoded))
    forms = {
        "pickle-profile.big_endian": vector(1, order=">"),
        "pickle-profile.unsigned": vector(1, code="u1"),
        "pickle-profile.encoded": raw_array(i4, (1,), encoded),
        "pickle-profile.python2": raw_array(i4, (1,), Op(b"U\x04" + ONE)),
        "pickle-profile.bytes": raw_array(i4, (1,), call("builtins.bytes", ONE)),
        "pickle-profile.buffer": from_buffer(call("builtins.bytearray", encoded), i4, (1,), "C"),
        "pickle-profile.fortran_buffer": from_buffer(ONE, i4, (1,), "F"),
        "object-state.big_endian": raw_array(dtype("i4", ">"), (1,), ONE),
        "object-state.encoded": raw_array(i4, (1,), call("_codecs.encode", "\xff" * 4, "latin1")),
        "object-state.short": raw_array(i4, (1,), call("builtins.bytes")),
        "object-state.wide_text": raw_array(i4, (1,), "\u20ac"),
        "unchecked-state.floats": zeros(1),
        "unchecked-state.objects": objects((1,), 1),
        "unchecked-state.unbuilt": unbuilt_array(),
        "unchecked-state.axis_order": from_buffer(ONE, i4, (1,), "K", (0,)),
        "torch-tensor.no_axis_order": from_buffer(ONE, i4, (1,), "K"),
        "torch-tensor.any_order": from_buffer(ONE, i4, (1,), "A"),
        "torch-tensor.three_wrappers": raw_array(i4, (1,), nested),
        "unchecked-state.matrix": matrix(_shape=(1,), indices=vector(0), indptr=vector(0, 1)),
        "pickle-misuse.no_order": from_buffer(ONE, i4, (1,)),
        "pickle-misuse.no_dtype": from_buffer(ONE, None, (1,), "C"),
        "pickle-misuse.no_flag": build(unbuilt_array(), (1, (1,), i4, None, ONE)),
        "pickle-misuse.no_bytes": raw_array(i4, (1,), call("builtins.set")),
        "pickle-misuse.other_codec": raw_array(i4, (1,), call("_codecs.encode", "a", "utf-32")),
    }
    for name, indices in forms.items():
        yield name.replace(".", ".indices_"), matrix(indices=indices)
    # The parser leaves more than 64 KiB in the file.
    rows = 8200
    pointers = vector(*[0] * rows, 1, code="i8")
    yield "pickle-profile.csr_long", matrix(_shape=(rows, 2), indptr=pointers)


def generators() -> Cases:
    def bits(state: object, kind: str = "_mt19937.MT19937") -> Op:
        maker = call("numpy.random._pickle.__bit_generator_ctor", named(f"numpy.random.{kind}"))
        return build(maker, state)

    def twister(inner: object) -> Op:
        return bits(({"bit_generator": "MT19937", "state": inner}, None))

    def philox(position: int) -> Op:
        inner = {"counter": [0] * 4, "key": [0] * 2}
        state = {"bit_generator": "Philox", "state": inner, "buffer": [0] * 4}
        return bits(
            state | {"buffer_pos": position, "has_uint32": 0, "uinteger": 0}, "_philox.Philox"
        )

    def legacy(position: int) -> Op:
        state = ("MT19937", vector(1, code="u4"), position)
        return build(call("numpy.random.__RandomState_ctor"), state)

    module = "numpy.random.bit_generator"
    maker = call(
        f"{module}.__pyx_unpickle_SeedSequence", named(f"{module}.SeedSequence"), 0x3EAA222, None
    )
    seed = build(maker, (0, 0, zeros(4, code="u4"), 4, ()))
    counter = {"bit_generator": "PCG64", "state": {"state": 1, "inc": 1}}
    seeded = bits((counter | {"has_uint32": 0, "uinteger": 0}, seed), "_pcg64.PCG64")
    text = build(call("numpy.dtype", "U3", False, True), (3, "<", None, None, None, 12, 4, 8))
    key = call("numpy._core.multiarray.scalar", text, "pos".encode("utf-32-le"))
    yield "pickle-profile.twister", twister({"key": [1] * 624, "pos": 624})
    yield "pickle-profile.philox", philox(4)
    yield "pickle-profile.random_state", legacy(624)
    yield "pickle-profile.generator", call("numpy.random._pickle.__generator_ctor", seeded)
    yield "object-state.twister", twister({"pos": 625})
    yield "object-state.twister_negative", twister({"pos": -1})
    yield "unchecked-state.twister_repeated_key", twister(pairs("pos", 0, "pos", 0))
    yield "unchecked-state.twister_computed_key", twister(pairs(key, 625))
    yield "object-state.philox", philox(5)
    yield "object-state.random_state", legacy(625)
    yield "unchecked-state.twister_ordered", twister(call("collections.OrderedDict"))
    yield "pickle-global.twister_empty_state", bits(())
    yield "pickle-global.generator_of_seeds", bits({}, "bit_generator.SeedSequence")


def wrapped() -> Cases:
    def helper(name: str, function: str, state: object, last: object) -> Op:
        return call(name, named(function), (NDARRAY, (0,), b"b"), state, last)

    def masked(kind: Op, data: object) -> Op:
        classes = named("numpy.ma.MaskedArray"), NDARRAY
        empty = call("numpy.ma.core._mareconstruct", *classes, (0,), "b")
        return build(empty, (1, (1,), kind, False, data, b"\0", None))

    jax, dill = "jax._src.array._reconstruct_array", "dill._dill._create_array"
    numbers = (1, (1,), dtype("i4"), False, ONE)
    things = (1, (1,), dtype("O8", "|"), False, [vector(1)])
    yield "pickle-profile.jax", helper(jax, RECONSTRUCT, numbers, {"weak_type": False})
    yield "pickle-profile.flax", call("flax.core.frozen_dict.FrozenDict", {"w": vector(1)})
    yield "pickle-profile.dill", helper(dill, RECONSTRUCT, numbers, None)
    yield "pickle-profile.dill_objects", helper(dill, RECONSTRUCT, things, None)
    yield "pickle-profile.dill_indices", matrix(indices=helper(dill, RECONSTRUCT, numbers, None))
    yield "pickle-global.dill_other_function", helper(dill, "builtins.set", numbers, None)
    yield "pickle-global.dill_no_state", helper(dill, RECONSTRUCT, (), None)
    yield "pickle-global.jax_no_arguments", call(jax)
    yield "pickle-profile.masked", masked(dtype("i4"), ONE)
    yield "pickle-profile.masked_objects", masked(dtype("O8", "|"), [None])
    yield "pickle-global.masked_few_objects", masked(dtype("O8", "|"), [])
    yield "pickle-global.masked_list_of_numbers", masked(dtype("i4"), [1])


def extension_types() -> Cases:
    def bfloat16(state: tuple[object, ...]) -> Op:
        return build(call("numpy.dtype", named("ml_dtypes.bfloat16"), False, True), state)

    plain = (3, "<", None, None, None, 2, 2, 64)
    yield "pickle-profile.bfloat16", raw_array(bfloat16(plain), (1,), b"\x80\x3f")
    yield "pickle-profile.bfloat16_no_order", bfloat16((3, "|", *plain[2:]))
    yield "pickle-misuse.bfloat16_metadata", bfloat16((*plain, {}))
    for about, place, value in [
        ("version", 0, 4),
        ("big_endian", 1, ">"),
        ("subarray", 2, (void(1), (2,))),
        ("size", 5, 4),
        ("alignment", 6, 1),
        ("flags", 7, 63),
    ]:
        yield (
            f"pickle-misuse.bfloat16_{about}",
            bfloat16((*plain[:place], value, *plain[place + 1 :])),
        )
    by_class = call("numpy.dtype", named("numpy.float32"), False, True)
    yield "pickle-misuse.dtype_of_class", build(by_class, plain)


def cases() -> Cases:
    for group in (
        compressed,
        coordinates,
        diagonals,
        index_forms,
        generators,
        wrapped,
        extension_types,
    ):
        yield from group()
