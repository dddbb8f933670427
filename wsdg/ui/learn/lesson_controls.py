"""Each lesson's controls. A function draws them, and returns the experiment that they ask for."""

from functools import partial
from typing import Any

from wsdg.data.synthetic import SPREADS
from wsdg.ui import controls
from wsdg.ui.learn.setup import NOISE_NAMES, weight
from wsdg.views import lessons

_SHARE: dict[str, Any] = {"step": 0.05, "format": "percent"}


def bags(seed: int) -> "partial[lessons.BagsOutcome]":
    """How many labels are wrong, and how they fall into bags."""
    noise = controls.slider("learn.bags.noise", "Wrong labels", 0.0, 0.6, 0.4, **_SHARE)
    size = controls.slider("learn.bags.size", "Bag size", 1, 10, 5)
    spread = controls.choice("learn.bags.spread", "They fall into bags", SPREADS, format_func=str.capitalize)
    return partial(lessons.bags_experiment, noise, size, spread, seed)


def domains(seed: int) -> "partial[lessons.DomainsOutcome]":
    """How far apart the styles are, and how many are looked for."""
    gap = controls.slider("learn.domains.gap", "Gap between the two styles", 0.0, 1.2, 1.0, step=0.1)
    count = controls.slider("learn.domains.M", "Domains to look for (M)", 1, 4, 2)
    return partial(lessons.domains_experiment, gap, count, seed)


def outliers(seed: int) -> "partial[lessons.OutliersOutcome]":
    """How many outliers there are and where, and the reward for distinct domains."""
    noise = controls.slider("learn.outliers.noise", "Outliers", 0.05, 0.5, 0.2, **_SHARE)
    C2 = weight("learn.outliers.C2", "Reward (C2)", [0.0, 0.1, 1.0, 10.0], 1.0)
    kinds = ["between", "far away"]
    kind = controls.choice("learn.outliers.kind", "They are", kinds, format_func=NOISE_NAMES.get)
    return partial(lessons.outliers_experiment, noise, kind, C2, seed)


def text(seed: int) -> "partial[lessons.TextOutcome]":
    """How informative the text is, and what its slack costs."""
    honest = controls.slider("learn.text.honest", "Diggers whose text says so", 0.0, 1.0, 1.0, **_SHARE)
    C3 = weight("learn.text.C3", "Cost of the text's slack (C3)", [0.01, 0.1, 0.2, 0.5, 1.0], 0.01)
    return partial(lessons.text_experiment, honest, C3, seed)


def rank(seed: int) -> "partial[lessons.RankOutcome]":
    """How many domains there are, and how much noise each sample has."""
    count = controls.slider("learn.rank.domains", "Domains", 1, 4, 3)
    noise = controls.slider("learn.rank.quirks", "Noise in each sample", 0.0, 8.0, 0.0, step=0.5)
    return partial(lessons.rank_experiment, count, noise, seed)
