"""The controls that the playground and the walk through Algorithm 1 share, and the training behind them."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from wsdg.data.dataset import Dataset
from wsdg.data.synthetic import NOISE_KINDS, SHAPES, SPREADS, Scene
from wsdg.figures.style import class_colours
from wsdg.training.splits import with_holdout
from wsdg.ui import controls, jobs, state
from wsdg.ui.links import as_text
from wsdg.views.playground import Knobs, Match, match_flattened, match_samples, match_scene

T = TypeVar("T")
FLATTENED, SAMPLES = "flattened", "samples"
NOISE_NAMES = {
    "other class": "Of another class",
    "between": "Off-topic, near",
    "far away": "Off-topic, far",
}
_SOURCES = {
    "arcs": "Two arcs",
    "triangle": "Three clusters",
    FLATTENED: "Loaded data, in 2-D",
    SAMPLES: "Loaded data, in full",
}


def solved(work: "partial[T]") -> T:
    """Work on a few points, which is too short to wait in the queue for."""
    with st.spinner("Solving"):
        return state.cached(work)


def colours_of(played: Match) -> dict[str, str]:
    """The classes' colours: those of the other pages, for the loaded data."""
    made_up = set(played.data.classes) - set(state.dataset().classes)
    return class_colours(played.data.classes if made_up else state.dataset().classes)


def weight(name: str, label: str, options: list[float], default: float, **widget: Any) -> float:
    """A slider over a few values of a cost."""
    return controls.choice(name, label, options, default, "steps", format_func=as_text, **widget)


def current_match(
    name: str, sources: list[str], on_change: Callable[[], None] | None = None
) -> tuple[str, Match | None]:
    """Draw the controls, and return the chosen source of data and the result, or None while it trains."""
    with st.container(border=True, horizontal=True, gap="small", vertical_alignment="center"):
        source = controls.choice(
            name, "Data", sources, format_func=_SOURCES.get, width=170, on_change=on_change
        )
        main = st.container(horizontal=True, gap="small", vertical_alignment="center", wrap=False)
        more = st.popover("More")
    work: partial[Match]
    with main:
        if source in SHAPES:
            scene = _scene(source, more)
            work = partial(match_scene, scene, _knobs(more, scene.n_domains, scene.bag_size))
        elif source == FLATTENED:
            work = partial(match_flattened, state.dataset(), _classes(), _knobs(more, 2, _bag_size(more)))
        else:
            work = partial(match_samples, state.dataset(), _knobs(more, 2, _bag_size(more)))
    with st.container():
        if source == SAMPLES:
            return source, jobs.result("learn", "Running Algorithm 1", work)
        return source, solved(work)


def _scene(shape: str, more: Any) -> Scene:
    noise = controls.slider("learn.noise", "Wrong labels", 0.0, 0.6, 0.2, step=0.05, format="percent")
    n_domains = controls.slider("learn.domains", "Seen domains", 1, 4, 2)
    shift = controls.slider(
        "learn.shift",
        "Unseen shift",
        -2.0,
        2.0,
        0.0,
        step=0.1,
        format="%.1f",
        help="Where the unseen domain lies. The seen ones lie from −1 to 1.",
    )
    with more:
        kind = controls.choice("learn.kind", "Wrong points are", NOISE_KINDS, format_func=NOISE_NAMES.get)
        spread = controls.choice("learn.spread", "They fall into bags", SPREADS, format_func=str.capitalize)
    return Scene(
        shape, n_domains, 1.0, shift, noise, kind, spread, _bag_size(more), seed=state.workspace().seed
    )


def _bag_size(more: Any) -> int:
    with more:
        return controls.slider(
            "learn.bag_size", "Bag size", 1, 10, 5, help="Data with its own bags keeps them."
        )


def _classes() -> list[str]:
    samples: Dataset = with_holdout(state.dataset()).train
    usual = samples.classes[:3]
    chosen = controls.choices("learn.classes", "Classes (two or more)", samples.classes, usual, width=380)
    return sorted(chosen) if len(chosen) > 1 else sorted({*chosen, *usual[:2]})


def _knobs(more: Any, n_domains: int, bag_size: int) -> Knobs:
    eta = controls.slider("learn.eta", "Good share (η)", 0.2, 1.0, 0.8, step=0.05)
    with more:
        sought = controls.choice(
            "learn.M",
            "Domains that WSDG looks for (M)",
            [0, 1, 2, 3, 4],
            format_func=lambda count: str(count or f"Automatic ({n_domains})"),
        )
        C1 = weight("learn.C1", "Cost of a bag inside its margin (C1)", [0.1, 0.3, 1.0, 3.0, 10.0], 1.0)
        C2 = weight("learn.C2", "Reward for distinct domains (C2)", [0.0, 0.1, 1.0, 10.0], 1.0)
        st.button("Reset all", on_click=_reset)
    return Knobs(sought or n_domains, eta, C1, C2, bag_size, state.workspace().seed)


def _reset() -> None:
    view = state.workspace().settings.get("learn.view")
    controls.reset("learn.")
    if view is not None:
        controls.assign("learn.view", view)
