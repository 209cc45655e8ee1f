"""Writes corpus/openvino: small networks, each bundled with the .bin file of its own stem."""

import struct
from collections.abc import Iterator

from seeds import bundle, write_seeds

FLOATS = struct.pack("<4f", 1, 2, 3, 4)
DECLARATION = '<?xml version="1.0"?>\n'

# The XML, and the weights if there are any.
Files = tuple[str | bytes, bytes | None]


def layer(number: int, kind: str, inside: str = "", name: str = "", opset: str = "opset1") -> str:
    label = name or f"{kind}_{number}"
    return f'<layer id="{number}" name="{label}" type="{kind}" version="{opset}">{inside}</layer>'


def const(
    number: int = 0,
    kind: str = "f32",
    shape: str = "2, 2",
    offset: int = 0,
    size: int = 16,
    name: str = "",
) -> str:
    data = f'<data element_type="{kind}" shape="{shape}" offset="{offset}" size="{size}"/>'
    return layer(number, "Const", data + '<output><port id="0"/></output>', name)


def parameter(number: int, shape: str, name: str = "x") -> str:
    return layer(number, "Parameter", f'<data shape="{shape}" element_type="f32"/>', name)


def graph(layers: str, *edges: tuple[int, int]) -> str:
    links = "".join(
        f'<edge from-layer="{start}" from-port="0" to-layer="{end}" to-port="0"/>'
        for start, end in edges
    )
    return f"<layers>{layers}</layers><edges>{links}</edges>"


def net(layers: str = "", *edges: tuple[int, int], rest: str = "", version: int = 11) -> str:
    return f'<net name="m" version="{version}">\n{graph(layers, *edges)}{rest}</net>\n'


PLAIN = net(const() + layer(1, "Result"), (0, 1))


def ordinary() -> Iterator[tuple[str, Files]]:
    yield "ok.plain", (DECLARATION + PLAIN, FLOATS)
    yield "ok.no_constants", (net(parameter(0, "?,3") + parameter(1, "1", "y")), None)
    yield "ok.empty_weights", (net(parameter(0, "1") + layer(1, "ReLU", "<data/>")), b"")
    yield "ok.spaced", ("\ufeff\r\n\t " + DECLARATION + PLAIN.replace("net", "NET"), FLOATS)
    for encoding in ("UTF-8", "utf8", "us-ascii"):
        declared = f'<?xml version="1.0" encoding="{encoding}"?>'
        yield f"ok.declared_{encoding}", (declared + PLAIN, FLOATS)
    yield "ok.long_comment", (f"<!--{' <html> ' * 600}-->" + PLAIN, FLOATS)
    yield "ok.edge_to_nowhere", (net(const(), (7, 8)), FLOATS)
    types = [("f16", 8), ("bf16", 8), ("i4", 2), ("u4", 2), ("f4e2m1", 2), ("FP32", 16)]
    shared = "".join(const(i, kind, size=size) for i, (kind, size) in enumerate(types))
    scalar, empty = const(10, "i64", "", 8, 8), const(11, "f32", "0, 3", 0, 1)
    yield "ok.shared_ranges", (net(shared + scalar + empty), FLOATS)
    body = graph(const(name="w") + parameter(1, "1"))
    branch = layer(1, "If", f"<then_body>{body}</then_body><else_body>{body}</else_body>")
    loop = layer(2, "Loop", f"<port_map><input/></port_map><body>{graph(const())}</body>")
    yield "ok.bodies", (net(const(name="w") + branch + loop), FLOATS)
    properties = (
        '<rt_info><info name="a b" value="&lt;1&#10;"/><nncf><mode value="int4"/></nncf>'
        '<x name="y" value="z"/></rt_info>'
        '<meta_data><MO_version value="1"/></meta_data>'
        "<quantization_parameters><config>{}</config></quantization_parameters>"
    )
    yield "ok.properties", (net(const(), rest=properties), FLOATS)


def by_port(dims: str, version: int = 10) -> str:
    port = f'<output><port id="1" precision="FP32">{dims}</port></output>'
    return net(layer(0, "Const", '<data offset="0" size="16"/>' + port), version=version)


def means(inputs: str, mean: str = 'offset="0" size="16"', reference: str = "") -> str:
    channels = f'<channel id="0"><mean {mean}/></channel><channel><mean {mean}/></channel>'
    section = f'<pre-process reference-layer-name="{reference}">{channels}</pre-process>'
    return net(inputs, rest=section, version=10)


