"""Load a data set from a folder, an archive, an upload, a table or a list of pictures."""

import os
from collections.abc import Collection, Iterable
from functools import partial
from typing import Any

import numpy as np

from wsdg.data.bags import BAG_MODES, with_bags
from wsdg.data.dataset import NO_LABEL, Dataset
from wsdg.readers.assembly import assemble
from wsdg.readers.columns import UNLABELLED, Picks, check_picks
from wsdg.readers.formats.text import check_encoding
from wsdg.readers.kinds import PICKLE_SUFFIXES, TABLE_SUFFIXES, likely_pictures
from wsdg.readers.layouts.levels import check_layout
from wsdg.readers.layouts.listings import is_metadata
from wsdg.readers.objects import is_upload, read_objects
from wsdg.readers.pictures import read_pictures
from wsdg.readers.samples import Samples, stack
from wsdg.readers.sources import Input, Source, open_source
from wsdg.readers.tables.files import read_tables, read_test_set
from wsdg.support.errors import DataError, SettingsError
from wsdg.support.progress import report
from wsdg.support.validation import check_choice, check_count
from wsdg.support.wording import some

_SAVED_FILES = {
    "model": "Use it on the app's Predict page, or with `wsdg predict MODEL DATA`.",
    "project": "Open it under 'Save or open' in the app, or with `wsdg app PROJECT`.",
}


def load(
    path: Input | Any,
    encoder: str = "dinov2-small",
    *,
    test: Input | Any = None,
    layout: str | None = None,
    columns: Picks | None = None,
    bags: str | None = None,
    bag_size: int = 5,
    labelled: bool = True,
    cluster: str | None = None,
    codebook: Any = None,
    labels: Iterable[Any] | None = None,
    text_encoding: str | None = None,
) -> Dataset:
    """Read pictures, clips or a feature table. Whatever is found and not loaded is listed in ``skipped``.

    Parameters
    ----------
    path : path, DataFrame, or list
        A folder, an archive or a table; a DataFrame of features or of pictures' paths; a list of paths or
        PIL images; or uploaded files as (relative path, bytes) pairs. docs/inputs.md has the forms.
    encoder : str
        What turns pictures into features; ``"pixels"`` needs no download. A table has no use for it.
    test : like ``path``, optional
        A separate test set. If it has no labels, its samples are loaded as unlabelled.
    layout : str, optional
        What the folders mean, such as ``"class/bag"`` or ``"domain/class"``. Guessed by default.
    columns : mapping, optional
        The column or key for a role (``label``, ``id``, ``file_name``, ``bag``, ``domain``, ``text``,
        ``split``, ``true_label``, ``features``, ``kernel``), or None to do without that role. ``features``
        and ``ignore`` take lists. Roles that are not named are guessed.
    bags : {"data", "rank", "cluster"}, optional
        By default the data's own bags; without any, ``bags`` is None and the estimators cut them by rank.
    bag_size : int
        The size of the bags that are cut here.
    labelled : bool
        False for samples to predict. No labels are needed then, and samples without one are kept, with
        an empty one. Columns that ``columns`` names may be absent, except for a list of features.
    cluster : str, optional
        The address of a Dask scheduler that encodes the pictures.
    codebook : optional
        A model's ``codebook_``, to describe new clips as its training clips were.
    labels : sequence, optional
        The class of each item of a list, or of each row of a DataFrame.
    text_encoding : str, optional
        The encoding of file names and text that are not UTF-8, such as ``"gbk"``.

    Returns
    -------
    Dataset
        A row for each sample. Read its ``warnings``: they say how doubtful input was understood.

    Raises
    ------
    DataError
        If nothing can be loaded. Its subclass ``ColumnError`` lists the ``candidates`` for ``columns``.

    Examples
    --------
    >>> data = wsdg.load("crawl/")  # doctest: +SKIP
    >>> model = wsdg.AutoWSDG().fit(data.train.features, data.train.labels)  # doctest: +SKIP
    """
    if bags is not None:
        check_choice("bags", bags, BAG_MODES)
    check_count("bag_size", bag_size)
    try:
        samples = read_samples(
            path,
            test=test,
            layout=layout,
            columns=columns,
            labelled=labelled,
            labels=labels,
            text_encoding=text_encoding,
        )
        dataset = assemble(samples, encoder, labelled=labelled, cluster=cluster, codebook=codebook)
    except MemoryError as error:
        raise DataError("The data does not fit in the memory that is free. Load a part of it.") from error
    return with_bags(dataset, bags, bag_size)


