"""Points in two dimensions: decision regions, bags, and the means of domains."""

from collections.abc import Callable, Mapping
from itertools import combinations
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb
from scipy.spatial import ConvexHull

from wsdg.data.dataset import Dataset
from wsdg.figures.style import INK, NEUTRAL, domain_colour, domain_name, plain, styled
from wsdg.support.arrays import Array
from wsdg.training.splits import wrong_rows
from wsdg.views.playground import Regions, Trained, find_regions

Scores = Callable[[Array], Array]
Colours = Mapping[str, str]
HEIGHT = 380
DOMAIN_COLOURS = [domain_colour(domain) for domain in (0, 1, 3, 5)]  # unlike the classes' blue and orange


def _faint(colour: str, opacity: float) -> str:
    return f"rgba({','.join(map(str, hex_to_rgb(colour)))},{opacity})"


def plane_figure(data: Dataset, height: int = HEIGHT) -> go.Figure:
    """An empty frame round all of the data, with equal scales."""
    low, high = data.features.min(axis=0) - 0.2, data.features.max(axis=0) + 0.2
    xaxis, yaxis = (
        {"visible": False, "fixedrange": True, "range": ends} for ends in zip(low, high, strict=True)
    )
    return styled(
        go.Figure(),
        height,
        xaxis=xaxis,
        yaxis={**yaxis, "scaleanchor": "x"},
        legend={
            "itemsizing": "constant",
            "bgcolor": "rgba(0,0,0,0)",
            "itemclick": False,
            "itemdoubleclick": False,
        },
        margin_pad=0,
        plot_bgcolor=_faint(NEUTRAL, 0.08),
        showlegend=True,
    )


def add_regions(figure: go.Figure, regions: Regions, colours: Colours) -> go.Figure:
    """Fill the plane with the colour of the class that wins there."""
    for name, lead in regions.leads.items():
        figure.add_contour(
            x=regions.xs,
            y=regions.ys,
            z=lead,
            contours={"type": "constraint", "operation": "<", "value": 0},
            fillcolor=_faint(colours[name], 0.3),
            line={"color": "white", "width": 2, "smoothing": 0},
            hoverinfo="skip",
            showlegend=False,
        )
    return figure


def add_points(
    figure: go.Figure, samples: Dataset, colours: Colours, confidence: Array | None = None, size: int = 8
) -> go.Figure:
    """Samples coloured by label, with a cross for a known wrong one. Area grows with ``confidence``."""
    return _add_groups(figure, samples, samples.labels, colours, confidence, size)


def add_points_by_domain(
    figure: go.Figure, samples: Dataset, domains: Array, confidence: Array | None = None
) -> go.Figure:
    """The same, coloured by their domains, which are numbered from 0."""
    colours = {domain_name(domain): colour for domain, colour in enumerate(DOMAIN_COLOURS)}
    return _add_groups(figure, samples, np.array(list(colours))[domains], colours, confidence, 8)


def _add_groups(
    figure: go.Figure, samples: Dataset, names: Array, colours: Colours, confidence: Array | None, size: int
) -> go.Figure:
    points, ids, wrong = samples.features, samples.ids, wrong_rows(samples)
    sizes = np.full(len(ids), size) if confidence is None else np.sqrt(25 + 130 * confidence)
    notes = np.full(len(ids), "") if confidence is None else np.char.mod(", h̃ = %.2f", confidence)
    for name in np.unique(names):
        for is_wrong, symbol in ((False, "circle"), (True, "x")):
            rows = np.flatnonzero((names == name) & (wrong == is_wrong))
            figure.add_scatter(
                x=points[rows, 0],
                y=points[rows, 1],
                customdata=ids[rows].tolist(),
                text=[plain(ids[row]) + notes[row] for row in rows],
                hovertemplate="%{text}<extra></extra>",
                name=plain(name),
                legendgroup=plain(name),
                showlegend=not is_wrong,
                mode="markers",
                marker={"color": colours[name], "size": sizes[rows], "symbol": symbol, "line_width": 0},
                marker_opacity=0.9,
                unselected_marker_opacity=0.9,
            )
    return figure


