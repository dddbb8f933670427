"""Algorithm 1, one cutting plane at a time: on points in two dimensions, or on the loaded data."""

from functools import partial
from weakref import WeakKeyDictionary

import plotly.graph_objects as go
import streamlit as st

from wsdg.figures.algorithm import objective_figure, regions_figure, scores_figure, weights_figure
from wsdg.figures.plane import add_bag
from wsdg.ui import charts, controls, glossary
from wsdg.ui.learn.bags import bag_chart, show_bag, show_bags
from wsdg.ui.learn.player import player, with_steps
from wsdg.ui.learn.setup import IN_TWO_DIMENSIONS, SAMPLES, colours_of, current_models
from wsdg.views import algorithm_steps
from wsdg.views.algorithm_steps import ETA, SCENE
from wsdg.views.playground import SETTINGS, Trained

_STEP, _BAG = "learn.step", "learn.walk.bag"
_figures: WeakKeyDictionary[Trained, dict[str | None, list[go.Figure]]] = WeakKeyDictionary()


def show() -> None:
    sources, restart = [*IN_TWO_DIMENSIONS, SAMPLES], partial(controls.assign, _STEP, 1)
    source, trained = current_models("learn.walk", "learn.walk.", sources, SCENE, ETA, restart)
    glossary.markdown(
        "WSDG keeps the share η of each bag. It tries one choice of samples after another. Each choice h is "
        "called a plane, and h̃ is their weighted average."
    )
    if trained is not None:
        _steps(trained, source)
    with st.expander("The algorithm"):
        st.markdown(
            "Choosing which samples to keep, $h$, is a hard combinatorial problem. Algorithm 1 relaxes it "
            "to a weighted mix of a few choices $h_1, h_2, \\dots$, the *cutting planes*:\n"
            "1. Start with the samples that a plain SVM scores highest in each bag.\n"
            "2. Find the weights $d$ and the classifiers together, as in multiple kernel learning.\n"
            "3. Add the choice that these classifiers would gain most from, and return to 2 until little is "
            "gained."
        )
        st.latex(r"h_{t+1} = \arg\max_h\ \tfrac12\,\alpha^\top Q^{h}\alpha + C_2\,h^\top P\,h")
        st.latex(r"\tilde h = \sum_t d_t\,h_t")


def _steps(trained: Trained, source: str) -> None:
    steps = algorithm_steps.steps_of(trained)
    step = min(controls.number_setting(_STEP, 1, SETTINGS.max_planes, 1), len(steps))
    bag = controls.number_setting(_BAG, 0, len(trained.bags), 0) - 1
    label = None
    if source == SAMPLES:
        label = controls.choice("learn.class", "Class", trained.data.train.classes, width=220)
    player(_STEP, step, [algorithm_steps.narration(trained, index) for index in range(len(steps))])
    known = _figures.setdefault(trained, {})
    if label not in known:
        known[label] = _figures_of(trained, label)
    main, weights, objective = known[label]
    left, right = st.columns([3, 2], gap="medium")
    with left:
        if label is not None:
            how = "Samples above the diagonal are classified as they are labelled."
        else:
            how = "The background colour is the predicted class, and diamonds are wrong test predictions."
            main = main if bag < 0 else add_bag(go.Figure(main), trained, bag, colours_of(trained))
        how += " A point's size is its h̃. Select a point to see its bag."
        bag_chart(main, how, trained, _BAG, "steps")
    with right:
        charts.chart(
            weights, "h̃ averages the planes by these weights, which sum to one.", key="learn weights"
        )
        how = "The objective is what training minimises. One more plane can only lower it."
        charts.chart(objective, how, key="learn objective")
    if bag >= 0:
        show_bag(trained, bag, steps[step - 1].confidence)
    if label is not None or trained.data.media is not None:
        show_bags(trained, algorithm_steps.contested_bags(trained, label), steps[step - 1], step)


def _figures_of(trained: Trained, label: str | None) -> list[go.Figure]:
    """The main figure, the weights and the objective, each with all of its steps."""
    steps, colours = algorithm_steps.steps_of(trained), colours_of(trained)
    if label is None:
        main = partial(regions_figure, trained, colours=colours)
    else:
        main = partial(scores_figure, trained, *algorithm_steps.class_stages(trained, label), colours=colours)
    return [
        with_steps([main(index) for index in range(len(steps))]),
        with_steps([weights_figure(step.plane_weights, len(steps)) for step in steps]),
        with_steps(
            [objective_figure(trained.model.objective_history_, index) for index in range(len(steps))]
        ),
    ]
