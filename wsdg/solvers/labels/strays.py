"""Junk that the experts accept, because it is less unlike its own class than it is unlike any other.

Two rules find it, from cosines to trusted samples. A sample is *far* if even the nearest quarter of its class
is unlike it. It is *shared* if it is much closer to a few samples of other classes than to the middle of its
own, as a form filed under "vehicle" is to a chart filed under "table". Both spare a sample that still leans
towards its class, as a drawing of a bird does towards photos of birds.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from wsdg.arrays import Array, groups, unit_rows
from wsdg.solvers.labels.leave_one_out import blocks

_FEWEST_FEATURES = 16  # in fewer dimensions, an angle says little
_FEWEST_TRUSTED = 6
_OWN_ROWS, _OTHER_ROWS, _LOOK_ALIKES = 300, 2000, 5
# To be unusual, a sample must fall short of the median by this many robust standard deviations, and by these
# shares of the usual closeness to the class. The first protects loose data, and the second tight data.
_DEVIATIONS = 2.5
_FAR, _SHARED = 0.65, 1.0
# A sample is spared by this share of the usual lean: beside all other classes, and beside its look-alikes.
_LEAN, _LEAN_PAST_LOOK_ALIKES = 0.2, 0.15
_STEEPNESS, _LEAN_STEEPNESS = 8.0, 12.0


@dataclass(frozen=True)
class Strays:
    """The chance that each sample is junk, and whether the stronger reason is that its look is shared."""

    chance: Array
    is_shared: Array


def find_strays(X: Array, codes: Array, trusted: Array) -> Strays:
    """Apply both rules. Classes with only a handful of ``trusted`` samples are left alone."""
    trusted = trusted & (np.bincount(codes, trusted)[codes] >= _FEWEST_TRUSTED)
    none = Strays(np.zeros(len(X)), np.zeros(len(X), dtype=bool))
    if X.shape[1] < _FEWEST_FEATURES or len(np.unique(codes[trusted])) < 2:
        return none
    nearest, middle, others_nearest, others_middle, look_alikes_middle = _cosines(X, codes, trusted).T
    usual = np.median(nearest[trusted])
    lean, lean_past_look_alikes = middle - others_middle, middle - look_alikes_middle
    usual_lean = np.median(lean[trusted])
    if min(usual, usual_lean) < 1e-3:
        return none
    # A broad class is measured from its own upper quartile, or all of it would be far.
    levels = np.minimum([np.quantile(nearest[rows], 0.75) for rows in groups(codes)], usual)
    far = np.minimum(
        _unusual(levels[codes] - nearest, nearest[trusted], _FAR * usual),
        _LEAN_STEEPNESS * (_LEAN - lean / usual_lean),
    )
    lead = middle - others_nearest
    shared = np.minimum(
        _unusual(np.median(lead[trusted]) - lead, lead[trusted], _SHARED * usual),
        _LEAN_STEEPNESS * (_LEAN_PAST_LOOK_ALIKES - lean_past_look_alikes / usual_lean),
    )
    return Strays(np.nan_to_num(expit(np.maximum(far, shared))), shared > far)


def _unusual(shortfalls: Array, usual_values: Array, least: float) -> Array:
    """The log-odds that each shortfall is unusual: at least ``least``, and large for the values' spread."""
    deviation = 1.48 * np.median(np.abs(usual_values - np.median(usual_values)))
    return _STEEPNESS * (shortfalls / max(_DEVIATIONS * deviation, least) - 1)


def _cosines(X: Array, codes: Array, trusted: Array) -> Array:
    """Five cosines for each sample, to bounded random draws of the trusted ones; NaN if its class has none.

    To its class: the mean of the nearest quarter, and the median. To the other classes: the mean of the five
    nearest, its look-alikes, and the median. Last, its look-alikes' median cosine to its class.
    """
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(trusted))
    own_pools = [shuffled[rows[:_OWN_ROWS]] for rows in groups(codes[shuffled])]
    # A few of each class are always drawn, so that a class that fills the data still has others.
    drawn = np.concatenate([shuffled[:_OTHER_ROWS], *(pool[:_LOOK_ALIKES] for pool in own_pools[:100])])
    drawn = drawn[np.sort(np.unique(drawn, return_index=True)[1])]
    others, cosines = unit_rows(X[drawn]), np.full((len(X), 5), np.nan)
    for code, (members, pool) in enumerate(zip(groups(codes), own_pools, strict=False)):
        own, is_other = unit_rows(X[pool]), codes[drawn] != code
        for part in blocks(len(members)) if len(pool) else ():
            rows = members[part]
            block = unit_rows(X[rows])
            cosines[rows, :2] = _to_own_class(block @ own.T, rows[:, None] == pool)
            cosines[rows, 2:] = _to_other_classes(block, others, is_other, own)
    return cosines


def _to_own_class(cosines: Array, is_itself: Array) -> Array:
    ranked = np.sort(np.where(is_itself, -np.inf, cosines), axis=1)[:, ::-1]
    count = ranked.shape[1] - 1
    return np.column_stack([ranked[:, : max(count // 4, 1)].mean(axis=1), ranked[:, (count - 1) // 2]])


def _to_other_classes(block: Array, others: Array, is_other: Array, own: Array) -> Array:
    cosines = block @ others.T
    middle = np.median(cosines[:, np.flatnonzero(is_other)[:_OWN_ROWS]], axis=1)
    cosines[:, ~is_other] = -np.inf
    look_alikes = np.argpartition(cosines, -_LOOK_ALIKES, axis=1)[:, -_LOOK_ALIKES:]
    needed, place = np.unique(look_alikes, return_inverse=True)
    to_class = np.sort(others[needed] @ own.T, axis=1)[:, len(own) // 2]
    nearest = np.take_along_axis(cosines, look_alikes, axis=1)
    return np.column_stack([nearest.mean(axis=1), middle, to_class[place].mean(axis=1)])
