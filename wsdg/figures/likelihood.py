"""Figures of likelihood and kernel matrices."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import plotly.graph_objects as go

from wsdg.domains.blocks import Blocks
from wsdg.figures.style import DROPPED, KEPT, NEUTRAL, choice_bars, clickable_heatmap, styled
from wsdg.support.arrays import Array

MAX_SIDE = 120
_OUTLINES = ("#D55E00", "#009E73", "#AA4499", "#E69F00", "#8C6BD8", "#A6761D", "#CC79A7", "#44AA99")


def block_colour(block: int) -> str:
    """The colour of a block's outline and of its pictures' frames. None is blue, as the cells are."""
    return _OUTLINES[block % len(_OUTLINES)]


def drawn_places(blocks: Blocks) -> Array:
    """The places in ``blocks.order`` that a figure draws: all, or ``MAX_SIDE`` at even steps."""
    n = len(blocks.order)
    return np.linspace(0, n - 1, min(n, MAX_SIDE)).round().astype(int)


def colour_range(matrix: Array) -> tuple[float, float]:
    """Where most cells off the diagonal lie. The diagonal is far larger, and would wash the blocks out."""
    cells = matrix[~np.eye(len(matrix), dtype=bool)]
    low, high = np.quantile(cells, [0.15, 0.97]) if len(cells) else (0, 1)
    return float(low), float(max(high, low + 1e-9))


def matrix_figure(
    matrix: Array,
    blocks: Blocks,
    axes: tuple[str, str],
    *,
    colours: Sequence[str] | None = None,
    height: int = 400,
    colours_from: Array | None = None,
) -> go.Figure:
    """A square matrix in block order, with its blocks outlined and numbered.

    A click gives a row and a column among :func:`drawn_places`. ``axes`` name the rows and the columns.
    ``colours_from`` is another matrix whose colour scale to share.
    """
    places = drawn_places(blocks)
    rows = blocks.order[places]
    cells = matrix[np.ix_(rows, rows)]
    low, high = colour_range(matrix if colours_from is None else colours_from)
    bar = {"thickness": 8, "len": 0.8, "outlinewidth": 0, "tickformat": ".2~g", "nticks": 4, "xpad": 4}
    figure = clickable_heatmap(cells, np.char.mod("%.3g", cells), zmin=low, zmax=high, colorbar=bar)
    edges = np.searchsorted(places, np.cumsum([0, *blocks.sizes])) - 0.5
    shapes, labels = [], []
    for block, (start, end) in enumerate(pairwise(edges)):
        if end > start:
            colour = colours[block] if colours else block_colour(block)
            line = {"color": colour, "width": 2.5}
            shapes.append({"type": "rect", "x0": start, "x1": end, "y0": start, "y1": end, "line": line})
            above = {"x": (start + end) / 2, "y": -0.5, "yanchor": "bottom", "showarrow": False}
            labels.append({**above, "text": f"<b>{block + 1}</b>", "font": {"color": colour}})
    return figure.update_layout(
        height=height,
        margin_t=22,
        shapes=shapes,
        annotations=labels,
        xaxis={"title": {"text": axes[1], "standoff": 6}, "constrain": "domain"},
        yaxis={"title": {"text": axes[0], "standoff": 6}, "constrain": "domain", "scaleanchor": "x"},
    )


def spectrum_figure(spectra: Mapping[str, Array], threshold: float, height: int = 260) -> go.Figure:
    """Singular values, the last series in colour, with the level below which F drops them."""
    figure = go.Figure()
    for index, (name, values) in enumerate(spectra.items()):
        figure.add_scatter(
            x=np.arange(1, len(values) + 1),
            y=values,
            name=name,
            mode="lines+markers",
            marker_size=5 if len(values) <= 80 else 2,
            line_color=KEPT if index == len(spectra) - 1 else NEUTRAL,
            hovertemplate="%{x}: %{y:.3g}",
        )
    if threshold:
        ends = [1, max(map(len, spectra.values()))]
        line = {"color": DROPPED, "dash": "dash", "width": 1.5}
        figure.add_scatter(x=ends, y=[threshold] * 2, name="Cut-off λ1 / 2λ2", mode="lines", line=line)
    yaxis = {"title": "Singular value of G", "rangemode": "tozero"}
    return styled(figure, height, xaxis_title="Largest to smallest", yaxis=yaxis, showlegend=True)


def rank_figure(
    lambda1s: Sequence[float], ranks: Sequence[int], plain: Sequence[int], chosen: float
) -> go.Figure:
    """The rank of F for each lambda1, with a mark for what the same cut-off leaves of the E-SVMs' G."""
    figure = _lambda1_bars(lambda1s, ranks, chosen, {"title": "Rank of F"}, "%{y}")
    marker = {"symbol": "line-ew", "size": 18, "line": {"color": DROPPED, "width": 2}}
    figure.add_scatter(x=figure.data[0].x, y=list(plain), mode="markers", marker=marker, hoverinfo="skip")
    return figure.update_layout(showlegend=False)


def separation_figure(lambda1s: Sequence[float], shares: Sequence[float], chosen: float) -> go.Figure:
    """How clearly G shows the domains at each lambda1."""
    yaxis = {"title": "Domain separation in G", "tickformat": ".0%"}
    return _lambda1_bars(lambda1s, shares, chosen, yaxis, "%{y:.0%}").update_yaxes(range=(0, 1))


def _lambda1_bars(
    lambda1s: Sequence[float], values: Sequence[float], chosen: float, yaxis: Mapping[str, str], text: str
) -> go.Figure:
    """A bar for each lambda1, whose position is its custom data."""
    bars = {f"{lambda1:g}": value for lambda1, value in zip(lambda1s, values, strict=True)}
    positions = list(range(len(bars)))
    return choice_bars(
        bars, f"{chosen:g}", 260, "Weight on low rank (λ1)", yaxis, customdata=positions, texttemplate=text
    )
