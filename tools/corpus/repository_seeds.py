"""Writes corpus/repository, whose first files are pytorch_model.bin. Needs PyTorch."""

import json
import struct

import torch
from seeds import bundle, write_seeds
from torch_seeds import GETCWD, legacy, save


def as_json(**members: object) -> bytes:
    return json.dumps(members).encode()


def main() -> None:
    shared = torch.ones(4)
    tied = {"lm_head.weight": shared, "transformer.wte.weight": shared, "b": torch.zeros(8)}
    config = {"config.json": as_json(model_type="gpt2", tie_word_embeddings=True)}
    header = as_json(w={"dtype": "U8", "shape": [1], "data_offsets": [0, 1]})
    safe = struct.pack("<Q", len(header)) + header + b"w"
    shards = {"1.bin": legacy({"a": shared}), "2.safetensors": safe}
    siblings = {
        "tied": config,
        "companions": config | {"code.py": b"pass", "vocab.txt": b"a\n", "optimizer.pt": GETCWD},
        "both": {"model.safetensors": safe, "link.pt": b"->pytorch_model.bin", "folder": b"/"},
        "shards": shards
        | {
            "adapter_model.bin.index.json": as_json(
                weight_map={"a": "1.bin", "w": "2.safetensors"}
            ),
            "model.safetensors.index.json": as_json(weight_map={"w": "2.safetensors"}),
        },
    }
    seeds = {
        f"raw.{about}.bundle": bundle(legacy(tied), files) for about, files in siblings.items()
    }
    write_seeds("repository", seeds | {"raw.zip.bundle": bundle(save(tied), config)})


if __name__ == "__main__":
    main()
