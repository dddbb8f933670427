"""What is wrong with a sample whatever its label: it is a copy, or the picture is unusable."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO

import numpy as np
from PIL import Image

from wsdg.cleaning.checks.unusable import find_unusable
from wsdg.cleaning.review.decisions import DROP, KEEP, Decision
from wsdg.data.dataset import Dataset, Media
from wsdg.similarity.copies import copies_by_scope, copy_codes, repeated
from wsdg.similarity.thumbnails import has_pictures, margins, open_thumbnail
from wsdg.support.arrays import Array, encode, groups
from wsdg.support.wording import some


@dataclass(frozen=True, eq=False)
class Flaws:
    """The copies and the unusable pictures among ``samples``.

    Attributes
    ----------
    same : list of arrays of int
        The rows that hold the same picture, in any class, the best first.
    unusable : array of str
        For each row "blank", "tiny", "dark", "blurred" or "placeholder"; empty for a usable one.
    leaks : array of str
        For each row the id of its copy in the test or validation set; empty if it has none.
    by_scope : dict of str to list of arrays of int
        Every set of copies by where it lies, as rows of the whole data, with its test set.
    notes : list of str
        Where a check was not applied, and why.
    """

    samples: Dataset
    same: list[Array]
    unusable: Array
    leaks: Array
    by_scope: dict[str, list[Array]]
    notes: list[str]

    @property
    def n_sets(self) -> int:
        """How many sets of copies the data has. The load's warnings and the Data page count the same."""
        return sum(map(len, self.by_scope.values()))

    @cached_property
    def copy_sets(self) -> list[Array]:
        """Those sets class by class. The label check decides between the classes of one picture."""
        parts = (rows[part] for rows in self.same for part in groups(encode(self.samples.labels[rows])[1]))
        return [rows for rows in parts if len(rows) > 1]

    @cached_property
    def copy_of(self) -> Array:
        """For each spare copy the row of its set's best; -1 for every other row."""
        best = np.full(len(self.samples), -1)
        for rows in self.copy_sets:
            best[rows[1:]] = rows[0]
        return best

    @property
    def spare_rows(self) -> Array:
        """All but the best of each set."""
        return np.flatnonzero(self.copy_of >= 0)

    @property
    def leak_rows(self) -> Array:
        return np.flatnonzero(self.leaks != "")

    @cached_property
    def twins(self) -> Array:
        """For each row the id of the sample that it is a spare copy of, in any split; else empty."""
        best = np.where(self.copy_of >= 0, self.samples.ids.astype(object)[self.copy_of], "")
        return np.where(self.leaks != "", self.leaks, best)

    @property
    def unusable_rows(self) -> Array:
        return np.flatnonzero(self.unusable != "")

    @cached_property
    def reasons(self) -> Array:
        """For each row, such as "blurred" or "copy of cat/1.jpg"; empty where nothing is wrong."""
        reasons = self.unusable.astype(object)
        for row in np.flatnonzero(self.twins != ""):
            copy = f"copy of {self.twins[row]}{', which is held out' if self.leaks[row] else ''}"
            reasons[row] = f"{reasons[row]}; {copy}" if reasons[row] else copy
        return reasons

    def dropped_as_copies(self, made: Mapping[int, Decision]) -> set[int]:
        """The rows that were dropped for being copies: their set's best stays, or another of it was kept."""
        best = {row: row if self.copy_of[row] < 0 else int(self.copy_of[row]) for row in made}
        kept = {best[row] for row in made if made[row] != DROP}
        dropped = (row for row in made if made[row] == DROP)
        return {row for row in dropped if best[row] in kept or best[row] not in made or self.leaks[row]}

    def surplus(self, decisions: Mapping[str, Decision]) -> Array:
        """The rows to drop so that, after these decisions, each class holds a picture once, on one side.

        Unlike :attr:`spare_rows`, this leaves the last copy, and sees the copies that relabelling makes.
        """
        leaking = {row for row in self.leak_rows.tolist() if decisions.get(self.leaks[row]) != DROP}
        surplus = [row for row in leaking if decisions.get(str(self.samples.ids[row])) != DROP]
        for rows in self.same:
            made = {
                r: decisions.get(str(self.samples.ids[r]), KEEP) for r in rows.tolist() if r not in leaking
            }
            filled = set()
            for row in sorted(made, key=lambda row: made[row] != KEEP):
                if made[row] != DROP:
                    label = made[row].label or self.samples.labels[row]
                    if label in filled:
                        surplus.append(row)
                    filled.add(label)
        return np.array(sorted(surplus), dtype=np.intp)

    def count_surplus(self, rows: Array) -> tuple[int, int]:
        """How many of these rows of :meth:`surplus` are spare copies, and how many are leaks."""
        leaks = int(np.count_nonzero(self.leaks[rows] != ""))
        return len(rows) - leaks, leaks


