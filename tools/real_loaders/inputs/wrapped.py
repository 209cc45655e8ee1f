"""Composes an input in which a model's folder is inside an archive or a compressed stream."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from real_loaders.inputs import flat, folders, packing, polyglots, zips
from real_loaders.inputs.case import Case
from real_loaders.inputs.choices import Choices
from real_loaders.inputs.packing import Item
from real_loaders.inputs.payload import make_payload
from real_loaders.records import DECOY

# Spellings of a name that some unpacker may take for the name itself.
SPELLINGS: dict[str, Callable[[str], str]] = {
    "same": lambda name: name,
    "dotted": lambda name: "./" + name,
    "absolute": lambda name: "/" + name,
    "parent": lambda name: "../" + name,
    "doubled_slash": lambda name: ".//" + name,
    "backslash": lambda name: name.replace("/", "\\"),
    "slashed": lambda name: name + "/",
    "version": lambda name: name.removeprefix("./") + ";1",
    "control": lambda name: name + "\1",
    "byte_255": lambda name: name + "\udcff",
    "after_nul": lambda name: name + "\0x",
}
# The formats of the files that may lie beside a model.
NEIGHBOURS = {"mean.npy": "npy", "data.pkl": "pickle", "extra/model.pt": "zip", "b.gguf": "gguf"}
TEXTS = {"README.md": b"# A model\n", "config.json": b"{}\n", "version": b"3\n"}
DATA = "w.data"
OTHER_NAMES = ("model.pt", "model.pth.tar", "model.npz", "model.zip", "model.tar", "download")


def contents(c: Choices) -> Case:
    kind = c.trait("contents", ["composed"] * 6 + ["onnx_with_data", "onnx_with_data", "no_model"])
    calm = c.often_calm("contents")
    if kind == "composed":
        return folders.compose(calm)
    if kind == "no_model":
        return Case({"table.csv": b"1,2\n3,4\n"})
    graph = flat.onnx(calm, make_payload(calm, 0), location=DATA)
    return Case({"graph.onnx": graph, DATA: bytes(range(16, 80)) * 4})


def items_of(c: Choices, case: Case) -> list[Item]:
    files = dict(case.files)
    if name := c.odd("neighbour", "", list(NEIGHBOURS), 0.2):
        inner = c.within("neighbour").often_calm("contents")
        files[name] = polyglots.WRITERS[NEIGHBOURS[name]](inner, make_payload(inner, 0.1))
    if name := c.any("text", ["", "", *TEXTS]):
        files.setdefault(name, TEXTS[name])
    root = c.any("root", ["", "", "model/", "./"])
    items = [Item(root + name, data) for name, data in files.items()]
    c.random("order").shuffle(items)
    # Other bytes in a data file give other tensors, and nothing in them looks like a model.
    items.sort(key=lambda item: item.name.endswith(DATA))
    # One member is stored oddly: either one of these, or a rival that could replace it.
    odd = replace(items[-1], is_odd=True)
    rivals = {"none": b"", "bytes": b"\x43" * len(odd.data), "marker": zips.SURPLUS}
    if rival := c.variant("rival", rivals, 0.7 if DATA in files else 0.2):
        odd = replace(odd, data=rival)
    else:
        items.pop()
    items.append(
        replace(odd, name=c.variant("spelling", SPELLINGS, 0.5 if rival else 0.1)(odd.name))
    )
    links = dict(case.links)
    if target := c.odd("link", "", [f"../../{DECOY}", next(iter(files))], 0.06):
        links["other.bin"] = target
    return items + [Item(root + name, to.encode(), is_link=True) for name, to in links.items()]


def pack(c: Choices, items: Sequence[Item]) -> Item:
    kind = c.trait("wrapper", ["zip", "zip", "zip", "tar", "tar", "compressed_tar", "stream"])
    if kind == "zip":
        host = c.odd("host", "", ["legacy", "pickle", "tar", "safetensors", "onnx"])
        calm = c.within("host").often_calm("contents")
        prefix = polyglots.WRITERS[host](calm, make_payload(calm, 0)) if host else b""
        # torch.hub's old files are ZIP archives of one checkpoint.
        name = c.any("zip_name", ["model.zip", "model.zip", "model.pth"])
        return Item(name, packing.as_zip(c.within("zip"), items, prefix))
    if kind == "stream" and len(items) == 1 and items[0].name.isprintable():
        inner = Item(items[0].name.strip("/").rpartition("/")[2], items[0].data)
    else:
        inner = Item("model.tar", packing.as_tar(c.within("tar"), items))
    if kind == "tar":
        return inner
    suffix = c.any("suffix", [".gz", *packing.COMPRESSORS])
    return Item(inner.name + suffix, packing.as_stream(c.within("stream"), suffix, inner.data))


def compose(c: Choices) -> Case:
    case, outer = contents(c), c.within("wrap")
    archive = pack(outer, items_of(outer, case))
    if outer.flag("nested", 0.12):
        nest = outer.within("nest")
        archive = pack(nest, items_of(nest, Case({archive.name: archive.data})))
    name = outer.odd("name", archive.name, OTHER_NAMES, 0.08)
    files = {name: archive.data}
    if in_folder := outer.flag("beside_model", 0.3):
        calm = outer.within("beside").often_calm("contents")
        files["other.safetensors"] = flat.safetensors(calm, make_payload(calm, 0))
    return Case(files, "" if in_folder else name, admitted=case.admitted, source="wrapped")
