"""Named columns: what every kind of table is read into."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from wsdg.readers.samples import as_text, make_unique
from wsdg.readers.sources import Content, reading
from wsdg.support.arrays import Array

_ONE_HOT = re.compile(r"([01](\.0*)?[; ]+)+[01](\.0*)?")


@dataclass
class Sheet:
    """Arrow ``columns`` by heading, and each row's line in the file, for messages."""

    name: str
    columns: dict[str, Any]
    lines: Sequence[int]
    has_header: bool = True
    warnings: list[str] = field(default_factory=list)
    index: Sequence[str] = ()
    """The columns that the file itself declares to be a row index."""
    classes: Sequence[str] = ()
    """The class names that the file declares."""
    pictures: dict[str, list[Content]] = field(default_factory=dict)
    """The columns whose cells are whole pictures or clips."""

    def text(self, column: str, between: str = " ") -> Array:
        """One column as a string array, spelled as paths are: accents composed, and ordinary spaces."""
        with reading(self.name, "a table"):
            values = self.columns[column]
            cells = values.to_pylist()
            if pa.types.is_nested(values.type):
                cells = [between.join(as_text(cell)) if isinstance(cell, list) else cell for cell in cells]
            texts = as_text(cells).tolist()
        return as_text(unicodedata.normalize("NFC", cell).replace("\xa0", " ") for cell in texts)

    def labels(self, column: str) -> Array:
        """A column of classes. A cell that lists several, as ``['cat', 'dog']``, becomes ``cat;dog``."""
        names, codes = np.unique(self.text(column, ";"), return_inverse=True)
        lists = [re.fullmatch(r"\[\s*((['\"\d].*)?)\]", name) for name in names.tolist()]
        texts = [
            ";".join(part.strip(" '\"") for part in found[1].split(",")) if found else name
            for name, found in zip(names.tolist(), lists, strict=True)
        ]
        if len(texts) > 1 and all(map(_ONE_HOT.fullmatch, texts)):
            flags = [re.split(r"[; ]+", text) for text in texts]
            if len(set(map(len, flags))) == 1:
                texts = [";".join(str(at) for at, flag in enumerate(row) if float(flag)) for row in flags]
        return as_text(texts)[codes]

    def distinct(self, column: str) -> int:
        """How many different values a column has. Nested and binary cells all count as different."""
        cells = self.columns[column].drop_null()
        if pa.types.is_nested(cells.type) or "binary" in str(cells.type):
            return len(cells)
        with reading(self.name, "a table"):
            return len(set(cells.to_pylist()) - {""})


def headings(cells: Iterable[str]) -> list[str]:
    """A name of its own for every column."""
    return make_unique([cell.strip() or f"column {number}" for number, cell in enumerate(cells, 1)])
