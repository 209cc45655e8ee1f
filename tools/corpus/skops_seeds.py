"""Writes corpus/skops: archives of a schema and the arrays that it names."""

import io
import json
import struct
import zipfile
from typing import Any

from seeds import write_seeds

Node = dict[str, Any]


def npy(descr: object, shape: tuple[int, ...], data: bytes, fortran: bool = False) -> bytes:
    header = repr({"descr": descr, "fortran_order": fortran, "shape": shape}).encode() + b"\n"
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


def longs(*values: int) -> bytes:
    return npy("<i8", (len(values),), struct.pack(f"<{len(values)}q", *values))


def archive(members: dict[str, bytes], method: int = zipfile.ZIP_STORED) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as written:
        for name, data in members.items():
            written.writestr(zipfile.ZipInfo(name), data, method)
    return out.getvalue()


def node(loader: str, name: str, content: object = None, /, **more: object) -> Node:
    module, _, member = name.rpartition(".")
    named = {"__class__": member, "__module__": module, "__loader__": f"{loader}Node"}
    return named | ({} if content is None else {"content": content}) | more


def plain(value: object, **more: object) -> Node:
    return node("Json", "builtins.str", json.dumps(value), **more)


def listed(*items: Node, **more: object) -> Node:
    return node("List", "builtins.list", list(items), **more)


def paired(*items: Node) -> Node:
    return node("Tuple", "builtins.tuple", list(items))


def mapping(
    content: dict[str, Node], name: str = "builtins.dict", key: str = "builtins.str"
) -> Node:
    return node("Dict", name, content, key_types=listed(*(node("Type", key) for _ in content)))


def array(file: str = "1.npy", name: str = "numpy.ndarray", **more: object) -> Node:
    return node("NdArray", name, type="numpy", file=file, **more)


def objects(rank: int, *items: Node, **more: object) -> Node:
    shape = paired(*[plain(1)] * rank)
    return node("NdArray", "numpy.ndarray", list(items), type="json", shape=shape, **more)


def generator(name: str, raw: bool = False) -> Node:
    state = {"has_uint32": 0, "bit_generator": name}
    saved = state if raw else mapping({key: plain(value) for key, value in state.items()})
    content = {"bit_generator": saved, "seed_seq": mapping({"entropy": plain(2**80)})}
    return node("RandomGenerator", "numpy.random._generator.Generator", content)


def reduced(loader: str, name: str, state: Node, *args: Node) -> Node:
    return node(loader, name, state, __reduce__={"args": paired(*args)})


def skops(
    root: Node, *members: bytes, protocol: object = 2, method: int = zipfile.ZIP_STORED
) -> bytes:
    files = {f"{number}.npy": data for number, data in enumerate(members, 1)}
    schema = json.dumps(root | {"protocol": protocol}, separators=(",", ":")).encode()
    return archive(files | {"schema.json": schema}, method)


def matrix(method: int = zipfile.ZIP_STORED, **changes: bytes | None) -> bytes:
    parts = {"format": npy("|S3", (), b"csr"), "shape": longs(1, 2), "data": longs(7)}
    parts |= {"indices": longs(1), "indptr": longs(0, 1)}
    members = {f"{key}.npy": data for key, data in (parts | changes).items() if data is not None}
    return sparse(archive(members, method))


def sparse(member: bytes) -> bytes:
    return skops(
        node("SparseMatrix", "scipy.sparse._csr.csr_matrix", type="scipy", file="1.npy"), member
    )


def tree(left: int) -> bytes:
    fields = [("left_child", "<i8"), ("right_child", "<i8"), ("feature", "<i8")]
    descr = [*fields, ("bits", "<u4", (1,)), ("", "|V4")]
    state = mapping({"max_depth": plain(0), "node_count": plain(1), "nodes": array()})
    root = reduced("Tree", "sklearn.tree._tree.Tree", state, plain(1), array("2.npy"), plain(1))
    return skops(root, npy(descr, (1,), struct.pack("<4q", left, -1, 0, 0)), longs(1))


