"""Writes corpus/torch, corpus/torch_members and corpus/pickle. Needs PyTorch and NumPy."""

import argparse
import collections
import datetime
import io
import pathlib
import pickle
import struct
import tarfile
import warnings
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from seeds import bundle, write_seeds

GETCWD = b"\x80\x02cos\ngetcwd\n)R."


def save(value: object, **options: Any) -> bytes:
    out = io.BytesIO()
    torch.save(value, out, **options)
    return out.getvalue()


def legacy(value: object, **options: Any) -> bytes:
    return save(value, _use_new_zipfile_serialization=False, **options)


def without_checksums(value: object) -> bytes:
    torch.serialization.set_crc32_options(False)
    archive = save(value)
    torch.serialization.set_crc32_options(True)
    return archive


def unzip(archive: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(archive)) as reader:
        return {name.partition("/")[2]: reader.read(name) for name in reader.namelist()}


def rezip(
    members: Mapping[str, bytes], root: str = "m/", method: int = zipfile.ZIP_STORED
) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as writer:
        for name, data in members.items():
            writer.writestr(zipfile.ZipInfo(root + name), data, method)
    return out.getvalue()


def tar(members: Mapping[str, bytes]) -> bytes:
    blocks = b""
    for name, data in members.items():
        info = tarfile.TarInfo(name)
        info.size = len(data)
        blocks += info.tobuf() + data + bytes(-len(data) % 512)
    return blocks + bytes(1024)


def tar_members() -> dict[str, bytes]:
    def dump(value: object) -> bytes:
        return pickle.dumps(value, 2)

    def tensor(key: int, storage: int, *geometry: int) -> bytes:
        return dump((key, storage, torch.FloatTensor)) + struct.pack("<6q", 2, *geometry)

    storage = dump((1, "cpu", torch.FloatStorage)) + struct.pack("<q8f", 8, *range(8))
    parameter = b"ctorch.nn.parameter\nParameter\nU\x0210Q\x85R\x88\x89N\x87b"
    return {
        "sys_info": dump({"protocol_version": 1000, "little_endian": True}),
        "pickle": b"\x80\x02}(U\x01w" + parameter + b"U\x01vU\x0211Qu.",
        "tensors": dump(2) + tensor(10, 1, 2, 4, 4, 1, 0) + tensor(11, 2, 2, 2, 1, 2, 1),
        "storages": dump(1) + storage + dump([(2, 1, 3, 5)]),
    }


def tar_with_rank(rank: int) -> bytes:
    members = tar_members()
    two, other = (struct.pack("<iiq", number, 0, 2) for number in (2, rank))
    return tar(members | {"tensors": members["tensors"].replace(two, other, 1)})


def views() -> dict[str, Any]:
    grid = torch.arange(12.0).reshape(3, 4)
    return {
        "whole": grid,
        "tied": grid,
        "t": grid.t(),
        "corner": grid[1:, 2:],
        "expanded": grid[0, :2].expand(2, 2),
        "empty": torch.zeros(0, 5)[:, 3:],
        "neg": torch._neg_view(grid[0]),
        "conj": torch.tensor([1 + 2j]).conj(),
        "u16": torch.tensor([1, 2]).to(torch.uint16),
        "f8": torch.tensor([1.0, -2.0]).to(torch.float8_e4m3fn),
        "f4": torch.tensor([0x21, 0x43], dtype=torch.uint8).view(torch.float4_e2m1fn_x2),
        "bool": torch.tensor([True, False]),
    }


