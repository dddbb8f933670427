"""A comparison as bars, as accuracy against time, and class by class."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from wsdg.experiments.tables import marked_title
from wsdg.figures.style import NEUTRAL, PALETTE, clickable_heatmap, plain, styled
from wsdg.methods import METHODS, REFERENCE

MAX_NUMBERED_CLASSES = 16
# Plotly picks each number's colour from its cell's, which goes wrong for a see-through cell on a dark page.
_OPAQUE_BLUES = ((0.0, "#EEF5FB"), (1.0, "#1F6FB2"))


def _family_colours() -> dict[str, str]:
    reference = METHODS[REFERENCE].family
    families = dict.fromkeys(method.family for method in METHODS.values() if method.family != reference)
    return {**dict(zip(families, PALETTE, strict=False)), reference: NEUTRAL}


def _by_family(scores: pd.DataFrame) -> list[tuple[str, str, pd.DataFrame]]:
    families = np.array([METHODS[method].family for method in scores.index], dtype=object)
    colours = _family_colours().items()
    return [(family, colour, scores[families == family]) for family, colour in colours if family in families]


def accuracy_bars(scores: pd.DataFrame) -> go.Figure:
    """The best method on top. ``scores`` has accuracy and spread by method; custom data is [method]."""
    figure = go.Figure()
    for family, colour, rows in _by_family(scores):
        figure.add_bar(
            x=(100 * rows["accuracy"]).tolist(),
            y=[marked_title(method) for method in rows.index],
            error_x={"array": (100 * rows["spread"].fillna(0)).tolist(), "thickness": 1.5, "width": 3},
            name=family,
            orientation="h",
            marker_color=colour,
            unselected={"marker": {"opacity": 0.55}},
            texttemplate="%{x:.1f}",
            insidetextanchor="start",
            insidetextfont={"color": "white"},
            customdata=[[method] for method in rows.index],
            hovertemplate="%{y}: %{x:.1f}%<extra></extra>",
        )
    if REFERENCE in scores.index:
        figure.add_vline(100 * scores.loc[REFERENCE, "accuracy"], line={"dash": "dash", "color": NEUTRAL})
    order = [marked_title(method) for method in scores["accuracy"].sort_values(kind="stable").index]
    return styled(
        figure,
        max(340, 110 + 26 * len(scores)),
        barmode="overlay",
        showlegend=True,
        xaxis={"title": "Test accuracy", "ticksuffix": "%", "range": (0, 100)},
        yaxis={"categoryorder": "array", "categoryarray": order, "dtick": 1},
    )


def _worth_naming(x: pd.Series, y: pd.Series, first: list[str]) -> set[str]:
    """The methods whose names do not overprint each other, giving way to those that come ``first``."""
    x, y = ((values - values.min()) / (np.ptp(values) or 1) for values in (x, y))
    named: list[str] = []
    for method in first:
        if all(abs(x[method] - x[other]) > 0.24 or abs(y[method] - y[other]) > 0.06 for other in named):
            named.append(method)
    return set(named)


def accuracy_against_time(scores: pd.DataFrame) -> go.Figure:
    """Up and left is better. ``scores`` has accuracy and seconds by method; custom data is [method]."""
    scores = scores.assign(seconds=scores["seconds"].clip(lower=0.001))
    decades = np.log10(scores["seconds"])
    ranked = sorted(scores.index, key=lambda method: (method != REFERENCE, -scores.loc[method, "accuracy"]))
    named = _worth_naming(decades, scores["accuracy"], ranked)
    figure = go.Figure()
    for family, colour, rows in _by_family(scores):
        figure.add_scatter(
            x=rows["seconds"].tolist(),
            y=(100 * rows["accuracy"]).tolist(),
            name=family,
            mode="markers+text",
            marker={"color": colour, "size": 12},
            unselected={"marker": {"opacity": 0.55}},
            text=[marked_title(method) if method in named else "" for method in rows.index],
            textposition="top center",
            cliponaxis=False,
            hovertext=[marked_title(method) for method in rows.index],
            customdata=[[method] for method in rows.index],
            hovertemplate="%{hovertext}: %{y:.1f}% in %{x:.2f} s<extra></extra>",
        )
    ticks = [step * 10.0**power for power in range(-3, 5) for step in (1, 3)]
    x_axis = {
        "title": "Training time (log scale)",
        "type": "log",
        "range": (decades.min() - 0.4, decades.max() + 0.4),
    }
    return styled(
        figure,
        max(340, 110 + 26 * len(scores)),
        showlegend=False,
        xaxis={**x_axis, "tickvals": ticks, "ticktext": [f"{tick:g} s" for tick in ticks]},
        yaxis={"title": "Test accuracy", "ticksuffix": "%"},
    )


def class_heatmap(by_class: pd.DataFrame) -> go.Figure:
    """Methods by classes; a click gives the cell's [row, column]."""
    titles, values = [marked_title(method) for method in by_class.index], 100 * by_class.to_numpy(dtype=float)
    hover = [
        [f"{title} on {plain(name)}: {value:.1f}%" for name, value in zip(by_class.columns, row, strict=True)]
        for title, row in zip(titles, values, strict=True)
    ]
    is_numbered = by_class.shape[1] <= MAX_NUMBERED_CLASSES
    figure = clickable_heatmap(
        values,
        titles,
        list(by_class.columns),
        np.array(hover),
        colorscale=_OPAQUE_BLUES,
        zmin=min(50, values.min()),
        zmax=100,
        xgap=2,
        ygap=2,
        texttemplate="%{z:.0f}" if is_numbered else None,
        showscale=not is_numbered,
    )
    return figure.update_layout(height=110 + 30 * len(by_class), xaxis_side="top", xaxis_tickangle=None)
