"""Writes corpus/checksums, corpus/config and corpus/unread."""

import hashlib

from seeds import write_seeds

DIGEST = hashlib.sha256(b"").hexdigest()

CHECKSUMS = {
    "plain": f"{DIGEST}  model.safetensors\n{DIGEST} *sub/a b.bin\n".encode(),
    "notepad": f"\ufeff# mine\r\n\r\n{DIGEST.upper()}\tsub\\a.bin \r\n".encode(),
    "utf16_little": f"\ufeff{DIGEST}  \U0001f917.bin\r\n".encode("utf-16-le"),
    "utf16_big": f"\ufeff{DIGEST}  a.bin".encode("utf-16-be"),
    "tagged": f"SHA256 (a (1).bin) = {DIGEST}\nSHA2-256(b)= {DIGEST}\n".encode(),
    "escaped": f"\\{DIGEST}  a\\nb\\\\c\n".encode(),
    "zero_ended": f"{DIGEST}  a\0{DIGEST}  b\0".encode(),
    "short_digest": f"{DIGEST[:32]}  a\n".encode(),
}

CONFIGS = {
    "plain": b'{"model_type": "x", "auto_map": {"AutoModel": "modeling.Model"}}',
    "nested": b'{"a": [1, null, {"auto\\u005Fmap"\n: []}]}',
    "only_values": b'{"a\\\\": "auto_map", "b": "\\"auto_map\\": 1"}',
    "templates": b'{"chat_template": [{"name": "a", "template": "{{ \\ud83e\\udd17\\n }}"}]}',
    "paths": b'{"fast_tokenizer_files": ["../a"], "base_model_name_or_path": "a/b"}',
    "tokenizer": b'{"model": {"vocab": {"vocab": 0}, "vocab" : "a.txt"}}',
    "arguments": b'{"init_inputs": ["a"], "a": {"mecab_option": "-d a", "voc\\u0061b": "a"}}',
    "modules": b'[{"path": "", "type": "a.B"}]',
    "python_numbers": b'{"limit": [0, Infinity], "auto_map": {}}',
}

UNREAD = {
    "flat.pte": b"\x1c\0\0\0ET12" + bytes(8),
    "ggjt.bin": b"tjgg\x03\0\0\0",
    "archive.7z": b"7z\xbc\xaf\x27\x1c\0\x04",
}

if __name__ == "__main__":
    write_seeds("checksums", {f"raw.{name}.txt": data for name, data in CHECKSUMS.items()})
    write_seeds("config", {f"raw.{name}.json": data for name, data in CONFIGS.items()})
    write_seeds("unread", {f"unsupported-format.{name}": data for name, data in UNREAD.items()})
