"""Writing files: each is complete or absent, and in a CSV names stay text."""

import csv
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from wsdg.errors import DataError

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")


@contextmanager
def atomic_file(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Write to a draft beside ``path``, which replaces it only if the block ends well."""
    path = Path(path).expanduser()
    draft = path.parent / f".wsdg-{secrets.token_hex(8)}.part"
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror or error}. Choose another place.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def utf8(text: str) -> bytes:
    """Encode text, spelling out the bytes of a file name that was not Unicode."""
    return text.encode(errors="backslashreplace")


def write_text(text: str, path: str | os.PathLike[str]) -> None:
    """Write a UTF-8 file in one step."""
    with atomic_file(path) as file:
        file.write(utf8(text))


def _inert(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run. The label ``-1`` is no formula."""
    if not isinstance(cell, str) or not cell.lstrip(" ").startswith(_FORMULA_STARTS):
        return cell
    is_number = cell[0] in "+-" and cell[1:].replace(".", "", 1).isdecimal()
    return cell if is_number else f"'{cell}"


def csv_text(frame: pd.DataFrame) -> str:
    """Write a table as CSV in which no cell or header comes alive as a spreadsheet formula.

    All text is quoted, so that a spreadsheet that splits at semicolons finds no formula inside a cell either.
    """
    safe = frame.rename(columns=_inert)
    for position, dtype in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, safe.iloc[:, position].astype(object).map(_inert))
        elif dtype == "float32":  # or 0.8 would be written as 0.800000011920929
            safe.isetitem(position, safe.iloc[:, position].astype(str).astype(float))
    return safe.to_csv(index=False, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)


def write_csv(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write :func:`csv_text` to a file, in one step."""
    write_text(csv_text(frame), path)
