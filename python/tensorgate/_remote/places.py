"""Tells paths, URLs and file objects apart, and finds the transport for each."""

from __future__ import annotations

import importlib
import re
from typing import Any

from tensorgate import _native
from tensorgate._errors import UsageError
from tensorgate._options import encode_path
from tensorgate._remote.file_object import FileObject, name_of
from tensorgate._remote.transport import Patience, Transport

NEEDS_EXTRA = "needs `pip install 'tensorgate[remote]'`"
# The module and the class. Each imports a large library, so only when it is needed.
_TRANSPORTS = {
    "hf": ("hub", "Hub"),
    "https": ("web", "Web"),
    "http": ("web", "Web"),
    "s3": ("buckets", "Bucket"),
    "gs": ("buckets", "Bucket"),
}


def is_url(source: object) -> bool:
    if not isinstance(source, str):
        return False
    scheme, separator, _ = source.partition("://")
    return bool(separator) and scheme.lower() in _TRANSPORTS


def public_name(url: str) -> str:
    """Without a password or a query, which would put a secret into reports."""
    if not url.lower().startswith("http"):
        return url
    return re.sub(r"(?<=://)[^/]*@", "", re.split("[?#]", url)[0], count=1)


def transport_for(url: str, patience: Patience) -> Transport:
    module, name = _TRANSPORTS[url.partition(":")[0].lower()]
    try:
        kind = getattr(importlib.import_module(f"{__package__}.{module}"), name)
        transport: Transport = kind(url, patience)
    except ImportError as error:
        raise UsageError(f"{_native.escape(public_name(url))}: a URL {NEEDS_EXTRA}") from error
    except ValueError as error:
        raise UsageError(f"{_native.escape(public_name(url))}: is not a valid URL") from error
    return transport


def place_of(source: Any, patience: Patience | None = None) -> bytes | _native.Remote:
    """What the native module takes for a model or a folder."""
    if isinstance(source, _native.Remote):
        return source
    if is_url(source):
        transport = transport_for(source, patience or Patience())
        return _native.remote(public_name(source), transport.answer, False)
    if hasattr(source, "read"):
        return _native.remote(name_of(source), FileObject(source).answer, False)
    return encode_path(source)