def training() -> dict[str, Any]:
    weight = torch.nn.Parameter(torch.arange(2.0))
    weight.note = "frozen"
    cycle: list[Any] = [1]
    cycle.append(cycle)
    return {
        "state_dict": collections.OrderedDict(w=weight),
        "epoch": 3,
        "seed": 2**64 - 1,
        "best": np.float32(0.25),
        "args": argparse.Namespace(lr=0.5, out=pathlib.PurePosixPath("/a/b")),
        "when": datetime.datetime(2024, 5, 1, 12, tzinfo=datetime.UTC),
        "array": np.asfortranarray(np.arange(6, dtype=">i2").reshape(2, 3)),
        "classes": np.array(["cat", "é"]),
        "records": np.zeros(1, [("a", "f4", (2,)), ("b", "O")]),
        "dates": np.array(["2024-01-01"], "M8[D]"),
        "values": [
            torch.Size([2]),
            torch.device("cuda", 1),
            torch.half,
            {1},
            b"\xff",
            1j,
            range(2),
        ],
        "recent": collections.deque([1], 5),
        "cycle": cycle,
    }


def rare_values() -> dict[str, Any]:
    tagged = torch.ones(2)
    tagged.note = "kept"
    pair = np.dtype([("x", "<i2")])
    return {
        "tagged": tagged,
        "counts": collections.Counter("aa"),
        "buffer": bytearray(b"ab"),
        "nested_records": np.zeros(1, [("p", pair, (2,)), ("when", "m8[s]")]),
        "noon": datetime.time(12, tzinfo=datetime.UTC),
        "part": slice(1, None),
    }


def composites() -> dict[str, Any]:
    eye = torch.eye(2)
    return {
        "coo": eye.to_sparse(),
        "csr": eye.to_sparse_csr(),
        "bsc": eye.to_sparse_bsc((1, 2)),
        "per_tensor": torch.quantize_per_tensor(eye, 0.1, 0, torch.quint4x2),
        "per_channel": torch.quantize_per_channel(
            eye, torch.ones(2), torch.zeros(2).long(), 0, torch.qint8
        ),
        "nested": torch.nested.nested_tensor([torch.ones(2), torch.ones(1)]),
        "meta": torch.empty(3, device="meta"),
    }


def module() -> torch.nn.Module:
    linear = torch.nn.Linear(2, 1)
    net = torch.nn.Sequential(linear, linear)
    net.register_buffer("kept", torch.ones(1))
    net.register_buffer("cache", torch.ones(1), persistent=False)
    return net


def scripted() -> bytes:
    out = io.BytesIO()
    torch.jit.save(torch.jit.script(torch.nn.Linear(2, 1)), out)
    return rezip(
        {name: data for name, data in unzip(out.getvalue()).items() if "debug" not in name}
    )


def nested_load(inner: bytes) -> bytes:
    return (
        b"\x80\x03ctorch.storage\n_load_from_bytes\nB"
        + struct.pack("<I", len(inner))
        + inner
        + b"\x85R."
    )


