"""A store of computed bytes, one file an entry, that any number of threads and processes can share."""

import math
import os
import time
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from io import BytesIO, FileIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib import format as npy

from wsdg.support.arrays import Array
from wsdg.support.errors import SettingsError
from wsdg.support.paths import cache_folder

DEFAULT_LIMIT_GB = 10
# Only what is in these subfolders is counted and deleted, since the folder may hold other things.
PARTS = {
    "features": "features",
    "thumbnails-1": "thumbnails",
    "checks-1": "checks of pictures",
    "texts": "text vectors",
    "codebooks-1": "video codebooks",
    "previews-1": "clip previews",
    "previews-2": "clip previews",
    "graphs": "networks",
    "speeds": "timings",
}
_TOTAL_FILE = "wsdg-bytes"
_NPY_PREFIX = 10  # the bytes before the line that describes the array
_uncounted: list[int] = []


class Cache:
    """One subfolder of the cache folder.

    An entry appears in one rename and starts with a checksum, so a damaged one reads as missing. Where the
    folder cannot be written, entries stay in this object's memory.
    """

    def __init__(self, subfolder: str) -> None:
        self._folder = cache_folder() / subfolder
        self._unwritten: dict[str, bytes] = {}

    def _path(self, key: str) -> str:
        """As text, since making a ``Path`` takes as long as reading an entry."""
        return f"{self._folder}/{key[:2]}/{key}"

    def get(self, key: str) -> bytes | None:
        """The entry, or None if it is missing or damaged."""
        path = self._path(key)
        with suppress(OSError), FileIO(path) as file:
            checksum, data = file.read(4), file.read()
            if checksum == _checksum(key, data):
                with suppress(OSError):
                    os.utime(path)  # The time of its last use.
                return data
        return self._unwritten.get(key)

    def __contains__(self, key: str) -> bool:
        """A quick look, which does not notice damage."""
        return key in self._unwritten or os.access(self._path(key), os.R_OK)

    def put(self, key: str, data: bytes) -> None:
        """Store an entry, replacing any other of that key."""
        path = Path(self._path(key))
        partial = path.with_name(f"{uuid.uuid4().hex}.partial")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                file.writelines([_checksum(key, data), data])
            partial.replace(path)
            _uncounted.append(len(data) + 4)
        except OSError:
            self._unwritten[key] = data
        finally:
            with suppress(OSError):
                partial.unlink()

    def get_array(self, key: str) -> Array | None:
        """An entry that :meth:`put_array` stored."""
        if (data := self.get(key)) is None:
            return None
        start = data.index(b"\n", _NPY_PREFIX) + 1
        shape, is_fortran, dtype = _npy_header(data[:start])
        values = np.frombuffer(bytearray(data), dtype, offset=start)
        return values.reshape(shape, order="F" if is_fortran else "C")

    def computed(self, key: str, compute: Callable[[], Array]) -> Array:
        """The array under this key, computed and stored first if there is none."""
        if (array := self.get_array(key)) is None:
            self.put_array(key, array := compute())
        return array

    def put_array(self, key: str, array: Array) -> None:
        """Store an array of numbers."""
        buffer = BytesIO()
        np.save(buffer, array, allow_pickle=False)
        self.put(key, buffer.getvalue())


@lru_cache(maxsize=64)
def _npy_header(header: bytes) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """Parsing a header is most of ``numpy.load``'s work, and an encoder's entries all have the same one."""
    npy.read_magic(stream := BytesIO(header))
    return npy.read_array_header_1_0(stream)


def _checksum(key: str, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(key.encode())).to_bytes(4)


class Entry(NamedTuple):
    """A file in the cache: when it was last used, its bytes, which of ``PARTS`` it is, and its path."""

    used: float
    size: int
    part: str
    path: Path


def entries() -> Iterator[Entry]:
    """Every entry, and whatever a killed process left half written."""
    for subfolder, part in PARTS.items():
        for folder, _, names in os.walk(cache_folder() / subfolder):
            for path in (Path(folder, name) for name in names):
                if path.name[:2] == path.parent.name or path.suffix == ".partial":
                    with suppress(OSError):
                        status = path.stat()
                        yield Entry(status.st_mtime, status.st_size, part, path)


def limit_bytes() -> float:
    """The size that the cache is kept to; the ``WSDG_CACHE_GB`` variable sets it."""
    given = os.environ.get("WSDG_CACHE_GB") or DEFAULT_LIMIT_GB
    with suppress(ValueError):
        if float(given) >= 0:
            return float(given) * 1e9
    raise SettingsError(f"WSDG_CACHE_GB is {given!r}. Set it to a number of gigabytes, such as 2.5.")


def shrink(size: float, keep_since: float = math.inf) -> int:
    """Delete the entries longest unused until ``size`` bytes are left; return the bytes freed."""
    found = sorted(entries(), key=lambda entry: entry.used)
    left = total = sum(entry.size for entry in found)
    for entry in found:
        if left <= size or entry.used >= keep_since:
            break
        with suppress(OSError):
            entry.path.unlink()
            left -= entry.size
    _write_total(left)
    return total - left


@contextmanager
def keep_within_limit() -> Iterator[None]:
    """After the block, make room if the cache is over its limit. What the block used is kept.

    Listing a large cache takes seconds, so a running total in one small file says when that is needed.
    """
    limit, start = limit_bytes(), time.time() - 0.02  # Files are stamped by a coarser clock.
    try:
        yield
    finally:
        added = _uncounted[:]
        del _uncounted[: len(added)]
        total = _read_total() + sum(added)
        if total > limit:
            shrink(0.9 * limit, keep_since=start)
        else:
            _write_total(total)


def _read_total() -> int:
    try:
        return int((cache_folder() / _TOTAL_FILE).read_bytes())
    except (OSError, ValueError):
        return sum(entry.size for entry in entries())


def _write_total(size: int) -> None:
    with suppress(OSError):
        (cache_folder() / _TOTAL_FILE).write_text(str(size))
