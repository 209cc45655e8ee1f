"""One contender of `first_load.py --gpu`: `gpu_contender.py JOB PATH OUTPUT DEVICE`.

Each ends with every tensor on the device. Imports and the device's start are not timed, and
allocating memory is, except in the bare copy.
"""

import sys
from pathlib import Path

import torch
from contender import Work, time_on_request


def bare_copy(path: str, device: str) -> Work:
    size = Path(path).stat().st_size
    source = torch.ones(size, dtype=torch.uint8, pin_memory=device != "cpu")
    target = torch.empty(size, dtype=torch.uint8, device=device)
    return lambda: target.copy_(source, non_blocking=True)


def safetensors(path: str, device: str) -> Work:
    from safetensors.torch import load_file

    return lambda: load_file(path, device)


def fastsafetensors(path: str, device: str) -> Work:
    from fastsafetensors import SafeTensorsFileLoader

    def work() -> object:
        loader = SafeTensorsFileLoader(None, device, nogds=True)
        loader.add_filenames({0: [path]})
        buffer = loader.copy_files_to_device()
        return loader, buffer, [buffer.get_tensor(name) for name in loader.get_keys()]

    return work


def instanttensor(path: str, device: str) -> Work:
    from instanttensor import safe_open

    def work() -> object:
        with safe_open(path, framework="pt", device=device) as file:
            return dict(file.tensors())

    return work


def runai(path: str, device: str) -> Work:
    from runai_model_streamer import SafetensorsStreamer

    def work() -> object:
        with SafetensorsStreamer() as streamer:
            streamer.stream_file(path)
            return {name: tensor.to(device) for name, tensor in streamer.get_tensors()}

    return work


def torch_load(path: str, device: str) -> Work:
    return lambda: torch.load(path, device, weights_only=True)


def ours(path: str, device: str) -> Work:
    from tensorgate.torch import load

    return lambda: load(path, device)


def main(job: str, path: str, _output: str, device: str) -> None:
    torch.ones(1, device=device).item()
    load = globals()[job](path, device)

    def work() -> object:
        result = load()
        if device != "cpu":
            torch.cuda.synchronize(device)
        return result

    time_on_request(work)


if __name__ == "__main__":
    main(*sys.argv[1:])
