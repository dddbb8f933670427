"""Each class split into groups that look alike. One action settles a group, and a review sees each."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from sklearn.cluster import KMeans

from wsdg.cleaning.checks.labels import Verdicts
from wsdg.similarity.copies import row_codes
from wsdg.similarity.words import name_groups
from wsdg.support.arrays import Array, encode, groups, unit_rows
from wsdg.support.progress import report
from wsdg.support.threads import one_thread

STRAYS = "strays"
_MOST_FITTED, _MOST_FOR_RESTARTS = 1500, 600


@dataclass(frozen=True, eq=False)
class Group:
    """Samples of one class that look alike, or the suspects that were found among its good ones.

    Attributes
    ----------
    rows : array of int
        Rows of ``verdicts.samples``, the most typical of the group first.
    doubt : float
        From 0 to 1; high means that the group is likely not what its label says.
    name : str
        A few words on what it shows, if the text model is asked and is sure; "strays" for those suspects.
    """

    label: str
    rows: Array
    doubt: float = 0.0
    name: str = ""

    def title(self, number: int) -> str:
        """Such as "Group 3, cat: drawings"."""
        title = f"Group {number}, {self.label}"
        return f"{title}: {self.name}" if self.name not in ("", self.label) else title


def find_groups(verdicts: Verdicts, seed: int = 0) -> list[Group]:
    """Split every class by how its samples look. Each row is in exactly one group."""
    samples = verdicts.samples
    classes, codes = encode(samples.labels)
    alike = []
    for done, rows in enumerate(groups(codes)):
        report("Grouping each class", done, len(classes))
        alike += [rows[part] for part in _split(unit_rows(samples.features[rows]), seed)]
    names = name_groups(samples, alike) if verdicts.names else [""] * len(alike)
    return [
        Group(str(samples.labels[rows[0]]), rows, name=name) for rows, name in zip(alike, names, strict=True)
    ]


def rank_groups(found: list[Group], quality: Array, cutoff: float) -> list[Group]:
    """The groups, most doubtful first, with each class's suspects from good groups as a group of their own.

    k-means must put a lone computer mouse with some animals, and keeping that group would then keep it.
    """
    ranked, apart = [], defaultdict[str, list[int]](list)
    for group in found:
        is_odd = (quality[group.rows] < cutoff) & (quality[group.rows].mean() >= cutoff)
        ranked.append(replace(group, rows=group.rows[~is_odd]))
        apart[group.label] += group.rows[is_odd].tolist()
    for label, rows in apart.items():
        if rows:
            ranked.append(Group(label, np.array(sorted(rows, key=quality.__getitem__)), name=STRAYS))
    ranked = [replace(group, doubt=1 - float(quality[group.rows].mean())) for group in ranked]
    return sorted(ranked, key=lambda group: -group.doubt)


def _split(X: Array, seed: int) -> list[Array]:
    """About six groups for 100 samples, and twenty for 1,000. A large class is fitted on a part."""
    sample = X[np.random.default_rng(seed).permutation(len(X))[:_MOST_FITTED]]
    distinct = sample[np.unique(row_codes(sample), return_index=True)[1]]
    count = max(1, int(np.sqrt(len(distinct) / 2.5)))
    restarts = 3 if len(distinct) <= _MOST_FOR_RESTARTS else 1
    with one_thread():
        distances = KMeans(count, n_init=restarts, random_state=seed).fit(distinct).transform(X)
    parts = [part for part in groups(distances.argmin(axis=1)) if len(part)]
    return [part[np.argsort(distances[part].min(axis=1), kind="stable")] for part in parts]
