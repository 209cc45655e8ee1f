"""`convert` from GGUF to GGUF. Each result is compared with a file that the test writes."""

import gzip
import os
import re
import resource

import pytest
from gate import Checked, gguf_file, run, safetensors, write

TEMPLATE = "tokenizer.chat_template"
UNSAFE = "{{ ''.__class__ }}"
METADATA = {
    "general.architecture": "llama",
    TEMPLATE: UNSAFE,
    "llama.block_count": (4, "I", 2),
    "own.small": (0, "B", 1),
}
F32, Q8_0, FORKS = 0, 8, 200
TENSORS = {
    "a": (bytes(range(16)), F32, 4),
    "b": (bytes(range(68)), Q8_0, 64),
    "c": (bytes(range(40)), F32, 10),
}
MODEL = gguf_file(METADATA, TENSORS)
WITHOUT_TEMPLATE = {key: value for key, value in METADATA.items() if key != TEMPLATE}


def convert(folder, *flags, source="a.gguf", destination="b.gguf", **options):
    if not (folder / "a.gguf").exists():
        write(folder, {"a.gguf": MODEL})
    return run("convert", source, destination, *flags, cwd=folder, **options)


def written(folder, *flags, **options):
    done = convert(folder, *flags, **options)
    assert done.returncode == 0, done.stderr
    return (folder / "b.gguf").read_bytes()


def test_a_plain_conversion_changes_no_byte_and_says_what_remains(tmp_path):
    assert "b.gguf: unsafe:" in convert(tmp_path).stderr
    assert (tmp_path / "b.gguf").read_bytes() == MODEL


@pytest.mark.parametrize("key", [TEMPLATE, "tokenizer.chat_*"])
def test_removing_a_bad_template_makes_the_file_ok(tmp_path, key):
    assert written(tmp_path, "--remove", key) == gguf_file(WITHOUT_TEMPLATE, TENSORS)
    assert Checked(tmp_path, "--strict", "b.gguf").exit == 0


def test_a_named_template_that_remains_is_reported(tmp_path):
    write(tmp_path, {"a.gguf": gguf_file(METADATA | {TEMPLATE + ".tools": UNSAFE}, TENSORS)})
    remaining = convert(tmp_path, "--remove", TEMPLATE).stderr.split("b.gguf: ")[1:]
    assert len(remaining) == 1
    assert TEMPLATE + ".tools" in remaining[0]


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        (f"{TEMPLATE}=a=b: é", "a=b: é"),
        (f"{TEMPLATE}=", ""),
        ("llama.block_count=7", (4, "I", 7)),
        ("own.small=255", (0, "B", 255)),
        ("llama.rope.freq_base=10000", (6, "f", 1e4)),
        ("general.name=123", "123"),
        ("general.version=1.10", "1.10"),
        ('general.tags=["a", "é"]', ["a", "é"]),
        ("new=3", (4, "I", 3)),
        ("new=-3", (5, "i", -3)),
        ("new=18446744073709551615", (10, "Q", 2**64 - 1)),
        ("new=0.5", (6, "f", 0.5)),
        ("new=true", (7, "B", 1)),
        ("new=False", (7, "B", 0)),
        ("llama.logit_scale=1", (6, "f", 1)),
        ("llama.rope.scaling.attn_factor=1", (6, "f", 1)),
        ("clip.vision.projector.scale_factor=2", (4, "I", 2)),
        ('new=["a"]', ["a"]),
        ('new=["a", 1]', '["a", 1]'),
        ("new=007", "007"),
        ("new=null", "null"),
        ("new:string=3", "3"),
        ("new:int16=-2", (3, "h", -2)),
        ("new:float64=0.1", (12, "d", 0.1)),
        ("new:string[]=[]", []),
    ],
)
def test_a_value_gets_the_type_that_a_loader_expects(tmp_path, setting, value):
    key = setting.split("=")[0].split(":")[0]
    assert written(tmp_path, "--set", setting) == gguf_file(METADATA | {key: value}, TENSORS)


def test_a_guessed_type_is_named(tmp_path):
    said = convert(tmp_path, "--set", "a=[1, 2]", "--set", "b=[1, 0.5]", "--set", "c=x").stderr
    assert re.findall(r'"(\w)" is written as (\S+)', said) == [("a", "int32[]"), ("b", "float32[]")]


def test_a_known_key_of_the_wrong_type_is_mended(tmp_path):
    write(tmp_path, {"a.gguf": gguf_file(METADATA | {"llama.block_count": "2"}, TENSORS)})
    assert written(tmp_path, "--set", "llama.block_count=2") == MODEL


