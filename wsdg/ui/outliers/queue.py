"""The review: a queue of suspects to keep, drop or relabel, one at a time or in bulk, with undo."""

from collections import Counter
from collections.abc import Mapping

import streamlit as st

from wsdg.arrays import Array
from wsdg.cleaning.review import Decision, decided, suggested_decisions
from wsdg.cleaning.suspects import Suspects, nearest
from wsdg.figures.style import DROPPED, KEPT, NEUTRAL
from wsdg.ui import controls, state
from wsdg.ui.grid.gallery import Strip, pager, rows_of, strips, ticked
from wsdg.ui.text import count, escape

_MODES = {"single": "One at a time", "bulk": "In bulk", "decided": "Decided"}
_NEIGHBOURS = 4


def review(suspects: Suspects, cutoff: float) -> None:
    """The suspects that have no decision yet, worst first."""
    samples, decisions = suspects.samples, state.workspace().review.decisions
    is_decided = decided(samples, decisions)
    rows = suspects.below(cutoff)
    rows = rows[~is_decided[rows]]
    with st.container(horizontal=True, vertical_alignment="center"):
        mode = controls.tabs("outliers.mode", "Review", _MODES)
        st.markdown(f"**{len(rows):,} to go** :gray[· {tally(decisions)}]", width="stretch")
        st.button("Undo", icon=":material/undo:", on_click=_undo, disabled=not decisions, shortcut="U")
        advice = "Relabel each remaining suspect that looks like another class, and drop the others."
        if st.button("Accept all suggestions", disabled=not len(rows), help=advice):
            _decide(suggested_decisions(samples, suspects.model, rows))
            st.rerun()
    if mode == "decided":
        _decided(suspects, decisions)
    elif not len(rows):
        st.success("No suspects are left below the cut-off. Raise it to see more, or retrain and export.")
    elif mode == "bulk":
        _in_bulk(suspects, rows)
    else:
        _one_at_a_time(suspects, rows, trusted=(suspects.scores >= cutoff) & ~is_decided)


def tally(decisions: Mapping[str, Decision]) -> str:
    """Return "3 kept, 5 dropped, 1 relabelled"."""
    made = Counter(decision.action for decision in decisions.values())
    return f"{made['keep']:,} kept, {made['drop']:,} dropped, {made['relabel']:,} relabelled"


def _decide(decisions: Mapping[str, Decision]) -> None:
    current = state.workspace()
    current.review = current.review.decide(decisions)


def _undo() -> None:
    current = state.workspace()
    current.review = current.review.undo()


def _one_at_a_time(suspects: Suspects, rows: Array, trusted: Array) -> None:
    samples = suspects.samples
    queue = st.container()
    rows = rows[pager(samples.ids[rows], 4, key="review queue", nouns=("suspect", "suspects"), follow=False)]
    advice = suggested_decisions(samples, suspects.model, rows)
    for place, (row, near) in enumerate(zip(rows, nearest(samples, rows, trusted, _NEIGHBOURS), strict=True)):
        sample = str(samples.ids[row])
        with queue.container(border=True):
            pictures, actions = st.columns([10, 9], gap="medium", vertical_alignment="center")
        with pictures:
            beside = [
                Strip([sample], [samples.labels[row]], DROPPED, "Suspect"),
                Strip(samples.ids[near], samples.labels[near], KEPT, "Nearest trusted samples"),
            ]
            strips(samples, beside, key=f"review {place}", layout="packed", size=80)
        with actions:
            reason = f", {escape(suspects.reason(row))}" if suspects.reason(row) else ""
            score = f"{suspects.score_name} {suspects.scores[row]:.2f}"
            st.markdown(f"Labelled **{escape(samples.labels[row])}**{reason} :gray[· {score}]")
            _actions(
                [sample], samples.classes, key=sample, suggestion=advice[sample].label, shortcuts=place == 0
            )


def _actions(
    ids: list[str], classes: list[str], key: str, suggestion: str = "", shortcuts: bool = False
) -> None:
    """Keep, drop or relabel some samples."""
    offers = [("Keep", "K", Decision("keep")), ("Drop", "D", Decision("drop"))]
    if suggestion:
        offers.append((f"Make it {escape(suggestion)}", "M", Decision("relabel", suggestion)))
    picker = f"relabel {key} {len(state.workspace().review.steps)}"

    def relabel() -> None:
        label, st.session_state[picker] = st.session_state[picker], None
        if label is not None:
            _decide(dict.fromkeys(ids, Decision("relabel", label)))

    with st.container(horizontal=True, gap="xsmall"):
        for label, shortcut, decision in offers:
            st.button(
                label,
                key=f"{decision.action} button {key}",
                on_click=_decide,
                args=(dict.fromkeys(ids, decision),),
                shortcut=shortcut if shortcuts else None,
                disabled=not ids,
            )
        st.selectbox(
            "Relabel as",
            classes,
            index=None,
            key=picker,
            on_change=relabel,
            placeholder="Relabel as…",
            label_visibility="collapsed",
            disabled=not ids,
            width=140,
        )


def _in_bulk(suspects: Suspects, rows: Array) -> None:
    samples = suspects.samples
    bar, pictures = st.container(horizontal=True, vertical_alignment="center"), st.container()
    with bar:
        only = controls.choice(
            "outliers.bulk",
            "Class",
            ["", *samples.classes],
            format_func=lambda name: name or "All classes",
            label_visibility="collapsed",
            width=170,
        )
    rows = rows[samples.labels[rows] == only] if only else rows
    page = rows[pager(samples.ids[rows], 40, key="review bulk", nouns=("suspect", "suspects"), follow=False)]
    advice = suggested_decisions(samples, suspects.model, page).values()
    captions = [
        f"{samples.labels[row]}\n→ {to.label or 'drop'}" for row, to in zip(page, advice, strict=True)
    ]
    with pictures:
        chosen = ticked(samples, Strip(samples.ids[page], captions), key="review bulk", size=88)
    with bar:
        scopes = {"ticked": chosen, "page": samples.ids[page].tolist(), "all": samples.ids[rows].tolist()}
        titles = {"ticked": "Ticked", "page": "This page", "all": "All pages"}
        scope = controls.choice(
            "outliers.scope",
            "Apply to",
            list(scopes),
            kind="buttons",
            format_func=titles.get,
            label_visibility="collapsed",
        )
        st.markdown(f"{count(len(scopes[scope]), 'sample')}:")
        _actions(scopes[scope], samples.classes, key="bulk")


def _decided(suspects: Suspects, decisions: Mapping[str, Decision]) -> None:
    """The decisions so far, newest first. Any of them can be made again."""
    samples, ids = suspects.samples, list(decisions)[::-1]
    if not ids:
        st.caption("Nothing is decided yet.")
        return
    bar, pictures = st.container(horizontal=True, vertical_alignment="center"), st.container()
    ids = ids[pager(ids, 40, key="review decided", follow=False)]
    words = {"keep": ("kept", KEPT), "drop": ("dropped", DROPPED), "relabel": ("→ ", NEUTRAL)}
    captions = [
        f"{label}\n{words[decisions[sample].action][0]}{decisions[sample].label}"
        for sample, label in zip(ids, samples.labels[rows_of(samples, ids)], strict=True)
    ]
    frames = [words[decisions[sample].action][1] for sample in ids]
    with pictures:
        chosen = ticked(
            samples,
            Strip(ids, captions, frames),
            key=f"review decided {len(state.workspace().review.steps)}",
            size=88,
        )
    with bar:
        st.markdown(f"Tick samples to change your mind. {len(chosen):,} ticked:")
        _actions(chosen, samples.classes, key="again")
