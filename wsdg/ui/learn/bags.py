"""Choosing a bag by a click on one of its points, and showing what it holds."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from wsdg.figures.style import DROPPED, KEPT
from wsdg.solvers.planes.cutting_planes import Step
from wsdg.support.arrays import Array
from wsdg.support.wording import count
from wsdg.training.splits import wrong_rows
from wsdg.ui import charts, controls
from wsdg.ui.grid.gallery import Strip, strips
from wsdg.views.playground import Trained

_CLICKS = "learn clicks"


def bag_chart(
    figure: go.Figure,
    how: str,
    trained: Trained,
    setting: str,
    name: str,
    also: Mapping[str, Any] | None = None,
) -> None:
    """Show training points. A click puts its bag's number in ``setting``, and so in the address."""
    clicks = st.session_state.get(_CLICKS, 0)  # in the key, so that the chart forgets a click once it is used
    if clicked := charts.selection(figure, how, key=f"learn {name} {clicks}"):
        st.session_state[_CLICKS] = clicks + 1
        for key, value in {setting: trained.bag_of(clicked[-1]) + 1, **(also or {})}.items():
            controls.assign(key, value)
        st.rerun()


def show_bag(trained: Trained, bag: int, confidence: Array) -> None:
    """One bag's samples, each with its htilde."""
    train, rows = trained.data.train, trained.bags[bag]
    captions = [
        f"h̃ = {value:.2f}, wrong" if wrong else f"h̃ = {value:.2f}"
        for value, wrong in zip(confidence[rows], wrong_rows(train)[rows], strict=True)
    ]
    colours = np.where(confidence[rows] < 0.5, DROPPED, KEPT)
    strips(train, [Strip(train.ids[rows], captions, colours, _title(trained, bag))], key="learn bag", size=96)


def show_bags(trained: Trained, bags: list[int], now: Step, number: int) -> None:
    """Several bags, as one cutting plane sees them."""
    train = trained.data.train
    shown = [
        Strip(
            train.ids[rows],
            [f"h = {now.plane[row]:d}, h̃ = {now.confidence[row]:.2f}" for row in rows],
            np.where(now.plane[rows], KEPT, DROPPED),
            _title(trained, bag),
        )
        for bag, rows in ((bag, trained.bags[bag]) for bag in bags)
    ]
    strips(train, shown, key="learn bags", size=96, layout="packed")
    st.caption(
        f"The {count(len(shown), 'bag')} on which the planes disagree most. Plane {number} keeps the blue "
        "samples and drops the orange ones."
    )


def _title(trained: Trained, bag: int) -> str:
    return f"Bag {bag + 1}, labelled {trained.data.train.labels[trained.bags[bag][0]]}"
