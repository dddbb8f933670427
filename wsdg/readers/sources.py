"""A folder, an archive and an upload as the same thing: named files below one root, read on demand.

A name is only ever a key into the listing, so no archive entry or listed path can reach outside the root.
"""

import io
import os
import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeAlias

from wsdg.features.filetypes import HEAD_BYTES
from wsdg.readers.formats.archives import ARCHIVE_SUFFIXES, Entry, Listing, in_memory, list_archive
from wsdg.readers.formats.folder import OUTSIDE_LINK, list_folder
from wsdg.readers.formats.text import EncodingError, decode
from wsdg.readers.kinds import is_hidden, likely_pictures
from wsdg.readers.limits import MAX_LINE_BYTES, check_depth, check_file_count, check_fits, check_lines
from wsdg.support.errors import Cancelled, DataError, WSDGError
from wsdg.support.paths import user_path
from wsdg.support.wording import some

Uploads: TypeAlias = Sequence[tuple[str, bytes]]
Input: TypeAlias = str | os.PathLike[str] | Uploads
Content: TypeAlias = Path | Callable[[], bytes]
Skips: TypeAlias = list[tuple[str, str]]

_OTHER_ARCHIVES = (".gz", ".bz2", ".xz", ".7z", ".rar", ".zst")
_NUMBER = re.compile("([0-9]{1,100})")
_ESCAPED = re.compile(r"\\x[89a-f][0-9a-f]")


@dataclass(frozen=True)
class Source:
    """``files`` by their path below the root, in natural order, and those that were set aside."""

    name: str
    files: dict[str, Path | Entry]
    encoding: str | None = None
    skipped: Skips = field(default_factory=list)
    empty_folders: list[str] = field(default_factory=list)
    top: str = ""
    """The name of the folder that holds the files, where it is known."""
    folders: tuple[Path, ...] = ()
    """The folder on disk, if it is one."""

    def size(self, name: str) -> int:
        """A file's length in bytes."""
        content = self.files[name]
        return content.stat().st_size if isinstance(content, Path) else content.size

    def head(self, name: str, size: int = HEAD_BYTES) -> bytes:
        """The start of a file."""
        content = self.files[name]
        if not isinstance(content, Path):
            return content.read(size)
        with content.open("rb") as stream:
            return stream.read(size)

    def whole(self, name: str) -> Path | bytes:
        """A file's path, or its bytes where it has none."""
        content = self.files[name]
        return content if isinstance(content, Path) else content.read(content.size)

    def open(self, name: str) -> IO[bytes]:
        """A seekable stream, which does not hold a file on disk in memory."""
        file = self.whole(name)
        return file.open("rb") if isinstance(file, Path) else io.BytesIO(file)

    def text(self, name: str) -> tuple[str, list[str]]:
        """A file's text, and any warning about its encoding. Only JSON may have lines of any length."""
        with reading(name, "text"):
            size = self.size(name)
            if size and not self.head(name).strip(b"\0"):
                raise DataError(f"'{name}' is a file of zeros, not text. Download or save it again.")
            if size > MAX_LINE_BYTES and not name.lower().endswith(".json"):
                check_lines(io.BytesIO(self.head(name, 2 * MAX_LINE_BYTES)), name)  # before a zip unpacks it
                with self.open(name) as stream:
                    check_lines(stream, name)
            check_fits([size], 4, name)
            return decode(self.head(name, size), name, self.encoding)

    @property
    def warnings(self) -> list[str]:
        """Archives that could not be opened, links that were not followed, and garbled names."""
        found = [reason for name, reason in self.skipped if reason.startswith(f"'{name}' ")]
        if links := [name for name, reason in self.skipped if reason == OUTSIDE_LINK]:
            found.append(
                f"Links that lead outside the data's folder are not followed: {some(links, 2)}. Load a copy "
                "that has the files themselves, made with `cp -rL FOLDER COPY` or, for the Hugging Face "
                "cache, with `hf download ... --local-dir COPY`."
            )
        if garbled := next(filter(_ESCAPED.search, self.files), None):
            found.append(f"Names such as '{garbled}' are not UTF-8. Name their encoding with text_encoding=.")
        return found


def read_content(content: Content) -> bytes:
    """Read a picture or a clip, or raise DataError."""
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
    except MemoryError as error:
        raise DataError(
            f"'{name}' does not fit in the memory that is free. Load a part of it, or save its features "
            "as .npz or Parquet, which take less."
        ) from error
    except Exception as error:
        detail = (
            getattr(error, "strerror", None) or str(error).partition("\n")[0][:120] or type(error).__name__
        )
        raise DataError(
            f"'{name}' cannot be read as {kind} ({detail}). It may be damaged or cut off: save it again."
        ) from error


def natural_key(name: str) -> tuple[tuple[tuple[Any, ...], ...], str]:
    """Sort paths folder by folder, ignoring case, with 2 before 10."""
    return tuple(map(_words_and_numbers, name.casefold().split("/"))), name


@lru_cache(maxsize=4096)
def _words_and_numbers(name: str) -> tuple[Any, ...]:
    pieces = _NUMBER.split(name)
    pieces[1::2] = map(int, pieces[1::2])
    return tuple(pieces)


def clean_path(name: str) -> str:
    """Spell a path one way: no ``.`` parts, and accents composed, unlike on macOS."""
    name = re.sub("[\ud800-\udfff]", lambda byte: f"\\x{ord(byte[0]) & 0xFF:02x}", name)
    parts = unicodedata.normalize("NFC", name).split("/")
    return "/".join(part for index, part in enumerate(parts) if part != "." and (part or index == 0))


