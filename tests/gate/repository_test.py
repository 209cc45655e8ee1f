"""`convert FOLDER NEW_FOLDER`, tied tensors and prefixes."""

import json
import os
import resource

import numpy as np
import pytest
from gate import (
    LFS_POINTER,
    ONES,
    RUNS_CODE,
    Checked,
    cached,
    checkpoint,
    gguf,
    index,
    on_terminal,
    run,
    safetensors,
    write,
)

TWOS = 2 * ONES
HEAD, EMBEDDING = "lm_head.weight", "transformer.wte.weight"
WEIGHTS = checkpoint({HEAD: ONES, EMBEDDING: ONES, "other": TWOS})
DAMAGED = WEIGHTS.replace(TWOS.tobytes(), (3 * ONES).tobytes())
CONFIG = b'{"model_type": "gpt2"}'
REPOSITORY = {"config.json": CONFIG, "pytorch_model.bin": WEIGHTS}


def convert(folder, files, *flags, **options):
    write(folder / "old", files)
    return run("convert", "old", "new", *flags, cwd=folder, **options)


def files_in(folder):
    return {str(p.relative_to(folder)) for p in folder.rglob("*") if not p.is_dir()}


def cleaned(folder, files, *flags):
    done = convert(folder, files, *flags)
    assert done.returncode == 0, done.stderr
    assert sorted(os.listdir(folder)) == ["new", "old"]
    assert Checked(folder, "new").exit == 0
    return files_in(folder / "new")


def listed(path):
    model = json.loads(run("inspect", "--json", path).stdout)
    return {tensor["name"] for tensor in model["tensors"]}, model["metadata"]


def test_copies_what_loaders_read_and_says_what_it_left_out(tmp_path):
    kept = {"vocab.json": b"{}", "merges.txt": b"", "README.md": b"# a", "LICENSE": b"free"}
    reasons = {
        "modeling.py": (b"pass", "code"),
        "__init__.py": (b"", "code"),
        "notes.txt": (b"#!/bin/sh\n", "code"),
        "optimizer.pt": (WEIGHTS, "a trainer's state"),
        "training_args.bin": (RUNS_CODE, "a trainer's state"),
        "labels.json": (RUNS_CODE, "[pickle-"),
        "list.txt": (b"\x80\x02].", "holds no tensors"),
        "chat_template.jinja": (b"{{ ''.__class__ }}", "[unsafe-template]"),
        "tokenizer.json": (LFS_POINTER, "[lfs-pointer]"),
        "m.gguf": (gguf(), "gguf, not PyTorch weights"),
        "hparams.yaml": (b"a: 1", "no configuration"),
        "notice-x.js": (b"a()", "no configuration"),
        "token.txt": (".git/config", "a link to a hidden file"),
        "dangling.txt": ("absent", "which is missing"),
        "outside.txt": ("../elsewhere", "[link-escapes]"),
    }
    others = {name: content for name, (content, _) in reasons.items()}
    done = convert(tmp_path, REPOSITORY | kept | others | {".git/config": b"[core]"})
    assert files_in(tmp_path / "new") == {"config.json", "model.safetensors", *kept}
    said = dict(
        line.removeprefix("left out  ").split(": ", 1)
        for line in done.stdout.splitlines()
        if line.startswith("left out")
    )
    assert said.pop(".git/") == "hidden"
    assert said.keys() == reasons.keys()
    for name, (_, words) in reasons.items():
        assert words in said[name], name
    for name, content in kept.items():
        assert (tmp_path / "new" / name).read_bytes() == content
    assert Checked(tmp_path, "--strict", "new").exit == 0


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("pytorch_model.fp16.bin", "model.fp16.safetensors"),
        ("unet/diffusion_pytorch_model.bin", "unet/diffusion_pytorch_model.safetensors"),
        ("adapter_model.bin", "adapter_model.safetensors"),
        ("open_clip_pytorch_model.bin", "open_clip_model.safetensors"),
        ("a/b/sd-v1.5.ckpt", "a/b/sd-v1.5.safetensors"),
    ],
)
def test_weights_get_the_name_that_their_loader_asks_for(tmp_path, source, output):
    assert cleaned(tmp_path, {source: WEIGHTS}) == {output}
    assert run("diff", tmp_path / "old" / source, tmp_path / "new" / output).returncode == 0


def test_an_unsafe_pickle_gives_its_weights(tmp_path):
    unsafe = checkpoint({"w": ONES}, prelude=b"cos\ngetcwd\n)R0")
    done = convert(tmp_path, {"pytorch_model.bin": unsafe})
    assert "model.safetensors from pytorch_model.bin, which is unsafe" in done.stdout
    assert Checked(tmp_path, "--strict", "new").exit == 0


