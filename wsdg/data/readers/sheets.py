"""CSV, TSV, xlsx, Parquet and JSON Lines as named columns. Text cells stay as they were typed."""

import json
import re
import unicodedata
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import IO, Any

import numpy as np
import pyarrow as pa

from wsdg.arrays import Array
from wsdg.data.readers.columns import is_role_name, rank_as
from wsdg.data.readers.delimited import Row, decode, split_rows
from wsdg.data.readers.limits import check_fits, stream_size
from wsdg.data.readers.samples import as_text, make_unique
from wsdg.data.readers.sources import Source, reading
from wsdg.errors import DataError
from wsdg.progress import check_cancelled

SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".parquet", ".pq", ".jsonl", ".ndjson")
_NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")
_CELLS_AT_ONCE = 500_000


@dataclass
class Sheet:
    """Arrow ``columns`` by heading, and each row's line in the file, for messages."""

    name: str
    columns: dict[str, Any]
    lines: Sequence[int]
    has_header: bool = True
    warnings: list[str] = field(default_factory=list)

    def text(self, column: str) -> Array:
        """One column as a string array, spelled as paths are: accents composed, and ordinary spaces."""
        with reading(self.name, "a table"):
            cells = as_text(self.columns[column].to_pylist()).tolist()
        return as_text(unicodedata.normalize("NFC", cell).replace("\xa0", " ") for cell in cells)

    def distinct(self, column: str) -> int:
        """How many different values a column has. Nested and binary cells all count as different."""
        cells = self.columns[column].drop_null()
        if pa.types.is_nested(cells.type) or "binary" in str(cells.type):
            return len(cells)
        with reading(self.name, "a table"):
            return len(set(cells.to_pylist()) - {""})


def read_sheet(source: Source, name: str) -> Sheet:
    """Read one file. Workbooks and Parquet are known by their content."""
    with reading(name, "a table"), source.open(name) as stream:
        start = stream.read(8)
        stream.seek(0)
        if start.startswith(b"PAR1"):
            return _read_parquet(stream, name)
        if start.startswith(b"PK\x03\x04"):
            return _read_workbook(stream, name)
        if start.startswith(b"\xd0\xcf\x11\xe0"):
            raise DataError(f"'{name}' is an old or locked Excel file. Save it as .xlsx or CSV, unlocked.")
        check_fits([stream_size(stream)], 4, name)
        text, guessed = decode(stream.read(), name)
        if re.match(r"\s*<(!doctype|html|\?xml)", text, re.IGNORECASE):
            raise DataError(f"'{name}' is a web page, not a table. Download the file itself.")
        is_json = name.lower().endswith((".jsonl", ".ndjson"))
        sheet = _read_json_lines(text, name) if is_json else _from_rows(split_rows(text, name), name)
        sheet.warnings += guessed
        return sheet


def _read_parquet(stream: IO[bytes], name: str) -> Sheet:
    from pyarrow import parquet

    file = parquet.ParquetFile(stream)
    groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
    values = sum(group.column(index).num_values for group in groups for index in range(group.num_columns))
    check_fits([max(8 * values, sum(group.total_byte_size for group in groups))], 1, name)
    table = file.read(use_threads=False)
    table.validate(full=True)
    headings = ["index" if heading == "__index_level_0__" else heading for heading in table.column_names]
    columns = [
        column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
        for column in table.columns
    ]
    return Sheet(name, dict(zip(_headings(headings), columns, strict=True)), range(1, len(table) + 1))


def _read_workbook(stream: IO[bytes], name: str) -> Sheet:
    """The sheet with the most cells; the others are usually notes."""
    from openpyxl import load_workbook

    with zipfile.ZipFile(stream) as archive:
        check_fits([sum(entry.file_size for entry in archive.infolist())], 2, name)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles and extensions
        book = load_workbook(stream, read_only=True, data_only=True)
        pages = {page.title: list(_workbook_rows(page)) for page in book.worksheets}
    title = max(pages, key=lambda title: sum(len(cells) for _, cells in pages[title]))
    sheet = _from_rows(iter(pages[title]), name)
    if others := [other for other in pages if other != title and pages[other]]:
        sheet.warnings.append(f"Only the largest sheet of '{name}' was read, '{title}', and not {others}.")
    return sheet


def _workbook_rows(page: Any) -> Iterator[Row]:
    page.reset_dimensions()  # many programs write the wrong ones
    for line, row in enumerate(page.iter_rows(), 1):
        check_cancelled()
        cells = [_shown(cell) for cell in row]
        if any(cells):
            yield line, cells


