"""Overview on the visitor's own data: what the checks found, how far the review is, and what to do next.

It trains no model to compare with, as accuracies on labels that are still in doubt would mislead.
"""

import streamlit as st

from wsdg.cleaning.state import State
from wsdg.figures.style import DROPPED, KEPT
from wsdg.similarity.copies import copies_sentence
from wsdg.support.arrays import in_turn
from wsdg.ui import navigation
from wsdg.ui.classes import panels
from wsdg.ui.grid.gallery import Strip, strips
from wsdg.ui.review import settings
from wsdg.ui.session import cleaning, state
from wsdg.ui.text import escape
from wsdg.views.cleaning_sentences import suspects_sentence, tally

_MOST_SHOWN = 100


def show() -> None:
    """The whole page."""
    navigation.header(
        escape(state.dataset().name), "What the checks found in your data, and what to do next."
    )
    with st.container():
        if (session := cleaning.checked()) is None:
            navigation.stop()
    now = session.state
    page, label, why, view = _next_step(now)
    with st.container(border=True, horizontal=True, vertical_alignment="center", gap="medium"):
        navigation.button(page, f"Next: {label}", {"review.view": view}, type="primary")
        st.markdown(why)
    _figures(now)
    for note in now.notes:
        st.info(escape(note), icon=":material/info:")
    st.subheader("Labels", anchor=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(suspects_sentence(now), width="stretch")
        settings.class_names(session)
    examples(now, size=130)
    st.subheader("Classes", anchor=False)
    panels.class_table(now)
    panels.advice(now)


def _next_step(now: State) -> tuple[str, str, str, str]:
    """The page, the button's text, the reason, and the view of Review."""
    progress = now.progress
    has_fault = now.classes["status"].isin(["failed", "same"])
    if has_fault.any() and not now.review.steps:
        return "classes", "look at the classes", escape(now.classes["note"][has_fault].iloc[0]), "queue"
    if not progress.looked_at:
        why = "You see the most doubtful samples first, and are told when you can stop."
        return "review", "start the review", why, "queue"
    if not progress.may_stop:
        return "review", "go on with the review", str(progress), "queue"
    if len(now.undecided_copies):
        return "review", "decide on the copies", copies_sentence(now.evidence.flaws.by_scope), "copies"
    if unusable := len(now.undecided_unusable):
        return "review", "decide on unusable pictures", f"{unusable:,} have no decision.", "unusable"
    if "train" not in state.workspace().results:
        return "train", "train a model", str(progress), "queue"
    return "export", "export", "Take the cleaned data, the model and the report.", "queue"


def _figures(now: State) -> None:
    counts, flaws, progress = now.counts, now.evidence.flaws, now.progress
    (spare, leaks), unusable = flaws.count_surplus(now.undecided_copies), len(now.undecided_unusable)
    cards = {
        "Suspects": (counts.suspects, counts.waiting, "Labels that are more likely wrong than right."),
        "Spare copies": (counts.spare_copies, spare, "All but the best within a class."),
        "Unusable": (counts.unusable, unusable, "Blank, tiny, dark, blurred or a placeholder."),
    }
    if counts.leaks or now.evidence.dataset.test_mask.any():
        cards["Leaks"] = counts.leaks, leaks, "Samples with a copy in the test or validation set."
    with st.container(horizontal=True):
        for title, (found, waiting, meaning) in cards.items():
            _card(title, found, f"{waiting:,} without a decision" if found else "none found", meaning)
        _card("Reviewed", progress.looked_at, f"{progress.found:,} bad", "Samples that a person has decided.")
    st.caption(f"Decisions so far: {tally(counts.by_person)}. {copies_sentence(flaws.by_scope)}")


def _card(title: str, number: int, detail: str, meaning: str) -> None:
    st.metric(title, f"{number:,}", detail, "off", delta_arrow="off", help=meaning, border=True)


def examples(now: State, size: int) -> None:
    """The most doubted and the surest samples, from several classes, each with its given label."""
    samples, is_suspect = now.samples, now.is_suspect[now.order]
    ends = (
        ("The most doubtful labels", now.order[is_suspect], DROPPED),
        ("The surest labels", now.order[~is_suspect][::-1], KEPT),
    )
    rows = []
    for title, ranked, colour in ends:
        shown = in_turn(ranked[:_MOST_SHOWN], samples.labels)
        captions = [f"“{label}”" for label in samples.labels[shown]]
        rows.append(Strip(samples.ids[shown], captions, colour, title))
    strips(samples, rows, key="overview ends", layout="single", size=size)