def early() -> Iterator[tuple[str, Files]]:
    yield "ok.shape_in_port", (by_port("<dim>2</dim><dim> 2 </dim>"), FLOATS)
    yield "openvino-structure.split_dim", (by_port("<dim>0<!-- -->4</dim>"), FLOATS)
    yield "openvino-structure.comma_in_dim", (by_port("<dim>2,2</dim>"), FLOATS)
    yield "openvino-structure.port_of_version_11", (by_port("<dim>4</dim>", 11), FLOATS)
    half = by_port("<dim>4</dim>").replace("<data", '<data shape="4"')
    yield "openvino-structure.shape_without_type", (half, FLOATS)
    yield "over-limit.rank_of_input", (means(parameter(0, ",".join("1" * 65))), FLOATS)
    image = parameter(1, "1,2,2,2", "image")
    branch = layer(2, "If", f"<then_body>{graph(parameter(0, '1'))}</then_body>")
    others = parameter(0, "1") + branch + const(3, shape="1,1,2,2")
    yield "ok.mean_images", (means(others + image), FLOATS)
    yield "ok.mean_of_named", (means(others + image, reference=" image"), FLOATS)
    yield "ok.mean_without_batch", (means(parameter(0, "2,2,2") + parameter(1, "1")), FLOATS)
    yield "ok.mean_values", (means(image, 'value="1.5"'), None)
    yield "openvino-structure.mean_of_nothing", (means(image, reference="y"), FLOATS)
    yield "openvino-structure.mean_of_vector", (means(parameter(0, "4")), FLOATS)
    yield "openvino-structure.mean_of_rank_6", (means(parameter(0, "1,2,1,1,2,2")), FLOATS)
    yield "openvino-structure.mean_of_dynamic", (means(parameter(0, "?,2,2,2")), FLOATS)
    yield "openvino-structure.mean_no_offset", (means(image, 'value="1" size="16"'), FLOATS)
    yield "openvino-structure.channel_id", (means(image).replace('l id="0"', 'l id="r"'), FLOATS)
    blobs = '<blobs><weights offset="0" size="16"/></blobs>'
    yield "unsupported-dtype.blob", (net(layer(0, "Old", blobs), version=10), FLOATS)
    yield "unsupported-version.7", (net(version=7), FLOATS)


def strings(*numbers: int, text: bytes = b"abc", shape: str = "2") -> Files:
    packed = struct.pack(f"<{len(numbers)}i", *numbers) + text
    return net(const(0, "string", shape, size=len(packed))), packed


def constants() -> Iterator[tuple[str, Files]]:
    types = [("u1", 2), ("u2", 3), ("u3", 4), ("u6", 7), ("nf4", 5), ("nf4", 5)]
    packed = "".join(const(i, kind, "9", size=size) for i, (kind, size) in enumerate(types))
    yield "openvino-element-type.packed", (net(packed), bytes(range(101, 108)))
    yield "openvino-element-type.strings", strings(2, 0, 1, 3)
    yield "openvino-strings.count", strings(1, 0, 1, 3)
    yield "openvino-strings.short_table", strings(9, 0, 1, 3, shape="9")
    yield "openvino-strings.backwards", strings(2, 0, 2, 1)
    yield "openvino-strings.outside", strings(2, 0, 1, 4)
    unknown = const(0, "f7", name="w") + const(1, "f7", name="w")
    yield "unsupported-dtype.unknown", (net(unknown), FLOATS)
    # expat has to enlarge its table of attributes for this.
    attributes = " ".join(f'a{i}=""' for i in range(20))
    yield "ok.many_attributes", (net(layer(0, "ReLU", f"<data {attributes}/>")), None)
    yield "byte-length.short", (net(const(size=15)), FLOATS)
    yield "byte-length.long", (net(const(shape="3")), FLOATS)
    yield "byte-length.empty", (net(const(shape="0")), FLOATS)
    yield "shape-overflow.elements", (net(const(shape=f"{2**62}, 4", size=0)), FLOATS)
    yield "shape-overflow.bytes", (net(const(shape=f"{2**62}", size=0)), FLOATS)
    yield "over-limit.rank", (net(const(shape=",".join("1" * 65), size=4)), FLOATS)
    yield "truncated.weights", (PLAIN, FLOATS[:-1])
    yield "lfs-pointer.weights", (PLAIN, b"version https://git-lfs.github.com/spec/v1\n")
    yield "missing-file.weights", (PLAIN, None)
    yield "unaccounted-bytes.gap", (net(const(offset=64)), FLOATS * 5)
    twins = [
        const(0, name="w"),
        const(1, "i32", name="w"),
        const(2, shape="4", name="w"),
        const(3, offset=4, name="w"),
    ]
    yield "name-collision.layers", (net("".join(twins)), FLOATS + b"more")


