"""What all figures share: colour-blind-safe colours, literal text, the layout, and clickable heatmaps."""

import html
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from wsdg.support.arrays import Array
from wsdg.support.wording import displayed

# Okabe and Ito's colours and then Paul Tol's, without those that vanish on white or on black.
PALETTE = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00",
    "#8C6BD8", "#BBB12E", "#AA4499", "#44AA99", "#A6761D", "#EE8866",
)  # fmt: skip
DOMAIN_PALETTE = (
    "#8C6BD8", "#3DA58A", "#E69F00", "#AA4499", "#56B4E9",
    "#BBB12E", "#EE8866", "#0072B2", "#8C5A2B", "#CC3311",
)  # fmt: skip
KEPT, DROPPED, NEUTRAL = "#1F7FC4", "#D55E00", "#8A94A3"
INK = "#1B2430"
# One hue from transparent to full, so that "nothing" is the page's own background, light or dark.
SEQUENTIAL = ((0.0, "rgba(47,134,204,0.04)"), (1.0, "rgba(47,134,204,1)"))


def class_colours(classes: Iterable[Any]) -> dict[str, str]:
    """Each class's colour. Pass all of ``Dataset.classes``, so that every page agrees."""
    return {name: PALETTE[index % len(PALETTE)] for index, name in enumerate(sorted(map(str, classes)))}


def domain_colour(domain: int) -> str:
    """The colour of discovered domain 0, 1, ..."""
    return DOMAIN_PALETTE[domain % len(DOMAIN_PALETTE)]


def domain_name(domain: int) -> str:
    """What people see for discovered domain 0, 1, ..."""
    return f"Domain {domain + 1}"


def plain(text: object) -> str:
    """Escape a user's text for Plotly, which reads HTML tags, ``%{}`` templates and ``$`` formulas."""
    return html.escape(displayed(text), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def styled(figure: go.Figure, height: int = 340, **layout: Any) -> go.Figure:
    """Give a figure tight margins and a legend above it, then any other ``layout``."""
    legend = {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "title": None}
    figure.update_layout(height=height, margin={"l": 8, "r": 8, "t": 8, "b": 8}, legend=legend)
    return figure.update_layout(**layout)


def choice_bars(
    values: Mapping[str, float], chosen: str, height: int, x_title: str, yaxis: Mapping[str, str], **bar: Any
) -> go.Figure:
    """A labelled bar for each name, the chosen one in colour. Its custom data is by default the name."""
    bars = go.Bar(
        x=list(values),
        y=list(values.values()),
        customdata=list(values),
        marker_color=[KEPT if name == chosen else NEUTRAL for name in values],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="none",
        # Plotly fades all other bars after a click, and their labels unless the clicked one's has a colour.
        selected={"textfont": {"color": KEPT}},
        unselected={"marker": {"opacity": 1}},
    )
    return styled(
        go.Figure(bars.update(**bar)),
        height,
        margin_t=24,
        xaxis={"title": x_title, "type": "category", "fixedrange": True},
        yaxis={**yaxis, "fixedrange": True},
    )


def sample_rows(n_rows: int, limit: int) -> Array:
    """All row positions, or a fixed random ``limit`` of them, in order. A sampled plot must say so."""
    if n_rows <= limit:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, limit, replace=False))


def heatmap(
    values: Array, rows: Sequence[Any] | None = None, columns: Sequence[Any] | None = None, **look: Any
) -> go.Figure:
    """A heatmap with its first row on top. ``rows`` and ``columns`` name the ticks."""
    return styled(
        go.Figure(go.Heatmap(z=values, hoverinfo="skip", **{"colorscale": SEQUENTIAL, **look})),
        hoverdistance=60,
        xaxis=_cell_axis(columns, (-0.5, values.shape[1] - 0.5)),
        xaxis_tickangle=-45,
        yaxis=_cell_axis(rows, (values.shape[0] - 0.5, -0.5)),
    )


def clickable_heatmap(values: Array, hover: Array, *ticks: Sequence[Any], **look: Any) -> go.Figure:
    """A :func:`heatmap` on which a click gives ``[row, column]`` as the point's custom data.

    Heatmaps report no selection, so an invisible marker lies on each cell. ``hover`` is each cell's text,
    already escaped.
    """
    row, column = np.indices(values.shape).reshape(2, -1)
    markers = go.Scatter if values.size <= 3600 else go.Scattergl
    cells = markers(
        x=column,
        y=row,
        customdata=np.column_stack([row, column]).tolist(),
        text=np.ravel(hover),
        hovertemplate="%{text}<extra></extra>",
        mode="markers",
        opacity=0,
        showlegend=False,
    )
    return heatmap(values, *ticks, **look).add_trace(cells)


def _cell_axis(names: Sequence[Any] | None, span: tuple[float, float]) -> dict[str, Any]:
    axis = {"range": span, "showgrid": False, "zeroline": False, "ticks": "", "fixedrange": True}
    if names is None:
        return {**axis, "showticklabels": False}
    return {**axis, "tickvals": list(range(len(names))), "ticktext": [plain(name) for name in names]}