def find_flaws(samples: Dataset, dataset: Dataset | None = None) -> Flaws:
    """Look for copies and unusable pictures among ``samples``, the labelled training rows of ``dataset``."""
    dataset = samples if dataset is None else dataset
    by_scope = copies_by_scope(dataset)  # first, so that the samples reuse what is found in the whole
    same, (leaks, notes) = repeated(copy_codes(samples)), _find_leaks(samples, dataset)
    unusable = np.full(len(samples), "", dtype=object)
    if samples.media is not None and has_pictures(samples):
        unusable, more = find_unusable(samples, same)
        same, notes = [_best_first(samples, samples.media, rows, unusable) for rows in same], notes + more
    same = [rows[np.argsort(leaks[rows] != "", kind="stable")] for rows in same]
    return Flaws(samples, same, unusable, leaks, by_scope, notes)


def _find_leaks(samples: Dataset, dataset: Dataset) -> tuple[Array, list[str]]:
    """For each sample the id of its copy in a later split, in the order training, validation, test."""
    leaks, splits = np.full(len(dataset), "", dtype=object), 2 * dataset.test_mask
    if dataset.is_validation is not None:
        splits = np.maximum(splits, dataset.is_validation)
    if not splits.any():
        return leaks[: len(samples)], []
    for rows in repeated(copy_codes(dataset)):
        twin = rows[splits[rows].argmax()]
        leaks[rows[splits[rows] < splits[twin]]] = str(dataset.ids[twin])
    leaks = leaks[dataset.rows_of(samples.ids.tolist())]
    emptied = sorted(set(samples.classes) - set(samples.labels[leaks == ""].tolist()))
    leaks[np.isin(samples.labels, emptied)] = ""
    note = (
        f"Every training sample of {some(emptied)} is also in the test set, so the test accuracy says "
        "nothing about these classes. Their samples are not dropped as leaks, because that would empty the "
        "classes. Split the data again."
    )
    return leaks, [note] if emptied else []


def _best_first(samples: Dataset, media: Media, rows: Array, unusable: Array) -> Array:
    """A usable picture first, then one without bars, then the most pixels, then the larger file."""
    if samples.digests is not None and len(set(samples.digests[rows].tolist())) == 1:
        return rows
    facts = []
    for row in rows:
        sample, pixels = str(samples.ids[row]), 0
        content = media.original(sample) or media.thumbnail(sample) or b""
        with suppress(OSError), Image.open(BytesIO(content)) as image:
            pixels = image.width * image.height
        thumbnail = open_thumbnail(samples, row, "L")
        has_bars, share = margins(np.asarray(thumbnail)) if thumbnail else (False, 1)
        facts.append((has_bars, share * pixels, pixels, len(content)))
    bars, within_margins, areas, lengths = np.array(facts).T
    is_shrunk = within_margins < 0.8 * within_margins.max()  # pixels of a margin do not make up for that
    return rows[np.lexsort((-lengths, -areas, is_shrunk, bars, unusable[rows] != ""))]
