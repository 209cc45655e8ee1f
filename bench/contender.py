"""One Python contender of a race, with the arguments and the protocol of contender.cc.

Each job imports what it needs and returns the work to time, so imports are never counted.
"""

import ctypes
import functools
import shutil
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

Work = Callable[[], object]


def safe_open(path: str, _output: str, _threads: int) -> Work:
    import numpy  # noqa: F401
    import safetensors

    return lambda: safetensors.safe_open(path, "np")


def safetensors_load(path: str, _output: str, _threads: int) -> Work:
    import safetensors.numpy

    return lambda: safetensors.numpy.load_file(path)


def fastsafetensors_load(path: str, _output: str, threads: int) -> Work:
    import fastsafetensors
    import torch

    torch.set_num_threads(threads)

    def work() -> object:
        loader = fastsafetensors.SafeTensorsFileLoader(None, "cpu", nogds=True, max_threads=threads)
        loader.add_filenames({0: [path]})
        buffer = loader.copy_files_to_device()
        count = sum(buffer.get_tensor(name).numel() for name in loader.get_keys())
        buffer.close()
        loader.close()
        return count

    return work


def ztensor_open(path: str, _output: str, _threads: int) -> Work:
    import ztensor

    return lambda: ztensor.open(path)


def ztensor_load(path: str, _output: str, _threads: int) -> Work:
    import ztensor.numpy

    return lambda: ztensor.numpy.load_file(path, copy=True)


def modelvet_verify(path: str, _output: str, _threads: int) -> Work:
    import modelvet

    def work() -> None:
        report = modelvet.verify_path(path)
        if not report.accepted:
            raise SystemExit(f"refuses the file: {report.violation_name}")

    return work


def picklescan_scan(path: str, _output: str, _threads: int) -> Work:
    from picklescan.scanner import scan_file_path

    return lambda: scan_file_path(path)


def testzip(path: str, _output: str, _threads: int) -> Work:
    return lambda: zipfile.ZipFile(path).testzip()


def torch_open(path: str, _output: str, _threads: int) -> Work:
    import torch

    return lambda: torch.load(path, mmap=True, weights_only=True)


def torch_load(path: str, _output: str, _threads: int) -> Work:
    import torch

    return lambda: torch.load(path, weights_only=True)


def torch_convert(path: str, output: str, _threads: int) -> Work:
    import torch
    from safetensors.torch import save_file

    return lambda: save_file(torch.load(path, weights_only=True), output)


def unpack_and_convert(path: str, output: str, threads: int) -> Work:
    folder = Path(output).parent
    convert = torch_convert(str(folder / "gpt2.pt"), output, threads)

    def work() -> object:
        shutil.unpack_archive(path, folder, filter="data")
        return convert()

    return work


def torch_gather(path: str, _output: str, threads: int) -> Work:
    import torch

    torch.set_num_threads(threads)
    view = torch.load(path, weights_only=True)
    ready = view.contiguous()
    return lambda: ready.copy_(view)


def onnx_load(path: str, _output: str, _threads: int) -> Work:
    import onnx

    return lambda: onnx.load(path)


def onnx_ir_save(path: str, output: str, _threads: int) -> Work:
    import onnx_ir
    import safetensors  # noqa: F401

    return lambda: onnx_ir.save_safetensors(onnx_ir.load(path), output)


def direct_read(path: str, _output: str, _threads: int) -> Work:
    command = ["dd", f"if={path}", "of=/dev/null", "bs=16M", "iflag=direct", "status=none"]
    return lambda: subprocess.run(command, check=True)


def touched(tensors: dict[str, Any]) -> object:
    """Reads a byte of every page, which is when a mapping is paid for."""
    for tensor in tensors.values():
        tensor.numpy().reshape(-1).view("u1")[::4096].max()
    return tensors


def safetensors_load_file(path: str, _output: str, _threads: int) -> Work:
    from safetensors.torch import load_file

    return lambda: load_file(path)


def safetensors_touch(path: str, _output: str, _threads: int) -> Work:
    from safetensors.torch import load_file

    return lambda: touched(load_file(path))


def our_load_file(path: str, _output: str, threads: int) -> Work:
    import torch  # noqa: F401
    from tensorgate.torch import load_file

    return lambda: load_file(path, threads=threads)


def our_touch(path: str, _output: str, threads: int, mmap: bool = False) -> Work:
    import torch  # noqa: F401
    from tensorgate.torch import load_file

    return lambda: touched(load_file(path, threads=threads, mmap=mmap))


our_mapped_touch = functools.partial(our_touch, mmap=True)


def gpt2_module() -> Any:
    """Has the parameters of gpt2.pt, in memory that has been written to."""
    import torch
    from workloads import gpt2

    root = torch.nn.Module()
    for name, tensor in gpt2().items():
        module = root
        *steps, last = name.split(".")
        for step in steps:
            module = module._modules.setdefault(step, torch.nn.Module())
        module.register_parameter(last, torch.nn.Parameter(tensor))
    return root


def torch_load_into(path: str, _output: str, _threads: int) -> Work:
    import torch

    module = gpt2_module()
    return lambda: module.load_state_dict(torch.load(path, weights_only=True, mmap=True))


def our_load_into(path: str, _output: str, threads: int) -> Work:
    from tensorgate.torch import load_into

    module = gpt2_module()
    return lambda: load_into(module, path, threads=threads)


def our_torch_load(path: str, _output: str, threads: int) -> Work:
    import tensorgate.torch
    import torch  # noqa: F401

    return lambda: tensorgate.torch.load(path, threads=threads)


def guarded_load(path: str, output: str, threads: int) -> Work:
    import tensorgate

    work = torch_load(path, output, threads)
    tensorgate.guard()
    return work


def copied_load(path: str, _output: str, _threads: int) -> Work:
    """With such a `map_location`, the guard hands a checked copy to torch's own loader."""
    import tensorgate
    import torch

    tensorgate.guard()
    return lambda: torch.load(path, weights_only=True, map_location={"cpu": "cpu"})


def our_lazy_open(path: str, _output: str, _threads: int) -> Work:
    import tensorgate

    return lambda: tensorgate.open(path)


def our_open(path: str, _output: str, _threads: int) -> Work:
    import tensorgate

    return lambda: {name: tensor.shape for name, tensor in tensorgate.open(path).items()}


def our_numpy_load(path: str, _output: str, threads: int) -> Work:
    import numpy  # noqa: F401
    import tensorgate.numpy

    return lambda: tensorgate.numpy.load_file(path, threads=threads)


def our_inspect(path: str, _output: str, _threads: int) -> Work:
    """The whole command, with its start and its table."""
    command = [str(Path(__file__).parent.parent / "bazel-bin/cli/tensorgate"), "inspect", path]
    return lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


def time_on_request(work: Work) -> None:
    print("ready", flush=True)
    for _ in sys.stdin:
        start = time.perf_counter()
        result = work()
        seconds = time.perf_counter() - start
        del result
        # The next run must not find its memory ready, as a real one would not.
        ctypes.CDLL(None).malloc_trim(0)
        print(seconds, flush=True)


def main(job: str, path: str, output: str, threads: str = "1") -> None:
    time_on_request(globals()[job](path, output, int(threads)))


if __name__ == "__main__":
    main(*sys.argv[1:])
