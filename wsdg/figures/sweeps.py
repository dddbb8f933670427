"""A sweep as curves: the paper's Fig. 3 and Fig. 4."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from wsdg.experiments.sweeps import SweepResult
from wsdg.experiments.tables import marked_title
from wsdg.figures.style import NEUTRAL, PALETTE, styled
from wsdg.methods import PLAIN_SVM, SVMS

# Shapes tell the methods apart where colour does not.
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "x", "star")


def _band(x: Sequence[float], middle: pd.Series, spread: pd.Series, colour: str, group: str) -> go.Scatter:
    return go.Scatter(
        x=[*x, *reversed(x)],
        y=[*(middle + spread).clip(upper=100), *(middle - spread).clip(lower=0)[::-1]],
        fill="toself",
        fillcolor=colour,
        opacity=0.18,
        mode="none",
        hoverinfo="skip",
        legendgroup=group,
        showlegend=False,
    )


def _x_axis(result: SweepResult) -> dict[str, Any]:
    """Fixed on all the values, so that the plot holds still while its points arrive."""
    values = list(result.sweep.values or ())
    ticks = [result.axis.value_text(value) for value in values]
    axis = {"title": result.axis.title, "tickvals": values, "ticktext": ticks, "zeroline": False}
    is_log = result.axis.kind == "weight" and values[0] > 0
    marked = [*values, *(default for default in result.defaults.values() if default > 0)]
    low, high = (math.log10(end) if is_log else end for end in (min(marked), max(marked)))
    margin = 0.06 * (high - low) or 0.1
    return {**axis, "type": "log" if is_log else "linear", "range": (low - margin, high + margin)}


def _curves(result: SweepResult, timed: bool) -> go.Figure:
    figure, summary = go.Figure(), result.summary()
    for index, method in enumerate(result.sweep.methods):
        rows = summary[summary["method"] == method]
        colour = NEUTRAL if method in SVMS else PALETTE[index % len(PALETTE)]
        x, y = rows[result.sweep.variable].tolist(), rows["seconds"] if timed else 100 * rows["accuracy"]
        if not timed:
            figure.add_trace(_band(x, y, 100 * rows["spread"].fillna(0), colour, method))
        figure.add_scatter(
            x=x,
            y=y.tolist(),
            name=marked_title(method),
            legendgroup=method,
            showlegend=True,
            mode="lines+markers",
            line={"color": colour, "width": 2.5, "dash": "dot" if method == PLAIN_SVM else "solid"},
            marker={"size": 10, "symbol": _SYMBOLS[index % len(_SYMBOLS)]},
            unselected={"marker": {"opacity": 0.55}},
            customdata=[[method, value] for value in x],
            hovertemplate="%{y:.2f} s" if timed else "%{y:.1f}%",
        )
    return figure


def accuracy_curves(result: SweepResult) -> go.Figure:
    """Mean accuracy with a band of one standard deviation. A point's custom data is [method, value]."""
    figure = _curves(result, timed=False)
    for default in sorted(set(result.defaults.values())):
        owners = [marked_title(method) for method, value in result.defaults.items() if value == default]
        label = "default" if len(owners) == len(result.defaults) else f"default of {', '.join(owners)}"
        figure.add_vline(
            default,
            line={"dash": "dash", "color": NEUTRAL, "width": 1.5},
            label={
                "text": f" {label}",
                "textposition": "start",
                "textangle": 0,
                "xanchor": "left",
                "yanchor": "bottom",
            },
        )
    return styled(figure, 400, xaxis=_x_axis(result), yaxis={"title": "Test accuracy", "ticksuffix": "%"})


def time_curves(result: SweepResult) -> go.Figure:
    """Median training time. A point's custom data is [method, value]."""
    y_axis = {"title": "Training time", "ticksuffix": " s", "rangemode": "tozero"}
    return styled(_curves(result, timed=True), 400, xaxis=_x_axis(result), yaxis=y_axis)
