"""Algorithm 1, one cutting plane at a time: on points in the plane, or on the loaded data."""

import time
from functools import partial

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from wsdg.arrays import Array, groups
from wsdg.data.synthetic import SHAPES
from wsdg.figures.algorithm import boundary_figure, objective_figure, weights_figure
from wsdg.figures.plane import add_points, add_rings
from wsdg.figures.style import DROPPED, KEPT
from wsdg.solvers.cutting_planes import Step, margins
from wsdg.ui import charts, controls, links
from wsdg.ui.grid.gallery import Strip, strips
from wsdg.ui.learn.playground import classifier_figure, show_bag
from wsdg.ui.learn.setup import FLATTENED, SAMPLES, colours_of, current_match
from wsdg.ui.text import count
from wsdg.views.playground import MAX_PLANES, Match, wrong_rows

SECONDS_A_STEP = 1.5
_STEP, _PLAYING = "learn.step", "learn playing since"
_BAGS_SHOWN, _PICTURES_A_BAG = 6, 10


def show() -> None:
    """Draw the whole view."""
    source, played = current_match("learn.walk", [*SHAPES, FLATTENED, SAMPLES], on_change=partial(_go, 1))
    if played is not None:
        st.fragment(_walk, run_every=SECONDS_A_STEP if _PLAYING in st.session_state else None)(played, source)
    with st.expander("The algorithm"):
        st.markdown(
            "Choosing which samples to keep, $h$, is a hard combinatorial problem. Algorithm 1 relaxes it "
            "to a weighted mix of a few choices $h_1, h_2, \\dots$, the *cutting planes*:\n"
            "1. Start with the samples that a plain SVM likes best in each bag.\n"
            "2. Find the weights $d$ and the classifiers together, as in multiple kernel learning.\n"
            "3. Add the choice that these classifiers would gain most from, and return to 2 until little is "
            "gained."
        )
        st.latex(
            r"h_{t+1} = \arg\max_h\ \tfrac12\,\alpha^\top Q^{h}\alpha + C_2\,h^\top P\,h"
            r"\qquad\qquad \tilde h = \sum_t d_t\,h_t"
        )


def _walk(played: Match, source: str) -> None:
    steps = played.model.steps_
    assert steps is not None
    step = _transport(len(steps), played) - 1
    st.markdown(_narration(played, steps, step))
    left, right = st.columns([3, 2], gap="medium")
    label = None
    with left:
        if source == SAMPLES:
            label = controls.choice("learn.class", "Class", played.data.train.classes, width=220)
            figure = _scores_figure(played, steps[step], step, label)
            how = "Samples above the diagonal are classified as labelled"
        else:
            scores = partial(played.scores, step=step)
            figure = classifier_figure(played, scores, colours_of(played), steps[step].confidence)
            add_rings(figure, played.data.train.features[~steps[step].plane], "dropped by the new h")
            how = "The boundary is that after this plane"
        how += "; size is h̃, a ring is dropped by the new h, and a click shows the bag."
        clicked = charts.selection(figure, how, key="learn walk")
    with right:
        charts.chart(
            weights_figure(steps[step].plane_weights, len(steps)),
            "h̃ averages the planes by these weights, which sum to one.",
            key="learn weights",
        )
        charts.chart(
            objective_figure(played.model.objective_history_, step),
            "One more plane to mix in can only lower the objective.",
            key="learn objective",
        )
    if clicked:
        show_bag(played, clicked[-1], steps[step].confidence, colours_of(played))
    if label is not None or played.data.media is not None:
        _bags(played, steps[step], label)


def _go(step: int, play: bool = False) -> None:
    controls.assign(_STEP, step)
    st.session_state.pop(_PLAYING, None)
    if play:
        st.session_state[_PLAYING] = time.monotonic()


