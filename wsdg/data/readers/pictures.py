"""A source of pictures or clips as samples: its folders, metadata tables and caption files.

What a file really holds is found out when it is encoded. Here its extension only decides whether it
has a say in guessing the layout.
"""

import posixpath
from collections.abc import Collection
from typing import TypeAlias

from wsdg.data.readers.columns import Picks, missing
from wsdg.data.readers.delimited import decode
from wsdg.data.readers.layouts import read_folders
from wsdg.data.readers.metadata import Metadata, is_metadata, read_metadata
from wsdg.data.readers.samples import Samples, as_text, count, some
from wsdg.data.readers.sources import Source
from wsdg.data.readers.tables import PICKLE_SUFFIXES, TABLE_SUFFIXES
from wsdg.errors import DataError
from wsdg.progress import check_cancelled

Roles: TypeAlias = dict[str, dict[str, str]]  # by file, then by role

_DOCUMENTS = (
    ".txt",
    ".md",
    ".json",
    ".xml",
    ".yaml",
    ".yml",
    ".pdf",
    ".html",
    ".py",
    ".ipynb",
    ".log",
    ".zip",
)
_NOT_PICTURES = (*_DOCUMENTS, *TABLE_SUFFIXES, *PICKLE_SUFFIXES, ".xls", ".ods", ".tab", ".dat", ".data")
_MAX_CAPTION = 10_000


def likely_pictures(names: Collection[str]) -> list[str]:
    """The files that are not, by their names, tables or paperwork."""
    paperwork = ("readme", "license", "licence", "copying")
    return [
        name for name in names if not name.lower().endswith(_NOT_PICTURES) and name.lower() not in paperwork
    ]


def read_pictures(
    source: Source, picks: Picks, labelled: bool, layout: str | None, classes: Collection[str] = ()
) -> Samples:
    """List the samples with their labels, without opening a picture. ``classes`` are a training set's."""
    samples = Samples({})
    captions = _caption_files(source)
    tables = [name for name in source.files if is_metadata(name)]
    names = [name for name in source.files if name not in captions and name not in tables]
    pictures = likely_pictures(names) or names
    roles, layout_used = read_folders(names, pictures, layout, classes)
    if source.top in classes and not any(row["label"] for row in roles.values()):
        roles = {name: {"label": source.top} for name in names}  # a test set of one class
    if any(row["label"] for row in roles.values()):
        samples.reading["layout"] = layout_used
    _add_captions(samples, source, captions, roles)
    metadata = [read_metadata(source, name, names, picks) for name in tables]
    reasons = _add_metadata(samples, metadata, roles, keep_folders=layout is not None)
    if labelled:
        _require_labels(source, roles, pictures, metadata)
        has_split = any(row.get("split") for row in roles.values())
        for name, row in roles.items():
            if not row["label"]:
                is_outside = has_split and not row.get("split")
                reasons.setdefault(name, f"not in a {'train or test' if is_outside else 'class'} folder")
    else:
        reasons = {}
    used = {role for row in roles.values() for role, value in row.items() if value}
    samples.columns = {
        role: as_text(row.get(role, "") for row in roles.values()) for role in {*used, "label"}
    }
    samples.columns["id"] = as_text(names)
    samples.files = {name: source.files[name] for name in names}
    samples.skip(as_text(reasons.get(name, "") for name in names))
    return samples


def _require_labels(source: Source, roles: Roles, pictures: list[str], metadata: list[Metadata]) -> None:
    if any(roles[name]["label"] for name in pictures):
        return
    if metadata:
        raise missing("label", metadata[0].name, metadata[0].choice)
    raise DataError(
        f"The files in '{source.name}' ({some(pictures, 2)}) are not in class folders, or in only one class. "
        "Give each of at least two classes a folder (cats/, dogs/), or add a metadata.csv with the columns "
        "file_name and label."
    )


def _caption_files(source: Source) -> dict[str, list[str]]:
    """Each ``cat.txt`` or ``cat.jpg.txt``, with the pictures that it describes."""
    texts = {name[:-4].casefold(): name for name in source.files if name.lower().endswith(".txt")}
    captions: dict[str, list[str]] = {}
    for name in likely_pictures(source.files) if texts else ():
        for stem in {name.casefold(), posixpath.splitext(name)[0].casefold()} & texts.keys():
            captions.setdefault(texts[stem], []).append(name)
    return captions


def _add_captions(samples: Samples, source: Source, captions: dict[str, list[str]], roles: Roles) -> None:
    guessed, long, read = [], [], 0
    for name, pictures in sorted(captions.items()):
        check_cancelled()
        try:
            text, warnings = decode(source.read(name), name)
        except DataError:
            samples.skipped.append((name, "a caption file that cannot be read as text"))
            continue
        read += 1
        guessed += [name] if warnings else []
        long += [name] if len(text) > _MAX_CAPTION else []
        for picture in pictures:
            roles[picture]["text"] = " ".join(text[:_MAX_CAPTION].split())
    if read:
        samples.notes.append(f"Captions come from {count(read, '.txt file')}.")
    if guessed:
        samples.warnings.append(f"Not UTF-8, so the encoding was guessed: {some(guessed)}.")
    if long:
        samples.warnings.append(f"Only the first {_MAX_CAPTION:,} characters were kept of {some(long)}.")


def _add_metadata(
    samples: Samples, tables: list[Metadata], roles: Roles, keep_folders: bool
) -> dict[str, str]:
    """Let the tables overrule the folders. Return why each file that they leave without a label has none."""
    reasons = {}
    for table in tables:
        samples.skipped += table.skipped
        samples.warnings += table.warnings
        samples.choice = samples.choice or table.choice
        samples.reading.setdefault("columns", str(table.choice))
        folder = posixpath.join(posixpath.dirname(table.name), "")
        unlisted = [
            name
            for name in roles
            if name.startswith(folder) and all(name not in other.rows for other in tables)
        ]
        if shown := likely_pictures(unlisted):
            samples.warnings.append(
                f"'{table.name}' has no row for {count(len(shown), 'file')}: {some(shown)}."
            )
        if table.choice.roles["label"] is not None:
            agree = sum(row["label"] == roles[name]["label"] for name, row in table.rows.items())
            if agree < len(table.rows) / 2 and not keep_folders:  # so the folders mean something else
                samples.reading.pop("layout", None)
                for name in table.rows:
                    roles[name] = {role: roles[name].get(role, "") for role in ("split", "text")}
            for name in unlisted:
                roles[name]["label"], reasons[name] = "", f"not listed in {table.name}"
            for name, row in table.rows.items():
                roles[name]["label"] = row["label"]
                if not row["label"]:
                    reasons[name] = f"has no label in {table.name}"
        for name, row in table.rows.items():
            roles[name] |= {role: value for role, value in row.items() if value}
    if tables:
        samples.notes.append(f"Described by {some(table.name for table in tables)}.")
    return reasons
