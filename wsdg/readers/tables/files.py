"""Feature tables: one file, a file for each split or domain, or a folder with a ``.npy`` for each key."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from wsdg.data.dataset import NO_LABEL
from wsdg.readers.columns import (
    UNLABELLED,
    Picks,
    is_role_name,
    plain,
    rank_as,
    split_named,
)
from wsdg.readers.formats.arrays import Arrays, read_arrays, refuse_pickle
from wsdg.readers.formats.sheet import Sheet
from wsdg.readers.formats.sheets import read_sheet
from wsdg.readers.kinds import ARRAY_SUFFIXES, PICKLE_SUFFIXES, SHEET_SUFFIXES, TABLE_SUFFIXES
from wsdg.readers.labels import tidy_labels
from wsdg.readers.samples import GIVEN_ID, Samples, as_text, make_unique, stack
from wsdg.readers.sources import Source, reading
from wsdg.readers.tables.array_table import by_split, from_arrays
from wsdg.readers.tables.sequences import from_sequences, holds_sequences
from wsdg.readers.tables.sheet_table import from_sheet
from wsdg.support.arrays import Array
from wsdg.support.errors import DataError
from wsdg.support.progress import report
from wsdg.support.wording import count, some

_SHARD = re.compile(
    r"(^|[-_. ])((part|shard|chunk|batch)[-_. ]?\d|\d+-of-\d|0\d\d).*|^[0-9a-f]{32}.*|^\d$", re.IGNORECASE
)


def read_tables(source: Source, picks: Picks, labelled: bool, layout: str | None) -> Samples:
    """Read every table in the source. One that cannot be read is skipped, unless none can."""
    names = [name for name in source.files if name.lower().endswith(TABLE_SUFFIXES)] or list(source.files)
    bundle = _bundle(source)
    if bundle is not None:
        arrays, names = bundle
        samples = _from_file(arrays, picks, labelled, layout)
    elif len(names) == 1:
        samples = _from_file(_read(source, names[0], picks), picks, labelled, layout)
    else:
        samples = _from_files(source, names, picks, labelled)
    others = [name for name in source.files if name not in names]
    samples.skipped += [(name, "not a feature table") for name in others]
    if doubtful := [name for name in others if "label" in name.lower()]:
        samples.warnings.append(
            f"{some(doubtful)} may hold labels, and was not used: the tables have their own."
        )
    return samples


def _read(source: Source, name: str, picks: Picks) -> Sheet | Arrays:
    if name.lower().endswith(PICKLE_SUFFIXES):
        raise refuse_pickle(f"'{name}'")
    if not name.lower().endswith(ARRAY_SUFFIXES):
        sheet = read_sheet(source, name)
        for key, value in filter(None, (_partition(folder, picks) for folder in name.split("/")[:-1])):
            sheet.columns.setdefault(key, pa.array([value] * len(sheet.lines), pa.string()))
        return sheet
    arrays = read_arrays(source, name)
    if len(arrays.values) != 1 or arrays.pickled:
        return arrays
    (values,) = arrays.values.values()
    with reading(name, "a table"):
        if values.dtype.names and values.ndim == 1:
            columns = {key: _arrow(values[key]) for key in values.dtype.names}
            return Sheet(name, columns, range(1, len(values) + 1))
        is_table = (
            values.ndim == 2 and values.size and values.dtype.kind in "biufUS" and values.shape[1] < 50_000
        )
        has_no_label = (
            is_table and values.dtype.kind == "f" and (values[:, [0, -1]] % 1 > 0).any(axis=0).all()
        )
        if is_table and (picks or not has_no_label):
            columns = {f"column {number}": _arrow(column) for number, column in enumerate(values.T, 1)}
            return Sheet(name, columns, range(1, len(values) + 1), has_header=False)
    return arrays


def _partition(folder: str, picks: Picks) -> tuple[str, str] | None:
    """Spark and pandas keep a column in the folders' names, as in ``split=train/``."""
    key, _, value = folder.partition("=")
    if value and (is_role_name(key) or key == "y" or key in picks.values()):
        return key, "" if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
    return None