def add_unseen(figure: go.Figure, test: Dataset, colours: Colours, name: str = "test") -> go.Figure:
    """The test samples, as outlined diamonds in the colour of their class."""
    look = {"mode": "markers", "hoverinfo": "skip", "marker_line": {"color": INK, "width": 1}}
    x, y = test.features.T
    marker = {"color": [colours.get(label, NEUTRAL) for label in test.labels], "size": 6, "symbol": "diamond"}
    figure.add_scatter(x=x, y=y, marker=marker, showlegend=False, **look)
    return figure.add_scatter(x=[None], y=[None], marker={**marker, "color": "white"}, name=name, **look)


def add_bag(figure: go.Figure, trained: Trained, bag: int, colours: Colours) -> go.Figure:
    """Shade the convex hull of one bag's points."""
    train, rows = trained.data.train, trained.bags[bag]
    points, colour = train.features[rows], colours[train.labels[rows[0]]]
    corners = points[ConvexHull(points, qhull_options="QJ").vertices] if len(points) > 3 else points
    _add_line(figure, np.vstack([corners, corners[:1]]), {"color": colour, "width": 2})
    figure.data[-1].update(fill="toself", fillcolor=_faint(colour, 0.18))
    return figure


def add_rings(figure: go.Figure, points: Array, name: str) -> go.Figure:
    """Circle some points."""
    marker = {"color": NEUTRAL, "size": 18, "symbol": "circle-open", "line_width": 1.5}
    x, y = points.T
    return figure.add_scatter(x=x, y=y, mode="markers", marker=marker, name=name, hoverinfo="skip")


def add_means(figure: go.Figure, means: Array, colours: list[str], name: str, symbol: str) -> go.Figure:
    """Large markers for the means of bags or of domains."""
    marker = {"color": colours, "size": 16, "symbol": symbol, "line": {"color": INK, "width": 1.5}}
    x, y = means.T
    return figure.add_scatter(x=x, y=y, mode="markers", marker=marker, name=name, hoverinfo="skip")


def add_domain_means(figure: go.Figure, means: Array, name: str, symbol: str, dash: str) -> go.Figure:
    """The means of domains, and a line between each two: its length is their MMD."""
    for pair in combinations(means, 2):
        _add_line(figure, np.array(pair), {"color": NEUTRAL, "width": 2.5, "dash": dash})
    return add_means(figure, means, DOMAIN_COLOURS[: len(means)], name, symbol)


def _add_line(figure: go.Figure, points: Array, line: dict[str, Any]) -> None:
    x, y = points.T
    figure.add_scatter(x=x, y=y, mode="lines", line=line, hoverinfo="skip", showlegend=False)


def points_figure(
    trained: Trained,
    colours: Colours,
    scores: Scores | None = None,
    confidence: Array | None = None,
    height: int = HEIGHT,
) -> go.Figure:
    """The training points by label, on the regions of any ``scores``, and sized by any ``confidence``."""
    figure = plane_figure(trained.data, height)
    if scores is not None:
        add_regions(figure, find_regions(trained.data, scores), colours)
    return add_points(figure, trained.data.train, colours, confidence, size=7)


def result_figure(
    trained: Trained, colours: Colours, scores: Scores | None, height: int = HEIGHT
) -> go.Figure:
    """The same, with the test points on top."""
    return add_unseen(points_figure(trained, colours, scores, height=height), trained.data.test, colours)


def domain_figure(trained: Trained, colours: Colours, domain: int, regions: Regions) -> go.Figure:
    """One discovered domain's points, on the regions of its own classifier."""
    own = trained.data.train.take(trained.model.domain_weights_.argmax(axis=1) == domain)
    figure = add_regions(plane_figure(trained.data, 280), regions, colours)
    return add_points(figure, own, colours, size=7).update_layout(showlegend=False)
