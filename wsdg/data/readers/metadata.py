"""Labels, texts, bags, domains and splits from a ``metadata`` table beside the pictures."""

import posixpath
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from wsdg.data.readers.columns import ColumnChoice, Picks, assign, missing, picked
from wsdg.data.readers.samples import count, some
from wsdg.data.readers.sheet_table import check_repeats
from wsdg.data.readers.sheets import SHEET_SUFFIXES, read_sheet
from wsdg.data.readers.sources import Skips, Source, clean_path, leaves_root
from wsdg.errors import DataError

_ROLES = ("file_name", "label", "text", "bag", "domain", "split", "true_label")


@dataclass
class Metadata:
    """One table's ``rows`` by the file that each describes, and the rows that describe none."""

    name: str
    choice: ColumnChoice
    rows: dict[str, dict[str, str]] = field(default_factory=dict)
    skipped: Skips = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def is_metadata(name: str) -> bool:
    """Whether a file is ``metadata.csv`` or the same in another format."""
    stem, suffix = posixpath.splitext(posixpath.basename(name).lower())
    return stem == "metadata" and suffix in SHEET_SUFFIXES


def read_metadata(source: Source, name: str, files: Collection[str], picks: Picks) -> Metadata:
    """Match each row to one of ``files``. Several rows for one file give it several captions."""
    sheet = read_sheet(source, name)
    choice = ColumnChoice(list(sheet.columns), assign(list(sheet.columns), _ROLES, picks, name))
    if choice.roles["file_name"] is None:
        raise missing("file_name", name, choice)
    check_repeats(sheet, choice, picks)
    metadata = Metadata(name, choice, warnings=sheet.warnings)
    columns = {role: sheet.text(column).tolist() for role, column in choice.roles.items() if column}
    finder = _Finder(files, posixpath.dirname(name), source.top)
    for line, *cells in zip(sheet.lines, *columns.values(), strict=True):
        row = dict(zip(columns, cells, strict=True))
        listed = row.pop("file_name")
        try:
            _add(metadata.rows, finder.find(listed), row)
        except DataError as error:
            metadata.skipped.append((listed or f"{name}, line {line}", f"a row of {name} {error}"))
    if not metadata.rows:
        raise DataError(
            f"No row of '{name}' names a file that is there; it lists "
            f"{some(columns['file_name'], 2) or 'none'}, and the files are {some(files, 2)}. "
            f"Give paths from the folder that holds '{name}'."
        )
    if metadata.skipped:
        metadata.warnings.append(
            f"{count(len(metadata.skipped), 'row')} of '{name}' could not be matched to a file: "
            f"{some(listed for listed, _ in metadata.skipped)}."
        )
    used = {*choice.roles.values(), *picked(picks, "ignore", choice.candidates, name)}
    if choice.roles["label"] is None and (
        unused := [column for column in sheet.columns if column not in used]
    ):
        metadata.warnings.append(
            f"'{name}' has no 'label' column, so classes come from the folders, not from {some(unused)}."
        )
    return metadata


def _add(rows: dict[str, dict[str, str]], file: str, row: dict[str, str]) -> None:
    earlier = rows.setdefault(file, row)
    if earlier is row:
        return
    if row == earlier:
        raise DataError("that repeats an earlier row")
    if any(row[role] != earlier[role] for role in row if role != "text"):
        raise DataError("that contradicts an earlier row for the same file, which was used")
    earlier["text"] = f"{earlier['text']} {row['text']}".strip()


class _Finder:
    """Looks a listed path up among the source's names; it never touches the disk."""

    def __init__(self, files: Collection[str], folder: str, top: str) -> None:
        self._files, self._folder, self._top = set(files), folder, top
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        for file in files:
            if file.startswith(f"{folder}/" if folder else ""):
                parts = file.casefold().split("/")
                endings = {"/".join(parts[start:]) for start in range(len(parts))}
                for ending in endings | {posixpath.splitext(ending)[0] for ending in endings}:
                    self._by_ending[ending].append(file)

    def find(self, listed: str) -> str:
        """The file as listed; failing that, the only one that ends so, whatever its case and extension."""
        if not listed:
            raise DataError("without a file name")
        given = clean_path(listed)
        path = posixpath.normpath(posixpath.join(self._folder, given))
        if leaves_root(path) or leaves_root(given.replace("../", "")):
            raise DataError("whose path leads outside the data's folder")
        if path in self._files:
            return path
        endings = (given.casefold(), given.removeprefix(f"{self._top}/").casefold())
        matches = next((self._by_ending[ending] for ending in endings if ending in self._by_ending), [])
        if len(matches) != 1:
            raise DataError("whose name fits several files" if matches else "for a file that is not there")
        return matches[0]
