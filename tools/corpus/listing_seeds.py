"""Seeds for the listings of remote folders: bundles whose names may be anything."""

from seeds import CORPUS, bundle, write_seeds

MODEL = (CORPUS / "safetensors/ok.small.safetensors").read_bytes()

NAMES = {
    "nested": ["a/b/c.safetensors", "a/b.txt", "a.b/c", "a0"],
    "parent": ["../m.safetensors", "a/../../b", "a\\..\\b"],
    "absolute": ["/etc/m.safetensors", "C:/m", "\\\\host\\m"],
    "empty_step": ["a//b", "a/./b", "a/", "."],
    "nul": ["a\0b"],
    "long": ["a/" * 1100 + "b"],
    "file_and_folder": ["a", "a/b.safetensors"],
}

if __name__ == "__main__":
    write_seeds(
        "listing",
        {
            f"raw.{about}.bundle": bundle(MODEL, dict.fromkeys(names, MODEL))
            for about, names in NAMES.items()
        },
    )
