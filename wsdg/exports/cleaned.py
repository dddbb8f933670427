"""A cleaned copy of the data, as a folder or a zip that other tools' loaders read. See docs/exports.md."""

import hashlib
import json
import os
import time
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO, BinaryIO

import numpy as np

from wsdg.cleaning.review.decisions import Decision, apply_decisions
from wsdg.data.dataset import Dataset
from wsdg.exports.layout import FreeNames, Layout, safe_name, split_names
from wsdg.exports.picture_formats import converted, is_skipped, skipped_formats, with_true_ending
from wsdg.features.filetypes import FileType, file_type
from wsdg.readers.media import SourceMedia
from wsdg.support.arrays import Array
from wsdg.support.errors import DataError
from wsdg.support.output import atomic_file, atomic_folder
from wsdg.support.paths import user_path
from wsdg.support.progress import report

# Opens a new file for writing, by its path in the copy. A path that ends in a slash makes an empty folder.
Create = Callable[[str], IO[bytes]]


def write_cleaned(
    dataset: Dataset,
    decisions: Mapping[str, Decision],
    path: str | os.PathLike[str],
    force: bool = False,
    convert: bool = False,
) -> Path:
    """Copy what the decisions keep into a new folder, or into a zip if ``path`` ends in ``.zip``.

    Files go byte for byte into a folder for each split and class, beside a table of their exact labels,
    sources, text, bags and order. Data without files is written as ``cleaned.npz``. Either loads again as it
    is. ``force`` replaces a zip, never a folder. ``convert`` writes JPEG or PNG in place of the formats that
    trainers skip. Whatever another tool would misread is given as a warning.
    """
    path, notes = write_copy(dataset, decisions, path, force, convert)
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return path


def write_copy(
    dataset: Dataset,
    decisions: Mapping[str, Decision],
    path: str | os.PathLike[str],
    force: bool = False,
    convert: bool = False,
) -> tuple[Path, list[str]]:
    """Like :func:`write_cleaned`, but return the warnings beside the path."""
    path = check_destination(path, force)
    for folder in dataset.media.folders if isinstance(dataset.media, SourceMedia) else ():
        if path.resolve().is_relative_to(folder.resolve()):
            raise DataError(f"The cleaned copy cannot go inside the input {folder}. Put it elsewhere.")
    if is_zip(path):
        with atomic_file(path) as file:
            notes = write_zip(dataset, decisions, file, convert)
    else:
        with atomic_folder(path) as draft:
            notes = _write(dataset, decisions, convert, partial(_create_in_folder, draft))
    return path, notes


def write_zip(
    dataset: Dataset, decisions: Mapping[str, Decision], file: BinaryIO, convert: bool = False
) -> list[str]:
    """Like :func:`write_cleaned`, as a zip into an open file. Return the warnings."""
    with zipfile.ZipFile(file, "w") as archive:
        return _write(dataset, decisions, convert, partial(_create_in_zip, archive))


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def check_destination(path: str | os.PathLike[str], force: bool = False) -> Path:
    """Refuse a place that is taken: only an empty folder will do, or with ``force`` a zip."""
    path = user_path(path)
    try:
        is_empty_folder = path.is_dir() and not is_zip(path) and not any(path.iterdir())
        is_free = not path.exists() or is_empty_folder or (force and is_zip(path) and path.is_file())
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
    if not is_free:
        why = "it was left as it is" if is_zip(path) else "a folder is never replaced"
        raise DataError(f"{path} already exists, and {why}. Name a new one.")
    return path.resolve() if is_empty_folder else path


def _create_in_folder(root: Path, name: str) -> IO[bytes]:
    (root / name.rpartition("/")[0]).mkdir(parents=True, exist_ok=True)
    return BytesIO() if name.endswith("/") else (root / name).open("xb")


def _create_in_zip(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    entry = zipfile.ZipInfo(name, time.localtime()[:6])
    entry.external_attr = (0o40755 if entry.is_dir() else 0o644) << 16
    return archive.open(entry, "w", force_zip64=True)


def _write(dataset: Dataset, decisions: Mapping[str, Decision], convert: bool, create: Create) -> list[str]:
    cleaned = apply_decisions(dataset, decisions, test_too=True)
    if cleaned.media is None:
        with create("cleaned.npz") as file:
            _write_features(cleaned, file)
        return []
    old_labels = dict(zip(dataset.ids.tolist(), dataset.labels.tolist(), strict=True))
    layout = Layout(cleaned, set(old_labels.values()))
    names, formats, free = [""] * len(cleaned), Counter[FileType](), FreeNames()
    # Files that keep their class and name are written first, so that they never lose that name to another.
    for is_first_pass in (True, False):
        for row in [row for row, name in enumerate(names) if not name]:
            report("Copying files", formats.total(), len(cleaned))
            sample, content = str(cleaned.ids[row]), _original(cleaned, row)
            if convert and is_skipped(file_type(content)):
                if is_first_pass:
                    continue
                content = converted(content)
            kind, old_name = file_type(content), PurePosixPath(sample).name
            name = safe_name(with_true_ending(old_name, kind))
            path = f"{layout.folders[row]}/{name}"
            is_unchanged = name == old_name and cleaned.labels[row] == old_labels[sample] and path not in free
            if is_unchanged or not is_first_pass:
                names[row] = free.take(path)
                formats[kind] += 1
                with create(names[row]) as file:
                    file.write(content)
    for folder in layout.empty_folders:
        create(f"{folder}/").close()
    with create(layout.table_name) as file:
        _write_metadata(cleaned, names, file)
    return [*skipped_formats(formats), *layout.warnings(names)]


def _original(cleaned: Dataset, row: int) -> bytes:
    content = cleaned.media.original(str(cleaned.ids[row])) if cleaned.media else None
    if content is None:
        trouble = "is no longer available"
    elif cleaned.digests is not None and hashlib.sha256(content).hexdigest() != cleaned.digests[row]:
        trouble = "has changed since it was loaded"
    else:
        return content
    raise DataError(
        f"The original of {cleaned.ids[row]} {trouble}, so it cannot be copied. "
        "Put it back, or load the data again."
    )


def _write_metadata(cleaned: Dataset, names: list[str], file: IO[bytes]) -> None:
    """A line of JSON for each file."""
    columns: dict[str, Array | list[str] | None] = {
        "file_name": names,
        "label": cleaned.labels,
        "text": cleaned.texts,
        "bag": cleaned.bags,
        "domain": cleaned.domains,
        "split": splits if set(splits := split_names(cleaned)) != {"train"} else None,
        "source": cleaned.ids,
    }
    given = {key: column for key, column in columns.items() if column is not None}
    for row in range(len(cleaned)):
        file.write(f"{json.dumps({key: str(column[row]) for key, column in given.items()})}\n".encode())


def _write_features(cleaned: Dataset, file: IO[bytes]) -> None:
    names = ("ids", "features", "labels", "bags", "domains", "texts", "true_labels", "kernel", "encoder")
    table = {name: np.asarray(column) for name in names if (column := getattr(cleaned, name)) is not None}
    table["split"] = split_names(cleaned)
    plain = {name: column.astype(str) if column.dtype == object else column for name, column in table.items()}
    np.savez(file, **plain)  # type: ignore[arg-type]
