"""Buttons that add a step to the review, or take one back, and the name that steps are made under."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from wsdg.cleaning.options import CUTOFF
from wsdg.cleaning.review.decisions import DROP, Decision, Review, Step
from wsdg.cleaning.state import State
from wsdg.support.arrays import Array
from wsdg.support.wording import count, some
from wsdg.ui import controls
from wsdg.ui.session import cleaning, state
from wsdg.ui.text import escape
from wsdg.views.cleaning_sentences import last_step

_NAME = "reviewer name"


def undo_button() -> None:
    """Take back the step that the button names, even if another tab has added one since."""
    if steps := state.workspace().review.steps:
        label, key = f"Undo: {escape(last_step(steps))}", steps[-1].key
        st.button(label, key=f"undo {key}", icon=":material/undo:", on_click=_undo, args=(key,))
    else:  # so that the first decision does not move the page
        st.button("Undo", icon=":material/undo:", disabled=True)


def _undo(key: str) -> None:
    cleaning.current().undo(key)


def accept_button(now: State) -> None:
    """Offer to follow the suggestion for every suspect without a decision, after saying what that does."""
    is_offered = now.counts.waiting and now.evidence.is_complete
    if st.button("Accept all suggestions", disabled=not is_offered, icon=":material/done_all:"):
        _confirm(now)


@st.dialog("Accept all suggestions?")
def _confirm(now: State) -> None:
    step = Step(now.suggestions, "bulk")
    after = State(now.evidence, replace(now.options, follow_model=False, drop=()), now.review.add(step))
    made = after.counts.by_person - now.counts.by_person
    st.markdown(
        f"This **drops {made['drop']:,}** and **relabels {made['relabel']:,}** of the {now.counts.samples:,} "
        "training samples without your looking at them. Your files are not changed, and Undo takes it back."
    )
    if emptied := after.classes["label"][after.classes["left"] == 0].tolist():
        st.warning(f"Nothing would be left of {escape(some(emptied, 8))}.", icon=":material/warning:")
    if now.options.cutoff > CUTOFF:
        st.warning(
            f"A cut-off of {now.options.cutoff:.2f} includes labels that are more likely right than wrong.",
            icon=":material/warning:",
        )
    with st.container(horizontal=True, horizontal_alignment="right"):
        is_declined = st.button("Cancel")
        is_agreed = st.button("Accept", type="primary", on_click=_in_bulk, args=(now.suggestions, now.review))
    if is_declined or is_agreed:
        st.rerun()


def drop_button(now: State, rows: Array, noun: str, plural: str) -> None:
    """One button that drops these rows. It stays when there are none, so that the page does not move."""
    st.button(
        f"Drop {count(len(rows), noun, plural)}",
        key=f"drop {plural}",
        type="primary",
        icon=":material/delete:",
        disabled=not len(rows),
        on_click=_in_bulk,
        args=(dict.fromkeys(now.samples.ids[rows].tolist(), DROP), now.review),
    )


def _in_bulk(decisions: Mapping[str, Decision], drawn: Review) -> None:
    """A sample that was decided in the grid since the button was ``drawn`` keeps that decision."""
    session = cleaning.current()
    before, now = drawn.decisions, session.review.decisions
    left = {sample: made for sample, made in decisions.items() if now.get(sample) == before.get(sample)}
    session.add(Step(left, "bulk", cleaning.author()))


def reviewer_name() -> None:
    """The name that the table and the report give for the visitor's decisions."""

    def remember() -> None:
        controls.assign(cleaning.AUTHOR, st.session_state[key].strip())

    key, name = f"{_NAME} {state.current().id}", cleaning.author()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(
            "Your name, as the reviewer",
            name,
            60,
            key,
            on_change=remember,
            help="The table and the report name you beside the decisions that you make from now on.",
            width=240,
        )
        latest = state.workspace().review.latest.values()
        if name and (unnamed := sum(step.source != "model" and not step.author for _, step in latest)):
            label = f"Also put my name on the {count(unnamed, 'decision')} without one"
            st.button(label, on_click=_sign)


def _sign() -> None:
    cleaning.current().sign(cleaning.author())
