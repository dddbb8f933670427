"""The Predict page's answers: for each sample its class, scores, domain and nearest training samples."""

from functools import partial
from statistics import mode

import numpy as np
import streamlit as st

from wsdg.cleaning.training_with_decisions import training_data
from wsdg.data.dataset import NO_LABEL, Dataset
from wsdg.figures.predictions import scores_figure
from wsdg.figures.style import DROPPED, NEUTRAL, class_colours, domain_colour, domain_name
from wsdg.store.added_samples import OWN_PHOTOS, TO_SORT, takes_pictures
from wsdg.support.arrays import Array, in_turn
from wsdg.support.errors import DataError
from wsdg.support.output import csv_text
from wsdg.support.wording import count
from wsdg.training.predictions import Predictions, nearest_rows, predictions_of
from wsdg.training.runs import Run
from wsdg.training.splits import training_rows, with_holdout
from wsdg.ui import controls, forms, training
from wsdg.ui.data import report
from wsdg.ui.domains import panels as domain_panels
from wsdg.ui.downloads import download_button, file_name
from wsdg.ui.grid.gallery import Strip, gallery, pager, strips
from wsdg.ui.predict import adding, inputs, sorting
from wsdg.ui.predict.inputs import Predictor
from wsdg.ui.session import cleaning, state
from wsdg.ui.text import escape

TASK = "predict.task"
PER_PAGE, NEIGHBOURS = 4, 4
VIEWS = {"pictures": "All at a glance", "why": "Why: scores and neighbours"}


def show() -> None:
    """The view "Try the model"."""
    left, right = st.columns(2, border=True)
    with left:
        chosen = inputs.choose_model()
    if chosen is None:
        return
    # A run's model is tested here on what it has not seen, and reads new samples as the final model does.
    tested = Predictor(chosen.model, chosen.dataset) if isinstance(chosen, Run) else chosen
    with right:
        samples = inputs.dropped_samples(tested.model)
    if waiting := sorting.n_waiting():
        label = f"Sort the {count(waiting, 'unlabelled sample')} of your data"
        st.button(label, icon=":material/sort:", on_click=controls.assign, args=(TASK, "sort"))
    if samples is None:
        _examples(tested, chosen.noun if isinstance(chosen, Run) else "test sample")
    elif tested.is_from_file:
        _own_samples(tested, samples)
    elif (model := training.final_model()) is not None:
        _own_samples(
            Predictor(model, training_data(state.dataset(), training.current_decisions())[0]), samples
        )


def _own_samples(predictor: Predictor, samples: Dataset) -> None:
    report.findings(samples)
    predictions = state.cached(partial(predictions_of, predictor.model, samples))
    if (score := predictions.evaluation).total:
        training.accuracy_card("Accuracy on your labelled samples", score, "sample")
        training.accuracy_by_class(score)
    for note in score.notes:
        st.caption(escape(note))
    if not predictor.is_from_file and takes_pictures(samples) and takes_pictures(state.dataset()):
        with st.container(horizontal=True):
            st.button("Sort these into my classes", on_click=_add, args=(samples, TO_SORT, "sort"))
            st.button("Measure the accuracy on these", on_click=_add, args=(samples, OWN_PHOTOS, "photos"))
    _answers(
        predictor, samples, predictions, np.arange(len(samples)), count(len(samples), "sample") + " of yours"
    )


def _add(samples: Dataset, kind: str, task: str) -> None:
    adding.add(lambda: samples, kind)
    inputs.forget_samples()
    controls.assign(TASK, task)


def _examples(predictor: Predictor, noun: str) -> None:
    """Until some are dropped in, answer for the labelled test samples, with the classes taking turns."""
    data = predictor.data
    rows = np.flatnonzero(data.test_mask & (data.labels != NO_LABEL))
    if not len(rows):
        rows, noun = np.flatnonzero(data.labels != NO_LABEL), "loaded sample"
    classes = ", ".join(map(str, predictor.model.classes_[:50]))
    invitation = f"Drop in some samples. This model knows: {escape(classes)}."
    if not predictor.knows_data and state.workspace().demo is not None:
        st.info(invitation, icon=":material/upload:")
        return
    try:
        predictions = state.cached(partial(predictions_of, predictor.model, data, rows))
    except DataError as error:
        st.info(invitation, icon=":material/upload:")
        st.caption(f"The loaded data cannot be used as examples. {escape(error)}")
        return
    order = in_turn(np.arange(len(rows)), predictions.labels)
    _answers(predictor, data, predictions, order, f"Meanwhile, {count(len(rows), noun)}")


def _answers(
    predictor: Predictor, samples: Dataset, predictions: Predictions, order: Array, title: str
) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(title, anchor=False)
        order = _filtered(predictions, order)
        name = file_name(samples.name, "predictions", ending=".csv")
        download_button("CSV", lambda: csv_text(predictions.table()), name)
    for note in predictions.notes:
        st.caption(escape(note))
    is_few = len(predictions.ids) <= PER_PAGE
    if not len(order):
        st.caption("No sample fits these filters.")
    elif is_few or controls.tabs("predict.view", "View", VIEWS) == "why":
        _in_detail(predictor, samples, predictions, order)
    else:
        _pictures(samples, predictions, order)


