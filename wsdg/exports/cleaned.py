"""Writing out a review: the decisions as a table, and a cleaned copy of the data."""

import json
import os
import re
import secrets
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import BinaryIO

import numpy as np
import pandas as pd

from wsdg.cleaning.review import Decision, apply_decisions
from wsdg.data.dataset import Dataset
from wsdg.data.media import SourceMedia
from wsdg.errors import DataError
from wsdg.output import atomic_file
from wsdg.progress import report
from wsdg.training.splits import training_rows

_MODEL_COLUMNS = {
    "quality": "label_quality_",
    "confidence": "confidence_",
    "margin": "margins_",
    "suspect": "outliers_",
    "suggested_label": "suggested_labels_",
    "reason": "reasons_",
}
_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]|^[. ]|[. ]$')
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d|metadata\.jsonl)(\.|$)", re.IGNORECASE)


def decisions_table(
    dataset: Dataset, decisions: Mapping[str, Decision], model: object = None
) -> pd.DataFrame:
    """One row for each labelled training sample: what was decided, and what a model fitted on them thinks.

    ``decision`` is empty for a sample that nobody looked at, and ``new_label`` for one that is dropped.
    """
    samples = training_rows(dataset)
    made = [decisions.get(sample) for sample in samples.ids.tolist()]
    table = {
        "id": samples.ids,
        "label": samples.labels,
        "decision": [decision.action if decision else "" for decision in made],
        "new_label": [
            label if decision is None or decision.action == "keep" else decision.label
            for label, decision in zip(samples.labels.tolist(), made, strict=True)
        ],
    }
    opinions = {
        name: getattr(model, source) for name, source in _MODEL_COLUMNS.items() if hasattr(model, source)
    }
    return pd.DataFrame(table | opinions)


def write_cleaned(dataset: Dataset, decisions: Mapping[str, Decision], path: str | os.PathLike[str]) -> None:
    """Copy what the decisions keep into a new folder, or into a zip if ``path`` ends in ``.zip``.

    Files go byte for byte into a folder for each class, beside a ``metadata.jsonl`` with their exact labels,
    text, bags and order. Data without files is written as ``cleaned.npz``. Either loads again as it is.
    """
    path = Path(path).expanduser()
    if (root := _source_folder(dataset)) is not None and path.resolve().is_relative_to(root.resolve()):
        raise DataError(f"The cleaned copy cannot go inside the input {root}. Put it elsewhere.")
    if path.suffix.lower() == ".zip":
        with atomic_file(path) as file:
            write_zip(dataset, decisions, file)
        return
    if path.exists() and not (path.is_dir() and not any(path.iterdir())):
        raise DataError(f"{path} already exists, and nothing in it will be changed. Name a new folder.")
    draft = path.parent / f".wsdg-{secrets.token_hex(8)}.part"
    try:
        for name, content in _files(apply_decisions(dataset, decisions)):
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        if path.exists():
            path.rmdir()
        draft.rename(path)
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror or error}. Choose another place.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _source_folder(dataset: Dataset) -> Path | None:
    """The folder that the training files were loaded from, if they came from one."""
    if not isinstance(dataset.media, SourceMedia):
        return None
    sample = str(dataset.train.ids[0])
    file = dataset.media.files.get(sample)
    return file.parents[sample.count("/")] if isinstance(file, Path) else None


def write_zip(dataset: Dataset, decisions: Mapping[str, Decision], file: BinaryIO) -> None:
    """Like :func:`write_cleaned`, as a zip into an open file."""
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in _files(apply_decisions(dataset, decisions)):
            archive.writestr(name, content)


def _files(cleaned: Dataset) -> Iterator[tuple[str, bytes]]:
    if cleaned.media is None:
        yield "cleaned.npz", _feature_table(cleaned)
        return
    records = []
    for row, name in enumerate(_file_names(cleaned)):
        report("Copying files", row, len(cleaned))
        content = cleaned.media.original(str(cleaned.ids[row]))
        if content is None:
            raise DataError(
                f"The original of {cleaned.ids[row]} is no longer at hand, so it cannot be copied. "
                "Put it back, or load the data again."
            )
        yield name, content
        records.append(json.dumps({"file_name": name, **_record(cleaned, row)}) + "\n")
    yield "metadata.jsonl", "".join(records).encode()


def _record(cleaned: Dataset, row: int) -> dict[str, str]:
    columns = {"label": cleaned.labels, "text": cleaned.texts, "bag": cleaned.bags, "domain": cleaned.domains}
    record = {name: str(column[row]) for name, column in columns.items() if column is not None}
    if cleaned.is_test is not None:
        record["split"] = "test" if cleaned.is_test[row] else "train"
    return record


def _file_names(cleaned: Dataset) -> Iterator[str]:
    """A path for each row that is safe on every system, and unique even where case is ignored."""
    used_folders: set[str] = set()
    folders = {label: _unique(_safe(label or "unlabelled"), used_folders) for label in ["", *cleaned.classes]}
    splits = np.where(cleaned.test_mask, "test/", "train/" if cleaned.test_mask.any() else "")
    used: set[str] = set()
    for sample, label, split in zip(cleaned.ids.tolist(), cleaned.labels.tolist(), splits, strict=True):
        yield _unique(f"{split}{folders[label]}/{_safe(PurePosixPath(sample).name)}", used)


def _safe(name: str) -> str:
    name = _UNSAFE.sub("_", name.encode(errors="replace")[-200:].decode(errors="ignore")) or "_"
    return f"_{name}" if _RESERVED.match(name) else name


def _unique(name: str, used: set[str]) -> str:
    path, number = PurePosixPath(name), 1
    while name.casefold() in used:
        number += 1
        name = str(path.with_stem(f"{path.stem}_{number}"))
    used.add(name.casefold())
    return name


def _feature_table(cleaned: Dataset) -> bytes:
    names = ("ids", "features", "labels", "bags", "domains", "texts", "true_labels", "kernel", "encoder")
    table = {name: np.asarray(column) for name in names if (column := getattr(cleaned, name)) is not None}
    table["split"] = np.where(cleaned.test_mask, "test", "train")
    buffer = BytesIO()
    plain = {name: column.astype(str) if column.dtype == object else column for name, column in table.items()}
    np.savez(buffer, **plain)  # type: ignore[arg-type]
    return buffer.getvalue()
