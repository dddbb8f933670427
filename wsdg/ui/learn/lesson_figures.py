"""The live half of each lesson: its controls, its figure and its numbers."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from wsdg.arrays import Array
from wsdg.data.synthetic import NOISE_KINDS, SPREADS
from wsdg.figures.likelihood import matrix_figure, spectrum_figure
from wsdg.figures.plane import add_distances, add_means, add_points, add_unseen, regions_figure
from wsdg.figures.style import class_colours, domain_colour, domain_name
from wsdg.ui import charts, controls, state
from wsdg.ui.learn.playground import classifier_figure
from wsdg.ui.learn.setup import NOISE_NAMES, solved, weight
from wsdg.views import lessons
from wsdg.views.playground import Match, wrong_rows

_HEIGHT = 360
_DOMAIN_COLOURS = [domain_colour(domain) for domain in (0, 1, 3, 5)]  # unlike the classes' blue and orange
_SHARE: dict[str, Any] = {"step": 0.05, "format": "percent"}


def bags() -> None:
    """Points, and the means of their bags."""
    with _control_row():
        noise = controls.slider("learn.bags.noise", "Wrong labels", 0.0, 0.6, 0.4, **_SHARE)
        size = controls.slider("learn.bags.size", "Bag size", 1, 10, 5)
        spread = controls.choice(
            "learn.bags.spread", "They fall into bags", SPREADS, format_func=str.capitalize
        )
    found = solved(partial(lessons.bags_experiment, noise, size, spread, state.workspace().seed))
    played, train = found.match, found.match.data.train
    colours = class_colours(train.classes)
    figure = regions_figure(played.data, played.model.class_scores, colours, _HEIGHT)
    add_points(figure, train.features, train.ids, train.labels, colours, wrong=wrong_rows(train))
    figure.update_traces(marker_opacity=0.45, selector={"type": "scatter"})
    add_means(figure, found.means, [colours[name] for name in found.mean_labels], "bag mean", "square")
    charts.chart(
        figure, "Crosses are wrong labels, and squares the means of bags, on WSDG's regions.", key="lesson"
    )
    _numbers(
        {
            "Points in the right class": f"{found.right_points:.0%}",
            "Bag means in the right class": f"{found.right_means:.0%}",
        }
    )
    _accuracies(_of_match(played))


def domains() -> None:
    """The discovered domains, and the distances between their means."""
    with _control_row():
        gap = controls.slider("learn.domains.gap", "Gap between the two styles", 0.0, 1.2, 1.0, step=0.1)
        count = controls.slider("learn.domains.M", "Domains to look for (M)", 1, 4, 2)
    found = solved(partial(lessons.domains_experiment, gap, count, state.workspace().seed))
    played = found.match
    figure = add_unseen(_by_domain(played), played.data.test, class_colours(played.data.classes))
    _add_domain_means(figure, played, played.model.domain_weights_, "domain mean", "star")
    how = "Solid points are coloured by discovered domain, and the line between two means is their MMD."
    charts.chart(figure, how, key="lesson")
    _numbers({"SMMD found": f"{found.smmd:.2f}", "SMMD of a random split": f"{found.random_smmd:.2f}"})
    _accuracies({**_of_match(played), "WSDG with one domain": found.single_accuracy})


def outliers() -> None:
    """The domains' means before and after WSDG weighs the samples."""
    with _control_row():
        noise = controls.slider("learn.outliers.noise", "Outliers", 0.05, 0.5, 0.2, **_SHARE)
        C2 = weight("learn.outliers.C2", "Reward (C2)", [0.0, 0.1, 1.0, 10.0], 1.0)
        kind = controls.choice(
            "learn.outliers.kind", "They are", NOISE_KINDS[1:], format_func=NOISE_NAMES.get
        )
    found = solved(partial(lessons.outliers_experiment, noise, kind, C2, state.workspace().seed))
    played = found.match
    figure = _by_domain(played, played.model.confidence_)
    _add_domain_means(figure, played, found.weights["all"], "mean of all", "square")
    _add_domain_means(figure, played, found.weights["wsdg"], "mean by h̃", "star")
    how = "Crosses are outliers and size is h̃; each domain's mean moves from its square to its star."
    charts.chart(figure, how, key="lesson")
    titles = {"all": "SMMD of all points", "wsdg": "SMMD by h̃", "clean": "SMMD of the good points"}
    _numbers({titles[name]: f"{value:.1f}" for name, value in found.smmd.items()})
    st.markdown(f"The outliers' mean h̃ is **{found.outlier_confidence:.2f}**.")


