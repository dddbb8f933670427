"""The steps of the review that the browser asks for: on the pictures on screen, or in bulk."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from wsdg.cleaning.review.decisions import DROP, Decision, Step
from wsdg.support.wording import count, some
from wsdg.ui.grid.listing import Matches
from wsdg.ui.grid.sample_table import ACTIONS, DROPPED, UNDECIDED, SampleTable, meanings, moved
from wsdg.ui.session import cleaning


def on_screen(table: SampleTable, action: Mapping[str, Any]) -> list[Step]:
    """A person's decisions about pictures that they saw, and the drop of the copies stacked behind those."""

    def may_change(sample: str, overwrites: bool) -> bool:
        row = table.data.positions.get(sample)
        return row is not None and (overwrites or table.actions[row] == UNDECIDED)

    made = {
        sample: Decision(one["action"], one["label"])
        for sample, one in action["changes"]
        if may_change(sample, action["overwrites"])
    }
    spare = {sample: DROP for sample in action["copies"] if may_change(sample, False)}
    author, key = cleaning.author(), action["key"]
    return [Step(made, "person", author, key=key), Step(spare, "bulk", author, key=key)]


def in_bulk(matches: Matches, request: Mapping[str, Any]) -> tuple[dict[str, Decision], dict[str, int]]:
    """The decisions of one action on all that a grid lists, less the ids in ``request["except"]``.

    Also how many earlier decisions differ from it, which stay unless the request ``overwrites`` them, and
    how many samples are passed over because keeping them would leave them without a class.
    """
    table, action, excepted = matches.table, request["action"], set(request["except"])

    @cache
    def decision_for(label: str, advice: str, is_suspect: bool) -> Decision | None:
        others = {"drop": DROP, "relabel": moved(label, request["label"])}
        return (meanings(label, advice, is_suspect) | others)[action]

    places = matches.still_passing(matches.places)
    rows, made, conflicts, unlabelled = matches.rows[places], {}, 0, 0
    labels, are_suspects = table.data.labels[rows].tolist(), table.passes("suspect", rows).tolist()
    decisions = map(decision_for, labels, matches.suggestions(places), are_suspects)
    columns = table.data.ids[rows].tolist(), table.actions[rows].tolist(), table.classes.texts(rows)
    for new, sample, before, name in zip(decisions, *columns, strict=True):
        if sample in excepted:
            continue
        if new is None:
            unlabelled += not name
        elif ACTIONS[before] != new.action or (new.label and new.label != name):
            conflicts += before != UNDECIDED
            if before == UNDECIDED or request["overwrites"]:
                made[sample] = new
    return made, {"conflicts": conflicts, "unlabelled": unlabelled}


def harm(table: SampleTable, made: Mapping[str, Decision]) -> str:
    """A sentence if these decisions would drop all of a class or most of the data; else nothing."""
    is_present = ~table.data.test_mask & (table.actions != DROPPED)
    is_staying = is_present.copy()
    is_staying[table.data.rows_of(sample for sample, one in made.items() if one is DROP)] = False
    codes = np.setdiff1d(table.classes.codes[is_present], table.classes.codes[is_staying])
    emptied = [table.classes.names[code] for code in codes if code]
    left = f"That leaves {is_staying.sum():,} of {count(int(is_present.sum()), 'sample')} to train on"
    if emptied:
        return f"{left}, and none of {some(emptied)}."
    return f"{left}." if 2 * is_staying.sum() < is_present.sum() else ""
