"""The controls that the playground and Algorithm 1's view share, and the training behind them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from wsdg.data.synthetic import SHAPES, SPREADS, Scene
from wsdg.figures.style import class_colours
from wsdg.models.wsdg import WSDG
from wsdg.training.splits import with_holdout
from wsdg.ui import controls
from wsdg.ui.glossary import TERMS
from wsdg.ui.links import as_text
from wsdg.ui.session import cleaning, jobs, state
from wsdg.views.playground import SETTINGS, Trained, train_on_flattened, train_on_samples, train_on_scene

T = TypeVar("T")
FLATTENED, SAMPLES = "flattened", "samples"
IN_TWO_DIMENSIONS = ["arcs", "triangle", FLATTENED]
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


def colours_of(trained: Trained) -> dict[str, str]:
    """The classes' colours: those of the other pages, for the loaded data."""
    made_up = set(trained.data.classes) - set(state.dataset().classes)
    return class_colours(trained.data.classes) if made_up else cleaning.colours()


def weight(name: str, label: str, options: list[float], default: float, **widget: Any) -> float:
    """A slider over a few values of a cost."""
    return controls.choice(name, label, options, default, "steps", format_func=as_text, **widget)


def control_row() -> Any:
    """A row of controls, which wraps on a narrow screen."""
    return st.container(border=True, horizontal=True, gap="medium", vertical_alignment="center", key="knobs")


def current_models(
    name: str,
    prefix: str,
    sources: list[str],
    scene: Scene,
    eta: float,
    on_change: Callable[[], None] | None = None,
) -> tuple[str, Trained | None]:
    """Draw the controls, and return the chosen source of data and the result, or None while it trains.

    ``name`` is the source's setting, and ``on_change`` is called when it changes. ``prefix`` begins the other
    settings, whose defaults are ``scene`` and ``eta``.
    """
    with control_row():
        source = controls.choice(
            name, "Data", sources, format_func=_SOURCES.get, width=170, on_change=on_change
        )
        main, more = st.container(horizontal=True, gap="medium", key="main knobs"), st.popover("More")
    with more:
        about = f"{TERMS['bag']} Data with its own bags keeps them."
        size = controls.slider(f"{prefix}bag_size", "Bag size", 1, 10, 5, help=about)
    seed = state.workspace().seed
    settings = replace(SETTINGS, eta=eta, bag_size=size, random_state=seed)
    work: partial[Trained]
    with main:
        if source in SHAPES:
            scene = _scene(prefix, replace(scene, shape=source, bag_size=size, seed=seed), more)
            work = partial(
                train_on_scene, scene, _settings(prefix, replace(settings, n_domains=scene.n_domains), more)
            )
        elif source == FLATTENED:
            work = partial(
                train_on_flattened, state.dataset(), _classes(prefix), _settings(prefix, settings, more)
            )
        else:
            work = partial(train_on_samples, state.dataset(), _settings(prefix, settings, more))
    with st.container():
        if source == SAMPLES:
            return source, jobs.result("learn", "Running Algorithm 1", work)
        return source, solved(work)


def _scene(prefix: str, usual: Scene, more: Any) -> Scene:
    noise = controls.slider(
        f"{prefix}noise", "Wrong labels", 0.0, 0.6, usual.noise, step=0.05, format="percent"
    )
    n_domains = controls.slider(f"{prefix}domains", "Training domains", 1, 4, usual.n_domains)
    where = "Where the domain of the test points lies. The training domains lie from −1 to 1."
    shift = controls.slider(
        f"{prefix}shift", "Test domain", -2.0, 2.0, 0.0, step=0.1, format="%.1f", help=where
    )
    with more:
        kind = controls.choice(
            f"{prefix}kind",
            "Wrong points are",
            list(NOISE_NAMES),
            usual.noise_kind,
            format_func=NOISE_NAMES.get,
        )
        spread = controls.choice(
            f"{prefix}spread", "They fall into bags", SPREADS, format_func=str.capitalize
        )
    return replace(usual, n_domains=n_domains, shift=shift, noise=noise, noise_kind=kind, spread=spread)


def _classes(prefix: str) -> list[str]:
    samples = with_holdout(state.dataset()).train
    usual = samples.classes[:3]
    chosen = controls.choices(f"{prefix}classes", "Classes (two or more)", samples.classes, usual, width=380)
    return sorted(chosen) if len(chosen) > 1 else sorted({*chosen, *usual[:2]})


def _settings(prefix: str, usual: WSDG, more: Any) -> WSDG:
    eta = controls.slider(f"{prefix}eta", "Share kept (η)", 0.2, 1.0, usual.eta, step=0.05, help=TERMS["η"])
    with more:
        sought = controls.choice(
            f"{prefix}M",
            "Domains that WSDG looks for (M)",
            [0, 1, 2, 3, 4],
            format_func=lambda count: str(count or f"Automatic ({usual.n_domains})"),
        )
        C1 = weight(f"{prefix}C1", "Cost of a misclassified bag (C1)", [0.1, 0.3, 1.0, 3.0, 10.0], 1.0)
        C2 = weight(f"{prefix}C2", "Reward for distinct domains (C2)", [0.0, 0.1, 1.0, 10.0], 1.0)
        st.button("Reset all", on_click=_reset)
    return replace(usual, n_domains=sought or usual.n_domains, eta=eta, C1=C1, C2=C2)


def _reset() -> None:
    view = state.workspace().settings.get("learn.view")
    controls.reset("learn.")
    if view is not None:
        controls.assign("learn.view", view)