def structure() -> Iterator[tuple[str, Files]]:
    edits = {
        "wrapping_offset": ('offset="0"', f'offset="{2**64 - 8}"'),
        "signed_size": ('size="16"', 'size="+16"'),
        "negative_extent": ("2, 2", "-2, -2"),
        "no_shape": ('shape="2, 2"', ""),
        "no_element_type": ('element_type="f32"', ""),
        "inline_value": ("<data", '<data value="a"'),
        "two_data": ("<output>", "<data/><output>"),
        "two_lists_of_layers": ("<edges>", "<layers/><edges>"),
        "no_layers": ("layers>", "other>"),
        "lower_case_type": ('"Const"', '"const"'),
        "long_type": ('"Const"', '"Constant"'),
        "no_type": ('type="Result"', ""),
        "no_id": ('<layer id="1"', "<layer"),
        "repeated_id": ('<layer id="1"', '<layer id="0"'),
        "edge_from_nowhere": ('from-layer="0"', 'from-layer="5"'),
        "edge_without_start": ('from-layer="0"', ""),
        "edge_without_end": ('to-layer="1"', ""),
        "version": ('version="11"', 'version="11a"'),
    }
    for about, (old, new) in edits.items():
        yield f"openvino-structure.{about}", (PLAIN.replace(old, new), FLOATS)
    sets = ("extension", "opset", "opset01")
    custom = "".join(layer(i, "RegexSplit", opset=opset) for i, opset in enumerate(sets))
    yield "openvino-custom-layers.tokenizer", (net(custom), None)
    yield "openvino-operator.unknown", (net(layer(0, "Novel", opset="opset17")), None)
    for rule, key, value in (
        ("chat-template", "chat_template", "{{ messages }}"),
        ("unsafe-template", "simplified_chat_template", "{{ cycler.__init__.__globals__ }}"),
        ("unsafe-path", "__weights_path", "/etc/hostname"),
        ("unsafe-path", "WEIGHTS_PATH", "../other.bin"),
        ("other-reading", "__weights_path", "other.bin"),
    ):
        yield f"{rule}.{key}", (net(rest=f'<rt_info><{key} value="{value}"/></rt_info>'), None)
    yield "over-limit.depth", (net(rest="<a>" * 1000), None)


def markup() -> Iterator[tuple[str, Files]]:
    for about, text in {
        "xml-syntax.two_roots": PLAIN + PLAIN,
        "xml-syntax.repeated_attribute": PLAIN.replace("<data", '<data size="4"'),
        "xml-syntax.entity": PLAIN.replace('"m"', '"&m;"'),
        "xml-syntax.leading_text": "text " + PLAIN,
        "xml-syntax.behind_lfs_pointer": "version https://git-lfs.github.com/spec/v1\n" + PLAIN,
        "xml-syntax.unquoted": "<net version=11>",
        "xml-feature.doctype": '<!DOCTYPE network [<!ENTITY a "<nets">]>' + PLAIN,
        "xml-feature.latin1": '<?xml version="1.0" encoding="ISO-8859-1"?>' + PLAIN,
        "xml-feature.control_character": PLAIN.replace('"m"', '"&#01;"'),
        "truncated.in_root": "<net ",
        "truncated.in_tag": PLAIN[:60],
        "truncated.between_tags": PLAIN.removesuffix("</net>\n"),
        "truncated.in_cdata": PLAIN.replace("</net>", "<![CDATA["),
        "unknown-format.other_root": DECLARATION + "<network/>",
        "unknown-format.no_version": "<net producer_name='a'/>",
        "unknown-format.roads": '<net version="1.9"></net>',
        "unknown-format.plist": "<!DOCTYPE plist><plist/>",
        "unknown-format.open_comment": "<!-- é",
        "unknown-format.bare": "<net>",
        "unknown-format.empty_root": "<net/>",
        "truncated.in_name": "<net versio",
    }.items():
        yield about, (text, None)
    yield "truncated.in_character", (b'<net version="11">\xc3', None)
    for encoding in ("utf-16", "utf-16-be", "utf-32-le"):
        yield f"xml-feature.{encoding}", (net().encode(encoding), None)
    yield (
        "xml-feature.surrogate",
        (("<n\ud800" + net()[2:]).encode("utf-16", "surrogatepass"), None),
    )


def all_seeds() -> dict[str, bytes]:
    seeds = {"openvino-structure.own_weights.bin": PLAIN.encode()}
    # This is a pickle of one string, and OpenVINO finds its root in that string.
    seeds["other-reading.pickle.xml"] = b"\x80\x02U" + bytes([len(net())]) + net().encode() + b"."
    for group in (ordinary, early, constants, structure, markup):
        for stem, (text, weights) in group():
            main = text.encode() if isinstance(text, str) else text
            seeds[f"{stem}.xml"] = bundle(main, {} if weights is None else {f"{stem}.bin": weights})
    return seeds


if __name__ == "__main__":
    write_seeds("openvino", all_seeds())