def read_samples(
    path: Input | Any,
    *,
    test: Input | Any = None,
    layout: str | None = None,
    columns: Picks | None = None,
    labelled: bool = True,
    labels: Iterable[Any] | None = None,
    text_encoding: str | None = None,
) -> Samples:
    """The quick half of :func:`load`: everything but encoding the pictures."""
    picks = columns or {}
    check_picks(picks)
    layout = None if layout is None else check_layout(layout)
    encoding = check_encoding(text_encoding) if text_encoding else None

    def read(data: Any, labelled: bool, labels: Any = None, classes: Collection[str] = ()) -> Samples:
        if not isinstance(data, str | os.PathLike) and not is_upload(data):
            return read_objects(data, labels, picks, labelled)
        if labels is not None:
            raise SettingsError(
                "labels goes with a list of pictures or a DataFrame. Put a file of labels beside the "
                "pictures, and load their folder."
            )
        return _read(open_source(data, encoding), picks, labelled, layout, classes)

    report("Reading the files", 0, 1)
    samples = read(path, labelled, labels)
    if test is None:
        return samples
    classes = set(samples.columns["label"].tolist()) - {NO_LABEL}
    held_out = read_test_set(partial(read, test, classes=classes), samples, picks, labelled)
    held_out.name = "test"
    held_out.columns["split"] = np.full(
        len(held_out), "test" if any(held_out.columns["label"]) else UNLABELLED
    )
    if held_out.files:
        held_out.rename(f"test/{name}" for name in held_out.columns["id"])
    held_out.skipped = [(f"test/{name}", reason) for name, reason in held_out.skipped]
    if (samples.text("split") == "test").any():
        samples.warnings.append(f"'{samples.name}' has test samples of its own; the test set joins them.")
    return stack([samples, held_out])


def _read(
    source: Source, picks: Picks, labelled: bool, layout: str | None, classes: Collection[str]
) -> Samples:
    _refuse_saved_file(source)
    try:
        if not source.files:
            reasons = some(f"{name}: {reason}" for name, reason in source.skipped)
            raise DataError(
                f"'{source.name}' holds no files to load{f' ({reasons})' if reasons else ''}. "
                "Give a folder for each class with pictures in it, or a feature table."
            )
        if _holds_tables(source):
            samples = read_tables(source, picks, labelled, layout)
        else:
            samples = read_pictures(source, picks, labelled, layout, classes)
    except DataError as error:
        error.args = (" ".join([str(error), *source.warnings]),)  # they may say why the files are missing
        raise
    samples.name = source.name
    samples.skipped += source.skipped
    samples.folders = source.folders
    samples.warnings += source.warnings
    return samples


def _refuse_saved_file(source: Source) -> None:
    """Model and project files are zips too, and would be read as a folder of arrays."""
    start = source.head("manifest.json", 40) if "manifest.json" in source.files else b""
    for kind, use in _SAVED_FILES.items():
        if f'"wsdg-{kind}"'.encode() in start:
            raise DataError(f"'{source.name}' is a WSDG {kind} file, not data. {use}")


def _holds_tables(source: Source) -> bool:
    """Pictures with a table beside them are pictures; tables with a plot beside them are tables."""
    pictures = likely_pictures(source.files)
    if not pictures and len(source.files) == 1:
        return True
    tables = [name for name in source.files if name.lower().endswith((*TABLE_SUFFIXES, *PICKLE_SUFFIXES))]
    if not pictures or not tables:
        return bool(tables)
    is_sorted = any("/" in name for name in pictures) and len(pictures) >= len(tables)
    return not (is_sorted or any(map(is_metadata, tables)) or len(pictures) > len(tables) + 1)