def checkpoints() -> dict[str, bytes]:
    small = {"w": torch.arange(2.0)}
    plain = unzip(save(small))
    sparse = unzip(save(torch.eye(2).to_sparse()))
    negated = unzip(save(torch._neg_view(torch.ones(2))))
    on_device = (
        b"\x80\x02ctorch._utils\n_rebuild_device_tensor_from_cpu_tensor\n("
        + unzip(save(torch.ones(2)))["data.pkl"][2:-1]
        + b"ctorch\nfloat16\nVxla\n\x89tR."
    )
    empty = torch.empty(0)
    header = b'{"w":{"dtype":"U8","shape":[15],"data_offsets":[0,15]}}'.ljust(ord("V"))
    return {
        "ok.views.pt": save(views()),
        "ok.training.ckpt": save(training()),
        "unnamed-array.rare_values.pt": save(rare_values()),
        "ok.protocol4.pt": save(training(), pickle_protocol=4),
        "ok.legacy.pth.tar": legacy(views()),
        "ok.legacy_protocol1.pt": legacy(small, pickle_protocol=1),
        "ok.tar.pth": tar(tar_members()),
        "deflated-storage.rezipped.pt": rezip(
            unzip(save(training(), pickle_protocol=5)), "any name/", zipfile.ZIP_DEFLATED
        ),
        "ok.big_endian.pt": rezip(
            plain | {"byteorder": b"big", "data/0": struct.pack(">2f", 0, 1)}
        ),
        "byte-order-differs.uint16.pt": rezip(
            unzip(save(torch.tensor([1, 2]).to(torch.uint16)))
            | {"byteorder": b"big", "data/0": struct.pack(">2H", 1, 2)}
        ),
        "shared-empty-storage.two_types.pt": save([empty, empty.view(torch.int32)]),
        "unreadable-tensor.composites.pt": save(composites()),
        "unsupported-dtype.complex32.pt": save(torch.zeros(2, dtype=torch.complex32)),
        "pickle-profile.module.pt": save(module()),
        "stored-dtype.on_device.pt": rezip(plain | {"data.pkl": on_device}),
        "torch-feature.view_flag.pt": rezip(
            negated | {"data.pkl": negated["data.pkl"].replace(b"neg", b"odd")}
        ),
        "bad-metadata-crc.pickle.pt": rezip(plain).replace(b"\0\0\0w", b"\0\0\0v"),
        "no-checksums.saved_without.pt": without_checksums(small),
        "shape-overflow.stride.pt": rezip(
            plain | {"data.pkl": plain["data.pkl"].replace(b"K\x01\x85", b"L%d\n\x85" % 2**62)}
        ),
        "torch-structure.negative_rank.pth": tar_with_rank(-1),
        "truncated.huge_rank.pth": tar_with_rank(1 << 30),
        "torch-tensor.strides.pt": rezip(
            plain | {"data.pkl": plain["data.pkl"].replace(b"K\x01\x85", b"K\x01K\x01\x86")}
        ),
        "torchscript.linear.pt": scripted(),
        "torch-export.program.pt2": rezip({"archive_format": b"pt2", "models/model.json": b"{}"}),
        "ok.wrapped.zip": rezip({"model.pth": rezip(plain)}, "", zipfile.ZIP_DEFLATED),
        "unknown-archive.other.tar": tar({"notes.txt": b"hello"}),
        "unnamed-array.extra_model.pt": rezip(plain | {"extra": tar(tar_members())}),
        "unscanned-bytes.extra.pt": rezip(plain | {"extra": b"\x80\x02\xff"}),
        "extra-member.notes.pt": rezip(plain | {"notes.json": b"{}"}),
        "no-root-folder.flat.pt": rezip(plain, ""),
        "byte-order-assumed.old.pt": rezip({k: v for k, v in plain.items() if k != "byteorder"}),
        "missing-storage.absent.pt": rezip({k: v for k, v in plain.items() if k != "data/0"}),
        "short-storage.cut.pt": rezip(plain | {"data/0": bytes(7)}),
        "long-storage.padded.pt": rezip(plain | {"data/0": bytes(9)}),
        "view-bounds.size.pt": rezip(
            plain | {"data.pkl": plain["data.pkl"].replace(b"K\x02\x85", b"K\x03\x85")}
        ),
        "torch-tensor.negative.pt": rezip(
            plain | {"data.pkl": plain["data.pkl"].replace(b"K\x02\x85", b"J\xff\xff\xff\xff\x85")}
        ),
        "index-bounds.sparse.pt": rezip(sparse | {"data/0": struct.pack("<4q", 0, 1, 0, 2)}),
        "duplicate-name.case.pt": rezip(plain | {"DATA.PKL": plain["data.pkl"]}),
        "torch-structure.count.pt": legacy(small)[:-16] + struct.pack("<q2f", 1, 0, 1),
        "truncated.legacy.pt": legacy(small)[:-1],
        "pickle-dangerous-global.extra_member.pt": rezip(plain | {"config.json": GETCWD}),
        "pickle-dangerous-global.legacy_header.pt": legacy(small)[:21] + GETCWD,
        "pickle-dangerous-global.tar_table.pth": tar(tar_members() | {"tensors": GETCWD}),
        "pickle-dangerous-global.inside.pt2": rezip(
            {"archive_format": b"pt2", "x.pt": rezip({"data.pkl": GETCWD})}
        ),
        "pickle-dangerous-global.polyglot.bin": struct.pack("<Q", len(header))
        + header
        + b"\ncos\ngetcwd\n)R.",
    }