def _arrow(values: Array) -> pa.Array:
    if values.dtype.kind in "US":
        return pa.array(as_text(values).tolist(), pa.string())
    values = values.astype(np.int64 if values.dtype.kind in "biu" else float)
    return pa.array(values if values.ndim == 1 else list(values))


def _bundle(source: Source) -> tuple[Arrays, list[str]] | None:
    """``features.npy`` beside ``labels.npy``, ``labels.txt`` or ``metadata.csv`` is one table."""
    keys = {name: str(PurePosixPath(name).with_suffix("")).replace("/", "_") for name in source.files}
    used = [name for name in keys if name.lower().endswith(".npy")]
    words = [word for name in used for word in _words(keys[name])]
    if len(keys) < 2 or all(rank_as(role, word) is None for word in words for role in ("features", "kernel")):
        return None
    arrays = Arrays(source.name)
    for name in used:
        part = read_arrays(source, name)
        arrays.values |= dict(zip([keys[name]], part.values.values(), strict=False))
        arrays.pickled += [keys[name]] if part.pickled else []
    for name, key in keys.items():
        is_about_samples = plain(key) == "metadata" or any(map(is_role_name, _words(key))) or key == "y"
        if is_about_samples and name.lower().endswith((*SHEET_SUFFIXES, ".txt")):
            arrays.values |= _side_columns(source, name, key)
            used.append(name)
    return arrays, used


def _side_columns(source: Source, name: str, key: str) -> dict[str, Array]:
    """A sheet's named columns, or else one value a line."""
    if not name.lower().endswith(".txt"):
        sheet = read_sheet(source, name)
        if any(map(is_role_name, sheet.columns)) and (len(sheet.columns) > 1 or plain(key) != "metadata"):
            split = next(filter(None, map(split_named, _words(key))), "")
            return {f"{column}_{split}".rstrip("_"): sheet.text(column) for column in sheet.columns}
    return {key: as_text(line.strip() for line in source.text(name)[0].strip().splitlines())}


def _from_file(table: Sheet | Arrays, picks: Picks, labelled: bool, layout: str | None) -> Samples:
    if isinstance(table, Sheet):
        return complete(from_sheet(table, picks, labelled), table.name)
    if holds_sequences(table):
        return from_sequences(table, layout)
    parts = []
    for split, arrays in by_split(table).items():
        part = complete(from_arrays(arrays, picks, labelled), table.name, prefix=split)
        if split:
            part.name, part.columns["split"] = split, np.full(len(part), split)
        parts.append(part)
    return stack(parts)


def _from_files(source: Source, names: list[str], picks: Picks, labelled: bool) -> Samples:
    def read(name: str, labelled: bool) -> Samples:
        return _from_file(_read(source, name, picks), picks, labelled, None)

    splits = {name: split for name, (split, _) in zip(names, _titles(names, picks), strict=True)}
    training_first = sorted(names, key=lambda name: (splits[name] != "train", bool(splits[name])))
    parts: dict[str, Samples] = {}
    errors: dict[str, DataError] = {}
    for done, name in enumerate(training_first):
        report("Reading tables", done, len(names))
        is_test = splits[name] not in ("", "train")
        if errors and not parts and is_test:  # a test table must not stand in for the training table
            break
        try:
            if parts and is_test:
                parts[name] = read_test_set(partial(read, name), next(iter(parts.values())), picks, labelled)
            else:
                parts[name] = read(name, labelled)
        except DataError as error:
            errors[name] = error
    if not parts:
        raise next(iter(errors.values()))
    choice = next(iter(parts.values())).choice
    parts = {name: parts[name] for name in names if name in parts}
    titles = _titles(list(parts), picks)
    for (name, part), (split, domain) in zip(parts.items(), titles, strict=True):
        is_shard = titles.count((split, domain)) > 1
        part.name = "" if is_shard else "/".join(filter(None, (split, domain)))
        part.name = part.name or str(PurePosixPath(name).with_suffix(""))
        if part.choice is not None and part.choice.roles.get("id") is None:
            part.rename(f"{part.name}/{number}" for number in part.columns["id"])
        if "bag" in part.columns and not is_shard:
            part.columns["bag"] = as_text(
                bag and f"{part.name}/{bag}" for bag in part.columns["bag"].tolist()
            )
        for role, value in (("split", split), ("domain", domain)):
            if value:
                part.columns.setdefault(role, np.full(len(part), value))
    samples = stack(list(parts.values()))
    if choice is not None:  # the column picker offers the training table's columns
        samples.choice, samples.reading["columns"] = choice, str(choice)
    samples.skipped += [(name, str(error)) for name, error in errors.items()]
    if errors:
        first = next(iter(errors.values()))
        samples.warnings.append(f"{count(len(errors), 'table')} could not be read: {some(errors)}. {first}")
    if any(domain for _, domain in titles):
        samples.notes.append("Each file is a domain.")
    return samples