def _pictures(samples: Dataset, predictions: Predictions, order: Array) -> None:
    def caption(row: int) -> str:
        answer = str(predictions.predicted[row])
        if predictions.unfamiliar[row]:
            answer = f"Unfamiliar ({answer}?)"
        elif predictions.are_probabilities:
            answer += f" {predictions.scores[row].max():.0%}"
        return f"{answer}\nlabelled {predictions.labels[row]}" if mistakes[row] else answer

    mistakes = predictions.mistakes
    colours = np.where(mistakes | predictions.unfamiliar, DROPPED, NEUTRAL)[order]
    captions = [caption(row) for row in order]
    gallery(samples, predictions.ids[order], captions=captions, colours=colours, key="predict pictures")


def _in_detail(predictor: Predictor, samples: Dataset, predictions: Predictions, order: Array) -> None:
    st.caption(_legend(predictor, predictions))
    cards = st.container()
    shown = order[pager(predictions.ids[order], PER_PAGE, key="predict")]
    known = training_rows(predictor.data)
    rows = samples.rows_of(predictions.ids[shown])
    nearest = nearest_rows(samples, rows, known, NEIGHBOURS) if predictor.knows_data else None
    domain_of = _domains_by_id() if predictions.domains is None and not predictor.is_from_file else {}
    colours = class_colours(predictions.classes) | ({} if predictor.is_from_file else cleaning.colours())
    for slot, row in enumerate(shown):
        # Parts of fixed width wrap in a narrow window, where columns would squeeze the bars away.
        card = cards.container(border=True, horizontal=True, vertical_alignment="center")
        neighbours = known.take(nearest[slot] if nearest else np.arange(0))
        if samples.media is not None:
            with card.container(width=140):
                strips(samples, [Strip(predictions.ids[[row]])], key=f"predict sample {slot}", size=128)
        with card.container(width=150, gap=None):
            votes = [domain_of[sample] for sample in neighbours.ids.tolist() if sample in domain_of]
            _verdict(predictions, row, votes if predictions.domains is None else [predictions.domains[row]])
        with card.container(width=250):
            _scores(predictions, row, colours, key=f"predict scores {slot}")
        strip = Strip(neighbours.ids, neighbours.labels, [colours.get(c, NEUTRAL) for c in neighbours.labels])
        with card.container(width=450):
            strips(
                known, [strip], key=f"predict nearest {slot}", layout="single", size=104, shows_reasons=False
            )


def _filtered(predictions: Predictions, order: Array) -> Array:
    if predictions.mistakes.any() and controls.toggle(
        "predict.mistakes", f"Only the {count(int(predictions.mistakes.sum()), 'mistake')}"
    ):
        order = order[predictions.mistakes[order]]
    n_unfamiliar = predictions.unfamiliar.sum()
    if n_unfamiliar and controls.toggle("predict.unfamiliar", f"Only the {n_unfamiliar:,} unfamiliar"):
        order = order[predictions.unfamiliar[order]]
    name = controls.choice(
        "predict.class",
        "Predicted class",
        ["", *np.unique(predictions.predicted).tolist()],
        format_func=lambda name: name or "Any prediction",
        label_visibility="collapsed",
        width=180,
    )
    return order[predictions.predicted[order] == name] if name else order


def _legend(predictor: Predictor, predictions: Predictions) -> str:
    bars = "probabilities" if predictions.are_probabilities else "scores"
    legend = f"The bars are the best classes' {bars}, and the longest wins."
    if predictor.knows_data:
        near = "samples of the loaded data" if predictor.is_from_file else "training samples"
        legend += f" After them come the nearest {near}, with their labels."
    if predictions.domains is None and not predictor.is_from_file:
        legend += " The domain shown is the commonest among those samples."
    return legend


def _domains_by_id() -> dict[str, int]:
    """For a model without domains: the one that the Domains page gives each training sample."""
    samples = with_holdout(state.dataset()).train
    choice = forms.domain_choice(draw=False)
    if choice.count == 1 or not domain_panels.can_split(samples, choice):
        return {}
    domains = domain_panels.discovered("domains", samples, choice)
    return {} if domains is None else dict(zip(samples.ids.tolist(), domains.labels.tolist(), strict=True))


def _verdict(predictions: Predictions, row: int, domains: list[int]) -> None:
    """A sample's predicted class, and the commonest of these ``domains``."""
    st.markdown(f"#### {escape(predictions.predicted[row])}", anchors=False)
    if predictions.unfamiliar[row]:
        st.badge("Unfamiliar", color="orange", help="Unlike the training data: it may be none of these.")
    if predictions.mistakes[row]:
        st.markdown(f':color[labelled {escape(predictions.labels[row])}]{{foreground="{DROPPED}"}}')
    if domains:
        domain = int(mode(domains))
        st.markdown(f':color[●]{{foreground="{domain_colour(domain)}"}} {domain_name(domain)}')
    if not np.isnan(predictions.familiarity[row]):
        st.caption(f"Familiarity {predictions.familiarity[row]:.2f}")
    st.caption(escape(str(predictions.ids[row]).rpartition("/")[2]))


def _scores(predictions: Predictions, row: int, colours: dict[str, str], key: str) -> None:
    scores, span, form = predictions.scores[row], (0.0, 1.0), ".0%"
    if not predictions.are_probabilities:
        span, form = (float(scores.min()), float(predictions.scores.max())), ".2f"
    figure = scores_figure(predictions.classes, scores, colours, span, form)
    st.plotly_chart(figure, key=key, config={"staticPlot": True})
