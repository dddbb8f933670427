"""The container of model and project files: a zip of one JSON manifest and ``.npy`` arrays."""

import io
import json
import mmap
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any, BinaryIO, TypeAlias

import numpy as np
from numpy.lib import format as npy

from wsdg.store.codec import Decoder, Encoder
from wsdg.support import large_arrays
from wsdg.support.arrays import Array
from wsdg.support.errors import Cancelled, DataError, WSDGError
from wsdg.support.paths import cache_folder, user_path
from wsdg.support.progress import check_cancelled, report
from wsdg.support.validation import check_memory

Source: TypeAlias = str | os.PathLike[str] | bytes
Manifest: TypeAlias = dict[str, Any]
MANIFEST = "manifest.json"
MAX_MANIFEST_BYTES = 256_000_000
_BLOCK_BYTES, _TRIAL_BYTES = 2**24, 2**16


@dataclass(frozen=True)
class Format:
    """A kind of file. Each of its ``migrations`` rewrites the manifest of one version as the next one's."""

    kind: str
    migrations: tuple[Callable[[Manifest], None], ...]

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def write(self, content: Any, encoder: Encoder, file: BinaryIO) -> None:
        """Write ``content``: JSON around trees that the ``encoder`` has made."""
        header = {"format": f"wsdg-{self.kind}", "version": self.version}
        manifest = {**header, "content": content, "objects": encoder.objects}
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            with archive.open(MANIFEST, "w") as entry:
                entry.write(json.dumps(manifest).encode())
            for position, array in enumerate(encoder.arrays):
                check_cancelled()
                archive.compression = zipfile.ZIP_DEFLATED if _compresses(array) else zipfile.ZIP_STORED
                with archive.open(f"arrays/{position}.npy", "w", force_zip64=True) as entry:
                    _write_array(array, entry)

    def holds(self, source: Source) -> bool:
        """Whether a path or bytes are a file of this kind, by the start of the manifest."""
        with suppress(Exception), _open(source) as archive, archive.open(MANIFEST) as entry:
            return f'"wsdg-{self.kind}"'.encode() in entry.read(40)
        return False

    @contextmanager
    def reading(self, source: Source) -> Iterator[tuple[Any, Decoder]]:
        """Give the content of a path or of bytes, in the present version, and the decoder of its trees.

        Any unexpected error in the block is reported as damage to the file.
        """
        name = "This file" if isinstance(source, bytes) else str(source)
        with _errors_as_damage(name, self.kind), _open(source) as archive:
            manifest = _manifest(archive)
            self._check(manifest, name)
            for migrate in self.migrations[manifest["version"] - 1 :]:
                migrate(manifest)
            yield manifest["content"], Decoder(cache(partial(_read_array, archive)), manifest["objects"])

    def _check(self, manifest: Manifest, name: str) -> None:
        kind = {"wsdg-model": "model", "wsdg-project": "project"}[manifest["format"]]
        if kind != self.kind:
            raise DataError(f"{name} is a {kind} file, and a {self.kind} file is needed here.")
        if manifest["version"] > self.version:
            raise DataError(
                f"{name} was saved by a newer wsdg (format {manifest['version']}; this one reads up to "
                f"{self.version}). Upgrade wsdg to open it."
            )


def joined(pieces: Iterable[bytes]) -> Array:
    """The bytes as one array. A large one is mapped from a temporary file, and is never all in memory."""
    with suppress(OSError):  # a small one needs no folder
        cache_folder().mkdir(parents=True, exist_ok=True)
    with SpooledTemporaryFile(large_arrays.LARGE_BYTES, dir=str(cache_folder())) as file:
        for piece in pieces:
            try:
                file.write(piece)
            except OSError as error:
                raise DataError(
                    f"Cannot write to {cache_folder()}: {error.strerror}. Make room there, or name another "
                    "folder with WSDG_CACHE."
                ) from error
        if file.tell() > large_arrays.LARGE_BYTES:
            file.flush()
            return np.ndarray(file.tell(), np.uint8, mmap.mmap(file.fileno(), 0))
        file.seek(0)
        return np.frombuffer(file.read(), np.uint8)


def _open(source: Source) -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else user_path(source))


def _manifest(archive: zipfile.ZipFile) -> Manifest:
    size = archive.getinfo(MANIFEST).file_size
    if size > MAX_MANIFEST_BYTES:
        raise ValueError("the manifest is implausibly large")
    # Parsed JSON takes several times the memory of its text.
    unpacked = 10 * size + sum(entry.file_size for entry in archive.infolist() if not _is_mapped(entry))
    check_memory(unpacked, "Opening this file", "Open it on a larger machine.")
    return json.loads(archive.read(MANIFEST))


def _compresses(array: Array) -> bool:
    """Pictures and embeddings hardly do, and trying takes longer than all the rest of saving."""
    start = array.flat[: _TRIAL_BYTES // max(array.itemsize, 1) + 1].tobytes()
    return len(zlib.compress(start, 1)) < 0.8 * len(start)


def _write_array(array: Array, entry: IO[bytes]) -> None:
    if not (isinstance(array.base, mmap.mmap) and array.ndim == 1):
        np.save(entry, array, allow_pickle=False)
        return
    npy.write_array_header_1_0(entry, npy.header_data_from_array_1_0(array))
    for start in range(0, len(array), _BLOCK_BYTES):
        report("Writing the pictures", start // _BLOCK_BYTES, len(array) // _BLOCK_BYTES + 1)
        entry.write(array[start : start + _BLOCK_BYTES].tobytes())
        with suppress(AttributeError):  # Windows has none
            array.base.madvise(mmap.MADV_DONTNEED)  # or every page that was read would stay in memory


def _is_mapped(entry: zipfile.ZipInfo) -> bool:
    """Never one that is compressed, as a small file could then fill the disk."""
    return entry.compress_type == zipfile.ZIP_STORED and entry.file_size > large_arrays.LARGE_BYTES


def _read_array(archive: zipfile.ZipFile, position: int) -> Array:
    info = archive.getinfo(f"arrays/{position}.npy")
    with archive.open(info) as entry:
        if _is_mapped(info):
            npy.read_magic(entry)
            shape, is_fortran, dtype = npy.read_array_header_1_0(entry)
            content = joined(iter(partial(entry.read, _BLOCK_BYTES), b""))
            return content.view(dtype).reshape(shape, order="F" if is_fortran else "C")
        array = npy.read_array(entry, allow_pickle=False)
        if entry.read(1):  # reaching the end is also what verifies the checksum
            raise ValueError("an array is longer than its header says")
    return array


@contextmanager
def _errors_as_damage(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except (WSDGError, Cancelled):
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError) as error:
        raise DataError(f"Cannot read {name}: {error.strerror}. Name a saved {kind} file.") from error
    except Exception as error:  # zipfile, zlib, json and numpy each have their own ways to fail
        raise DataError(f"{name} is damaged, or is not a wsdg {kind} file. Save or copy it again.") from error
