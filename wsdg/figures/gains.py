"""Gains over the tuned SVM: as a map over two settings, and as the steps of the ablation."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from wsdg.experiments.ablation import Change
from wsdg.experiments.contrasts import Contrast
from wsdg.experiments.gains import Gain
from wsdg.experiments.maps import GainMap
from wsdg.figures.style import DROPPED, INK, KEPT, NEUTRAL, clickable_heatmap, plain, styled

_FULL_COLOUR = 12.0  # points; the same on every map, so that two maps can be compared
# Opaque and light, so that dark text reads on every cell, on a light page or a dark one.
_DIVERGING = ((0.0, "#EE9455"), (0.5, "#EDEFF2"), (1.0, "#5FAAE3"))
_WORDS = {"better": "win", "worse": "loss"}


def _hover_text(gain: Gain | None) -> str:
    if gain is None:
        return "Not finished"
    seeds = ", ".join(f"{points:+.1f}" for points in gain.by_seed)
    accuracies = f"{gain.accuracy:.1%} against {gain.other_accuracy:.1%}"
    return f"{accuracies}<br>{gain.verdict}: {gain.figures}<br>By seed: {seeds}"


def _shade(gain: Gain | None) -> float:
    """From -1 to 1. A tie only hints at its direction, and stays paler than any win or loss."""
    if gain is None:
        return 0.0
    size = float(np.clip(gain.difference.points / _FULL_COLOUR, -1, 1))
    return 0.25 * size if gain.difference.is_tie else 0.45 * float(np.sign(size)) + 0.55 * size


def _in_cell(gain: Gain | None) -> str:
    if gain is None:
        return "…"
    points = f"{gain.difference.points:+.1f}"
    head = f"{points} tie" if gain.difference.is_tie else f"<b>{points} {_WORDS[gain.verdict]}</b>"
    interval = f"{gain.difference.low:+.1f} to {gain.difference.high:+.1f}"
    return f"<span style='font-size:15px'>{head}</span><br>{interval}"


def gain_heatmap(
    layout: GainMap, gains: Mapping[Contrast, Gain], chosen: tuple[int, int] | None
) -> go.Figure:
    """Each cell's gain and interval; a tie is pale. A click gives the cell's [row, column]."""
    cells = [[gains.get(contrast) for contrast in row] for row in layout.cells]
    figure = clickable_heatmap(
        np.array([[_shade(gain) for gain in row] for row in cells]),
        np.array([[_hover_text(gain) for gain in row] for row in cells]),
        [level.name for level in layout.rows.levels],
        [level.name for level in layout.columns.levels],
        colorscale=_DIVERGING,
        zmin=-1,
        zmax=1,
        xgap=4,
        ygap=4,
        showscale=False,
    )
    for row, column in np.ndindex(len(cells), len(cells[0])):
        font = {"color": INK, "size": 11}
        figure.add_annotation(x=column, y=row, text=_in_cell(cells[row][column]), showarrow=False, font=font)
    if chosen is not None:
        y, x = chosen
        frame = {"color": INK, "width": 3}
        figure.add_shape(type="rect", x0=x - 0.48, x1=x + 0.48, y0=y - 0.46, y1=y + 0.46, line=frame)
    return figure.update_layout(
        height=70 + 66 * len(cells),
        hoverdistance=-1,
        xaxis={"title": plain(layout.columns.title), "side": "top", "tickangle": 0},
        yaxis={"title": plain(layout.rows.title)},
    )


def ablation_steps(
    changes: Sequence[Change], gains: Mapping[Contrast, Gain], chosen: int | None
) -> go.Figure:
    """A bar for each step, from the accuracy before it to that after. A point's custom data is [step].

    Each title stands above its bar, where a phone has room for it.
    """
    figure = go.Figure()
    known = {index: gains[change.step] for index, change in enumerate(changes) if change.step in gains}
    figure.add_bar(
        y=list(known),
        base=[100 * gain.other_accuracy for gain in known.values()],
        x=[gain.difference.points for gain in known.values()],
        orientation="h",
        width=0.26,
        marker_color=[KEPT if gain.difference.points > 0 else DROPPED for gain in known.values()],
        marker_opacity=[0.35 if gain.difference.is_tie else 1 for gain in known.values()],
        customdata=[[index] for index in known],
        hoverinfo="skip",
    )
    figure.add_scatter(
        x=[100 * gain.accuracy for gain in known.values()],
        y=list(known),
        mode="markers",
        marker={"size": 11, "color": "white", "line": {"color": INK, "width": 2}},
        unselected={"marker": {"opacity": 1}},
        customdata=[[index] for index in known],
        text=[_hover_text(gain) for gain in known.values()],
        hovertemplate="%{text}<extra></extra>",
    )
    for index, change in enumerate(changes):
        text = f"<b>{index + 1}. {plain(change.title)}</b>"
        if gain := known.get(index):
            text += f"  {gain.difference.points:+.1f}" + (", a tie" if gain.difference.is_tie else "")
        above = {"x": 0, "xref": "paper", "xanchor": "left", "y": index - 0.36, "showarrow": False}
        figure.add_annotation(text=text, font_size=13, **above)
    if 0 in known:
        start = 100 * known[0].other_accuracy
        figure.add_vline(start, line={"dash": "dash", "color": NEUTRAL, "width": 1}, layer="below")
        on_top = {"y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False}
        figure.add_annotation(x=start, text=f"Tuned SVM {start:.1f}", **on_top)
        ends = [start, *(100 * gain.accuracy for gain in known.values())]
        room = max(2.0, 0.25 * np.ptp(ends))
        figure.update_xaxes(range=(min(ends) - room, min(100.5, max(ends) + room)))
    if chosen is not None:
        band = {"fillcolor": NEUTRAL, "opacity": 0.15, "line_width": 0, "layer": "below"}
        figure.add_hrect(chosen - 0.62, chosen + 0.34, **band)
    return styled(
        figure,
        80 + 56 * len(changes),
        showlegend=False,
        hovermode="y",
        hoverdistance=-1,
        margin_t=24,
        xaxis={"title": "Test accuracy", "ticksuffix": "%", "fixedrange": True},
        yaxis={"range": (len(changes) - 0.6, -0.65), "fixedrange": True, "visible": False},
    )