def long_values() -> dict[str, bytes]:
    """Arguments too long to hold; see fuzz/torch/stretch.h."""
    long, length = b"@@long@@", struct.pack("<I", 70_000)
    arguments = {
        "bytes": b"B" + length + long,
        "text": b"X" + length + long,
        "string": b"T" + length + long,
        "integer": b"\x8b" + length + long,
        "line": b"V" + long + b"\n",
        "number": b"L" + long + b"\nF" + long + b"\n\x86",
        "memo": b"Np" + long + b"\n",
        "name": b"c" + long + b"\nx\n",
        "framed": b"\x95" + struct.pack("<Q", 70_006) + b"B" + length + long,
    }
    return {f"raw.long_{name}.pkl": b"\x80\x04" + code + b"." for name, code in arguments.items()}


def pickles() -> dict[str, bytes]:
    tensors = {"w": torch.arange(2.0)}
    seeds = {f"ok.protocol{n}.pkl": pickle.dumps(training() | tensors, n) for n in range(6)}
    seeds |= long_values()
    return seeds | {
        "unnamed-array.rare_values.pkl": pickle.dumps(rare_values(), 2),
        "unnamed-array.second_pickle.pkl": pickle.dumps(1) + pickle.dumps(np.ones(2)),
        "pickle-profile.masked_array.pkl": pickle.dumps({"w": np.ma.array([1.0, 2.0])}),
        "ok.python2_forms.pkl": b"(S'\\101\\n'\nc__builtin__\nbytearray\n(Vab\nVlatin-1\ntR"
        b"ccollections\ndefaultdict\n(ccollections\nOrderedDict\ntRt.",
        "pickle-global.admitted.pkl": b"cmy\nAdmitted\n2)R}Va\nK\x01sb\x86.",
        "ok.two_pickles.pkl": pickle.dumps({"a": 1}) + pickle.dumps([2]),
        "ok.python2.pkl": b"(dp1\nS'caf\\xe9'\np2\nL12345678901234567890L\ns"
        b"U\x01bT\x01\x00\x00\x00\xffs.",
        "pickle-profile.module.pkl": pickle.dumps(module()),
        "pickle-global.instances.pkl": b"(K\x01imy\nConfig\n(cmy\nConfig\noK\x02a20\x86.",
        "pickle-dangerous-global.after_stop.pkl": pickle.dumps(1) + GETCWD,
        "pickle-dangerous-global.before_error.pkl": GETCWD[:-1] + b"0\xff",
        "pickle-dangerous-global.nested.pkl": nested_load(legacy(1)[:21] + GETCWD),
        "pickle-computed-global.extension.pkl": b"\x80\x02\x82\x01.",
        "pickle-misuse.codec.pkl": b"\x80\x02c_codecs\nencode\nU\x01aU\x05rot13\x86R.",
        "pickle-framing.straddle.pkl": b"\x80\x04\x95" + struct.pack("<Q", 1) + b"K\x01.",
        "pickle-syntax.memo.pkl": b"\x80\x02h\x05.",
        "truncated.huge_length.pkl": b"\x80\x04\x8e" + b"\xff" * 8 + b".",
        "over-limit.deep.pkl": b"\x80\x02N" + b"\x85" * 1001 + b".",
    }


def as_members(archive: bytes) -> bytes:
    members = unzip(archive)
    return bundle(members.pop("data.pkl"), members)


def main() -> None:
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    files = checkpoints()
    write_seeds("torch", files)
    write_seeds("pickle", pickles())
    unpacked = {"views", "training", "protocol4", "composites", "module", "linear", "extra_member"}
    unpacked |= {"rare_values", "on_device"}
    write_seeds(
        "torch_members",
        {
            f"raw.{about}.bundle": as_members(data)
            for name, data in files.items()
            if (about := name.split(".")[1]) in unpacked
        },
    )


if __name__ == "__main__":
    main()
