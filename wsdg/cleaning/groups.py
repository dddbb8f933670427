"""Each class split into groups that look alike, so that one action can settle many pictures."""

from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans

from wsdg.arrays import Array, encode, groups, unit_rows
from wsdg.cleaning.verdicts import Verdicts
from wsdg.progress import report


@dataclass(frozen=True, eq=False)
class Group:
    """Samples of one class that look alike.

    Attributes
    ----------
    rows : array of int
        Rows of ``verdicts.samples``, the most typical of the group first.
    doubt : float
        From 0 to 1; high means that the group is likely not what its label says.
    name : str
        A few words on what it shows; empty without the text model.
    """

    label: str
    rows: Array
    doubt: float
    name: str = ""


def find_groups(verdicts: Verdicts, seed: int = 0) -> list[Group]:
    """Split every class, and return all the groups, most doubtful first. Each row is in exactly one."""
    samples = verdicts.samples
    classes, codes = encode(samples.labels)
    found = []
    for done, (label, rows) in enumerate(zip(classes, groups(codes), strict=True)):
        report("Grouping each class", done, len(classes))
        for part in _split(unit_rows(samples.features[rows]), seed):
            found.append(Group(str(label), rows[part], 1 - float(verdicts.quality[rows[part]].mean())))
    return sorted(found, key=lambda group: -group.doubt)


def _split(X: Array, seed: int) -> list[Array]:
    count = min(int(np.clip(np.sqrt(len(X) / 3), 1, 12)), len(np.unique(X, axis=0)))
    distances = KMeans(count, n_init=3, random_state=seed).fit_transform(X)
    parts = [part for part in groups(distances.argmin(axis=1)) if len(part)]
    return [part[np.argsort(distances[part].min(axis=1), kind="stable")] for part in parts]