GETCWD = node("Function", "os.getcwd")
RIDGE = "sklearn.linear_model._ridge.Ridge"
ONE = longs(1)
EMPTY = mapping({})
CONTAINERS = listed(
    plain({"a": [None, True, 1.5, float("nan"), "b"]}),
    node("Set", "builtins.set", [plain(1)]),
    node("Slice", "builtins.slice", {"start": 0, "stop": 2, "step": None}),
    node("DefaultDict", "collections.defaultdict", {"main": EMPTY, "default_factory": plain(None)}),
    node("ConstructorFromReduce", "datetime.timedelta", paired(plain(1), plain(2), plain(3))),
    mapping({}, "collections.OrderedDict"),
    objects(1, plain("a")),
    objects(2, listed(plain(1), plain(2)), listed(plain(3), plain(4))),
    objects(2),
)
ESTIMATORS = listed(
    node("Object", RIDGE, mapping({"coef_": array(), "tol": array("2.npy", "numpy.float64")})),
    node("Object", RIDGE),
    mapping({"a": plain(1)}, "sklearn.utils._bunch.Bunch"),
    *(
        mapping({key: plain(0)}, key=f"builtins.{kind}")
        for key, kind in [("1", "int"), ("1.5", "float"), ("a", "bool")]
    ),
    mapping({"a": plain(0)}, key="numpy.str_"),
    reduced("Loss", "sklearn._loss._loss.CyHalfMultinomialLoss", EMPTY),
    node("RandomState", "numpy.random.mtrand.RandomState", EMPTY),
    generator("PCG64"),
    node("Tuple", "sklearn.impute._iterative._ImputerTriplet", [plain(0)] * 3),
    node("Tuple", "builtins.list", []),
)
METRIC = node(
    "Object",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    paired(plain(2.0), array(), array()),
)
DTYPES = listed(
    *(node("DType", "numpy.dtype", inner) for inner in (array(__id__=1), objects(1, __id__=2)))
)
PARTIAL = {"func": GETCWD, "args": paired(), "kwds": EMPTY, "namespace": plain(None)}

