"""Bounded caches of results, keyed by the full content of their inputs."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from wsdg.data.dataset import Dataset
from wsdg.memo import Memo


def new_cache(max_bytes: int) -> Memo[Any]:
    """A cache of the most recently used results, of about this size."""
    return Memo(max_bytes, _size)


def fingerprint(work: "partial[Any]") -> tuple[str, list[Dataset]]:
    """Hash a function and everything that it is given; also return the data sets among that.

    Streamlit's own caches hash only a sample of a large array, and so can return another array's result.
    """
    digest, datasets = hashlib.sha256(), []
    for part in _parts(work):
        if isinstance(part, Dataset):
            datasets.append(part)
        digest.update(_identity(part) + b"\0")
    return digest.hexdigest(), datasets


def _parts(value: Any) -> Iterator[Any]:
    """Flatten nested containers, dataclasses and estimators, marking where each begins."""
    children: Any
    if isinstance(value, partial):
        children = [value.func, value.args, value.keywords]
    elif isinstance(value, Mapping):
        children = sorted(value.items(), key=lambda item: repr(item[0]))
    elif isinstance(value, list | tuple):
        children = value
    elif isinstance(value, BaseEstimator):
        children = [type(value), vars(value)]
    elif is_dataclass(value) and not isinstance(value, Dataset | type):
        children = [type(value), *(getattr(value, field.name) for field in fields(value))]
    else:
        yield value
        return
    yield f"[{len(children)}"
    for child in children:
        yield from _parts(child)


def _identity(part: Any) -> bytes:
    if isinstance(part, Dataset):
        return part.digest.encode()
    if isinstance(part, np.ndarray):
        content = ascii(part.tolist()).encode() if part.dtype.kind in "OT" else part.tobytes()
        return f"{part.shape}{part.dtype}".encode() + content
    if isinstance(part, np.generic):
        return _identity(part.item())
    if part is None or isinstance(part, str | int | float | range):
        return ascii(part).encode()
    if isinstance(part, FunctionType | type) and "<" not in part.__qualname__:
        return f"{part.__module__}.{part.__qualname__}".encode()
    raise TypeError(f"{part!r:.80} cannot key a cache. Use a module's own function and pass it plain values.")


def _size(value: Any) -> int:
    """A rough count of the bytes that a result keeps alive."""
    size = 100_000  # also for what this cannot see into, so that the number of entries is bounded
    for part in _parts(value):
        if isinstance(part, Dataset):
            size += part.features.nbytes + (0 if part.kernel is None else part.kernel.nbytes)
        else:
            size += part.nbytes if isinstance(part, np.ndarray) else 50
    return size
