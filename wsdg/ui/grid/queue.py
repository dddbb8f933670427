"""The review queue a screen at a time, with copies as stacks, and the review's progress."""

from collections import Counter
from typing import Any

import numpy as np

from wsdg.cleaning.checks.groups import STRAYS
from wsdg.support.arrays import Array
from wsdg.ui.grid.listing import Matches, Strip
from wsdg.ui.grid.sample_table import DROPPED, KEPT, RELABELLED, UNDECIDED, Findings, SampleTable

_LEAST_ON_SCREEN, _LEAST_ELSEWHERE = 2, 3
_CURVE_POINTS = 150


def next_screen(matches: Matches, found: Findings, size: int) -> tuple[list[dict[str, Any]], Strip | None]:
    """The next cards, each with the ids of its spare ``copies``, and a group to offer as one decision."""
    table, is_open = matches.table, np.zeros(len(matches.table.data), dtype=bool)
    is_open[matches.rows[matches.filtered]] = True
    is_open &= table.actions == UNDECIDED
    stacks = _stacks(found, is_open, size)
    cards = [table.card(best) | {"copies": table.data.ids[spare].tolist()} for best, *spare in stacks]
    return cards, _group(table, found, [best for best, *_ in stacks], is_open)


def _stacks(found: Findings, is_open: Array, size: int) -> list[list[int]]:
    """The rows of the next pictures, the best copy of each first."""
    copy_of, most = found.state.evidence.flaws.copy_of, 4 * size
    while True:
        stacks: dict[int, list[int]] = {}
        queued = found.state.queue(most, among=is_open[found.rows])
        for row in queued.tolist():
            stacks.setdefault(row if copy_of[row] < 0 else copy_of[row], []).append(int(found.rows[row]))
        if len(stacks) > size or len(queued) < most:  # the last stack of a full queue may be incomplete
            return list(stacks.values())[:size]
        most *= 4


def _group(table: SampleTable, found: Findings, shown: list[int], is_open: Array) -> Strip | None:
    """The undecided part of a group that is on the screen, goes on beyond it, and is mostly bad.

    The person's decisions about its other samples count towards that, and so do the scores.
    """
    groups = found.facets["Group"]
    for number, on_screen in Counter(groups.codes[shown].tolist()).most_common():
        group = found.groups[number - 1]
        members = found.rows[group.rows]
        rows, actions = members[is_open[members]], table.actions[members]
        if on_screen < _LEAST_ON_SCREEN or len(rows) - on_screen < _LEAST_ELSEWHERE or group.name == STRAYS:
            continue
        rejected = np.isin(actions, (DROPPED, RELABELLED)).sum()
        if (
            rejected > 2 * (actions == KEPT).sum() + 1
            or found.quality[rows].mean() < found.state.options.cutoff
        ):
            note = f"{len(rows):,} undecided look-alikes, {on_screen} of them above. Decide them all at once:"
            return Strip(table.data.ids[rows], title=groups.names[number], note=note)
    return None


def progress(found: Findings) -> dict[str, Any]:
    """The figures of ``ReviewProgress``, and some points of its curve."""
    now = found.progress
    seen = np.unique(np.linspace(1, now.looked_at, min(now.looked_at, _CURVE_POINTS)).round().astype(int))
    return {
        "seen": now.looked_at,
        "found": now.found,
        "left": max(1, round(now.expected_left)),
        "mayStop": bool(now.may_stop),
        "curve": [[0, 0], *([looks, now.curve[looks - 1]] for looks in seen.tolist())],
    }
