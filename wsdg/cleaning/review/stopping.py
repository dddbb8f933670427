"""What a person should look at next, and when they may stop.

The likeliest bad samples come first. Once hardly any of the latest were bad, the queue turns to the groups of
look-alikes that nobody has seen yet, since similar junk can look right to every check. The review may stop
when those are fine too. This is a rule of thumb; only the random check gives an interval.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from wsdg.support.arrays import Array

_LEAST_WINDOW, _WINDOW_SHARE = 30, 0.02
_BAD_IN_WINDOW = 1
_SHARE_AGAIN = 0.2


@dataclass(frozen=True)
class ReviewProgress:
    """How far a review has come.

    Attributes
    ----------
    looked_at, found : int
        How many of the judged samples a person has decided, and how many of those were bad. A spare copy
        that was dropped is not counted as bad.
    expected_left : float
        About how many of the others are bad. It is the model's estimate, and has no interval.
    may_stop : bool
        Whether further looks are unlikely to find much.
    curve : list of int
        How many bad ones were found after each decision.
    """

    looked_at: int
    found: int
    expected_left: float
    may_stop: bool
    curve: Sequence[int] = field(default=(), repr=False)

    def __str__(self) -> str:
        done = f"{self.looked_at:,} reviewed, {self.found:,} bad"
        if self.may_stop:
            return f"{done}. You can stop: hardly any of the latest were bad."
        return f"{done}. About {max(1, round(self.expected_left)):,} more may be bad."


def window(n_samples: int) -> int:
    """How many of the latest looks must have found next to nothing."""
    return max(_LEAST_WINDOW, round(_WINDOW_SHARE * n_samples))


def finds_no_more(were_bad: Sequence[bool], doubt_left: Array, n_samples: int) -> bool:
    """Whether the latest looks found next to nothing, and no sample that is left is likely to be bad."""
    size = window(n_samples)
    return len(were_bad) >= size and sum(were_bad[-size:]) <= _BAD_IN_WINDOW and not (doubt_left > 0).any()


def expected_left(were_bad: Sequence[bool], chances: Array, n_samples: int) -> float:
    """About how many of the samples with these chances are bad.

    The chances alone come out too low while the review still finds bad ones, so a share of those is added.
    """
    return min(float(chances.sum()) + _SHARE_AGAIN * sum(were_bad[-window(n_samples) :]), len(chances))


def unseen(groups: Iterable[Array], is_decided: Array) -> Array:
    """The most typical row of each group of which no sample in the more typical half has been decided."""
    cores = (rows[: (len(rows) + 1) // 2] for rows in groups)
    return np.array([core[0] for core in cores if not is_decided[core].any()], dtype=np.intp)


def next_rows(doubt: Array, is_decided: Array, first: Array, copy_of: Array, most: int) -> Array:
    """Undecided rows: ``first``, then the most doubtful. Copies follow the first of their set."""
    urgency = np.where(is_decided, -np.inf, doubt)
    urgency[first] += np.ptp(doubt) + 1
    picture = np.where(copy_of < 0, np.arange(len(doubt)), copy_of)
    spare = np.flatnonzero(copy_of >= 0)
    np.maximum.at(urgency, copy_of[spare], urgency[spare])
    rows = np.flatnonzero(~is_decided)
    urgency = urgency[picture[rows]]
    if 0 < most < len(rows):
        is_near = urgency >= np.partition(urgency, -most)[-most]
        rows, urgency = rows[is_near], urgency[is_near]
    return rows[np.lexsort((copy_of[rows] >= 0, picture[rows], -urgency))][:most]
