"""Algorithm 1, one cutting plane at a time: on points in the plane, or on the loaded data."""

import time
from functools import partial

import streamlit as st

from wsdg.figures.algorithm import objective_figure, scores_figure, weights_figure
from wsdg.figures.plane import add_rings, add_unseen
from wsdg.figures.playground import add_bag, points_figure
from wsdg.ui import charts, controls, links
from wsdg.ui.learn.bags import bag_chart, show_bag, show_bags
from wsdg.ui.learn.setup import IN_THE_PLANE, SAMPLES, colours_of, current_match
from wsdg.views import walk
from wsdg.views.playground import MAX_PLANES, Match

SECONDS_A_STEP = 1.5
_STEP, _BAG = "learn.step", "learn.walk.bag"
_PLAYING, _SLIDER = "learn playing since", "learn slider"


def show() -> None:
    """Draw the whole view."""
    sources, restart = [*IN_THE_PLANE, SAMPLES], partial(_go, 1)
    source, played = current_match(
        "learn.walk", "learn.walk.", sources, walk.SCENE, walk.KNOBS, width=170, on_change=restart
    )
    if played is not None:
        is_timed = _PLAYING in st.session_state
        st.fragment(_walk, run_every=SECONDS_A_STEP if is_timed else None)(played, source, is_timed)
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


def _walk(played: Match, source: str, is_timed: bool) -> None:
    steps, colours = walk.steps_of(played), colours_of(played)
    step = _advance(len(steps)) - 1
    if is_timed != (_PLAYING in st.session_state):
        st.rerun()  # only a full run starts or stops the fragment's timer
    now = steps[step]
    _transport(played, step + 1, len(steps))
    st.markdown(f"**Plane {step + 1} of {len(steps)}.** {walk.narration(played, step)}")
    bag = controls.number_setting(_BAG, 0, len(played.bags), 0) - 1
    left, right = st.columns([3, 2], gap="medium")
    label = None
    with left:
        if source == SAMPLES:
            label = controls.choice("learn.class", "Class", played.data.train.classes, width=220)
            figure = scores_figure(played, *walk.class_stages(played, label), step, colours)
            how = "Samples above the diagonal are classified as labelled"
        else:
            figure = points_figure(played, colours, partial(played.scores, step=step), now.confidence)
            add_rings(figure, played.data.train.features[~now.plane], "dropped by the new h")
            add_unseen(figure, walk.mistakes(played, step), colours, "test mistake")
            if bag >= 0:
                add_bag(figure, played, bag, colours)
            how = "The regions and the test's mistakes are those after this plane"
        how += "; size is h̃, a ring is dropped by the new h, and a click shows the bag."
        bag_chart(figure, how, played, _BAG, "walk")
    with right:
        charts.chart(
            weights_figure(now.plane_weights, len(steps)),
            "h̃ averages the planes by these weights, which sum to one.",
            key="learn weights",
        )
        charts.chart(
            objective_figure(played.model.objective_history_, step),
            "One more plane to mix in can only lower the objective.",
            key="learn objective",
        )
    if bag >= 0:
        show_bag(played, bag, now.confidence)
    if label is not None or played.data.media is not None:
        show_bags(played, walk.contested_bags(played, label), now)
    if not is_timed:
        links.write_address()


def _go(step: int, play: bool = False) -> None:
    controls.assign(_STEP, step)
    st.session_state.pop(_PLAYING, None)
    if play:
        st.session_state[_PLAYING] = time.monotonic()


def _advance(n_steps: int) -> int:
    """The plane to show, counted from 1: while playing, the next one once it is due."""
    step = min(controls.number_setting(_STEP, 1, MAX_PLANES, 1), n_steps)
    since = st.session_state.get(_PLAYING)
    if since is not None and time.monotonic() - since > SECONDS_A_STEP / 2:
        step = min(step + 1, n_steps)
        _go(step, play=step < n_steps)
    controls.assign(_STEP, step)
    return controls.number_setting(_STEP, 1, MAX_PLANES, 1)


def _transport(played: Match, step: int, n_steps: int) -> None:
    is_playing = _PLAYING in st.session_state
    with st.container(horizontal=True, vertical_alignment="center", key="transport"):
        st.button("Back", icon=":material/skip_previous:", on_click=_go, args=(step - 1,), disabled=step == 1)
        label, icon = ("Pause", "pause") if is_playing else ("Play", "play_arrow")
        start = partial(_go, 1 if step == n_steps and not is_playing else step, play=not is_playing)
        st.button(
            label, icon=f":material/{icon}:", type="primary", on_click=start, disabled=n_steps == 1, width=90
        )
        st.button(
            "Step", icon=":material/skip_next:", on_click=_go, args=(step + 1,), disabled=step == n_steps
        )
        if n_steps > 1:
            _slider(step, n_steps)
        st.markdown(
            f"Test accuracy **{played.accuracies[step - 1]:.1%}**, plain SVM {played.svm_accuracy:.1%}",
            width="content",
        )


def _slider(step: int, n_steps: int) -> None:
    """Whenever the plane has changed by other means, a new slider takes the old one's place.

    A slider that is moved from code races with the timer, by which the browser sends its old value back.
    """
    edition, shown = st.session_state.get(_SLIDER, (0, None))
    edition += shown != (step, n_steps)
    st.session_state[_SLIDER], key = (edition, (step, n_steps)), f"{_SLIDER} {edition}"

    def dragged() -> None:
        st.session_state[_SLIDER] = (edition, (st.session_state[key], n_steps))
        _go(st.session_state[key])

    st.slider(
        "Cutting plane", 1, n_steps, step, key=key, on_change=dragged, label_visibility="collapsed", width=260
    )
