"""A store of computed bytes, one file an entry, that any number of threads and processes can share."""

import os
import uuid
import zlib
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import numpy as np

from wsdg.arrays import Array
from wsdg.paths import cache_folder


class Cache:
    """One shelf of the cache folder.

    An entry appears in one rename and starts with a checksum, so a damaged one reads as missing. Where the
    folder cannot be written, entries stay in this object's memory.
    """

    def __init__(self, shelf: str) -> None:
        self._folder = cache_folder() / shelf
        self._unwritten: dict[str, bytes] = {}

    def _path(self, key: str) -> Path:
        return self._folder / key[:2] / key

    def get(self, key: str) -> bytes | None:
        """The entry, or None if it is missing or damaged."""
        with suppress(OSError), self._path(key).open("rb") as file:
            checksum, data = file.read(4), file.read()
            if checksum == _checksum(key, data):
                return data
        return self._unwritten.get(key)

    def __contains__(self, key: str) -> bool:
        """A quick look, which does not notice damage."""
        return key in self._unwritten or os.path.exists(self._path(key))  # noqa: PTH110  (it never raises)

    def put(self, key: str, data: bytes) -> None:
        """Store an entry, replacing any other of that key."""
        path = self._path(key)
        partial = path.with_name(f"{uuid.uuid4().hex}.partial")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(_checksum(key, data) + data)
            partial.replace(path)
        except OSError:
            self._unwritten[key] = data
        finally:
            with suppress(OSError):
                partial.unlink()

    def get_array(self, key: str) -> Array | None:
        """An entry that :meth:`put_array` stored."""
        data = self.get(key)
        return None if data is None else np.load(BytesIO(data), allow_pickle=False)

    def put_array(self, key: str, array: Array) -> None:
        """Store an array of numbers."""
        buffer = BytesIO()
        np.save(buffer, array, allow_pickle=False)
        self.put(key, buffer.getvalue())


def _checksum(key: str, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(key.encode())).to_bytes(4)
