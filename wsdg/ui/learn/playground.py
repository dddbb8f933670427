"""The playground: a plain SVM and WSDG side by side on the same points."""

from collections.abc import Callable, Mapping

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from wsdg.arrays import Array
from wsdg.data.synthetic import SHAPES
from wsdg.figures.plane import add_bags, add_points, add_unseen, regions_figure
from wsdg.ui import charts
from wsdg.ui.grid.gallery import Strip, rows_of, strips
from wsdg.ui.learn.setup import FLATTENED, colours_of, current_match
from wsdg.ui.text import count
from wsdg.views.playground import Match, wrong_rows

OBJECTIVE = (
    r"\min_{h,\,w,\,\xi}\ \tfrac12\sum_{c,m}\|w_{c,m}\|^2 + C_1\sum_l \xi_l - C_2\,\mathrm{SMMD}(B\circ h)"
)
CONSTRAINT = (
    r"\frac{1}{|\mathcal B_l|}\sum_{i\in\mathcal B_l} h_i\Big(\sum_m \hat\beta_{i,m}\,w_{Y_l,m}^\top x_i"
    r" - w_{\tilde c,\tilde m}^\top x_i\Big) \ge \eta - \xi_l"
)


def show() -> None:
    """Draw the whole view."""
    source, played = current_match("learn.data", [*SHAPES, FLATTENED])
    assert played is not None
    colours = colours_of(played)
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader(f"Plain SVM: {played.svm_accuracy:.0%} on the unseen points", anchor=False)
        clicked = charts.selection(
            classifier_figure(played, played.svm.class_scores, colours),
            "Colour is the given label, a cross is a wrong one, and hollow points are the unseen domain.",
            key="learn svm",
        )
    with right:
        st.subheader(f"WSDG: {played.accuracies[-1]:.0%} on the unseen points", anchor=False)
        clicked += charts.selection(
            classifier_figure(played, played.model.class_scores, colours, played.model.confidence_),
            "Outlines are bags, and a point is smaller the less WSDG trusts it (h̃); click one to see its "
            "bag.",
            key="learn wsdg",
        )
    st.markdown(_verdict(played, source))
    if clicked:
        show_bag(played, clicked[-1], played.model.confidence_, colours)
    with st.expander("What WSDG minimises"):
        st.latex(OBJECTIVE)
        st.latex(CONSTRAINT)
        st.markdown(
            r"There is one classifier $w_{c,m}$ for each class and domain. $h_i \in \{0, 1\}$ keeps a share "
            r"$\eta$ of each bag $\mathcal B_l$, and the kept points must on average beat every rival class "
            r"$\tilde c$ in every domain $\tilde m$, or pay $\xi_l$. $B$ and $\hat\beta$ say which domain a "
            r"point is in, and SMMD how far apart the domains are."
        )


def classifier_figure(
    played: Match,
    scores: Callable[[Array], Array],
    colours: Mapping[str, str],
    confidence: Array | None = None,
) -> go.Figure:
    """A classifier's regions under all the points; with a ``confidence``, also the bags."""
    train = played.data.train
    figure = regions_figure(played.data, scores, colours)
    if confidence is not None:
        add_bags(figure, train, played.model.bags_, colours)
    add_points(
        figure,
        train.features,
        train.ids,
        train.labels,
        colours,
        wrong=wrong_rows(train),
        confidence=confidence,
    )
    return add_unseen(figure, played.data.test, colours)


def show_bag(played: Match, sample: str, confidence: Array, colours: Mapping[str, str]) -> None:
    """The samples that share a bag with this one, each with its htilde."""
    train, bags = played.data.train, played.model.bags_
    if sample not in train.ids:
        return
    rows = np.flatnonzero(bags == bags[rows_of(train, [sample])[0]])[:24]
    captions = [
        f"h̃ = {value:.2f}" + "\nwrong label" * bool(wrong)
        for value, wrong in zip(confidence[rows], wrong_rows(train)[rows], strict=True)
    ]
    bag = Strip(train.ids[rows], captions, colours[train.labels[rows[0]]], f"The bag of {sample}")
    strips(train, [bag], key="learn bag", size=84)


def _verdict(played: Match, source: str) -> str:
    gain = round(100 * played.accuracies[-1]) - round(100 * played.svm_accuracy)
    winner = "WSDG" if gain > 0 else "The plain SVM"
    verdict = f"{winner} wins here, by {count(abs(gain), 'point')}" if gain else "The two are level here"
    lines = [f"**{verdict}.**"]
    wrong, confidence = wrong_rows(played.data.train), played.model.confidence_
    if wrong.any():
        lines.append(
            f"Mean h̃ is {confidence[~wrong].mean():.2f} on right labels and {confidence[wrong].mean():.2f} "
            "on wrong ones."
        )
    if source == FLATTENED:
        lines.append(
            "These are the first samples of each class after PCA, which loses most of what features hold."
        )
    else:
        lines.append("Another random seed, in the sidebar, draws other points.")
    return " ".join(lines)
