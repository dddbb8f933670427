"""The views of the Review page: the queue, the groups of look-alikes, the copies, and unusable pictures."""

import numpy as np
import streamlit as st

from wsdg.cleaning.state import State
from wsdg.figures.style import KEPT
from wsdg.similarity.copies import copies_sentence
from wsdg.support.wording import count
from wsdg.ui import controls
from wsdg.ui.grid.gallery import Strip, findings_strips, gallery, review_queue
from wsdg.ui.review import step_buttons
from wsdg.views.cleaning_sentences import copy_nouns

_FAULTS = "blank, tiny, dark, blurred or a placeholder"


def queue(now: State) -> None:
    """The main grid. An address can start it on one class, or on the decided samples."""
    query: dict[str, object] = {}
    if controls.choice_setting("outliers.mode", ["single", "bulk", "decided"], "single") == "decided":
        query["verdict"] = "decided"
    if name := controls.choice_setting("outliers.bulk", ["", *now.samples.classes], ""):
        query["facets"] = {"Class": name}
    review_queue(key="review", query=query, next_page="classes")


def groups(now: State) -> None:
    """A strip for each group of look-alikes. One click decides a group."""
    hint = "Look-alikes within a class: most doubtful first, finished last. Relabel can make a new class."
    look = {"layout": "single", "size": 140, "per_page": 10, "acts_on_strips": True, "hint": hint}
    findings_strips(now, _groups, key="groups", **look)


def _groups(now: State) -> list[Strip]:
    ids = now.samples.ids
    return [Strip(ids[group.rows], title=group.title(number)) for number, group in enumerate(now.groups, 1)]


def copies(now: State) -> None:
    """Every set of copies, the most harmful first, with steps that drop the spare ones and the leaks."""
    flaws = now.evidence.flaws
    if not flaws.by_scope:
        st.success(copies_sentence({}), icon=":material/check:")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(copies_sentence(flaws.by_scope))
        step_buttons.drop_button(now, now.undecided_copies, *copy_nouns(now))
    hint = "Within a class the best copy is framed, and the others are spare."
    if now.counts.leaks:
        hint += " A leak is a training sample with a copy in the test or validation set."
    findings_strips(now, _copy_sets, key="copies", layout="packed", size=130, per_page=24, hint=hint)


def _copy_sets(now: State) -> list[Strip]:
    flaws, data = now.evidence.flaws, now.evidence.dataset
    best = set(now.samples.ids[[rows[0] for rows in flaws.copy_sets]].tolist())
    shown = []
    for scope, sets in flaws.by_scope.items():
        for rows in sets:
            ids = sorted(data.ids[rows].tolist(), key=lambda sample: sample not in best)
            colours = [KEPT if sample in best else "" for sample in ids]
            classes = ", ".join(filter(None, dict.fromkeys(data.labels[rows].tolist())))
            shown.append(Strip(ids, None, colours, classes, "" if scope == "within a class" else scope))
    return shown


def unusable(now: State) -> None:
    """The pictures that are of no use whatever they show, and one step that drops them."""
    samples, flaws = now.samples, now.evidence.flaws
    rows = flaws.unusable_rows
    if samples.media is None:
        st.caption("This data has no pictures to check.")
    elif not len(rows):
        st.success(f"No picture is {_FAULTS}.", icon=":material/check:")
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{count(len(rows), 'picture')}** may be {_FAULTS}. Keep good ones, drop the rest.")
            step_buttons.drop_button(now, now.undecided_unusable, "unusable picture", "unusable pictures")
        by_kind = rows[np.argsort(flaws.unusable[rows], kind="stable")]
        gallery(samples, samples.ids[by_kind], key="unusable", per_page=56, is_main=True, order="By reason")