def _transport(n_steps: int, played: Match) -> int:
    """The buttons and the slider; returns the current plane, counted from 1."""
    step = min(controls.number_setting(_STEP, 1, MAX_PLANES, 1), n_steps)
    since = st.session_state.get(_PLAYING)
    if since is not None and time.monotonic() - since > SECONDS_A_STEP / 2:
        step = min(step + 1, n_steps)
        _go(step, play=step < n_steps)
        if step == n_steps:
            st.rerun()  # only a full run stops the fragment's timer
    controls.assign(_STEP, step)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Back", icon=":material/skip_previous:", on_click=_go, args=(step - 1,), disabled=step == 1)
        label, icon = ("Play", "play_arrow") if since is None else ("Pause", "pause")
        if st.button(label, icon=f":material/{icon}:", type="primary", disabled=n_steps == 1, width=90):
            _go(1 if since is None and step == n_steps else step, play=since is None)
            st.rerun()
        st.button(
            "Step", icon=":material/skip_next:", on_click=_go, args=(step + 1,), disabled=step == n_steps
        )
        if n_steps > 1:
            controls.slider(_STEP, "Cutting plane", 1, n_steps, 1, label_visibility="collapsed", width=260)
        st.markdown(
            f"Test accuracy **{played.accuracies[step - 1]:.1%}**, plain SVM {played.svm_accuracy:.1%}",
            width="content",
        )
    links.write_address()
    return step


def _narration(played: Match, steps: list[Step], step: int) -> str:
    now, title = steps[step], f"**Plane {step + 1} of {len(steps)}.**"
    dropped, wrong = ~now.plane, wrong_rows(played.data.train)
    found = f", {(dropped & wrong).sum():,} of them wrongly labelled" * bool(wrong.any())
    drops = f"drops {count(int(dropped.sum()), 'sample')}{found}"
    if not dropped.any():
        return f"{title} Every bag keeps all its samples, so there is nothing to choose. Lower η."
    if step == 0:
        text = f"{title} The first h keeps what a plain SVM likes best in each bag, and {drops}."
    else:
        text = (
            f"{title} The new h {drops}. It gets the weight d = {now.plane_weights[-1]:.2f}, and the "
            f"objective falls from {steps[step - 1].objective:.4g} to {now.objective:.4g}."
        )
    if step < len(steps) - 1:
        return text
    if played.model.converged_:
        return f"{text} Another plane would gain too little, so it stops."
    return f"{text} The walk ends here, before the objective has settled."


def _scores_figure(played: Match, now: Step, step: int, label: str) -> go.Figure:
    """One class's samples by their own score and their best rival's: the boundary in any dimension."""
    train = played.data.train
    rows, code = np.flatnonzero(train.labels == label), train.classes.index(label)
    stages = np.array(
        [
            np.column_stack([scores[:, code] - margins(scores, np.full(len(rows), code)), scores[:, code]])
            for scores in played.model.staged_class_scores(train.features[rows])
        ]
    )
    figure = add_points(
        boundary_figure(stages.min(), stages.max()),
        stages[step],
        train.ids[rows],
        train.labels[rows],
        colours_of(played),
        wrong=wrong_rows(train)[rows],
        confidence=now.confidence[rows],
    )
    return add_rings(figure, stages[step][~now.plane[rows]], "dropped by the new h")


def _bags(played: Match, now: Step, label: str | None) -> None:
    train = played.data.train
    bags: list[Array] = [
        rows for rows in groups(played.model.bags_) if label in (None, train.labels[rows[0]])
    ]
    spaced = np.unique(np.linspace(0, len(bags) - 1, _BAGS_SHOWN).astype(int))
    shown = [
        Strip(
            train.ids[rows],
            [f"h = {now.plane[row]:d}\nh̃ = {now.confidence[row]:.2f}" for row in rows],
            np.where(now.plane[rows], KEPT, DROPPED),
            f"{train.labels[rows[0]]}, bag {place + 1}",
        )
        for place, rows in ((place, bags[place][:_PICTURES_A_BAG]) for place in spaced)
    ]
    strips(train, shown, key="learn bags", size=72, layout="packed")
    st.caption(f"{len(shown)} of {count(len(bags), 'bag')}: the new h keeps the blue and drops the orange.")
