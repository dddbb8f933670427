"""A comparison as bars, as accuracy against time, and class by class."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from sklearn.isotonic import isotonic_regression

from wsdg.experiments.tables import marked_title
from wsdg.figures.style import NEUTRAL, PALETTE, clickable_heatmap, plain, styled
from wsdg.methods import METHODS, TUNED_SVM

MAX_NUMBERED_CLASSES = 16
_LINE = 18  # the pixels that a line of text needs
# Plotly picks each number's colour from its cell's, which goes wrong for a see-through cell on a dark page.
_OPAQUE_BLUES = ((0.0, "#EEF5FB"), (1.0, "#1F6FB2"))


def _by_family(scores: pd.DataFrame) -> list[tuple[str, str, pd.DataFrame]]:
    """Each family that has scores, with its colour, which is the same in every comparison, and its rows."""
    reference = METHODS[TUNED_SVM].family
    others = dict.fromkeys(method.family for method in METHODS.values() if method.family != reference)
    colours = [*zip(others, PALETTE, strict=False), (reference, NEUTRAL)]
    families = np.array([METHODS[method].family for method in scores.index], dtype=object)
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
    if TUNED_SVM in scores.index:
        figure.add_vline(100 * scores.loc[TUNED_SVM, "accuracy"], line={"dash": "dash", "color": NEUTRAL})
    order = [marked_title(method) for method in scores["accuracy"].sort_values(kind="stable").index]
    return styled(
        figure,
        max(340, 110 + 26 * len(scores)),
        barmode="overlay",
        showlegend=True,
        xaxis={"title": "Test accuracy", "ticksuffix": "%", "range": (0, 100)},
        yaxis={"categoryorder": "array", "categoryarray": order, "dtick": 1},
    )


def _spread_out(values: pd.Series, gap: float) -> pd.Series:
    """Move the values as little as possible, in their order, until they are ``gap`` apart and below 100."""
    ordered, steps = values.sort_values(kind="stable"), gap * np.arange(len(values))
    return pd.Series(
        isotonic_regression(ordered.to_numpy() - steps, y_max=100 - steps[-1]) + steps, ordered.index
    )


def _name_points(figure: go.Figure, x: pd.Series, y: pd.Series, height: int) -> tuple[float, float]:
    """Give each method's name a line of its own, tied to its point. Return the range that holds them."""
    span = max(np.ptp(y), 1.0) / (1 - _LINE * (len(y) + 1) / height)
    gap = _LINE * span / height
    lines = _spread_out(y, gap)
    for method, line in lines.items():
        goes_left = x[method] > (x.min() + x.max()) / 2
        figure.add_annotation(
            x=x[method],
            y=y[method],
            text=marked_title(str(method)),
            ax=-18 if goes_left else 18,
            ay=line,
            ayref="y",
            xanchor="right" if goes_left else "left",
            arrowcolor=NEUTRAL,
            arrowwidth=1,
            standoff=6,
        )
    middle = (min(lines.min(), y.min()) + max(lines.max(), y.max())) / 2
    top = min(middle + span / 2, 100 + gap)
    return top - span, top


def accuracy_against_time(scores: pd.DataFrame) -> go.Figure:
    """Up and left is better. ``scores`` has accuracy and seconds by method; custom data is [method]."""
    scores = scores.assign(seconds=scores["seconds"].clip(lower=0.001))
    decades = np.log10(scores["seconds"])
    height = max(380, 110 + 30 * len(scores))
    figure = go.Figure()
    for family, colour, rows in _by_family(scores):
        figure.add_scatter(
            x=rows["seconds"].tolist(),
            y=(100 * rows["accuracy"]).tolist(),
            name=family,
            mode="markers",
            marker={"color": colour, "size": 12},
            unselected={"marker": {"opacity": 0.55}},
            hovertext=[marked_title(method) for method in rows.index],
            customdata=[[method] for method in rows.index],
            hovertemplate="%{hovertext}: %{y:.1f}% in %{x:.2f} s<extra></extra>",
        )
    y_range = _name_points(figure, decades, 100 * scores["accuracy"], height - 70)
    percents = list(range(0, 101, next((step for step in (1, 2, 5, 10) if np.ptp(y_range) < 8 * step), 20)))
    ticks = [step * 10.0**power for power in range(-3, 5) for step in (1, 3)]
    x_axis = {
        "title": "Training time (log scale)",
        "type": "log",
        "range": (decades.min() - 0.4, decades.max() + 0.4),
    }
    return styled(
        figure,
        height,
        showlegend=False,
        xaxis={**x_axis, "tickvals": ticks, "ticktext": [f"{tick:g} s" for tick in ticks]},
        yaxis={"title": "Test accuracy", "ticksuffix": "%", "range": y_range, "tickvals": percents},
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
        np.array(hover),
        titles,
        list(by_class.columns),
        colorscale=_OPAQUE_BLUES,
        zmin=min(50, values.min()),
        zmax=100,
        xgap=2,
        ygap=2,
        texttemplate="%{z:.0f}" if is_numbered else None,
        showscale=not is_numbered,
    )
    return figure.update_layout(height=110 + 30 * len(by_class), xaxis_side="top", xaxis_tickangle=None)
