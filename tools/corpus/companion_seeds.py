"""Writes corpus/sentencepiece and corpus/companion.

The seeds are named raw.EXPECTED.about, where EXPECTED is `ok` or the one rule that they break in a
folder. tests/gate/loaded_files_test.py holds them to that. A seed of corpus/companion is a file's
name on one line, and then its bytes.
"""

import struct

from onnx_seeds import nested, number, tag
from seeds import write_seeds

NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = range(1, 7)
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 5\n"
PAGE = b"<!DOCTYPE html>\n<html><body>Sign in</body></html>"


def piece(text: bytes | str, kind: int = NORMAL, score: float = 0) -> bytes:
    return nested(1, nested(1, text), tag(2, 5) + struct.pack("<f", score), number(3, kind))


def trainer(field: int, value: int) -> bytes:
    return nested(2, number(field, value))


def step(index: int, label: int, base: int, ends_rule: bool = False) -> dict[int, int]:
    return {index: (index ^ base) << 10 | ends_rule << 8 | label}


def character_map(units: dict[int, int], replacements: bytes = b"b\0") -> bytes:
    """Two blocks, whose root has the base 256. The other units are values, so match no byte."""
    units = step(0, 0, 256) | units
    trie = b"".join(struct.pack("<I", units.get(index, 1 << 31)) for index in range(512))
    return struct.pack("<I", len(trie)) + trie + replacements


def runs(count: int) -> dict[int, int]:
    """Rules for "a", "aa" and so on."""
    units: dict[int, int] = {}
    for base in range(256, 256 + count):
        units |= step(base ^ 97, 97, base + 1, ends_rule=True)
    return units


def normalizing(blob: bytes, field: int = 3) -> bytes:
    return PLAIN + nested(field, nested(1, "rules"), nested(2, blob))


def symbols(count: int) -> bytes:
    return b"".join(piece("b" * length, USER_DEFINED) for length in range(1, count + 1))


WORDS = piece("<unk>", UNKNOWN) + piece("<s>", CONTROL) + piece("a")
PLAIN = WORDS + nested(2, nested(1, "/data/corpus.txt"))
BYTES = b"".join(piece(f"<0x{byte:02X}>", BYTE) for byte in range(256)) + trainer(35, 1)
BPE = trainer(3, 2)