def _shown(cell: Any) -> str:
    """A cell as its user sees it: 7 in the format 000 is 007."""
    value = cell.value
    if type(value) is int and re.fullmatch("0+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else str(value).strip()


def _read_json_lines(text: str, name: str) -> Sheet:
    is_one_array = text.lstrip().startswith("[")
    rows = map(json.dumps, json.loads(text)) if is_one_array else re.split(r"\r\n?|\n", text)
    records = {}
    for line, row in enumerate(rows, 1):
        if row.strip():
            try:
                record = json.loads(row)
            except ValueError:
                record = None
            if not isinstance(record, dict):
                raise DataError(f"Line {line} of '{name}' is not a JSON object. Write one object a line.")
            records[line] = {key.strip(): value for key, value in record.items()}
    if not records:
        raise DataError(f"'{name}' is empty. Give a table with a row for each sample.")
    keys = list(dict.fromkeys(key for record in records.values() for key in record))
    check_fits([len(keys), len(records)], 8, name)
    columns = [_json_column([record.get(key) for record in records.values()]) for key in keys]
    return Sheet(name, dict(zip(_headings(keys), columns, strict=True)), list(records))


def _json_column(values: list[Any]) -> Any:
    if any(isinstance(value, list) and value and type(value[0]) in (int, float) for value in values):
        return pa.array([None if value is None else json.dumps(value) for value in values], pa.string())
    return pa.array(np.char.strip(as_text(values)).tolist(), pa.string())


def _from_rows(rows: Iterator[Row], name: str) -> Sheet:
    """Find the header, then gather the rows into columns, a block at a time."""
    start = list(islice(rows, 60))
    if not start:
        raise DataError(f"'{name}' is empty. Give a table with a row for each sample.")
    first = _first_row([cells for _, cells in start])
    header, body = start[first][1], [cells for _, cells in start[first + 1 :]]
    has_header = _is_header(header, body)
    if has_header and len(body) > 1 and all(len(row) == len(header) + 1 and row[-1] for row in body):
        _check_row_names(body, start[first + 1][0], name)
        header = ["", *header]
    sheet = Sheet(name, {}, [], has_header)
    if first:
        sheet.warnings.append(
            f"The table in '{name}' starts on line {start[first][0]}; what is above is ignored."
        )
    rows = chain(start[first + has_header :], rows)
    lines: list[int] = []
    chunks: list[list[Any]] = [[] for _ in header]
    while block := list(islice(rows, _CELLS_AT_ONCE // len(header) + 1)):
        check_cancelled()
        block = [row for row in block if not (has_header and row[1] == header)]  # files joined end to end
        lines += [line for line, _ in block]
        cells = zip(*(_fit(row, len(header), name) for row in block), strict=True)
        for chunk, column in zip(chunks, cells, strict=False):
            chunk.append(pa.array(column, pa.string()))
    headings = _headings(header if has_header else [""] * len(header))
    columns = (pa.chunked_array(chunk, pa.string()) for chunk in chunks)
    sheet.columns, sheet.lines = dict(zip(headings, columns, strict=True)), lines
    return sheet


def _first_row(rows: list[list[str]]) -> int:
    """Skip titles and comments, which fill fewer cells than the table's rows do."""
    filled = [sum(map(bool, cells)) for cells in rows]
    usual = max(Counter(filled).items(), key=lambda item: (item[1], item[0]))[0]
    full = [index for index, cells in enumerate(rows) if filled[index] + (not cells[0]) >= usual]
    for index, cells in enumerate(rows[: full[0] + 6]):
        is_wide = filled[index] >= max(min(2, usual), usual / 2)
        if is_wide and any(map(is_role_name, cells)) and _is_header(cells, rows):
            return index
    return next((index for index in full if not re.match(r"#\s", rows[index][0])), full[0])


def _is_header(cells: list[str], rows: list[list[str]]) -> bool:
    """A header's words do not recur in its columns, and its numbers, if any, count the columns."""
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
    words = [(index, cell) for index, cell in enumerate(cells) if cell and not _NUMBER.fullmatch(cell)]
    others = [row for row in rows if row != cells]
    fresh = [cell for index, cell in words if not any(row[index : index + 1] == [cell] for row in others)]
    if not numbers:
        return bool(fresh)
    counts = any(numbers == [str(n + first) for n in range(len(numbers))] for first in (0, 1))
    names_label = any(len(cell) > 1 and rank_as("label", cell) is not None for cell in fresh)
    return (counts and len(numbers) > 2) or names_label or len(fresh) > 2 * len(numbers) + 1


def _check_row_names(body: list[list[str]], line: int, name: str) -> None:
    """R leaves the heading of its row names out. Any other extra cell is an error."""
    names = [row[0] for row in body]
    if names != [str(number + 1) for number in range(len(names))]:
        raise _too_many_cells(line, len(body[0]), len(body[0]) - 1, name)


def _fit(row: Row, width: int, name: str) -> list[str]:
    line, cells = row
    if any(cells[width:]):
        raise _too_many_cells(line, len(cells), width, name)
    return cells if len(cells) == width else (cells + [""] * width)[:width]


def _too_many_cells(line: int, found: int, width: int, name: str) -> DataError:
    return DataError(
        f"Line {line} of '{name}' has {found} cells and the header has {width}. Put quotes around text or "
        "decimal commas that hold the separator, or give every column a heading."
    )


def _headings(cells: Sequence[str]) -> list[str]:
    return make_unique([cell.strip() or f"column {number}" for number, cell in enumerate(cells, 1)])
