"""A tensorgate that reads no model, and says `ok` of everything.

A `claims.json` beside the model's folder can give it other things to say.
"""

import json
import os
import struct
import sys
from pathlib import Path


def claims_for(path):
    file = (path if path.is_dir() else path.parent).parent / "claims.json"
    return json.loads(file.read_text()) if file.exists() else {}


def entry(path):
    claims = claims_for(path)
    if claims.get("crash"):
        os.kill(os.getpid(), 9)
    warning = {"rule": "unnamed-array", "message": "holds a model of its own"}
    unlisted = [warning | {"member": member} for member in claims.get("unlisted", [])]
    return {
        "path": str(path / claims.get("listed", "") if path.is_dir() else path),
        "format": claims.get("format", "pickle"),
        "verdict": claims.get("verdict", "ok"),
        "findings": [{"rule": rule} for rule in claims.get("rules", [])] + unlisted,
        "parts": claims.get("parts", []),
    }


command, *operands = (word for word in sys.argv[1:] if not word.startswith("--"))
tensors = claims_for(Path(operands[0])).get("tensors", {})
if command == "check":
    print(json.dumps({"files": [entry(Path(path)) for path in operands]}))
elif command == "inspect":
    listed = [{"name": name, "dtype": "F32", "shape": [len(v)]} for name, v in tensors.items()]
    print(json.dumps({"tensors": listed}))
elif command == "extract":
    values = tensors[operands[1]]
    sys.stdout.buffer.write(struct.pack(f"<{len(values)}f", *values))
else:
    sys.exit(2)
