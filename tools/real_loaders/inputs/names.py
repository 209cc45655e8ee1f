"""The names that models are published under."""

TORCH = ("model.pt", "pytorch_model.bin", "model.ckpt", "model.pth", "adapter_model.bin")
PICKLE = ("model.pkl", "model.joblib", "model.sav", "model.pickle", "pytorch_model.bin")
COMPRESSED = ("model.joblib", "model.joblib.z", "model.pkl.lzma", "model.pkl.gz", "model.sav")
BY_FORMAT = {
    "pickle": PICKLE,
    "legacy": TORCH,
    "zip": TORCH,
    "tar": (*TORCH, "model.pth.tar"),
    "joblib": COMPRESSED,
    "npy": ("model.npy",),
    "npz": ("model.npz",),
    "safetensors": ("model.safetensors",),
    "onnx": ("model.onnx",),
    "gguf": ("model.gguf",),
    "text": ("labels.txt", "vocab.txt", "README.md", "config.json", "modeling.py", "paths.pth"),
    "sidecar": ("._model.pt", "._model.safetensors", "._pytorch_model.bin"),
}
ALL = (
    *dict.fromkeys(name for names in BY_FORMAT.values() for name in names),
    *("model", "weights.bin", "model.onnx_data", "MODEL.PT", "MODEL.NPZ", "model.pkl.bz2"),
    *(
        "model.pkl.xz",
        "model.joblib.lz4",
        ".cache/huggingface/download/model.pkl",
        ".git/objects/ab/model.pt",
        "sub/model.ckpt",
    ),
    *("model.npz", "model.npy", "model.onnx", "model.safetensors"),
)
