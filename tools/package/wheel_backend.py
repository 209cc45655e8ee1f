"""The build backend (PEP 517) behind `pip install .`, for the Python that runs it."""

import base64
import hashlib
import io
import os
import platform
import sys
import sysconfig
import tarfile
import tempfile
import time
import zipfile
from pathlib import Path

import licenses
import project
from bundle import Bundle
from checkout import ROOT, TIMESTAMP, files_in, install, optimized_build, output_of

_FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))
# One module, built against the environment's headers, then serves every later version too.
_STABLE_ABI = sys.version_info >= (3, 12) and not _FREE_THREADED
_MACHINE = platform.machine()


def _tag() -> str:
    python = "cp312" if _STABLE_ABI else f"cp{sys.version_info.major}{sys.version_info.minor}"
    return f"{python}-{'abi3' if _STABLE_ABI else python + sys.abiflags}-linux_{_MACHINE}"


def _header_folders() -> str:
    include = Path(sysconfig.get_path("include"))
    if not (include / "Python.h").exists():
        raise SystemExit(
            f"tensorgate: this Python has no headers in {include}. Install them (python3-dev on "
            "Debian and Ubuntu), or use Python 3.12 or later, which needs none."
        )
    multiarch = include.parent / (sysconfig.get_config_var("MULTIARCH") or "") / include.name
    folders = [multiarch, Path(sysconfig.get_path("platinclude")), include]
    return os.pathsep.join(dict.fromkeys(str(folder) for folder in folders if folder.is_dir()))


def _stage(folder: Path) -> None:
    if sys.platform != "linux" or sys.implementation.name != "cpython":
        raise SystemExit("tensorgate: the package is for CPython on Linux")
    package = folder / "tensorgate"
    for source in (ROOT / "python/tensorgate").rglob("*"):
        if source.suffix in (".py", ".pyi", ".typed"):
            install(source, folder / source.relative_to(ROOT / "python"))
    headers = "" if _STABLE_ABI else _header_folders()
    suffix = ".abi3.so" if _STABLE_ABI else sysconfig.get_config_var("EXT_SUFFIX")
    bundle = Bundle(package / "lib")
    flag = f"--repo_env=TENSORGATE_PYTHON_HEADERS={headers}"
    with optimized_build(flag, "//python", "//cli:tensorgate") as built:
        bundle.add_binary(built / "python/tensorgate/_native.so", package / f"_native{suffix}")
        bundle.add_binary(built / "cli/tensorgate", package / "bin/tensorgate")
    info = folder / prepare_metadata_for_build_wheel(str(folder))
    licenses.collect(info / "licenses", bundle.names, compiled_in=["cli11", "nanobind"])


def _pack(folder: Path, wheel: Path) -> None:
    record_name = f"{project.release()}.dist-info/RECORD"
    record = ""
    with zipfile.ZipFile(wheel, "w") as archive:

        def add(name: str, data: bytes, executable: bool = False) -> None:
            entry = zipfile.ZipInfo(name, time.gmtime(TIMESTAMP)[:6])
            entry.external_attr = (0o100755 if executable else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)

        for path in files_in(folder):
            name, data = str(path.relative_to(folder)), path.read_bytes()
            add(name, data, executable=bool(path.stat().st_mode & 0o100))
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=")
            record += f"{name},sha256={digest.decode()},{len(data)}\n"
        add(record_name, f"{record}{record_name},,\n".encode())


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: object = None
) -> str:
    info = Path(metadata_directory, f"{project.release()}.dist-info")
    info.mkdir(parents=True, exist_ok=True)
    for name, text in {
        "METADATA": project.metadata(),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: tensorgate\nRoot-Is-Purelib: false\n"
        f"Tag: {_tag()}\n",
        "entry_points.txt": project.entry_points(),
    }.items():
        (info / name).write_text(text, encoding="utf-8")
    return info.name


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    wheel = Path(wheel_directory, f"{project.release()}-{_tag()}.whl")
    with tempfile.TemporaryDirectory() as folder:
        _stage(Path(folder))
        _pack(Path(folder), wheel)
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """The files that git tracks."""
    sdist = Path(sdist_directory, f"{project.release()}.tar.gz")
    with tarfile.open(sdist, "w:gz") as archive:
        for name in output_of("git", "-C", ROOT, "ls-files", "-z").split("\0")[:-1]:
            archive.add(ROOT / name, f"{project.release()}/{name}", recursive=False)
        metadata = project.metadata().encode()
        entry = tarfile.TarInfo(f"{project.release()}/PKG-INFO")
        entry.size, entry.mtime = len(metadata), TIMESTAMP
        archive.addfile(entry, io.BytesIO(metadata))
    return sdist.name
