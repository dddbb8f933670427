"""The table of samples that every reader makes and every page and experiment uses."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from wsdg.data.origin import Origin, remember
from wsdg.support.arrays import Array, encode, groups
from wsdg.support.errors import DataError
from wsdg.support.large_arrays import take_rows
from wsdg.support.memo import RowMemo
from wsdg.support.picture_grid import MOST_PICTURES, PictureGrid, Strip

NO_LABEL = ""
"""In ``labels``: nobody has given the sample a class."""
OFF_TOPIC = ""
"""In ``true_labels``, and as a suggested label: the sample shows none of the classes."""
NOT_GIVEN = ""
"""In ``bags``, ``domains`` and ``texts``: the data has none for this sample."""
PENDING = "not encoded yet"
"""In ``skipped``: the data is a part of a crawl that the app has not finished loading."""

COLUMNS = (
    "ids",
    "features",
    "labels",
    "bags",
    "domains",
    "texts",
    "true_labels",
    "is_test",
    "digests",
    "is_validation",
)
_ROWS_AT_ONCE = 4096


class Media(Protocol):
    """The pictures or clips of a data set, by sample id."""

    def thumbnail(self, sample_id: str) -> bytes | None:
        """A small JPEG or WebP; a key frame for a clip."""

    def original(self, sample_id: str) -> bytes | None:
        """The file as it was loaded, or None where it is no longer available."""


class Descriptors(Protocol):
    """Local descriptors, which become features only through a codebook learned on training rows."""

    def take(self, rows: Array) -> "Descriptors":
        """Keep the given row positions."""

    def encode(self, is_train: Array) -> tuple[Array, Array | None, Any]:
        """Fit a codebook on the masked rows; return all rows' features, their kernel, and the codebook."""


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Samples in search-rank order, one row each. A column is None where it is unknown.

    Attributes
    ----------
    ids : array of str
        A unique name for each sample; for a file, its path below the data set's root.
    features : array of shape (n_samples, n_features)
    labels : array of str
        The given class, possibly wrong; ``NO_LABEL`` (empty) for an unlabelled sample.
    bags, domains, texts : array of str, or None
        Each sample's bag (unique across classes), real domain, and text (``NOT_GIVEN`` where it has none).
    true_labels : array of str, or None
        What each sample really shows, or ``OFF_TOPIC`` (empty). For scoring only.
    is_test : array of bool, or None
        Which rows are the test set; see :attr:`train` and :attr:`test`.
    kernel : array of shape (n_samples, n_samples), or None
        A kernel between all rows, for the methods that take one in place of the features.
    encoder : str or None
        The encoder that made the features; None for a table from elsewhere.
    skipped : list of (path, reason)
        Each file or row that was found and not loaded.
    warnings : list of str
        What the user should know about the samples that were loaded.
    reading : mapping of str to str
        How the reader understood ambiguous input, by the name of the ``load`` argument that changes it.
    digests : array of str, or None
        The SHA-256 of each file's bytes, which stays the same when a file is renamed. None for a table.
    feature_names : tuple of str, or None
        The table's heading for each feature. None where the features have no names of their own.
    roles : mapping of str to str, or None
        The column or key that was the ``label``, the ``id`` and so on, as ``load`` takes ``columns``.
    is_validation : array of bool, or None
        Which rows came as a validation set. They are test rows if the data has no others, else training rows.
    memo : RowMemo
        What was computed about the samples, such as their copies. Subsets share it; files do not hold it.

    Examples
    --------
    >>> data = wsdg.load_demo()
    >>> data.train.features.shape, len(data.test)
    ((356, 384), 261)
    """

    ids: Array
    features: Array
    labels: Array
    bags: Array | None = None
    domains: Array | None = None
    texts: Array | None = None
    true_labels: Array | None = None
    is_test: Array | None = None
    kernel: Array | None = None
    name: str = "data"
    description: str = ""
    encoder: str | None = None
    codebook: Any = None
    descriptors: Descriptors | None = None
    media: Media | None = None
    skipped: list[tuple[str, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    reading: Mapping[str, str] = field(default_factory=dict)
    digests: Array | None = None
    feature_names: tuple[str, ...] | None = None
    roles: Mapping[str, str] | None = None
    is_validation: Array | None = None
    memo: RowMemo = field(default_factory=RowMemo)

    def __post_init__(self) -> None:
        for name, column in self._columns().items():
            if len(column) != len(self):
                raise DataError(
                    f"'{name}' has {len(column)} rows and 'ids' has {len(self)}; they must match."
                )
        remember(self.features, self.origin)

    @property
    def origin(self) -> Origin:
        """What a model must remember to read new data as this was read."""
        return Origin(self.encoder, self.codebook, self.feature_names, self.roles)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, {len(self)} samples, {len(self.classes)} classes)"

    def _repr_html_(self) -> str:
        """The first pictures of each class, for a notebook."""
        names, codes = encode(self.labels)
        strips = [
            Strip(f"{name or 'no label'} ({len(rows):,})", self.ids[rows[:MOST_PICTURES]].tolist())
            for name, rows in zip(names, groups(codes), strict=False)
        ]
        heading = f"{self.name}: {len(self):,} samples, {len(self.classes):,} classes"
        return PictureGrid(heading, strips, self.media)._repr_html_()

    def _columns(self) -> dict[str, Array]:
        return {name: column for name in COLUMNS if (column := getattr(self, name)) is not None}

    @cached_property
    def classes(self) -> list[str]:
        """The distinct labels, sorted."""
        return sorted(set(self.labels.tolist()) - {NO_LABEL})

    @cached_property
    def class_sizes(self) -> Counter[str]:
        """How many training samples each class has."""
        return Counter(self.labels[~self.test_mask & (self.labels != NO_LABEL)].tolist())

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each id's row."""
        return {sample: row for row, sample in enumerate(self.ids.tolist())}

    @cached_property
    def n_pending(self) -> int:
        """How many files are still to be encoded; 0 if the data is whole."""
        return sum(reason == PENDING for _, reason in self.skipped)

    def is_part_of(self, other: "Dataset") -> bool:
        """Whether ``other`` is a later stage of the load: it has these files, named and labelled alike."""
        if other.n_pending >= self.n_pending or self.digests is None or other.digests is None:
            return False
        if not self.positions.keys() <= other.positions.keys():
            return False
        rows = other.rows_of(self.positions)
        return bool((other.digests[rows] == self.digests).all() and (other.labels[rows] == self.labels).all())

    def rows_of(self, ids: Iterable[str]) -> Array:
        """The rows of these ids."""
        return np.fromiter(map(self.positions.__getitem__, ids), dtype=np.intp)

    @property
    def test_mask(self) -> Array:
        """``is_test``, all False where the data has no split."""
        return np.zeros(len(self), dtype=bool) if self.is_test is None else self.is_test

    @cached_property
    def train(self) -> "Dataset":
        """The rows to learn from: not the test rows, nor unlabelled ones where others have labels."""
        rows = ~self.test_mask & (self.labels != NO_LABEL if self.classes else True)
        return self if rows.all() else self.take(rows)

    @cached_property
    def test(self) -> "Dataset":
        """The test rows: an empty data set where there are none."""
        return self.take(self.test_mask)

    @cached_property
    def digest(self) -> str:
        """A hash of every value in every column, to key caches and to tell when a result is stale."""
        digest = hashlib.sha256(repr(self.encoder).encode())
        for name, column in {**self._columns(), "kernel": self.kernel}.items():
            if column is None or name == "digests":  # the features already stand for the files
                continue
            digest.update(f"{name}{column.shape}".encode())
            if column.dtype.kind in "OUT":
                digest.update(ascii(column.tolist()).encode())
            else:
                for start in range(0, len(column), _ROWS_AT_ONCE):
                    digest.update(column[start : start + _ROWS_AT_ONCE].tobytes())
        return digest.hexdigest()

    def take(self, rows: Array) -> "Dataset":
        """Keep the given rows, by position or by mask. Each sample keeps its id."""
        rows = np.arange(len(self))[rows]
        columns: dict[str, Any] = {
            name: take_rows(column, rows) if name == "features" else column[rows]
            for name, column in self._columns().items()
        }
        return replace(
            self,
            **columns,
            kernel=None if self.kernel is None else self.kernel[np.ix_(rows, rows)],
            descriptors=None if self.descriptors is None else self.descriptors.take(rows),
        )

    def with_split(self, is_test: Array) -> "Dataset":
        """Use the masked rows as the test set. A codebook is fitted again, on the other rows only."""
        if self.descriptors is None:
            return replace(self, is_test=is_test)
        features, kernel, codebook = self.descriptors.encode(~is_test)
        return replace(self, is_test=is_test, features=features, kernel=kernel, codebook=codebook)
