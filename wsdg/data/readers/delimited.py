"""Text files as people save them: any usual encoding and separator."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import TypeAlias

from charset_normalizer import from_bytes

from wsdg.errors import DataError

Row: TypeAlias = tuple[int, list[str]]  # the line number and the cells

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NON_LATIN = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp949", "cp950"]
_SEPARATORS = "\t;|,"  # the comma loses a tie, as it may be a decimal comma

csv.field_size_limit(max(csv.field_size_limit(), 2**24))


def decode(data: bytes, name: str) -> tuple[str, list[str]]:
    """Return the text, and a warning if its encoding had to be guessed."""
    encoding = next((encoding for bom, encoding in _BOMS if data.startswith(bom)), "utf-8")
    start = data[:2000]
    if encoding == "utf-8" and start.count(0) > len(start) / 5:
        encoding = "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    warnings = []
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        if encoding != "utf-8":
            raise DataError(f"'{name}' is not text, or is cut off. Save it again as UTF-8.") from error
        encoding = _legacy_encoding(data)
        text = data.decode(encoding, errors="replace")
        warnings.append(
            f"'{name}' is not UTF-8 and was read as {encoding}. If names look wrong, save it as UTF-8."
        )
    if text.count("\0") > 0.002 * len(text) + 1:
        raise DataError(f"'{name}' is not a text file, whatever its name says. Save it again as UTF-8.")
    return text.replace("\ufeff", "").replace("\0", "").removesuffix("\x1a"), warnings


def _legacy_encoding(data: bytes) -> str:
    """Accented letters stand alone among plain ones; other scripts come in runs."""
    runs = re.findall(rb"[\x80-\xff]+", data[:1_000_000])
    if sum(map(len, runs)) < 2 * len(runs):
        return "cp1252"
    words = b" ".join(re.findall(rb"[^\s,;]*[\x80-\xff][^\s,;]*", data[:1_000_000])[:2000])
    guess = from_bytes(words, cp_isolation=_NON_LATIN).best()
    return guess.encoding if guess else "cp1252"


def split_rows(text: str, name: str) -> Iterator[Row]:
    """Yield each row that is not blank, without the spaces around its cells."""
    separator = _separator(text)
    lines = io.StringIO(text.replace("\t", " ") if separator == " " else text, newline=None)
    source: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            source.append(line)
            yield line

    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            line = reader.line_num - len(source) + 1
            if len(source) > 1:  # a real line break in a cell, or a quote that swallowed the rows after it
                list(csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True))
            source.clear()
            cells = list(map(str.strip, cells))
            if any(cells) and not cells[0].startswith("```"):
                yield line, cells
    except csv.Error as error:
        raise DataError(
            f"Line {reader.line_num - len(source) + 1} of '{name}' opens a quote that is not closed. "
            "Close it, or double it if it is part of the text."
        ) from error


def _separator(text: str) -> str:
    """The separator that cuts the most of the first rows into the same number of cells."""
    if declared := re.match(r'"?sep=([\t;|,])', text):
        return declared[1]
    start = list(islice((line for line in io.StringIO(text[:4_000_000], newline=None) if line.strip()), 60))

    def agreeing(separator: str) -> int:
        rows = csv.reader(start, delimiter=separator, skipinitialspace=True)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    scores = {separator: agreeing(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if scores[best] < len(start) / 2 and agreeing(" ") > max(scores[best], 0.8 * len(start)):
        return " "
    return best if scores[best] else ","
