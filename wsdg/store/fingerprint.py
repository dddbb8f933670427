"""A hash of a result's inputs, by which it is known to be current, also after the code has changed."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, Field, fields, is_dataclass
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from wsdg.data.dataset import Dataset
from wsdg.store.table import stored_name


def fingerprint(inputs: Any) -> str:
    """Hash every value in ``inputs``.

    No module's name is in it, a stored class counts by its stored name, and a field at its default is left
    out. So moving code, or giving a setting a new field, makes no saved result stale.
    """
    digest = hashlib.sha256()
    for part in parts(inputs):
        digest.update(_identity(part) + b"\0")
    return digest.hexdigest()


def parts(value: Any) -> Iterator[Any]:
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
        given = [(field, getattr(value, field.name)) for field in fields(value)]
        children = [type(value), {field.name: item for field, item in given if not _is_default(field, item)}]
    else:
        yield value
        return
    yield f"[{len(children)}"
    for child in children:
        yield from parts(child)


def _is_default(field: "Field[Any]", value: Any) -> bool:
    default = field.default if field.default_factory is MISSING else field.default_factory()
    return type(value) is type(default) and not isinstance(value, np.ndarray) and value == default


def _identity(part: Any) -> bytes:
    if isinstance(part, Dataset):
        return part.digest.encode()
    if isinstance(part, np.ndarray):
        content = ascii(part.tolist()).encode() if part.dtype.kind in "OT" else part.tobytes()
        return f"{part.shape}{part.dtype}".encode() + content
    if isinstance(part, np.generic):
        return _identity(part.item())
    if isinstance(part, float) and part.is_integer():
        return _identity(int(part))
    if part is None or isinstance(part, str | int | float | range):
        return ascii(part).encode()
    if isinstance(part, FunctionType | type) and "<" not in part.__qualname__:
        return (stored_name(part) or part.__qualname__).encode()
    raise TypeError(f"{part!r:.80} cannot key a cache. Use a module's own function and pass it plain values.")
