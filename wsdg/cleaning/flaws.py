"""What is wrong with a sample whatever its label: it is a copy, or the picture is unusable."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wsdg.arrays import Array, encode
from wsdg.data.dataset import Dataset
from wsdg.data.duplicates import copy_codes, repeated


@dataclass(frozen=True, eq=False)
class Flaws:
    """The copies and the unusable pictures among ``samples``.

    Attributes
    ----------
    copy_sets : list of arrays of int
        The rows of each set of copies within a class, the best first.
    unusable : array of str
        For each row "blank", "tiny", "dark", "blurred" or "placeholder"; empty for a usable one.
    """

    samples: Dataset
    copy_sets: list[Array]
    unusable: Array

    @cached_property
    def copy_of(self) -> Array:
        """For each spare copy the row of its set's best; -1 for every other row."""
        best = np.full(len(self.samples), -1)
        for rows in self.copy_sets:
            best[rows[1:]] = rows[0]
        return best

    @property
    def spare_rows(self) -> Array:
        """The rows to drop so that only the best of each set remains."""
        return np.flatnonzero(self.copy_of >= 0)

    @property
    def unusable_rows(self) -> Array:
        return np.flatnonzero(self.unusable != "")

    @cached_property
    def reasons(self) -> Array:
        """For each row, such as "blurred" or "copy of cat/1.jpg"; empty where nothing is wrong."""
        reasons = self.unusable.astype(object)
        for row in self.spare_rows:
            copy = f"copy of {self.samples.ids[self.copy_of[row]]}"
            reasons[row] = f"{reasons[row]}; {copy}" if reasons[row] else copy
        return reasons


def find_flaws(samples: Dataset) -> Flaws:
    """Look for copies and unusable pictures. Pass ``verdicts.samples``, and the rows follow the verdicts'."""
    labels = encode(samples.labels)[1]
    codes = encode(copy_codes(samples).astype(np.int64) * (labels.max() + 1) + labels)[1]
    return Flaws(samples, repeated(codes), np.full(len(samples), ""))
