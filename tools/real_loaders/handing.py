"""Says which loaders a user would hand a file to, going by its name."""

import re

# These have no extension of their own, so they get every file that has a verdict.
UNPICKLERS = (
    "pickle.load",
    "pickle.load(python)",
    "torch.load",
    "torch.load(mmap)",
    "torch.load(weights_only)",
    "torch.load(weights_only,mmap)",
    "joblib.load",
)
BY_EXTENSION = {
    "np.load": (".npy", ".npz"),
    "safetensors": (".safetensors",),
    "onnx": (".onnx",),
    "onnxruntime": (".onnx", ".ort"),
    "ggml": (".gguf",),
}
LOADERS = (*UNPICKLERS, *BY_EXTENSION)

# Any other `.bin` is as likely to be an ONNX model's raw numbers, which nobody unpickles.
PICKLE_NAME = re.compile(
    r"(.*pytorch_model.*|adapter_model|training_args|optimizer|scheduler)\.bin"
    r"|.*\.(pt|pth|ckpt|pkl|pickle|joblib|sav)(\.(z|gz|bz2|xz|lzma|lz4|tar))?",
    re.IGNORECASE | re.DOTALL,
)


def loaders_for(name: str, has_verdict: bool) -> list[str]:
    named = [loader for loader, ends in BY_EXTENSION.items() if name.lower().endswith(ends)]
    return [*UNPICKLERS, *named] if has_verdict or PICKLE_NAME.fullmatch(name) else named


def is_named_like_a_model(name: str) -> bool:
    return bool(loaders_for(name, has_verdict=False)) or name.lower().endswith(".bin")