def text() -> None:
    """The regions with the text's help, and without."""
    with _control_row():
        honest = controls.slider("learn.text.honest", "Texts that tell the truth", 0.0, 1.0, 1.0, **_SHARE)
        C3 = weight("learn.text.C3", "Cost of an excuse (C3)", [0.1, 0.2, 0.5, 1.0], 0.5)
    found = solved(partial(lessons.text_experiment, honest, C3, state.workspace().seed))
    played, colours = found.match, class_colours(found.match.data.classes)
    models = {"Without text": played.model, "With text": found.taught}
    for column, (title, model) in zip(st.columns(2), models.items(), strict=True):
        with column:
            figure = classifier_figure(played, model.class_scores, colours)
            figure.update_layout(height=_HEIGHT - 40, showlegend=False)
            charts.chart(
                figure, f"**{title}.** Crosses are wrong, hollow points unseen.", key=f"lesson {title}"
            )
    shares = {"WSDG-PI": found.accuracy, **_of_match(played)}
    _numbers({f"Accuracy, {title}": f"{share:.0%}" for title, share in shares.items()})


def rank() -> None:
    """One class's likelihood matrix, and its singular values."""
    with _control_row():
        count = controls.slider("learn.rank.domains", "Domains", 1, 4, 3)
        quirks = controls.slider("learn.rank.quirks", "Quirks of each sample", 0.0, 8.0, 0.0, step=0.5)
    found = solved(partial(lessons.rank_experiment, count, quirks, state.workspace().seed))
    left, right = st.columns([3, 2])
    with left:
        figure = matrix_figure(found.G, found.blocks, ("Sample", "Classifier"), height=_HEIGHT - 40)
        figure.update_traces(zmin=0, zmax=float(found.G.max()), selector={"type": "heatmap"})
        charts.chart(figure, "A cell is stronger the more its classifier accepts its sample.", key="lesson")
    with right:
        figure = spectrum_figure({"G": found.singular_values[:15]}, 0, _HEIGHT - 40)
        charts.chart(
            figure.update_layout(showlegend=False), "Few large values mean a low rank.", key="spectrum"
        )
    _numbers({f"Share of G in rank {count}": f"{found.explained:.0%}"})
    _accuracies({"LRE-SVMs": found.accuracy, "E-SVMs": found.plain_accuracy, "plain SVM": found.svm_accuracy})


def _control_row() -> Any:
    return st.container(border=True, horizontal=True, gap="medium", wrap=False)


def _by_domain(played: Match, confidence: Array | None = None) -> go.Figure:
    train, weights = played.data.train, played.model.domain_weights_
    colours = {domain_name(domain): _DOMAIN_COLOURS[domain] for domain in range(weights.shape[1])}
    names = np.array(list(colours))[weights.argmax(axis=1)]
    figure = regions_figure(played.data, played.model.class_scores, class_colours(train.classes), _HEIGHT)
    return add_points(
        figure, train.features, train.ids, names, colours, wrong=wrong_rows(train), confidence=confidence
    )


def _add_domain_means(figure: go.Figure, played: Match, weights: Array, name: str, symbol: str) -> None:
    means = weights.T @ played.data.train.features
    add_distances(figure, means, "solid" if symbol == "star" else "dot")
    add_means(figure, means, _DOMAIN_COLOURS[: len(means)], name, symbol)


def _of_match(played: Match) -> dict[str, float]:
    return {"WSDG": played.accuracies[-1], "plain SVM": played.svm_accuracy}


def _accuracies(shares: Mapping[str, float]) -> None:
    listed = ", ".join(f"{title} **{share:.0%}**" for title, share in shares.items())
    st.markdown(f"Accuracy on unseen points: {listed}.")


def _numbers(numbers: Mapping[str, str]) -> None:
    with st.container(horizontal=True, gap="medium"):
        for title, value in numbers.items():
            st.metric(title, value, width="content")