SEEDS = {
    "ok.array": skops(array(), npy(">f4", (1, 2), bytes(8), fortran=True)),
    "ok.long_array": skops(
        array(), npy("|u1", (65537,), bytes(65537)), method=zipfile.ZIP_DEFLATED
    ),
    "ok.text": skops(array(), npy("<U1", (1,), b"a\0\0\0")),
    "ok.containers": skops(CONTAINERS),
    "ok.dtypes": skops(DTYPES, ONE),
    "ok.bytes": skops(
        listed(*(node(kind, "builtins.bytes", file="1.npy") for kind in ("Bytes", "Bytearray"))),
        b"\xff",
    ),
    "ok.shared": skops(listed(array(__id__=1), GETCWD | {"__id__": 1}), ONE),
    "ok.written_twice": skops(
        listed(array(__id__=1), *(array(f"{n}.npy", __id__=1) for n in (2, 2, 3))), ONE, ONE
    ),
    "ok.masked": skops(
        node("MaskedArray", "numpy.ma.MaskedArray", {"data": array(), "mask": array()}), ONE
    ),
    "ok.old_generator": skops(generator("MT19937", raw=True), protocol=0),
    "ok.other_schema": archive({"schema.json": b'{"columns": []}', "w.npy": ONE, "folder/": b""}),
    "pickle-profile.estimators": skops(ESTIMATORS, ONE, npy("<f8", (), bytes(8))),
    "pickle-profile.tree": tree(-1),
    "pickle-profile.matrix": matrix(zipfile.ZIP_DEFLATED),
    "pickle-profile.metric": skops(METRIC, ONE),
    "object-state.kd_tree": skops(node("Object", "sklearn.neighbors._kd_tree.KDTree")),
    "pickle-profile.tuple_of_estimator": skops(node("Tuple", RIDGE, [])),
    "pickle-profile.tuple_of_tree": skops(node("Tuple", "sklearn.tree._tree.Tree", [])),
    "pickle-global.scalar_of_other_class": skops(array(name="numpy.int8"), npy("<i2", (), b"ab")),
    "pickle-profile.text_scalar": skops(array(name="numpy.str_"), npy("<U1", (), b"a\0\0\0")),
    "program-field.generator_class": skops(node("RandomState", "types.SimpleNamespace", EMPTY)),
    "program-field.key_of_object": skops(mapping({"pos": plain(0)}, key="numpy.object_")),
    "program-field.key_with_zero": skops(mapping({"pos\0": plain(0)}, key="numpy.str_")),
    "object-state.tree": tree(5),
    "object-state.matrix": matrix(indices=longs(2)),
    "pickle-dangerous-global.function": skops(GETCWD),
    "pickle-dangerous-global.old_function": skops(
        node("Function", "builtins.int", {"module_path": "os", "function": "getcwd"}), protocol=0
    ),
    "pickle-dangerous-global.key_type": skops(mapping({"a": plain(0)}, key="os.getcwd")),
    "pickle-dangerous-global.partial": skops(node("Partial", "builtins.int", PARTIAL)),
    "pickle-dangerous-global.operator": skops(
        node("OperatorFunc", "operator.attrgetter", attrs=paired())
    ),
    "pickle-dangerous-global.array_class": skops(array(name="os.getcwd"), ONE),
    "pickle-dangerous-global.tuple_class": skops(node("Tuple", "os.getcwd", [])),
    "pickle-dangerous-global.member": skops(plain(1), b"cos\ngetcwd\n)R."),
    "pickle-global.method": skops(
        node("Method", RIDGE, {"obj": node("Object", RIDGE), "func": "fit"})
    ),
    "pickle-global.cast": skops(array(name="numpy.int8"), ONE),
    "json-schema.id": skops(plain(1, __id__="1")),
    "json-schema.no_class": skops(
        {"__loader__": "TypeNode", "__module__": "numpy", "__class__": None}
    ),
    "json-schema.list": skops(node("List", "builtins.list", {})),
    "json-schema.dict": skops(EMPTY | {"content": []}),
    "json-schema.key_types": skops(EMPTY | {"key_types": plain(1)}),
    "json-schema.few_key_types": skops(EMPTY | {"content": {"a": plain(1)}}),
    "json-schema.main": skops(
        node("DefaultDict", "a.b", {"main": listed(), "default_factory": plain(None)})
    ),
    "json-schema.ragged": skops(objects(2, listed(), listed(plain(1)))),
    "json-schema.no_rows": skops(objects(2, plain(1))),
    "json-syntax.literal": skops(listed(node("Json", "builtins.str", "{"), plain(1))),
    "missing-file.array": skops(array()),
    "missing-file.bytes": skops(node("Bytes", "builtins.bytes", file="1.npy")),
    "missing-file.matrix": skops(node("SparseMatrix", "a.b", file="1.npy")),
    "byte-length.array": skops(array(), ONE + b"\0"),
    "byte-length.matrix": matrix(data=ONE + b"\0"),
    "npy-header.array": skops(array(), b"no array"),
    "over-limit.integer": skops(node("Json", "builtins.str", "1" * 5000)),
    "unsupported-version.newer": skops(plain(1), protocol=3),
    "unsupported-version.negative": skops(plain(1), protocol=-1),
    "unsupported-version.text": skops(plain(1), protocol="2"),
    "unscanned-bytes.repeated_key": archive({"schema.json": b'{"a": 1, "a": 2}'}),
    "program-field.loader": skops(node("QuantileForest", "a.b")),
    "program-field.cycle": skops(listed(listed(__id__=1), __id__=1)),
    "program-field.three_axes": skops(objects(3)),
    "program-field.generator": skops(generator("test"), protocol=1),
    "program-field.dtype_of_value": skops(node("DType", "numpy.dtype", plain(1))),
    "program-field.dtype_of_class": skops(node("DType", "numpy.dtype", array(name="a.b"))),
    "program-field.dtype_without_id": skops(node("DType", "numpy.dtype", array()), ONE),
    "program-field.shared_dtype": skops(
        node("DType", "numpy.dtype", array(__id__=1), __id__=1), ONE
    ),
    "program-field.matrix_no_zip": sparse(b"\xff"),
    "program-field.matrix_member": sparse(archive({"data": b""})),
    "program-field.matrix_format": matrix(format=None),
    "program-field.matrix_no_shape": matrix(shape=None),
    "program-field.matrix_shape": matrix(shape=npy("<i4", (2,), bytes(8))),
    "program-field.matrix_big_shape": matrix(shape=npy(">i8", (2,), bytes(16))),
    "program-field.matrix_part": matrix(coords=ONE),
} | {
    f"program-field.{about}": skops(array(), npy(descr, (0,), b""))
    for about, descr in {
        "unknown_dtype": "<q9",
        "dates": "<M8",
        "named_dtype": "float32",
        "no_order": "=f4",
        "large_items": "|V2000000000",
        "nested_records": [("a", [("b", "<f4")])],
        "titled_field": [(("a", "b"), "<f4")],
        "counted_field": [("a", "<f4", 2)],
        "many_fields": [(f"f{number}", "<f4") for number in range(40)],
    }.items()
}

if __name__ == "__main__":
    write_seeds("skops", {f"{name}.skops": data for name, data in SEEDS.items()})
