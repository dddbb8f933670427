"""Files that each describe one picture: ``1.txt`` has its caption, ``1.json`` or ``1.cls`` its label."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection

from wsdg.readers.formats.json_tables import Record, from_records
from wsdg.readers.formats.sheet import Sheet
from wsdg.readers.kinds import LABEL_SUFFIXES
from wsdg.readers.layouts.wrapper_folders import is_companion
from wsdg.readers.samples import Samples
from wsdg.readers.sources import Source, reading
from wsdg.support.errors import DataError
from wsdg.support.progress import check_cancelled
from wsdg.support.wording import count, some

PICTURE = "picture"
"""The column that says which picture a row came from."""

_MAX_CAPTION = 10_000
_MAX_BYTES = 20_000_000  # some tools put the whole picture into its JSON file


def find_sidecars(source: Source, pictures: Collection[str]) -> dict[str, list[str]]:
    """Each such file with the pictures that it is named after: beside it, or else in a parallel folder."""
    names = [
        name for name in source.files if name.lower().endswith((".txt", ".json", ".xml", *LABEL_SUFFIXES))
    ]
    if not names:
        return {}
    by_path, by_name = defaultdict(list), defaultdict(list)
    for picture in pictures:
        for stem in {picture.casefold(), posixpath.splitext(picture)[0].casefold()}:
            by_path[stem].append(picture)
            by_name[posixpath.basename(stem)].append(picture)
    for picture in pictures:  # WebDataset pairs 7.rgb.png with 7.json
        key = re.sub(r"\.[a-z][^/]*$", "", picture.casefold())
        by_path.setdefault(key, [picture])
    with_pictures = {posixpath.dirname(picture) for picture in pictures}
    found = {}
    for name in names:
        stem, folder = posixpath.splitext(name)[0].casefold(), posixpath.dirname(name)
        if stem in by_path:
            found[name] = by_path[stem]
        elif folder and folder not in with_pictures and (namesakes := by_name.get(posixpath.basename(stem))):
            shared = [len(set(folder.split("/")) & set(picture.split("/"))) for picture in namesakes]
            if shared.count(max(shared)) == 1:
                found[name] = [namesakes[shared.index(max(shared))]]
    return found


def read_sidecars(
    source: Source, sidecars: dict[str, list[str]], samples: Samples
) -> tuple[dict[str, str], Sheet | None]:
    """Return each picture's caption, and all else that the files say as one table."""
    captions: dict[str, str] = {}
    records: dict[str, Record] = defaultdict(dict)
    guessed, long, unread, n_captions = [], [], [], 0
    for name, pictures in sorted(sidecars.items()):
        check_cancelled()
        is_caption = name.lower().endswith(".txt") and not any(map(is_companion, name.split("/")[:-1]))
        try:
            with reading(name, "text"):
                if source.size(name) > _MAX_BYTES:
                    raise ValueError("too long")
                text, warnings = source.text(name)
                record = {} if is_caption else _record(name, text)
        except DataError:
            samples.skipped.append(
                (name, f"a {'caption' if is_caption else 'label'} file that cannot be read")
            )
            unread += [] if is_caption else [name]
            continue
        guessed += [name] if warnings else []
        if is_caption:
            n_captions += 1
            long += [name] if len(text) > _MAX_CAPTION else []
            captions |= dict.fromkeys(pictures, " ".join(text[:_MAX_CAPTION].split()))
        for picture in pictures if record else ():
            records[picture] |= record | {PICTURE: picture}
    for names, warning in (
        (guessed, "Not UTF-8, so the encoding was guessed: {}. Name it with text_encoding=."),
        (long, f"Only the first {_MAX_CAPTION:,} characters were kept of {{}}."),
        (
            unread,
            "These look like labels and were not used: {}. Give one class a picture, in a metadata.csv.",
        ),
    ):
        samples.warnings += [warning.format(some(names))] if names else []
    if n_captions:
        samples.notes.append(f"Captions come from {count(n_captions, '.txt file')}.")
    texts = set(captions.values())
    # A few short captions that repeat may be labels.
    if not records and 1 < len(texts) <= len(captions) / 2 and all(len(text.split()) < 3 for text in texts):
        records = {picture: {PICTURE: picture, "its words": text} for picture, text in captions.items()}
    if not records:
        return captions, None
    kinds = {f"*{posixpath.splitext(name)[1].lower()}" for name in sidecars} - {"*.txt"} or {"*.txt"}
    return captions, from_records(
        list(records.values()), range(1, len(records) + 1), " and ".join(sorted(kinds))
    )


def _record(name: str, text: str) -> Record:
    """A JSON object's short values, or a bare label. Boxes and outlines are no labels of a whole picture."""
    value = json.loads(text) if name.lower().endswith(".json") else text.strip()
    if isinstance(value, dict):
        return {
            key: cell for key, cell in value.items() if not isinstance(cell, str) or len(cell) <= _MAX_CAPTION
        }
    if isinstance(value, str) and (len(value.split()) > 4 or value.startswith("<")):
        raise ValueError("not a label")
    return {"label": value}
