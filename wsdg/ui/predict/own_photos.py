"""Will it work on my photos? How far they lie from the crawl, the accuracy on them, and labels that help."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import streamlit as st

from wsdg.cleaning.review.decisions import Decision
from wsdg.cleaning.training_with_decisions import overruled, training_data
from wsdg.data.dataset import NO_LABEL, Dataset
from wsdg.store.added_samples import OWN_PHOTOS, is_added
from wsdg.support.arrays import Array
from wsdg.support.wording import count, some
from wsdg.training.evaluation import evaluate
from wsdg.training.own_photos import FIRST_MEASURED, LABELS_A_CLASS, distance_rank
from wsdg.training.predictions import Predictions, predictions_of
from wsdg.training.scores import paired_difference
from wsdg.ui import training
from wsdg.ui.grid.gallery import gallery
from wsdg.ui.predict import adding
from wsdg.ui.predict.sorting import KEYS, suggestions_gallery
from wsdg.ui.session import cleaning, state
from wsdg.ui.text import escape

_RESULT_HEIGHT = 250


def show() -> None:
    """The whole view. Its grids follow the model without the photos' labels, so that nothing moves."""
    data = state.dataset()
    is_photo = is_added(data, OWN_PHOTOS)
    adding.drop_pictures("Photos from where the model will be used", OWN_PHOTOS)
    if not is_photo.any():
        st.caption(
            "A model that does well on web pictures can fail on yours. Drop in 20 or more, with no labels. "
            f"You label {FIRST_MEASURED} random ones to measure the accuracy, and a few of the others to "
            "improve it."
        )
        return
    now = training.current_decisions()
    without = {sample: made for sample, made in now.items() if not is_photo[data.positions[sample]]}
    with st.container():
        model = training.final_model(without, "predict.without-photos")
    if model is None:
        return
    predictions = state.cached(partial(predictions_of, model, data, np.flatnonzero(is_photo)))
    made = cleaning.current().reviewed
    labels = np.array(
        [made[sample].label if sample in made else NO_LABEL for sample in predictions.ids.tolist()]
    )
    is_measured = data.test_mask[is_photo]
    _distance(state.cached(partial(_distance_rank, data, without)), predictions, labels)
    if is_measured.any():
        is_improved = any(now[sample].label for sample in now.keys() - without.keys())
        _measure(data, predictions, labels, is_measured, is_improved)
    _improve(data, predictions, labels, is_measured)
    adding.remove_button(OWN_PHOTOS)


def _distance_rank(data: Dataset, decisions: Mapping[str, Decision]) -> float:
    return distance_rank(
        training_data(data, decisions)[0].train.features, data.features[is_added(data, OWN_PHOTOS)]
    )


def _distance(rank: float, predictions: Predictions, labels: Array) -> None:
    st.subheader(
        f"How your {count(len(predictions.ids), 'photo')} differ from the training data", anchor=False
    )
    seen = {*labels, *predictions.predicted[(labels == NO_LABEL) & ~predictions.unfamiliar]}
    lacking = [name for name in predictions.classes.tolist() if name not in seen]
    chance = min(0.98 / np.sqrt(len(predictions.ids)), 0.5)  # the 95% range of a median's rank
    lines = [
        f"**Distance:** your typical photo lies further from the training data than {rank:.0%} of the "
        f"training pictures do. From the same source, this many photos would give 50% ± {chance:.0%}. "
        "Photos that lie close can still be hard, so measure them too.",
        f"**Unfamiliar:** {predictions.unfamiliar.sum():,}. Such photos may show none of the classes.",
        f"**Classes that they lack:** {escape(some(lacking, 10)) or 'none'}. "
        "A photo that you have not labelled counts by its predicted class.",
    ]
    st.markdown("\n".join(f"- {line}" for line in lines))


def _measure(
    data: Dataset, predictions: Predictions, labels: Array, is_measured: Array, is_improved: bool
) -> None:
    ids = predictions.ids[is_measured]
    is_done = overruled(data, cleaning.current().reviewed)[data.rows_of(ids)]
    st.subheader(f"Measure: label these {len(ids):,}", anchor=False)
    st.caption(
        "They were drawn at random, and are never trained on. The model's answers are hidden, so that they "
        "do not sway you. Point at a photo, and press **R** to choose its class, or **D** if it shows none."
    )
    if len(ids) < min(FIRST_MEASURED, len(is_measured)):
        st.caption(
            f"Only {len(ids):,} of your {len(is_measured):,} photos are used for measuring. The others look "
            "like copies or edited versions of pictures that are in the data already."
        )
    gallery(data, ids, key="photos to measure", per_page=30)
    if not (labels[is_measured] != NO_LABEL).any():
        st.caption("The accuracy on your photos appears here as you label them.")
        return
    # Its height is fixed, so that the grid below stays in place while the model is trained again.
    with st.container(height=_RESULT_HEIGHT, border=False):
        if not is_improved:
            _accuracy(predictions, None, labels, is_measured)
        elif (model := training.final_model()) is not None:
            improved = state.cached(partial(predictions_of, model, data, data.rows_of(predictions.ids)))
            _accuracy(improved, predictions, labels, is_measured)
        if not is_done.all():
            st.caption(f"{(~is_done).sum():,} left. Label all: skipping hard ones inflates the accuracy.")
        elif dropped := int((labels[is_measured] == NO_LABEL).sum()):
            st.caption(f"Not scored: {count(dropped, 'photo')} that you dropped.")


def _accuracy(
    predictions: Predictions, before: Predictions | None, labels: Array, is_measured: Array
) -> None:
    """The final model's accuracy and, if photos were labelled for training, that of the model before."""
    labels, predicted = labels[is_measured], predictions.predicted[is_measured]
    score = evaluate(predicted, labels, predictions.classes)
    with st.container(horizontal=True):
        if before is None or not score.total:
            training.accuracy_card("Accuracy on your photos", score, "photo")
        else:
            earlier = before.predicted[is_measured]
            right = (np.array([predicted, earlier]) == labels)[:, np.isin(labels, predictions.classes)]
            look = training.delta(paired_difference(*right), "no clear difference")
            training.accuracy_card("Accuracy on your photos", score, "photo", **look)
            training.accuracy_card(
                "Before training on any", evaluate(earlier, labels, predictions.classes), "photo"
            )
        st.dataframe(score.table(), hide_index=True, width=440, height=178, row_height=28)
    for note in score.notes:
        st.caption(escape(note))


def _improve(data: Dataset, predictions: Predictions, labels: Array, is_measured: Array) -> None:
    order = predictions.most_doubtful_first
    rows, wanted = order[~is_measured[order]], LABELS_A_CLASS * len(predictions.classes)
    if not len(rows):
        st.subheader("Improve", anchor=False)
        st.caption("All your photos are kept for measuring. Drop in more, to label some for training.")
        return
    st.subheader(f"Improve: label the first {min(wanted, len(rows)):,}", anchor=False)
    done = int((labels[rows] != NO_LABEL).sum())
    st.caption(
        f"The most doubtful come first, and the model learns most from those. {KEYS} "
        f"Labelled for training: {done:,}."
    )
    suggestions_gallery(data, predictions, rows, "photos to train on")
