"""Choosing a method's settings by cross-validation on the training rows alone."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from wsdg.data.dataset import Dataset
from wsdg.methods import METHODS, make_method
from wsdg.support.errors import WSDGError
from wsdg.training.plans import Plan
from wsdg.training.splits import folds_of

FOLDS = 3
MAX_TUNED = 3
# In order of importance. A method is tuned on the first few of these that it has.
_NEIGHBOURS = {
    "C": lambda cost: (cost / 10, cost * 10),
    "C1": lambda cost: (cost / 10, cost * 10),
    "eta": lambda share: (round(share * 0.75, 2), 1.0),
    "n_domains": lambda count: (max(1, count - 1), count + 1),
    "top_k": lambda count: (max(1, count // 2), count * 3),
    "n_components": lambda count: (max(1, count // 2), count * 2),
    "C2": lambda cost: (cost / 10, cost * 10),
    "lam": lambda weight: (weight / 10, weight * 10),
}


def candidates(method: str) -> dict[str, tuple[Any, ...]]:
    """The values that tuning tries besides the default, for each setting that it tunes."""
    defaults = make_method(method).get_params()
    found = {
        name: tuple(value for value in neighbours(default) if value != default)
        for ending, neighbours in _NEIGHBOURS.items()
        for name, default in defaults.items()
        if name.split("__")[-1] == ending and name not in METHODS[method].fixed
        if isinstance(default, int | float) and default > 0
    }
    return dict(list(found.items())[:MAX_TUNED])


def tune(training: Dataset, plan: Plan, accuracy: Callable[[Dataset, Plan], float]) -> Plan:
    """Return the plan with the settings that beat its defaults, trying one setting at a time.

    The score is agreement with the given, possibly noisy, labels of the held-out fold. That fold also stands
    in as the target of an adaptation method, so no test row is seen, with or without its label.
    """
    grid = {name: values for name, values in candidates(plan.method).items() if name not in plan.params}
    if not grid:
        return plan
    folds = [replace(training, is_test=held) for held in folds_of(training, FOLDS, plan.seed)]

    def score(params: dict[str, Any]) -> float:
        try:
            return sum(accuracy(fold, Plan(plan.method, params, plan.seed)) for fold in folds)
        except WSDGError:  # impossible on a fold, such as more domains than a class has samples
            return -1.0

    chosen = dict(plan.params)
    best = score(chosen)
    for name, values in grid.items():
        for value in values:
            if (reached := score(chosen | {name: value})) > best:
                best, chosen = reached, chosen | {name: value}
    return replace(plan, params=chosen)