TWICE = checkpoint({"a": TWOS, "b": TWOS})
SHARDS = {
    "pytorch_model.bin.index.fp16.json": index(
        a="pytorch_model.fp16-00001-of-00002.bin", b="pytorch_model.fp16-00002-of-00002.bin"
    ),
    "pytorch_model.fp16-00001-of-00002.bin": checkpoint({"a": ONES}),
    "pytorch_model.fp16-00002-of-00002.bin": checkpoint({"b": TWOS}),
    "config.json": CONFIG,
}


def test_shards_are_joined(tmp_path):
    assert cleaned(tmp_path, SHARDS) == {"config.json", "model.fp16.safetensors"}
    assert listed(tmp_path / "new/model.fp16.safetensors")[0] == {"a", "b"}


def test_only_weights_whose_loader_reads_an_index_are_sharded(tmp_path):
    others = {"adapter_model.bin": WEIGHTS, "2_Dense/pytorch_model.bin": WEIGHTS}
    assert cleaned(tmp_path, SHARDS | others, "--max-shard-size", 16) == {
        "config.json",
        "model.safetensors.index.fp16.json",
        "model.fp16-00001-of-00002.safetensors",
        "model.fp16-00002-of-00002.safetensors",
        "adapter_model.safetensors",
        "2_Dense/model.safetensors",
    }


def test_safetensors_are_preferred_and_copied_with_their_shards(tmp_path):
    safe = {
        "model.safetensors.index.json": index(a="1.safetensors", b="2.safetensors"),
        "1.safetensors": safetensors(a=ONES),
        "2.safetensors": safetensors(b=ONES),
    }
    assert cleaned(tmp_path, REPOSITORY | safe) == {"config.json", *safe}
    assert all((tmp_path / "new" / name).read_bytes() == safe[name] for name in safe)


@pytest.mark.parametrize(
    "files",
    [
        {"model.safetensors": checkpoint({"w": ONES})},
        {"model.safetensors.index.json": index(w="1.bin"), "1.bin": checkpoint({"w": ONES})},
        {"model.safetensors": LFS_POINTER, "pytorch_model.bin": checkpoint({"w": ONES})},
        {"pytorch_model.fp16.bin": LFS_POINTER, "pytorch_model.bin": checkpoint({"w": ONES})},
    ],
)
def test_neither_a_pickle_nor_a_failed_file_passes_under_a_good_name(tmp_path, files):
    assert cleaned(tmp_path, files) == {"model.safetensors"}
    assert Checked(tmp_path, "new").files["new/model.safetensors"]["format"] == "safetensors"


@pytest.mark.parametrize(
    ("files", "code", "words"),
    [
        ({"pytorch_model.bin": DAMAGED}, 1, "old/pytorch_model.bin: "),
        (REPOSITORY | {"vae/pytorch_model.bin": LFS_POINTER}, 1, "--skip-unreadable"),
        (REPOSITORY | {"config.json": b"{"}, 1, "old/config.json: "),
        ({"pytorch_model.bin.index.json": index(w="../w.bin")}, 1, "[unsafe-path]"),
        ({"pytorch_model.bin": LFS_POINTER, "model.pt": WEIGHTS}, 1, "[lfs-pointer]"),
        ({"pytorch_model.bin": LFS_POINTER, "model.fp16.safetensors": safetensors()}, 1, "--skip"),
        (REPOSITORY | {"modules.json": b"[]", "1_Pooling/config.json": b""}, 1, "1_Pooling"),
        (REPOSITORY | {"config.json": b'{"transformers_weights": "w.sft"}'}, 2, '"w.sft"'),
        (SHARDS | {"pytorch_model.fp16-00002-of-00002.bin": TWICE}, 2, "[name-collision]"),
        ({"m.gguf": gguf(), "config.json": CONFIG}, 2, "holds no PyTorch"),
    ],
)
def test_a_repository_that_would_not_load_is_not_written(tmp_path, files, code, words):
    done = convert(tmp_path, files)
    assert (done.returncode, words in done.stderr) == (code, True), done.stderr
    assert os.listdir(tmp_path) == ["old"]


def test_skipping_leaves_damaged_weights_out(tmp_path):
    files = REPOSITORY | {"vae/pytorch_model.bin": DAMAGED}
    assert cleaned(tmp_path, files, "--skip-unreadable") == {"config.json", "model.safetensors"}


