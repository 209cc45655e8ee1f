"""The Python package with torch, which Bazel's environment lacks. See docs/development.md."""

import pytest
import tensorgate._staging
import torch


class LateStream:
    """A CUDA stream on the CPU, which makes each asynchronous copy as late as it may."""

    def __init__(self):
        self.copies = []
        self.done = 0
        self.pinned_bytes = 0

    def record_event(self):
        count = len(self.copies)
        return type("Event", (), {"synchronize": lambda _: self.run_to(count)})()

    def synchronize(self):
        self.run_to(len(self.copies))

    def run_to(self, count):
        for target, source in self.copies[self.done : count]:
            target.copy_(source)
        self.done = max(self.done, count)


@pytest.fixture
def late_stream(monkeypatch):
    """Sends tensors for the CPU through the pipeline that serves a GPU, with 1 MiB buffers."""
    stream, empty, copy = LateStream(), torch.empty, torch.Tensor.copy_

    def pinned_empty(*shape, pin_memory=False, **options):
        tensor = empty(*shape, **options)
        stream.pinned_bytes += tensor.nbytes if pin_memory else 0
        return tensor

    def late_copy(target, source, non_blocking=False):
        if not non_blocking:
            return copy(target, source)
        stream.copies.append((target, source))
        return target

    monkeypatch.setattr(tensorgate._staging, "serves", lambda device: True)
    monkeypatch.setattr(tensorgate._staging, "_BUFFER_BYTES", 1 << 20)
    monkeypatch.setattr(torch.cuda, "current_stream", lambda device: stream)
    monkeypatch.setattr(torch, "empty", pinned_empty)
    monkeypatch.setattr(torch.Tensor, "copy_", late_copy)
    yield stream
    assert stream.done == len(stream.copies)


@pytest.fixture(params=["cpu", "staged", "cuda"])
def device(request):
    if request.param == "staged":
        request.getfixturevalue("late_stream")
        return "cpu"
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    return request.param
