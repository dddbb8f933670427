"""A folder, a zip and an upload as the same thing: named files below one root, read on demand.

Nothing is unpacked to disk, and a name is only ever a key into the listing, so no archive entry or
listed path can reach outside the root.
"""

import io
import os
import re
import threading
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeAlias

from wsdg.data.readers.limits import check_file_count, check_unpacked
from wsdg.errors import Cancelled, DataError, WSDGError
from wsdg.progress import check_cancelled

Uploads: TypeAlias = Sequence[tuple[str, bytes]]
Input: TypeAlias = str | os.PathLike[str] | Uploads
Content: TypeAlias = Path | Callable[[], bytes]
Skips: TypeAlias = list[tuple[str, str]]
_Listing: TypeAlias = Iterable[tuple[str, Content | str]]  # a string is why the file cannot be used

_LITTER = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "$recycle.bin", "@eadir", "icon\r"}
_OTHER_ARCHIVES = (".tar", ".tgz", ".gz", ".bz2", ".xz", ".7z", ".rar")
_OUTSIDE = "its path leads outside the data's folder"


@dataclass(frozen=True)
class Source:
    """``files`` by their path below the root, in natural order, and those that were set aside."""

    name: str
    files: dict[str, Content]
    skipped: Skips = field(default_factory=list)
    top: str = ""
    """The name of the folder that holds the files, where it is known."""

    def read(self, name: str) -> bytes:
        """The whole of one file."""
        return read_content(self.files[name])

    def open(self, name: str) -> IO[bytes]:
        """A seekable stream, which does not hold a file on disk in memory."""
        content = self.files[name]
        return content.open("rb") if isinstance(content, Path) else io.BytesIO(content())


def read_content(content: Content) -> bytes:
    """Read a file, or raise DataError."""
    try:
        return content.read_bytes() if isinstance(content, Path) else content()
    except OSError as error:
        raise DataError(f"cannot be read: {error.strerror}") from error


@contextmanager
def reading(name: str, kind: str) -> Iterator[None]:
    """Turn whatever a format's parser raises on a bad file into a DataError."""
    try:
        yield
    except (WSDGError, Cancelled):
        raise
    except Exception as error:
        detail = (
            getattr(error, "strerror", None) or str(error).partition("\n")[0][:120] or type(error).__name__
        )
        raise DataError(
            f"'{name}' cannot be read as {kind} ({detail}). It may be damaged or cut off: save it again."
        ) from error


def natural_key(name: str) -> tuple[list[list[Any]], str]:
    """Sort paths folder by folder, ignoring case, with 2 before 10."""
    parts: list[list[Any]] = [re.split(r"([0-9]{1,100})", part) for part in name.casefold().split("/")]
    for pieces in parts:
        pieces[1::2] = map(int, pieces[1::2])
    return parts, name


def clean_path(name: str) -> str:
    """Spell a path one way: forward slashes, no ``.`` parts, and accents composed, unlike on macOS."""
    name = name.encode(errors="backslashreplace").decode() if not name.isascii() else name
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return "/".join(part for index, part in enumerate(parts) if part != "." and (part or index == 0))


def leaves_root(name: str) -> bool:
    """Whether a cleaned path is absolute or climbs."""
    return bool(re.match(r"/|[A-Za-z]:/", name)) or ".." in name.split("/")


def open_source(data: Input) -> Source:
    """List a folder, a zip, one file, or uploaded (name, bytes) pairs."""
    if not isinstance(data, str | os.PathLike):
        return _open_uploads(data)
    if not os.fspath(data):
        raise DataError("The path is empty. Name a folder, a zip or a feature table.")
    try:
        path = Path(data).expanduser().absolute()
        if path.is_dir():
            root = path.resolve()
            return _collect(root.name, _walk(root, root), top=root.name)
        if not path.is_file():
            raise DataError(f"There is no file or folder '{data}'. Check the path.")
        with path.open("rb") as stream:
            start = stream.read(4)
    except DataError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        raise DataError(f"'{data}' cannot be opened: {getattr(error, 'strerror', error)}.") from error
    return _open_file(path.name, path, start)


def _open_uploads(uploads: Uploads) -> Source:
    if not all(isinstance(item, tuple | list) and len(item) == 2 for item in uploads):
        raise DataError("Give one path, or a list of (name, bytes) pairs.")
    check_file_count(len(uploads), "the upload")
    if len(uploads) == 1 and "/" not in (name := clean_path(uploads[0][0])):
        return _open_file(name, uploads[0][1], uploads[0][1][:4])
    listing: list[tuple[str, Content | str]] = []
    for name, data in uploads:
        if name.lower().endswith(".zip") and "/" not in clean_path(name):  # train.zip with test.zip
            inner = _open_file(name, data, data[:4])
            listing += [
                (f"{inner.name}/{path}", item) for path, item in (*inner.files.items(), *inner.skipped)
            ]
        else:
            listing.append((name, partial(bytes, data)))
    source = _collect("upload", listing)
    return replace(source, name=source.top or source.name)