def test_edits_go_in_the_order_given(tmp_path):
    flags = ["--set", "x=1", "--remove", "x", "--remove", TEMPLATE, "--set", f"{TEMPLATE}=t"]
    assert written(tmp_path, *flags) == gguf_file(WITHOUT_TEMPLATE | {TEMPLATE: "t"}, TENSORS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_gives_its_text(tmp_path, encoding):
    text = "{{ a }}\r\né\n"
    write(tmp_path, {"t.jinja": text.encode(encoding)})
    result = written(tmp_path, "--set-file", f"{TEMPLATE}=t.jinja")
    assert result == gguf_file(METADATA | {TEMPLATE: text}, TENSORS)


def test_what_get_prints_can_be_put_back(tmp_path):
    write(tmp_path, {"a.gguf": MODEL})
    text = run("inspect", "a.gguf", "--get", TEMPLATE, cwd=tmp_path).stdout
    assert written(tmp_path, "--set-file", f"{TEMPLATE}=/dev/stdin", input=text) == MODEL


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--remove tokenizer.chat_templat", "no such key"),
        ("--set own.small=256", "type uint8"),
        ("--set llama.block_count=-1", "type uint32"),
        ("--set llama.block_count=2.5", "type uint32"),
        ("--set llama.rope.freq_base=1e99", "type float32"),
        ("--set general.tags=a", "a JSON list"),
        ("--set general.tags=[1]", "items of type string"),
        ("--set new:text=a", "not one of the types"),
        ("--set general.alignment=48", "power of two"),
        ("--set split.count=2", "shard size"),
        ("--set new", '"="'),
        ("--set-file new=absent", "absent: cannot read"),
        ("--set-file new=/dev/null", "is empty"),
        ("--set-file new=latin", "latin: byte 0"),
        ("--dtype F16", "llama-quantize"),
        ("--strip-prefix a", "safetensors output"),
        ("--max-shard-size 0", "positive"),
    ],
)
def test_a_bad_request_writes_nothing(tmp_path, flags, words):
    done = convert(write(tmp_path, {"latin": b"\xe9"}), *flags.split())
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr
    assert sorted(os.listdir(tmp_path)) == ["a.gguf", "latin"]


def test_other_formats_take_no_edits_and_give_no_gguf(tmp_path):
    write(tmp_path, {"m.safetensors": safetensors()})
    assert "only from one GGUF" in convert(tmp_path, source="m.safetensors").stderr
    assert "only in GGUF" in convert(tmp_path, "--remove", "x", destination="b.sft").stderr


def test_a_new_alignment_moves_the_tensors(tmp_path):
    expected = gguf_file(METADATA | {"general.alignment": (4, "I", 128)}, TENSORS, 128)
    assert written(tmp_path, "--set", "general.alignment=128") == expected


def test_the_tensors_of_a_fork_pass_through(tmp_path):
    tensors = {"x": (bytes(range(50)), FORKS, 64)} | TENSORS | {"y": (b"\1" * 33, FORKS, 32)}
    write(tmp_path, {"a.gguf": gguf_file(METADATA, tensors)})
    assert written(tmp_path, "--remove", TEMPLATE) == gguf_file(WITHOUT_TEMPLATE, tensors)
    assert "not known" in convert(tmp_path, "--set", "general.alignment=16").stderr


def test_a_compressed_file_is_a_source_too(tmp_path):
    write(tmp_path, {"a.gguf.gz": gzip.compress(MODEL)})
    assert written(tmp_path, source="a.gguf.gz") == MODEL


def test_a_file_can_be_repaired_in_place(tmp_path):
    assert convert(tmp_path, "--remove", TEMPLATE, destination="a.gguf").returncode == 0
    assert (tmp_path / "a.gguf").read_bytes() == gguf_file(WITHOUT_TEMPLATE, TENSORS)


def part_of(number):
    return {
        "split.no": (2, "H", number),
        "split.tensors.count": (5, "i", 3),
        "split.count": (2, "H", 2),
    }


def test_splitting_and_merging(tmp_path):
    first, second = "s-00001-of-00002.gguf", "s-00002-of-00002.gguf"
    assert convert(tmp_path, "--max-shard-size", 128, destination="s.gguf").returncode == 0
    leading = {name: TENSORS[name] for name in "ab"}
    assert (tmp_path / first).read_bytes() == gguf_file(METADATA | part_of(0), leading)
    assert (tmp_path / second).read_bytes() == gguf_file(part_of(1), {"c": TENSORS["c"]})
    whole = METADATA | part_of(0) | {"split.count": (2, "H", 0)}
    assert written(tmp_path, source=second) == gguf_file(whole, TENSORS)
    assert written(tmp_path, "--remove", "split.*", source=first) == MODEL
    assert "destination-in-source" in convert(tmp_path, source=first, destination=first).stderr
    assert (
        "already exists" in convert(tmp_path, "--max-shard-size", 128, destination="s.gguf").stderr
    )


def test_a_failed_split_leaves_no_part(tmp_path):
    tensors = TENSORS | {"large": (bytes(1 << 16), F32, 1 << 14)}
    write(tmp_path, {"a.gguf": gguf_file(METADATA, tensors)})
    done = convert(
        tmp_path,
        "--max-shard-size=1",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert (done.returncode, os.listdir(tmp_path)) == (2, ["a.gguf"])


def test_padding_cannot_fill_the_disk(tmp_path):
    done = convert(tmp_path, "--set", f"general.alignment={1 << 20}", "--max-expansion", "1MB")
    assert (done.returncode, "over-limit" in done.stderr) == (2, True)