MODELS = {
    "ok": {
        "plain": PLAIN,
        "bpe": PLAIN + BPE + piece("b", score=float("nan")),
        "bytes": PLAIN + BYTES,
        "ids": PLAIN + trainer(40, 0) + trainer(41, 2) + trainer(42, -1) + trainer(43, -1),
        "reserved_twin": PLAIN + piece("a", CONTROL) + piece("b", UNUSED),
        "settings_first": trainer(3, 1) + WORDS,
        "unknown_values": PLAIN + piece("b", 0) + piece("c", 7) + trainer(3, 9) + number(1, 1),
        "group": PLAIN + tag(9, 3) + piece("a") + tag(9, 4),
        "self_test": PLAIN + nested(4, nested(1, nested(1, "a"), nested(2, "▁ a")), number(2, 1)),
        "longest_piece": PLAIN + piece("b" * 7999),
        "nested_symbols": PLAIN + symbols(64) + piece("c", USER_DEFINED),
        "rules": normalizing(character_map(runs(32))),
        "far_offset": normalizing(character_map({0: 1 << 10 | 1 << 9})),
        "shared_units": normalizing(
            character_map(
                step(256 ^ 1, 1, 300)
                | step(256 ^ 2, 2, 300, ends_rule=True)
                | step(256 ^ 3, 3, 300)
                | step(300 ^ 4, 4, 300)
            )
        ),
        "replaced_map": normalizing(b"broken") + nested(3, nested(2, b"")),
    },
    "sentencepiece-quirk": {
        "cut_between_pieces": WORDS,
        "no_unknown": piece("a") + BYTES,
        "zero_byte": PLAIN + BYTES + piece("\0"),
        "latin1": PLAIN + piece(b"\xe9"),
        "pad_id": PLAIN + trainer(43, 3),
        "nested_symbols": PLAIN + symbols(65),
    },
    "tokenizer-vocabulary": {
        "no_pieces": trainer(3, 1),
        "empty_piece": PLAIN + piece(""),
        "long_piece": PLAIN + piece("b" * 8000),
        "zero_byte": PLAIN + piece("\0"),
        "twice": PLAIN + piece("a"),
        "reserved_twin": PLAIN + BPE + piece("a", CONTROL),
        "score": PLAIN + piece("b", score=float("inf")),
        "no_unknown": piece("a") + BPE,
        "two_unknown": PLAIN + piece("?", UNKNOWN),
        "only_reserved": piece("<unk>", UNKNOWN) + trainer(3, 1),
        "stray_byte": PLAIN + piece("<0x00>", BYTE),
        "few_bytes": PLAIN + trainer(35, 1),
        "byte_names": PLAIN + BYTES + b"".join(piece(t, BYTE) for t in ["b", "[0x00]", "<0xff>"]),
        "unk_id": PLAIN + trainer(40, 3),
    },
    "sentencepiece-trie": {
        "no_size": normalizing(b"\1"),
        "part_of_a_block": normalizing(struct.pack("<I", 4) + bytes(8)),
        "no_replacements": normalizing(character_map({}, b"")),
        "unended": normalizing(character_map({}, b"b")),
        "root_is_a_value": normalizing(character_map({0: 1 << 31})),
        "root_has_a_label": normalizing(character_map(step(0, 1, 256))),
        "root_ends_a_rule": normalizing(character_map(step(0, 0, 256, ends_rule=True))),
        "root_is_its_base": normalizing(character_map({0: 0})),
        "base": normalizing(character_map(step(256 ^ 97, 97, 512))),
        "value": normalizing(character_map({7: 1 << 31 | 2})),
        "step_as_value": normalizing(character_map(step(256 ^ 97, 97, 0, ends_rule=True))),
        "many_matches": normalizing(character_map(runs(33))),
        "loop": normalizing(character_map(step(256 ^ 97, 97, 256, ends_rule=True))),
        "denormalizer": normalizing(b"\1", field=5),
    },
    "truncated": {"piece": WORDS[:-1], "group": PLAIN + tag(9, 3)},
    "protobuf-syntax": {
        "overrun": PLAIN + nested(1, tag(1, 2) + b"\5a"),
        "in_trainer": PLAIN + nested(2, b"\0"),
        "in_sample": PLAIN + nested(4, nested(1, b"\0")),
        "stray_group_end": PLAIN + tag(9, 4),
        "other_group_end": PLAIN + tag(9, 3) + tag(8, 4),
        "deep_groups": PLAIN + tag(9, 3) * 101 + tag(9, 4) * 101,
    },
}

CONFIG = "config.json"
PE = b"MZ".ljust(0x3C, b"\0") + struct.pack("<I", 0x40)

