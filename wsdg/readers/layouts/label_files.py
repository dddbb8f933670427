"""Finding the labels among the files that are not pictures. What looks like labels is used, or named."""

import json
import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from wsdg.readers.columns import (
    ColumnChoice,
    ColumnError,
    Picks,
    picked,
    plain,
    present,
    rank_as,
)
from wsdg.readers.kinds import LIST_SUFFIXES, SHEET_SUFFIXES
from wsdg.readers.layouts.file_lookup import EXTENSION, Finder
from wsdg.readers.layouts.listings import (
    Listing,
    file_column,
    is_metadata,
    read_listing,
    read_table,
    stem,
)
from wsdg.readers.layouts.splits import parse_split
from wsdg.readers.sources import Source
from wsdg.support.errors import DataError
from wsdg.support.progress import check_cancelled
from wsdg.support.wording import some

SAYS_LABELS = re.compile(r"label|class|annot|truth|categor|(?<![a-z])gt(?![a-z])", re.IGNORECASE)
_NOT_LABELS = re.compile(r"readme|licen[cs]e|credit|submission|prediction|\.(md|py|ipynb|log)$", re.I)
_NO_CLASSES = "has no column that is clearly the class"
_NO_MATCH = "names few or none of the pictures"
_CLASS_NAMES = re.compile(
    r"(classes|(class|label|category)(name|map|index|list)|categories|synset|cattoname).*"
)


@dataclass
class LabelFiles:
    """The tables that name pictures, the most trusted first, and the files that were set aside."""

    listings: list[Listing] = field(default_factory=list)
    class_names: dict[str, str] = field(default_factory=dict)
    class_file: str = ""
    unused: dict[str, str] = field(default_factory=dict)
    """Why each file that looks like labels gave none."""

    def warnings(self, classes: Collection[str]) -> list[str]:
        """Name what looked like labels and had no part in these ``classes``."""
        unused = dict(self.unused)
        if self.class_file and set(classes).isdisjoint(self.class_names.values()):
            unused[self.class_file] = "names no picture, and does not fit any class numbers"
        if not unused:
            return []
        (name, why), *rest = unused.items()
        others = f" Also not used: {some((name for name, _ in rest), 3)}." if rest else ""
        return [
            f"'{name}' looks like labels and was not used, as it {why}.{others} Labels are read from a CSV, "
            "JSON or text file that names each picture and its class."
        ]


def read_label_files(
    source: Source, names: Collection[str], finder: Finder, picks: Picks, labelled: bool
) -> LabelFiles:
    """Try each file as a table of the pictures, and else as a list of class names."""
    label_files = LabelFiles()
    for name in sorted(names, key=lambda name: (not is_metadata(name), "trainval" not in plain(name))):
        check_cancelled()
        if _NOT_LABELS.search(name.rpartition("/")[2]):
            continue
        word, found = plain(stem(name)), _try_table(source, name, finder, picks, labelled)
        may_name_classes = not label_files.class_file and (_CLASS_NAMES.fullmatch(word) or word == "labels")
        if isinstance(found, Listing):
            label_files.listings.append(found)
        elif may_name_classes and (class_names := _class_names(source, name)):
            label_files.class_names, label_files.class_file = class_names, name
        elif (
            found in (_NO_MATCH, _NO_CLASSES)
            or SAYS_LABELS.search(name)
            or parse_split(stem(name))[0]
            or "meta" in word
        ):
            label_files.unused[name] = found
    _agree_on_label(label_files.listings, picks)
    return label_files


def _agree_on_label(listings: list[Listing], picks: Picks) -> None:
    """Put test tables last, and take no labels from a column that is not the training table's label."""

    def is_test(listing: Listing) -> bool:
        return any(parse_split(part)[0] not in ("", "train") for part in listing.name.split("/"))

    listings.sort(key=lambda listing: (not is_metadata(listing.name), is_test(listing)))
    main = min(listings, key=lambda one: (is_test(one), bool(one.guessed), not one.has_labels), default=None)
    if main is None or not main.has_header:
        return
    for listing in listings:
        if warning := listing.choice.wrong_label_warning(listing.name, main.choice, picks):
            listing.warnings.append(warning)
            listing.has_labels, listing.guessed, listing.choice.roles["label"] = False, [], None


def _try_table(source: Source, name: str, finder: Finder, picks: Picks, labelled: bool) -> Listing | str:
    """The file as a listing, or why it is none. A ``metadata`` table has to be one."""
    if not name.lower().endswith((*SHEET_SUFFIXES, *LIST_SUFFIXES)):
        return "is not in a format that labels are read from"
    try:
        sheets = read_table(source, name, finder)
        columns = list(sheets[0].columns)
        own = picks if labelled and is_metadata(name) else present(picks, columns, False)
        sheet, column, found = file_column(sheets, finder, own)
        is_numbered = column is not None and np.char.isdigit(sheet.text(column)).all()
        # The numbers in a list of classes can match the names of pictures by chance.
        numbers_classes = is_numbered and _CLASS_NAMES.fullmatch(plain(stem(name)))
        enough = len(finder.files) if numbers_classes else min(len(sheet.lines), len(finder.files))
        if is_metadata(name) or 2 * found >= max(enough, 1):
            listing = read_listing(sheet, column, finder, own)
            says_nothing = not any(listing.rows.values()) and not sheet.has_header and not is_metadata(name)
            return _NO_CLASSES if says_nothing and not picks else listing
    except DataError as error:
        if is_metadata(name):
            raise
        return f"cannot be read: {str(error).removesuffix('.')}"
    has_labels = any(rank_as("label", column) is not None for column in columns)
    # Any JSON object, such as a file of settings, is read as pairs of a file name and a label.
    if has_labels and name.lower().endswith(".json") and columns[0] == "file_name":
        has_labels = any(re.search(EXTENSION, key.lower()) for key in sheets[0].text("file_name").tolist())
    return _NO_MATCH if has_labels or found else "names none of the pictures"


def check_picks_were_found(listings: list[Listing], picks: Picks) -> None:
    """A column that the user named must be in one of the tables."""
    names = list(dict.fromkeys(name for listing in listings for name in listing.choice.candidates))
    for role in picks if listings else ():
        try:
            picked(picks, role, names, listings[0].name)
        except ColumnError as error:
            raise ColumnError(str(error), ColumnChoice(names, listings[0].choice.roles)) from error


def _class_names(source: Source, name: str) -> dict[str, str]:
    """Names by number, from one name a line, ``3 cat`` lines, or JSON. A bare list counts from 0."""
    pairs: list[tuple[str, ...]] = []
    with suppress(DataError, ValueError, TypeError, RecursionError):
        text = unicodedata.normalize("NFC", source.text(name)[0])
        if re.search(EXTENSION, text):  # a table of pictures that are not there
            return {}
        if name.lower().endswith(".json"):
            given = json.loads(text)
            items = given.items() if isinstance(given, dict) else enumerate(given)
            pairs = [(str(key), str(value)) for key, value in items if isinstance(value, str | int)]
        else:
            lines = [line.strip() for line in text.splitlines() if line.strip()]
            pairs = [tuple(re.split(r"[\s,;:]+", line, maxsplit=1)) for line in lines]
            if sum(len(pair) == 2 and any(map(str.isdigit, pair)) for pair in pairs) < max(1, len(lines) - 1):
                pairs = [(str(number), line) for number, line in enumerate(lines)]
    pairs = [pair if pair[0].isdigit() else pair[::-1] for pair in pairs if len(pair) == 2]
    names = {number: name.strip('"') for number, name in pairs if number.isdigit()}
    return names if len(set(names.values())) == len(names) else {}
