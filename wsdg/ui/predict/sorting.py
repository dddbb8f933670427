"""Sorting unlabelled samples into the classes: the confident ones in one step, the others in the grid."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import streamlit as st

from wsdg.cleaning.review.decisions import Decision, Step
from wsdg.cleaning.training_with_decisions import overruled
from wsdg.data.dataset import NO_LABEL, Dataset
from wsdg.store.added_samples import OWN_PHOTOS, TO_SORT, is_added
from wsdg.support.arrays import Array
from wsdg.support.output import csv_text
from wsdg.support.wording import count
from wsdg.training.predictions import CONFIDENT, Predictions, predictions_of
from wsdg.ui import training
from wsdg.ui.downloads import download_button, file_name
from wsdg.ui.grid.gallery import gallery
from wsdg.ui.predict import adding
from wsdg.ui.session import cleaning, state

KEYS = (
    "Point at a picture, and press **M** to accept its class, **R** to choose another, or **D** to drop it."
)
_START = "predict sorting start"


def to_sort(data: Dataset) -> Array:
    """Which samples came without a label, and are not the visitor's own photos."""
    return (data.labels == NO_LABEL) & ~data.test_mask & ~is_added(data, OWN_PHOTOS)


def n_waiting() -> int:
    """How many of those have been neither given a class nor dropped."""
    return int((to_sort(state.dataset()) & ~overruled(state.dataset(), cleaning.current().reviewed)).sum())


def show() -> None:
    """The whole view."""
    data = state.dataset()
    is_unlabelled = to_sort(data)
    adding.drop_pictures("Pictures, clips or a zip to sort into your classes", TO_SORT)
    if not is_unlabelled.any():
        st.caption(
            "The model suggests a class for each picture, and you accept or change it. Sorted pictures are "
            "trained on and exported with the rest. Unlabelled pictures of the loaded data show here too."
        )
        return
    start = _decisions_at_start(data, is_unlabelled)
    if (model := training.final_model(start)) is None:
        return
    was_sorted, waiting = overruled(data, start), n_waiting()
    _status(waiting, int(is_unlabelled.sum()))
    if len(rows := np.flatnonzero(is_unlabelled & ~was_sorted)):
        predictions = state.cached(partial(predictions_of, model, data, rows))
        _groups(data, predictions)
        with st.container(horizontal=True, vertical_alignment="center"):
            name = file_name(data.name, "predictions", ending=".csv")
            download_button("Predictions (CSV)", lambda: csv_text(predictions.table()), name)
            if waiting and start != training.current_decisions():
                st.button("Suggest again, with what I have sorted", on_click=_start_again)
            adding.remove_button(TO_SORT)
    if (earlier := is_unlabelled & was_sorted).any():
        st.subheader(f"Sorted earlier: {earlier.sum():,}", anchor=False)
        gallery(data, data.ids[earlier], key="sorted earlier", per_page=12)


def _decisions_at_start(data: Dataset, is_unlabelled: Array) -> Mapping[str, Decision]:
    """The decisions from before this round of sorting, so that no picture moves while it is being sorted."""
    now = training.current_decisions()
    digest, start = st.session_state.get(_START, ("", {}))
    changed = {sample for sample, _ in now.items() ^ start.items()}
    if digest != data.digest or changed & start.keys() or not is_unlabelled[data.rows_of(changed)].all():
        st.session_state[_START] = data.digest, now
    return st.session_state[_START][1]


def _start_again() -> None:
    st.session_state.pop(_START, None)


def _status(waiting: int, total: int) -> None:
    if waiting:
        st.markdown(f"**{waiting:,} of {count(total, 'unlabelled sample')} left to sort.** {KEYS}")
    else:
        where = "Those with a class are in the training data and the export."
        st.markdown(f":green[:material/check_circle: **All {total:,} are sorted.**] {where}")


def _groups(data: Dataset, predictions: Predictions) -> None:
    order, is_unfamiliar = predictions.most_doubtful_first, predictions.unfamiliar
    sure = "surer of these than of the others"
    if predictions.are_probabilities:
        sure = f"at least {CONFIDENT:.0%} sure"
    check = "The least sure come first, so check those before you accept."
    groups = {
        "Confident": (predictions.confident, f"The model is {sure}. {check}"),
        "Doubtful": (~predictions.confident & ~is_unfamiliar, "The model is unsure between classes."),
        "Unfamiliar": (is_unfamiliar, "Unlike the training data. These may show none of the classes."),
    }
    for title, (is_member, meaning) in groups.items():
        if len(rows := order[is_member[order]]):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.subheader(f"{title}: {len(rows):,}", anchor=False, width="content")
                if title == "Confident":
                    _accept_button(predictions, rows)
            st.caption(meaning)
            suggestions_gallery(data, predictions, rows, f"sort {title}")


def _accept_button(predictions: Predictions, rows: Array) -> None:
    suggested = dict(zip(predictions.ids[rows].tolist(), predictions.predicted[rows].tolist(), strict=True))
    left = len(suggested.keys() - _settled())
    label = f"Accept these {left:,}" if left == len(rows) else f"Accept the other {left:,}"
    accept = partial(_accept, suggested)
    st.button(label if left else "Done", "accept", type="primary", on_click=accept, disabled=not left)


def suggestions_gallery(data: Dataset, predictions: Predictions, rows: Array, key: str) -> None:
    """These rows of the predictions, each with its predicted class to accept."""
    captions = np.where(predictions.unfamiliar[rows], "Unfamiliar", "no label").astype(object)
    if predictions.are_probabilities:
        is_familiar = ~predictions.unfamiliar[rows]
        captions[is_familiar] = [
            f"{best:.0%} sure" for best in predictions.scores[rows[is_familiar]].max(axis=1)
        ]
    gallery(data, predictions.ids[rows], captions=captions, suggestions=predictions.predicted[rows], key=key)


def _settled() -> set[str]:
    return {sample for sample, made in cleaning.current().reviewed.items() if made.action != "keep"}


def _accept(suggested: dict[str, str]) -> None:
    """One step, which leaves alone what the visitor has decided in the grid."""
    settled = _settled()
    moves = {sample: Decision("relabel", name) for sample, name in suggested.items() if sample not in settled}
    cleaning.current().add(Step(moves, "bulk", cleaning.author()))
