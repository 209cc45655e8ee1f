"""Guards the two routes to code in torch that raise no audit event."""

import re
from pathlib import Path
from typing import Any

import torch
from torch import _weights_only_unpickler as weights_only

from real_loaders import records
from real_loaders.worker.guard import Guard


class TorchGuard(Guard):
    renamed_modules = weights_only.IMPORT_MAPPING

    def __init__(self, scratch: Path) -> None:
        super().__init__(scratch)
        self.read_global = weights_only._read_global_instruction
        weights_only._read_global_instruction = self.read_weights_only_global
        self.load_script = torch.jit.load
        torch.jit.load = self.load_declarations

    def load_declarations(self, file: Any, *arguments: Any, **options: Any) -> Any:
        """TorchScript is loaded only if its code, as torch's own reader finds it, has no method."""
        reader = torch._C.PyTorchFileReader(file)
        for name in reader.get_all_records():
            # torch looks members up without regard to case.
            if name.lower().endswith(".py") or name.lower() == "model.json":
                code = re.sub(rb'"[\w|.-]*"', b"", reader.get_record(name))
                if re.search(rb"\bdef\b", code) or name.lower() == "model.json":
                    self.stop(records.TORCHSCRIPT, f"calls torch.jit.load on the code in {name}")
        if not isinstance(file, str):
            file.seek(0)
        return self.load_script(file, *arguments, **options)

    def read_weights_only_global(self, readline: Any) -> tuple[str, str]:
        """This unpickler raises no event. It takes names from a list, and refuses the rest."""
        module, name = self.read_global(readline)
        if f"{module}.{name}" in weights_only._get_allowed_globals():
            self.check_import(module, name)
        return module, name
