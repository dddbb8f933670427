"""Checks of parameters and training data, with messages that name the cause and the remedy."""

import math
from collections.abc import Collection
from contextlib import suppress
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from wsdg.support.arrays import Array, encode
from wsdg.support.errors import DataError, SettingsError


def check_number(name: str, value: Any, *, allow_zero: bool = False, at_most: float = math.inf) -> None:
    """Require a finite number above zero (or at zero) and no greater than ``at_most``."""
    if isinstance(value, Real) and math.isfinite(value):
        number = float(value)
        if 0 < number <= at_most or (allow_zero and number == 0):
            return
    span = f"{'[' if allow_zero else '('}0, {'∞)' if math.isinf(at_most) else f'{at_most:g}]'}"
    raise SettingsError(f"{name} must be a number in {span}, not {value!r}.")


def check_count(name: str, value: Any) -> None:
    """Require a positive whole number."""
    if not isinstance(value, Integral) or int(value) < 1:
        raise SettingsError(f"{name} must be a whole number of at least 1, not {value!r}.")


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    """Require one of the named choices."""
    if not isinstance(value, str) or value not in choices:
        raise SettingsError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


def check_length(name: str, length: int, n_samples: int) -> None:
    """Require one entry for each training sample."""
    if length != n_samples:
        raise DataError(f"{name} has {length} entries for {n_samples} samples. Give one for each row of X.")


def check_finite(X: Array, name: str = "The features") -> None:
    """Refuse NaN and infinity, naming the first row that has one."""
    bad = np.flatnonzero(~np.isfinite(X).all(axis=1))
    if len(bad):
        raise DataError(
            f"{name} hold NaN or infinity in {len(bad)} of {len(X)} rows (the first is row {bad[0]}). "
            "Remove those rows or fill in their values."
        )


def check_labels(y: Any, n_samples: int) -> tuple[Array, Array]:
    """Return the classes and each sample's class index. Any hashable labels will do."""
    from sklearn.utils import column_or_1d  # slow to import, and the readers use this module too
    from sklearn.utils.multiclass import check_classification_targets

    if y is None:
        raise DataError("Training requires y to be passed, but the target y is None. Give a label a row.")
    if isinstance(y, list | tuple) and (len(set(map(type, y))) > 1 or (y and isinstance(y[0], tuple))):
        y = np.fromiter(y, dtype=object, count=len(y))  # NumPy would turn these into strings or columns
    y = column_or_1d(y, warn=True)
    check_length("y", len(y), n_samples)
    if len(gaps := _missing_labels(y)):
        raise DataError(
            f"The labels of {len(gaps)} of {len(y)} rows are missing (None, NaN or empty; the first is row "
            f"{gaps[0]}). Remove those rows or label them."
        )
    if y.dtype.kind == "f":
        check_finite(y[:, None], "The labels")
        check_classification_targets(y)
    classes, codes = encode(y)
    if len(classes) < 2:
        raise DataError(
            f"The data has only one class ('{classes[0]}'), and a classifier needs at least two. "
            "Add samples of another class."
        )
    return classes, codes


def _missing_labels(y: Array) -> Array:
    """The rows without a label. Turning a column into text leaves its gaps as 'nan' or '<NA>'."""
    from pandas import Series

    if y.dtype.kind in "biu":
        return np.empty(0, dtype=int)
    labels = Series(y)
    return np.flatnonzero(labels.isna() | labels.isin(["", "nan", "<NA>"]))


def free_memory() -> int:
    """The bytes that this process can still use, also under a container's limit or ``ulimit -v``."""
    free, process = [psutil.virtual_memory().available], psutil.Process()
    if psutil.LINUX:
        used, limit = process.memory_info(), process.rlimit(psutil.RLIMIT_AS)[0]
        if limit != psutil.RLIM_INFINITY:
            free.append(limit - used.vms)
        with suppress(OSError, ValueError):  # no such file, or "max"
            free.append(int(Path("/sys/fs/cgroup/memory.max").read_text()) - (used.rss - used.shared))
    return max(min(free), 0)


def check_memory(n_bytes: float, what: str, alternative: str) -> None:
    """Refuse work that would not fit in the memory that is free now."""
    available = free_memory()
    if n_bytes > available:
        raise SettingsError(
            f"{what} needs about {n_bytes / 1e9:.1f} GB of memory, and {available / 1e9:.1f} GB is free. "
            f"{alternative}"
        )
