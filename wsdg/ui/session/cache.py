"""Bounded caches of results, keyed by the full content of their inputs."""

from functools import partial
from typing import Any

import numpy as np

from wsdg.data.dataset import Dataset
from wsdg.store.fingerprint import fingerprint, parts
from wsdg.support.memo import Memo


def new_cache(max_bytes: int = 200_000_000) -> Memo[Any]:
    """A cache of the most recently used results, of about this size."""
    return Memo(max_bytes, _size)


def cache_key(work: "partial[Any]") -> tuple[str, str]:
    """The function's module, as two may have a function of one name, and the fingerprint of the call.

    Streamlit's own caches hash only a sample of a large array, and so can return another array's result.
    """
    return work.func.__module__, fingerprint(work)


def datasets_in(work: "partial[Any]") -> list[Dataset]:
    """The data sets among all that a function is given."""
    return [part for part in parts(work) if isinstance(part, Dataset)]


def _size(value: Any) -> int:
    """A rough count of the bytes that a result keeps alive."""
    size = 100_000  # also for what this cannot see into, so that the number of entries is bounded
    for part in parts(value):
        if isinstance(part, Dataset):
            size += part.features.nbytes + (0 if part.kernel is None else part.kernel.nbytes)
        else:
            size += part.nbytes if isinstance(part, np.ndarray) else 50
    return size
