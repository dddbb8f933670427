"""Figures of label scores."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from wsdg.figures.short_names import short_names
from wsdg.figures.style import DROPPED, KEPT, NEUTRAL, plain, styled
from wsdg.support.arrays import Array

BINS = 20


def score_bins(scores: Array) -> Array:
    """Each score's bar in :func:`spread_figure`."""
    return np.clip((scores * BINS).astype(int), 0, BINS - 1)


def spread_figure(scores: Array, name: str, cutoff: float, is_wrong: Array | None) -> go.Figure:
    """A histogram of scores, split by the truth where it is known. A bar's custom data is its bin."""
    bins = score_bins(scores)
    if is_wrong is None:
        parts = [("Suspect", scores < cutoff, DROPPED), ("Trusted", scores >= cutoff, KEPT)]
    else:
        parts = [("Label is really wrong", is_wrong, DROPPED), ("Label is really right", ~is_wrong, KEPT)]
    bars = [
        go.Bar(
            x=(np.arange(BINS) + 0.5) / BINS,
            y=np.bincount(bins[rows], minlength=BINS),
            customdata=[str(index) for index in range(BINS)],
            name=title,
            marker_color=colour,
            hovertemplate="%{y:,} samples<extra></extra>",
        )
        for title, rows, colour in parts
    ]
    figure = styled(
        go.Figure(bars),
        320,
        barmode="stack",
        bargap=0.08,
        legend_traceorder="normal",
        xaxis={"title": f"Score ({name})", "range": (0, 1), "fixedrange": True},
        yaxis={"title": "Samples", "fixedrange": True},
    )
    line = {"dash": "dash", "color": NEUTRAL}
    return figure.update_layout(
        shapes=[{"type": "line", "x0": cutoff, "x1": cutoff, "y0": 0, "y1": 1, "yref": "paper", "line": line}]
    )


def share_figure(shares: Mapping[str, float], colours: Mapping[str, str]) -> go.Figure:
    """The share of suspects in each class, whose name is a bar's custom data."""
    positions = list(range(len(shares)))
    names, short = [plain(name) for name in shares], short_names(shares, 22)
    bars = go.Bar(
        x=positions,
        y=list(shares.values()),
        customdata=list(shares),
        hovertext=names,
        marker_color=[colours[name] for name in shares],
        hovertemplate="%{hovertext}: %{y:.0%}<extra></extra>",
    )
    return styled(
        go.Figure(bars),
        320,
        xaxis={
            "tickvals": positions,
            "ticktext": [plain(short[name]) for name in shares],
            "tickangle": -45,
            "showticklabels": len(names) <= 30,
            "fixedrange": True,
        },
        yaxis={"title": "Suspects in the class", "tickformat": ".0%", "fixedrange": True},
    )
