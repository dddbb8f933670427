"""What the review was worth: the junk that is left, and whether a classifier gained by it."""

from functools import partial

import streamlit as st

from wsdg.cleaner import Cleaning
from wsdg.cleaning.review import spot_check
from wsdg.cleaning.review_impact import FOLDS, Change, Effect, review_effect
from wsdg.data.dataset import Dataset
from wsdg.methods import METHODS, TUNED_SVM
from wsdg.support.wording import count
from wsdg.ui import training
from wsdg.ui.grid.gallery import gallery
from wsdg.ui.session import cleaning, jobs, state
from wsdg.ui.text import escape

_EFFECT = "export.effect"


def junk_left(session: Cleaning) -> None:
    """Have a few undecided samples looked at, drawn at random, and say what that implies for the rest."""
    st.subheader("How much junk is left?", anchor=False)
    drawn = spot_check.latest_draw(session.review)[1]
    waiting = [sample for sample in drawn if sample not in session.review.decisions]
    if found := session.junk_left:
        st.markdown(escape(found))
    elif waiting:
        st.caption("Drop or relabel every bad one among these, then press Done, which keeps the others.")
        gallery(session.data, drawn, key="spot check", per_page=2 * spot_check.SIZE)  # all on one page
        st.button("Done: the rest are right", type="primary", on_click=_keep_the_rest, args=(drawn,))
        return
    else:
        st.caption(
            "Not checked yet. Look at a few samples drawn at random, and the report gives an estimate."
        )
    if st.button(
        f"Check {spot_check.SIZE} at random",
        icon=":material/casino:",
        disabled=bool(session.state.is_decided.all()),
    ):
        session.draw_random_check()
        st.rerun()


def _keep_the_rest(drawn: list[str]) -> None:
    session = cleaning.current()
    rest = [sample for sample in drawn if sample not in session.review.decisions]
    session.decide(rest, "keep", author=cleaning.author())


def did_it_help(data: Dataset) -> None:
    """Train's method and the tuned SVM, without and with the decisions."""
    decisions, plan = cleaning.current().reviewed, training.current_plan()
    st.subheader("Did it help?", anchor=False)
    if not decisions:
        st.caption("Make some decisions on Review, and see here what they are worth.")
        return
    clicked = st.button("Train with and without my decisions", icon=":material/play_arrow:")
    if not (clicked or jobs.running(_EFFECT) or _EFFECT in state.workspace().results):
        return
    with st.container():
        work = partial(review_effect, data, plan, decisions)
        effect = jobs.result(_EFFECT, "Training with and without your decisions", work, clicked=clicked)
    if effect is None:
        return
    changes = {METHODS[plan.method].title: effect.model} if plan.method != TUNED_SVM or plan.params else {}
    with st.container(horizontal=True):
        for title, change in (changes | {"Tuned SVM": effect.svm}).items():
            _card(title, change)
    st.caption(_how_scored(effect))


def _card(title: str, change: Change) -> None:
    with st.container(border=True):
        look = training.delta(change.gain, "no clear difference")
        st.metric(f"{title}, before → after", f"{change.before.share:.1%} → {change.after.share:.1%}", **look)
        st.caption(
            f"Before: {change.before.interval_text}. After: {change.after.interval_text}.  \n"
            f"The change: 95% interval {change.gain.low:+.1f} to {change.gain.high:+.1f} points."
        )


def _how_scored(effect: Effect) -> str:
    if not effect.cross_validated:
        return f"Both sides are scored on the same {count(effect.scored, 'test sample')}, labelled as loaded."
    return (
        f"The data came with no test set, so this is {FOLDS}-fold cross-validation, with copies in one fold. "
        f"Both sides are scored on the same {count(effect.scored, 'sample')}. The {effect.unscored:,} that "
        "you dropped or relabelled are not scored, so this says nothing about pictures like them."
    )