def _leaves_root(name: str) -> bool:
    """Whether a cleaned path is absolute or climbs."""
    return bool(re.match(r"/|[A-Za-z]:/", name)) or ".." in name.split("/")


def open_source(data: Input, encoding: str | None = None) -> Source:
    """List a folder, an archive, one file, or uploaded (name, bytes) pairs."""
    if not isinstance(data, str | os.PathLike):
        return _open_uploads(data, encoding)
    path = user_path(data)
    try:
        if path.is_dir():
            root = path.resolve()
            source = _unpack(collect(root.name, list_folder(root, encoding), encoding, top=root.name))
            return replace(source, folders=(root,))
        if not path.is_file():
            raise DataError(f"There is no file or folder '{path}'. Check the path.")
        return _open_file(path.name, path, encoding)
    except DataError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        raise DataError(f"'{data}' cannot be opened: {getattr(error, 'strerror', error)}.") from error


def _open_uploads(uploads: Uploads, encoding: str | None) -> Source:
    files = [(name if "/" in name else name.replace("\\", "/"), in_memory(data)) for name, data in uploads]
    if len(files) == 1 and "/" not in clean_path(files[0][0]):
        return _open_file(*files[0], encoding)
    source = collect("upload", files, encoding)
    return _unpack(replace(source, name=source.top or source.name), is_upload=True)


def _open_file(name: str, file: Path | Entry, encoding: str | None) -> Source:
    path = PurePosixPath(clean_path(name))
    source, suffix = Source(_stem(path.name), {path.name: file}, encoding), path.suffix.lower()
    is_zip = source.head(path.name, 4) == b"PK\x03\x04" and suffix not in (".npz", ".xlsx", ".xlsm", ".ods")
    if suffix == ".onnx":
        raise DataError(f"'{name}' is an ONNX model, not data. Give a folder of pictures, a zip or a table.")
    if is_zip or name.lower().endswith(ARCHIVE_SUFFIXES):
        return _unpack(collect(source.name, list_archive(name, source.whole(path.name), encoding), encoding))
    if suffix in _OTHER_ARCHIVES:
        raise DataError(f"'{name}' is a {suffix} archive. Unpack it, or pack its files as a .zip.")
    return source


def _stem(name: str) -> str:
    return posixpath.splitext(name)[0].removesuffix(".tar")


def _unpack(source: Source, is_upload: bool = False) -> Source:
    """Where no picture lies loose, archives of pictures are folders: shards, or train.zip and test.zip."""
    has_pictures = bool(likely_pictures(source.files))
    opened: dict[str, Source | str] = {}
    for name in source.files:
        was_chosen = is_upload and "/" not in name
        if name.lower().endswith(ARCHIVE_SUFFIXES) and (was_chosen or not has_pictures):
            try:
                inner = collect(
                    name, list_archive(name, source.whole(name), source.encoding), source.encoding
                )
            except DataError as error:
                if was_chosen or isinstance(error, EncodingError):
                    raise
                opened[name] = str(error)
                continue
            if was_chosen or likely_pictures(inner.files):
                opened[name] = inner

    def listing() -> Listing:
        yield from source.skipped
        yield from ((f"{name}/", "a folder") for name in source.empty_folders)
        for name, content in source.files.items():
            if isinstance(inner := opened.get(name, content), Source):
                empty = [(f"{path}/", "a folder") for path in inner.empty_folders]
                is_doubled = inner.top == posixpath.basename(_stem(name))
                for path, item in (*inner.files.items(), *inner.skipped, *empty):
                    yield posixpath.join(_stem(name), "" if is_doubled else inner.top, "") + path, item
            else:
                yield name, inner

    return collect(source.name, listing(), source.encoding, source.top) if opened else source


def collect(
    name: str, listing: Iterable[tuple[str, Path | Entry | str]], encoding: str | None = None, top: str = ""
) -> Source:
    """Set aside what cannot be a sample, unwrap lone top folders, and sort."""
    files: dict[str, Path | Entry] = {}
    skipped: Skips = []
    folders = set()
    for given, content in listing:
        path = clean_path(given)
        check_depth(path, name)
        if given.endswith("/"):
            folders |= set() if is_hidden(f"{path}/_/_") else {path}
        elif _leaves_root(path) or not path:
            skipped.append((path, "its path leads outside the data's folder"))
        elif is_hidden(path):
            skipped.append((path, "a hidden or system file"))
            folders |= set() if is_hidden(f"{posixpath.dirname(path)}/_/_") else {posixpath.dirname(path)}
        elif isinstance(content, str):
            skipped.append((path, content))
        elif path in files:
            skipped.append((path, "a second file of the same name"))
        else:
            files[path] = content
        check_file_count(len(files) + len(skipped), name)
    wrapper = os.path.commonprefix(list(files)).rpartition("/")[0]  # noqa: RUF071 (cut at a slash)
    prefix = f"{wrapper}/" if wrapper else ""
    filled = {
        str(up) for folder in set(map(posixpath.dirname, files)) for up in PurePosixPath(folder, "_").parents
    }
    return Source(
        name,
        {path.removeprefix(prefix): files[path] for path in sorted(files, key=natural_key)},
        encoding,
        [(path.removeprefix(prefix), reason) for path, reason in skipped],
        sorted(path.removeprefix(prefix) for path in folders - filled - {""} if path.startswith(prefix)),
        wrapper.rpartition("/")[2] or top,
    )
