"""Figures of Algorithm 1 part of the way through. Their axes stay still from one step to the next."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import plotly.graph_objects as go

from wsdg.figures.plane import add_points, add_rings, add_unseen, points_figure
from wsdg.figures.style import KEPT, NEUTRAL, styled
from wsdg.support.arrays import Array
from wsdg.views.algorithm_steps import mistakes, steps_of
from wsdg.views.playground import Trained

_HEIGHT = 165


def _plane_axis(n_planes: int) -> dict[str, object]:
    title = {"text": "Cutting plane", "standoff": 4}
    return {"title": title, "range": [0.4, n_planes + 0.6], "dtick": 1, "fixedrange": True}


def weights_figure(plane_weights: Array, n_planes: int) -> go.Figure:
    """The weights d of the planes so far, the newest in colour."""
    bars = go.Bar(
        x=np.arange(1, len(plane_weights) + 1),
        y=plane_weights,
        marker_color=[NEUTRAL] * (len(plane_weights) - 1) + [KEPT],
        hovertemplate="%{y:.3f}<extra></extra>",
    )
    yaxis = {"title": "Weight d", "range": [0, 1.02], "fixedrange": True}
    return styled(go.Figure(bars), _HEIGHT, xaxis=_plane_axis(n_planes), yaxis=yaxis)


def objective_figure(objective: Array, step: int) -> go.Figure:
    """The objective up to ``step``, counted from 0, with what is still to come dotted."""
    x = np.arange(1, len(objective) + 1)
    later = go.Scatter(
        x=x, y=objective, mode="lines", line={"color": NEUTRAL, "dash": "dot"}, hoverinfo="skip"
    )
    done = go.Scatter(
        x=x[: step + 1],
        y=objective[: step + 1],
        mode="lines+markers",
        line_color=KEPT,
        hovertemplate="%{y:.5g}<extra></extra>",
    )
    yaxis = {"title": "Objective", "fixedrange": True}
    return styled(go.Figure([later, done]), _HEIGHT, xaxis=_plane_axis(len(x)), yaxis=yaxis, showlegend=False)


def regions_figure(trained: Trained, step: int, colours: Mapping[str, str]) -> go.Figure:
    """The points on the classifier's regions after a plane, with what it drops and the test's mistakes."""
    now = steps_of(trained)[step]
    figure = points_figure(trained, colours, partial(trained.scores, step=step), now.confidence)
    add_rings(figure, trained.data.train.features[~now.plane], "dropped by this plane")
    return add_unseen(figure, mistakes(trained, step), colours, "test mistake")


def scores_figure(
    trained: Trained, rows: Array, stages: Array, step: int, colours: Mapping[str, str]
) -> go.Figure:
    """Samples by the scores of their label and of the best other class, from ``class_stages``."""
    own, now = replace(trained.data.train.take(rows), features=stages[step]), steps_of(trained)[step]
    pad = 0.06 * np.ptp(stages) or 1.0
    ends = [stages.min() - pad, stages.max() + pad]
    diagonal = go.Scatter(x=ends, y=ends, mode="lines", line_color=NEUTRAL, name="boundary", hoverinfo="skip")
    figure = styled(
        go.Figure(diagonal),
        400,
        xaxis={"title": "Score of the best other class", "range": ends, "zeroline": False},
        yaxis={"title": "Score of the label", "range": ends, "zeroline": False},
        legend_itemsizing="constant",
    )
    add_points(figure, own, colours, now.confidence[rows])
    return add_rings(figure, own.features[~now.plane[rows]], "dropped by this plane")
