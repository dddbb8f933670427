"""Figures of one training run."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from wsdg.figures.short_names import short_names
from wsdg.figures.style import DROPPED, KEPT, heatmap, plain, styled
from wsdg.support.arrays import Array

MAX_CLASSES = 40


def convergence_figure(objective: Sequence[float] | Array, step: str, height: int = 240) -> go.Figure:
    """The objective after each step."""
    line = go.Scatter(
        x=np.arange(1, len(objective) + 1),
        y=objective,
        mode="lines+markers" if len(objective) <= 60 else "lines",
        line_color=KEPT,
        hovertemplate="%{x}: %{y:.5g}<extra></extra>",
    )
    xaxis = {"title": step, "dtick": 1 if len(objective) <= 12 else None}
    return styled(go.Figure(line), height, xaxis=xaxis, yaxis_title="Objective")


def confusion_classes(labels: Array, predictions: Array) -> list[str]:
    """The classes that a confusion matrix shows, sorted: all, or the ``MAX_CLASSES`` in the most mistakes."""
    names, codes = np.unique(np.concatenate([labels, predictions]), return_inverse=True)
    mistakes = np.bincount(codes, weights=np.tile(labels != predictions, 2))
    return names[np.sort(np.argsort(-mistakes, kind="stable")[:MAX_CLASSES])].tolist()


def confusion_figure(labels: Array, predictions: Array, classes: Sequence[str]) -> go.Figure:
    """Counts of each label (row) and prediction (column), shaded by their share of the row."""
    is_label, is_prediction = (values[:, None] == np.array(classes) for values in (labels, predictions))
    counts = (is_label.T.astype(float) @ is_prediction).astype(int)
    said = short_names(classes, 22)
    hover = [
        [
            f"{count:,} labelled {plain(said[label])}, predicted {plain(said[name])}"
            for name, count in zip(classes, row, strict=True)
        ]
        for label, row in zip(classes, counts, strict=True)
    ]
    short = [said[name] for name in classes]
    shares = counts / np.maximum(is_label.sum(axis=0), 1)[:, None]
    figure = heatmap(
        np.sqrt(shares),  # the root makes rare mistakes visible
        short,
        short,
        text=np.where(counts > 0, counts.astype(str), ""),
        texttemplate="%{text}" if len(classes) <= 20 else None,
        zmin=0,
        zmax=1,
        xgap=2,
        ygap=2,
        showscale=False,
    )
    figure.add_trace(_cells(hover))
    height = min(640, max(420, 120 + 24 * len(classes)))
    return figure.update_layout(
        height=height, barmode="overlay", xaxis_title="Predicted", yaxis_title="Label"
    )


def _cells(hover: list[list[str]]) -> go.Bar:
    """An invisible bar over each cell: a click anywhere in it selects it, and its outline then shows."""
    row, column = np.indices((len(hover), len(hover))).reshape(2, -1)
    return go.Bar(
        x=column,
        y=np.ones(len(row)),
        base=row - 0.5,
        width=1,
        customdata=np.column_stack([row, column]).tolist(),
        hovertext=np.ravel(hover),
        hovertemplate="%{hovertext}<extra></extra>",
        marker={"color": "rgba(0,0,0,0)", "opacity": 0, "line": {"color": DROPPED, "width": 3}},
        selected={"marker": {"opacity": 1}},
        unselected={"marker": {"opacity": 0}},
        showlegend=False,
    )
