"""Load a data set from a folder, a zip, an upload or a feature table."""

from collections.abc import Collection
from typing import Any

import numpy as np

from wsdg.checks import check_choice, check_count
from wsdg.data.bags import BAG_MODES, with_bags
from wsdg.data.dataset import Dataset
from wsdg.data.readers.assembly import assemble
from wsdg.data.readers.columns import Picks, check_picks
from wsdg.data.readers.layouts import check_layout
from wsdg.data.readers.metadata import is_metadata
from wsdg.data.readers.pictures import likely_pictures, read_pictures
from wsdg.data.readers.samples import Samples, some, stack
from wsdg.data.readers.sources import Input, Source, open_source
from wsdg.data.readers.tables import PICKLE_SUFFIXES, TABLE_SUFFIXES, read_tables
from wsdg.errors import DataError
from wsdg.progress import report


def load(
    path: Input,
    encoder: str = "dinov2-small",
    *,
    test: Input | None = None,
    layout: str | None = None,
    columns: Picks | None = None,
    bags: str | None = None,
    bag_size: int = 5,
    labelled: bool = True,
    cluster: str | None = None,
    codebook: Any = None,
) -> Dataset:
    """Read pictures, clips or a feature table. Whatever is found and not loaded is listed in ``skipped``.

    Parameters
    ----------
    path : path, or list of (name, bytes)
        A folder, a zip, a table, or uploaded files with their relative paths. docs/inputs.md has the forms.
    encoder : str
        What turns pictures into features; ``"pixels"`` needs no download. A table has no use for it.
    test : like ``path``, optional
        A separate test set.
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
        False for samples to predict: those without a label are then kept, with an empty one.
    cluster : str, optional
        The address of a Dask scheduler that encodes the pictures.
    codebook : optional
        A model's ``codebook_``, to describe new clips as its training clips were.

    Raises
    ------
    DataError
        If nothing can be loaded. Its subclass ``ColumnError`` lists the ``candidates`` for ``columns``.
    """
    if bags is not None:
        check_choice("bags", bags, BAG_MODES)
    check_count("bag_size", bag_size)
    samples = read_samples(path, test=test, layout=layout, columns=columns, labelled=labelled)
    dataset = assemble(samples, encoder, labelled=labelled, cluster=cluster, codebook=codebook)
    return with_bags(dataset, bags, bag_size)


def read_samples(
    path: Input,
    *,
    test: Input | None = None,
    layout: str | None = None,
    columns: Picks | None = None,
    labelled: bool = True,
) -> Samples:
    """The quick half of :func:`load`: everything but encoding the pictures."""
    picks = columns or {}
    check_picks(picks)
    layout = None if layout is None else check_layout(layout)
    report("Reading the files", 0, 1)
    samples = _read(open_source(path), picks, labelled, layout)
    if test is None:
        return samples
    held_out = _read(
        open_source(test), picks, labelled, layout, set(samples.columns["label"].tolist()) - {""}
    )
    held_out.name, held_out.columns["split"] = "test", np.full(len(held_out), "test")
    if held_out.files:
        held_out.rename(f"test/{name}" for name in held_out.columns["id"])
    held_out.skipped = [(f"test/{name}", reason) for name, reason in held_out.skipped]
    if (samples.text("split") == "test").any():
        samples.warnings.append(f"'{samples.name}' has test samples of its own; the test set joins them.")
    return stack([samples, held_out])


def _read(
    source: Source, picks: Picks, labelled: bool, layout: str | None, classes: Collection[str] = ()
) -> Samples:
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
    samples.name = source.name
    samples.skipped += source.skipped
    return samples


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