def read_test_set(read: Callable[[bool], Samples], train: Samples, picks: Picks, labelled: bool) -> Samples:
    """Call ``read(labelled)``. A test set that lacks the training set's labels is loaded as unlabelled."""
    try:
        test = read(labelled)
    except DataError:
        test = read(False)  # which raises again, unless only the labels were missing
    own, first = test.choice, train.choice
    if own and first and (wrong_label := own.wrong_label_warning(test.name, first, picks)):
        test.warnings = [warning for warning in test.warnings if "the classes come from" not in warning]
        test.warnings.append(wrong_label)
        test.columns["label"] = np.full(len(test), NO_LABEL)
    if (test.columns["label"] == NO_LABEL).all():
        test.columns["split"] = np.full(len(test), UNLABELLED)
    return test


def _words(name: str) -> list[str]:
    return re.split(r"[/_\-.= ]+", name)


def _titles(names: list[str], picks: Picks) -> list[tuple[str, str]]:
    """Each file's split and domain: ``amazon_SURF_train.mat`` is the training part of amazon.

    The numbers of shards and the folders that stand for a column are neither.
    """
    words = []
    for name in names:
        *folders, file = str(PurePosixPath(name).with_suffix("")).split("/")
        folders = [folder for folder in folders if not _partition(folder, picks)]
        words.append(list(filter(None, _words("/".join([*folders, _SHARD.sub("", file)])))))
    splits = [next(filter(None, map(split_named, row)), "") for row in words]
    common = set.intersection(*map(set, words))
    domains = [
        "_".join(word for word in row if word not in common and not split_named(word)) for row in words
    ]
    return list(zip(splits, domains, strict=True))


def complete(samples: Samples, file: str, prefix: str = "") -> Samples:
    """Give every row a label, if only ``NO_LABEL``, and an id of its own."""
    columns = samples.columns
    length = len(samples.files) or len(columns["features"] if samples.kernel is None else samples.kernel)
    columns.setdefault("label", np.full(length, NO_LABEL))
    for role in columns.keys() & {"label", "true_label"}:
        columns[role] = tidy_labels(columns[role])
    numbers = np.arange(length).astype(f"U{len(str(length))}")
    numbers = np.char.add(f"{prefix}/", numbers) if prefix else numbers
    if "id" not in columns:
        samples.notes.append("The rows have no ids, so they are numbered from 0.")
        columns["id"] = numbers
    elif not samples.files:
        columns[GIVEN_ID] = columns["id"]
        given = np.where(columns["id"] == "", numbers, columns["id"]).tolist()
        unique = make_unique(given)
        if repeated := [old for old, new in zip(given, unique, strict=True) if old != new]:
            samples.warnings.append(
                f"Ids repeat in '{file}', so the repeats were numbered: {some(repeated)}."
            )
        columns["id"] = as_text(unique)
    if samples.choice is not None:
        samples.reading["columns"] = str(samples.choice)
    samples.name = file
    return samples