def _open_file(name: str, file: Path | bytes, start: bytes) -> Source:
    path = PurePosixPath(clean_path(name))
    suffix = path.suffix.lower()
    if suffix in _OTHER_ARCHIVES:
        raise DataError(f"'{name}' is a {suffix} archive. Unpack it, or pack its files as a .zip.")
    if suffix == ".zip" or (start == b"PK\x03\x04" and suffix not in (".npz", ".xlsx", ".xlsm", ".ods")):
        return _collect(path.stem, _Archive(name, file).listing())
    return Source(path.stem, {path.name: file if isinstance(file, Path) else partial(bytes, file)})


def _walk(folder: Path, root: Path, prefix: str = "", above: tuple[Path, ...] = ()) -> Iterator[Any]:
    """List a folder, following only the links that stay inside the root."""
    check_cancelled()
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        yield prefix or root.name, f"a folder that cannot be opened: {error.strerror}"
        return
    for entry in entries:
        name = prefix + entry.name
        path = Path(os.path.realpath(entry.path) if entry.is_symlink() else entry.path)
        if entry.is_symlink() and not os.path.exists(path):  # noqa: PTH110 (never raises, unlike Path.exists)
            yield name, "a broken link"
        elif entry.is_symlink() and not path.is_relative_to(root):
            yield name, "a link that leads outside the data's folder"
        elif path == folder or path in above:
            yield name, "a link to a folder that holds it"
        elif entry.is_dir():
            yield from _walk(path, root, f"{name}/", (*above, folder))
        else:
            yield name, path if entry.is_file() else "not an ordinary file"


def _collect(name: str, listing: _Listing, top: str = "") -> Source:
    """Set aside what cannot be a sample, unwrap lone top folders, and sort."""
    files: dict[str, Content] = {}
    skipped: Skips = []
    for count, (given, content) in enumerate(listing, 1):
        check_file_count(count, name)
        path = clean_path(given)
        if leaves_root(path) or not path:
            skipped.append((path, _OUTSIDE))
        elif any(part.startswith((".", "~$")) or part.casefold() in _LITTER for part in path.split("/")):
            skipped.append((path, "a hidden or system file"))
        elif isinstance(content, str):
            skipped.append((path, content))
        elif path in files:
            skipped.append((path, "a second file of the same name"))
        else:
            files[path] = content
    wrapper = os.path.commonprefix(list(files)).rpartition("/")[0]  # noqa: RUF071 (cut at a slash)
    prefix = f"{wrapper}/" if wrapper else ""
    return Source(
        name,
        {path.removeprefix(prefix): files[path] for path in sorted(files, key=natural_key)},
        [(path.removeprefix(prefix), reason) for path, reason in skipped],
        wrapper.rpartition("/")[2] or top,
    )


class _Archive:
    """A zip that stays open for lazy reads from any thread, and reopens in another process."""

    def __init__(self, name: str, file: Path | bytes) -> None:
        self._name, self._file, self._lock = name, file, threading.Lock()
        try:
            self._zip = zipfile.ZipFile(file if isinstance(file, Path) else io.BytesIO(file))
        except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
            raise DataError(f"'{name}' is not a zip, or is cut off. Pack or download it again.") from error

    def __reduce__(self) -> tuple[type, tuple[str, Path | bytes]]:
        return _Archive, (self._name, self._file)

    def listing(self) -> Iterator[tuple[str, Content | str]]:
        entries = self._zip.infolist()
        check_unpacked([entry.file_size for entry in entries], self._name)
        if any(entry.flag_bits & 1 for entry in entries):
            raise DataError(f"'{self._name}' needs a password. Unpack it, and load the folder.")
        for index, entry in enumerate(entries):
            name = entry.filename
            if not entry.flag_bits & 0x800:  # macOS and Info-ZIP write UTF-8 names without saying so
                with suppress(UnicodeError):
                    name = name.encode("cp437").decode()
            if entry.external_attr >> 28 == 0o12:
                yield name, "a link, which a zip cannot hold safely"
            elif not name.endswith(("/", "\\")):
                yield name, partial(self._read, index)

    def _read(self, index: int) -> bytes:
        entry = self._zip.infolist()[index]
        try:
            with self._lock, self._zip.open(entry) as stream:
                return stream.read(entry.file_size + 1)
        except NotImplementedError as error:
            raise DataError("packed by a method that is not supported; unpack the zip first") from error
        except Exception as error:  # each decompressor has errors of its own
            raise DataError("damaged inside the zip") from error