def test_a_failed_write_leaves_nothing_and_names_the_file(tmp_path):
    done = convert(
        tmp_path,
        REPOSITORY | {"sub/README.md": b"a" * 8192},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert "error: new/sub/README.md: cannot write" in done.stderr
    assert os.listdir(tmp_path) == ["old"]


def test_only_an_empty_folder_is_replaced(tmp_path):
    (tmp_path / "new").mkdir(0o700)
    cleaned(tmp_path, REPOSITORY)
    assert (tmp_path / "new").stat().st_mode & 0o777 == 0o700
    for destination in ("new", "old", "old/config.json", "."):
        assert run("convert", "old", destination, cwd=tmp_path).returncode == 2
    assert files_in(tmp_path / "old") == REPOSITORY.keys()
    assert run("convert", "./", "inside/", cwd=tmp_path / "old").returncode == 0


@pytest.mark.parametrize(
    ("name", "content"),
    [("model.safetensors", safetensors()), ("pytorch_model.bin", checkpoint({"w": ONES}))],
    ids=range(2),
)
def test_an_index_may_name_the_usual_file_as_its_shard(tmp_path, name, content):
    done = convert(tmp_path, {name: content, name + ".index.json": index(w=name)})
    assert files_in(tmp_path / "new") == {"model.safetensors"}
    assert [line for line in done.stdout.splitlines() if line.startswith("left out")] == [
        f"left out  {name}.index.json: {name} is used in its place"
    ]


def test_a_folder_is_not_converted_to_a_file(tmp_path):
    done = run("convert", write(tmp_path, REPOSITORY), tmp_path / "m.safetensors")
    assert (done.returncode, "name one model in it" in done.stderr) == (2, True)


def test_a_caches_snapshot_becomes_plain_files(tmp_path):
    twice = REPOSITORY | {"copy/" + name: content for name, content in REPOSITORY.items()}
    write(tmp_path, cached("hub/models--a--b", "1" * 40, twice))
    snapshot = "hub/models--a--b/snapshots/" + "1" * 40
    assert run("convert", snapshot, "new", cwd=tmp_path).returncode == 0
    names = {"config.json", "model.safetensors"}
    assert files_in(tmp_path / "new") == names | {"copy/" + name for name in names}
    assert not any(path.is_symlink() for path in (tmp_path / "new").rglob("*"))


def test_a_linked_component_is_written_under_both_names(tmp_path):
    files = {"a/pytorch_model.bin": WEIGHTS, "b": "a", "a/loop": ".."}
    assert cleaned(tmp_path, files) == {"a/model.safetensors", "b/model.safetensors"}


def test_links_cannot_fill_the_disk(tmp_path):
    files = {"a.pt": checkpoint({"w": np.ones(10_000, "f4")})}
    files |= {f"{number}.pt": "a.pt" for number in range(40)}
    done = convert(tmp_path, files, "--max-expansion", 0)
    assert ("over-limit" in done.stderr, os.listdir(tmp_path)) == (True, ["old"])


def test_remote_code_in_a_configuration_is_pointed_out(tmp_path):
    done = convert(tmp_path, REPOSITORY | {"config.json": b'{"auto_map": {}}'})
    assert (done.returncode, "new/config.json: warning:" in done.stderr) == (0, True)


@pytest.mark.parametrize(
    ("config", "flags", "is_dropped"),
    [
        ({"model_type": "gpt2"}, [], True),
        ({"model_type": "gpt2"}, ["--tied", "all"], False),
        ({"model_type": "gpt2", "tie_word_embeddings": False}, [], False),
        ({"model_type": "gpt2", "text_config": {"tie_word_embeddings": False}}, [], False),
        ({"model_type": "gpt2", "tie_embedding": False}, [], False),
        ({"model_type": "gpt2", "configuration_files": ["config.4.json"]}, [], False),
        ({"model_type": "gptj"}, [], False),
        ({"model_type": "gptj", "tie_word_embeddings": True}, [], True),
        ({"model_type": "unheard_of", "tie_word_embeddings": True}, [], False),
    ],
)
def test_a_name_is_left_out_only_if_the_loader_ties_it(tmp_path, config, flags, is_dropped):
    cleaned(tmp_path, REPOSITORY | {"config.json": json.dumps(config).encode()}, *flags)
    names, metadata = listed(tmp_path / "new/model.safetensors")
    assert names == {EMBEDDING, "other"} | (set() if is_dropped else {HEAD})
    assert metadata == {"format": "pt"} | ({HEAD: EMBEDDING} if is_dropped else {})


def test_equal_copies_and_other_ties_keep_their_names(tmp_path):
    tensors = {HEAD: ONES.copy(), EMBEDDING: ONES, "a": TWOS, "b": TWOS}
    cleaned(tmp_path, REPOSITORY | {"pytorch_model.bin": checkpoint(tensors)})
    assert listed(tmp_path / "new/model.safetensors")[0] == tensors.keys()
    done = run("convert", "old", "once", "--tied", "once", cwd=tmp_path)
    assert "tie-not-restored" in done.stderr
    assert listed(tmp_path / "once/model.safetensors")[1] == {"format": "pt", "b": "a"}


def converted_alone(folder, tensors, *flags):
    write(folder, {"m.pt": checkpoint(tensors)})
    return run("convert", "m.pt", "m.sft", *flags, cwd=folder)


def test_a_single_file_keeps_every_name_unless_asked(tmp_path):
    tensors = {HEAD: ONES, EMBEDDING: ONES}
    converted_alone(tmp_path, tensors)
    assert listed(tmp_path / "m.sft") == (tensors.keys(), {"format": "pt"})
    assert converted_alone(tmp_path, tensors, "--tied", "once").stderr == ""
    assert listed(tmp_path / "m.sft") == ({EMBEDDING}, {"format": "pt", HEAD: EMBEDDING})


@pytest.mark.parametrize(
    ("prefixes", "names"),
    [
        (["module."], {"module.a": "a", "b.module.c": "b.module.c", "module.": "module."}),
        (["module"], {"module.a": "a", "modules.0": "modules.0"}),
        (["model."], {"model.model.a": "model.a"}),
        (["_orig_mod.", "module."], {"module._orig_mod.a": "a", "_orig_mod.module.b": "b"}),
    ],
)
def test_prefixes(tmp_path, prefixes, names):
    flags = [f"--strip-prefix={prefix}" for prefix in prefixes]
    assert converted_alone(tmp_path, dict.fromkeys(names, ONES), *flags).stderr == ""
    assert listed(tmp_path / "m.sft")[0] == set(names.values())


def test_a_prefix_that_collides_fails_and_one_that_is_absent_warns(tmp_path):
    done = converted_alone(tmp_path, {"a": ONES, "module.a": TWOS}, "--strip-prefix", "module.")
    assert (done.returncode, '"a" and "module.a"' in done.stderr) == (2, True)
    done = converted_alone(tmp_path, {"a": ONES}, "--strip-prefix", "module.")
    assert (done.returncode, "prefix-absent" in done.stderr) == (0, True)


def test_ties_are_found_under_the_stripped_names(tmp_path):
    wrapped = checkpoint({"module." + HEAD: ONES, "module." + EMBEDDING: ONES})
    cleaned(tmp_path, REPOSITORY | {"pytorch_model.bin": wrapped}, "--strip-prefix", "module.")
    assert listed(tmp_path / "new/model.safetensors")[0] == {EMBEDDING}


def test_a_terminal_gets_escaped_names_that_fit(tmp_path):
    texts = {f"text_{number}.txt": b"a" for number in range(20)}
    write(tmp_path / "old", REPOSITORY | texts | {"\x1b[2J.py": b"pass"})
    shown = on_terminal(tmp_path, "convert", "old", "new").rpartition("\r\x1b[K")[2]
    assert "\x1b" not in shown
    assert max(map(len, shown.splitlines())) <= 80


def test_weights_lie_where_a_mapping_loader_rounds_as_torch_does(tmp_path):
    tensors = {"a": ONES, "b": np.ones(16, "f4"), "c": np.ones(32, "f4")}
    cleaned(tmp_path, {"pytorch_model.bin": checkpoint(tensors)})
    model = json.loads(run("inspect", "--json", tmp_path / "new/model.safetensors").stdout)
    assert [tensor["offset"] % 64 for tensor in model["tensors"]] == [0, 0, 0]


def test_the_name_that_the_whole_model_ties_to_is_kept(tmp_path):
    names = ["model.decoder.embed_tokens.weight", HEAD, "model.shared.weight"]
    weights = checkpoint(dict.fromkeys(names, ONES))
    cleaned(tmp_path, {"config.json": b'{"model_type": "bart"}', "pytorch_model.bin": weights})
    assert listed(tmp_path / "new/model.safetensors")[0] == {"model.shared.weight"}


@pytest.mark.parametrize(
    ("stem", "written"),
    [("model", "model.safetensors"), ("diffusion_pytorch_model", "1.safetensors")],
)
def test_of_a_file_and_an_index_the_loaders_own_choice_is_taken(tmp_path, stem, written):
    files = {
        f"{stem}.safetensors": safetensors(),
        f"{stem}.safetensors.index.json": index(w="1.safetensors"),
        "1.safetensors": safetensors(),
    }
    assert [name for name in cleaned(tmp_path, files) if "index" not in name] == [written]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"pytorch_model.bin": checkpoint({"module.w": ONES})}, "--strip-prefix"),
        ({"tokenizer_config.json": b'{"chat_template": "{{ a.__class__ }}"}'}, "its defaults"),
        ({"model.safetensors": safetensors(z=ONES, a=ONES.astype("f2"))}, "load as F16"),
    ],
)
def test_says_where_the_result_may_load_differently(tmp_path, files, words):
    done = convert(tmp_path, REPOSITORY | files, "--max-shard-size", "1GB")
    assert (done.returncode, done.stderr.count("may-load-differently")) == (0, 1)
    assert words in done.stderr