FILES: dict[str, dict[str, tuple[str, bytes]]] = {
    "ok": {
        "words": (CONFIG, b' {"a": [NaN, Infinity, -Infinity, true, false, null], "a": {}}\r\n\t'),
        "numbers": (CONFIG, b"[0, -0, 1.5, 1e999, 1E+2, 1e-2, [], %s.0]" % (b"9" * 4301)),
        "longest_number": (CONFIG, b"-" + b"9" * 4300),
        "escapes": (
            "vocab.json",
            rb'{"\ud800 \udc00\"\\\/\b\f\n\r\t": 0, "' + '\x7fé": 1}'.encode(),
        ),
        "deep": ("tekken.json", b"[" * 900 + b"]" * 900),
        "comments": ("tsconfig.json", b"// Mine.\n{}"),
        "empty_of_another_program": ("tsconfig.json", b""),
        "lines": ("config.train.json", b"{}\n{}\n"),
        "no_trust": ("sentence_bert_config.json", b'[{"trust_remote_code": false}]'),
        "null_trust": ("sentence_bert_config.json", b'{"trust_remote_code" : null}'),
        "trust_of_a_trainer": (CONFIG, b'{"trust_remote_code": true}'),
        "modular": ("modular_model_index.json", b'{"_a": "0.1", "b": ["diffusers", {"c": "d.e"}]}'),
        "tiktoken": ("tokenizer.model", b"IQ== 0\r\n\n+/8= 1 \n= 2"),
        "renamed": ("mine.model", PLAIN),
        "other_model": ("mine.model", b"\n\2\x12\0"),
        "other_text": ("mine.model", b"minbpe v1\n"),
        "lock": ("tokenizer.model.v3.lock", b""),
        "tags": ("vocab.txt", b"<pad>\n<html>\n<body>\n<a b c>\n"),
        "no_merges": ("merges.txt", b""),
        "version_alone": ("merges.txt", b"#version: 0.2 - Trained by hand\n"),
        "one_code": ("bpe.codes", b"a b 12\n"),
        "empty_template": ("chat_template.jinja", b""),
        "empty_script": ("run.sh", b""),
        "mz_text": ("notes", b"MZ is a country."),
        "mz_alone": ("notes", PE),
        "rust": ("lib.rs", b"#![no_std]\n"),
        "hook": (".git/hooks/pre-push", b"#!/bin/sh\n"),
        "not_a_version": ("a.so1", b"1"),
    },
    "json-syntax": {
        "cut": ("tokenizer.json", b'{"model": {"vocab": {"a'),
        "cut_list": ("modules.json", b"[1"),
        "cut_object": ("tokenizer.4.0.json", b'{"a": 1'),
        "comma": ("config.4.0.json", b'{"a": 1,}'),
        "colon": ("sentence_xlm-roberta_config.json", b'{"a" 1}'),
        "key": (CONFIG, b'{"\n": 1}'),
        "two_values": (CONFIG, b"{}\n{}"),
        "word": (CONFIG, b"[nan]"),
        "negative_nan": (CONFIG, b"[-NaN]"),
        "fraction": (CONFIG, b"[1.]"),
        "exponent": (CONFIG, b"[1e]"),
        "long_number": (CONFIG, b"[%s]" % (b"9" * 4301)),
        "escape": (CONFIG, rb'["\x41"]'),
        "hex": (CONFIG, rb'["\u12"]'),
        "latin1": (CONFIG, b'["\xe9"]'),
        "byte_order_mark": (CONFIG, b"\xef\xbb\xbf{}"),
        "utf16": (CONFIG, "{}".encode("utf-16")),
        "binary": (CONFIG, b"\1"),
    },
    "over-limit": {"deep": (CONFIG, b"[" * 1001 + b"]" * 1001)},
    "empty-file": {"config": (CONFIG, b""), "vocabulary": ("vocab.txt", b"")},
    "lfs-pointer": {
        "model": ("tokenizer.model.v7m1", LFS_POINTER),
        "ranks": ("a.tiktoken", LFS_POINTER),
        "merges": ("merges.txt", LFS_POINTER),
    },
    "html-page": {
        "config": (CONFIG, PAGE),
        "vocabulary": ("vocab.txt", PAGE),
        "merges": ("merges.txt", b"<html><head></head></html>"),
    },
    "zero-filled": {"model": ("source.spm", bytes(64))},
    "error-text": {
        "config": ("adapter_config.json", b"Entry not found"),
        "model": ("spiece.model", b"Error 404"),
        "vocabulary": ("vocab.txt", b"Entry not found"),
    },
    "tokenizer-vocabulary": {
        "cut_ranks": ("tiktoken.model", b"IQ== 0\nIg=="),
        "more_than_a_rank": ("tiktoken.model", b"IQ== 0\nIg== 1 2"),
        "renamed": ("mine.model", PLAIN + piece("a")),
    },
    "chat-template": {
        "tags": ("additional_chat_templates/a.jinja", b"<s><title>{{ a }}"),
        "web_page": ("report.jinja", PAGE),
    },
    "remote-code": {
        "python": ("a.pyw", b"1"),
        "library": ("a.DLL", b"1"),
        "versioned": ("liba.so.1.2", b"1"),
        "script": ("a.ps1", b"1"),
        "elf": ("helper", b"\x7fELF\2\1\1"),
        "mach_o": ("helper", b"\xcf\xfa\xed\xfe\7"),
        "pe": ("helper", PE + b"PE\0\0"),
        "shebang": ("vocab.txt", b"#! /bin/sh\n"),
        "unnamed_script": ("install", b"#!/usr/bin/env bash\n"),
        "trust": ("sentence_bert_config.json", b'{"model_args": {"trust_remote_code": true}}'),
        "modular": ("modular_model_index.json", b'{"a": [{"type_hint": ["mine.code", "A"]}]}'),
    },
}

if __name__ == "__main__":
    write_seeds(
        "sentencepiece",
        {
            f"raw.{expected}.{about}.model": data
            for expected, seeds in MODELS.items()
            for about, data in seeds.items()
        },
    )
    write_seeds(
        "companion",
        {
            f"raw.{expected}.{about}.named": name.encode() + b"\n" + data
            for expected, files in FILES.items()
            for about, (name, data) in files.items()
        },
    )
