"""Accuracy and training time against one setting, the label noise or the number of samples."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import pandas as pd

from wsdg.data.bags import resolve_bags
from wsdg.data.dataset import Dataset
from wsdg.experiments.points import HOLDOUT_NOTE, Lacking, Point, Results, compute, recall
from wsdg.features.text import privileged_matrix
from wsdg.methods import METHODS, PLAIN_SVM, SVMS, get_method, make_method, svms_beside
from wsdg.models.wsdg_pi import default_c3, default_lam
from wsdg.support.arrays import encode
from wsdg.support.errors import DataError, SettingsError
from wsdg.support.validation import check_count
from wsdg.training.parameters import Parameter, parameters_of
from wsdg.training.plans import Plan
from wsdg.training.scenarios import Scenario
from wsdg.training.splits import needs_holdout, training_rows, with_holdout

# What can be swept, and the method that it is swept for unless others are named.
VARIABLES = {
    "eta": "wsdg",
    "C1": "wsdg",
    "C2": "wsdg",
    "n_domains": "wsdg",
    "bag_size": "wsdg",
    "n_cuts": "wsdg-modern",
    "C3": "wsdg-pi",
    "lam": "wsdg-pi",
    "lambda1": "lre-svm",
    "lambda2": "lre-svm",
    "top_k": "lre-svm",
    "C": PLAIN_SVM,
    "noise": "wsdg",
    "n_samples": "wsdg",
}
DATA_VARIABLES = {
    "noise": Parameter(
        "Share of training labels made wrong",
        "",
        "Injected at random, on top of the labels that were wrong already. Test labels stay as they are.",
        "share",
        0.0,
        1.0,
        (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6),
    ),
    "n_samples": Parameter(
        "Number of training samples", "", "A random part of the training set, with every class.", "count", 2
    ),
}


@dataclass(frozen=True)
class Sweep:
    """Vary one thing and hold the rest.

    Attributes
    ----------
    variable : str
        One of :data:`VARIABLES`.
    methods : sequence of str
        By default the method that the variable belongs to. The plain and the tuned SVM are always added.
        A method that has no such setting gives a level line.
    values : sequence of numbers, optional
        By default a grid that suits the variable.
    seeds : int
        How many seeds to try, counting from ``first_seed``. A seed draws the injected noise, the subsample
        and the method's own random choices.
    params : mapping
        Other settings, for each method that has them; or, under a method's name, a mapping of its own.
        The two SVMs keep their defaults.
    """

    variable: str
    methods: Sequence[str] = ()
    values: Sequence[float] | None = None
    seeds: int = 3
    params: Mapping[str, Any] = field(default_factory=dict)
    first_seed: int = 0


@dataclass(frozen=True, eq=False)
class SweepResult(Results):
    """A sweep's points. ``axis`` describes the variable; ``defaults`` has its usual value by method."""

    sweep: Sweep
    axis: Parameter
    defaults: dict[str, float]

    def table(self) -> pd.DataFrame:
        """A row for each method, value and seed that has finished or failed. Accuracy runs from 0 to 1.

        The last columns compare the method with the SVM at that value, over all the seeds.
        """
        table = self.with_gains(self._table(self.sweep.variable), self.sweep.variable)
        return table.sort_values(["method", self.sweep.variable, "seed"], ignore_index=True)

    def summary(self) -> pd.DataFrame:
        """A row for each method and value: the mean accuracy, its standard deviation over seeds, and time."""
        return self._summary(self.sweep.variable).sort_values(
            ["method", self.sweep.variable], ignore_index=True
        )


def has_setting(method: str, name: str) -> bool:
    """Whether the method lets this setting be changed."""
    return name in make_method(method).get_params() and name not in METHODS[method].fixed


def axis_of(dataset: Dataset, variable: str, methods: Sequence[str] = ()) -> Parameter:
    """Describe a variable in the words of the first method that has it, with a grid that suits the data."""
    if variable not in VARIABLES:
        raise SettingsError(f"There is no sweep over {variable!r}. Choose from {', '.join(VARIABLES)}.")
    if variable == "n_samples":
        n_train = len(with_holdout(dataset).train)
        grid = sorted({max(2, round(n_train * fifth / 5)) for fifth in range(1, 6)})
        return replace(DATA_VARIABLES[variable], high=n_train, grid=tuple(grid))
    if variable in DATA_VARIABLES:
        return DATA_VARIABLES[variable]
    found = [settings[variable] for settings in map(parameters_of, methods) if variable in settings]
    axis = found[0] if found else parameters_of(VARIABLES[variable])[variable]
    if any(other.label != axis.label for other in found):
        axis = replace(
            axis, label=axis.symbol, symbol="", help="It means something different to each method."
        )
    return replace(axis, grid=tuple(sorted({*axis.grid, axis.default} - {None, 0})))


def _checked_values(axis: Parameter, values: Sequence[float]) -> tuple[float, ...]:
    if not len(values):
        raise SettingsError("A sweep needs at least one value. Choose some values to try.")
    for value in values:
        if not isinstance(value, Real) or not math.isfinite(value) or value < 0:
            raise SettingsError(f"{axis.title} cannot be {value!r}. Give numbers of at least zero.")
        if axis.kind == "count" and value != int(value):
            raise SettingsError(f"{axis.title} must be a whole number, not {value!r}.")
    return tuple(sorted({int(value) if axis.kind == "count" else float(value) for value in values}))


def _unknown_setting(dataset: Dataset, name: str, variable: str) -> str:
    if name != variable:
        return f"None of the chosen methods has the setting {name!r}. Choose another setting."
    title, owner = axis_of(dataset, name).title, METHODS[VARIABLES[name]].title
    return (
        f"None of the chosen methods has the setting “{title}”. Choose {owner} too, or vary something else."
    )


def _resolve(dataset: Dataset, sweep: Sweep) -> tuple[Sweep, Parameter]:
    """Check the sweep, and fill in its methods and values."""
    check_count("The number of seeds", sweep.seeds)
    named = [sweep.methods] if isinstance(sweep.methods, str) else list(sweep.methods)
    axis = axis_of(dataset, sweep.variable, named)
    named = named or [VARIABLES[sweep.variable]]
    for name in {*sweep.params, sweep.variable} - {*DATA_VARIABLES, *named}:
        if not any(has_setting(method, name) for method in named):
            raise SettingsError(_unknown_setting(dataset, name, sweep.variable))
    if all(lacking := [get_method(method).lacks(dataset) for method in named]):
        raise DataError(" ".join(lacking))
    values = _checked_values(axis, axis.grid if sweep.values is None else sweep.values)
    return replace(sweep, methods=tuple(dict.fromkeys([*named, *svms_beside(named)])), values=values), axis


def _held(sweep: Sweep, method: str) -> dict[str, Any]:
    common = {name: value for name, value in sweep.params.items() if has_setting(method, name)}
    return {} if method in SVMS else common | dict(sweep.params.get(method, {}))


def _point(dataset: Dataset, sweep: Sweep, method: str, value: float) -> Point:
    variable = sweep.variable
    params = _held(sweep, method) | ({variable: value} if has_setting(method, variable) else {})
    scenario = Scenario(
        noise=value if variable == "noise" else 0.0,
        n_samples=int(value) if variable == "n_samples" else None,
        rebag=dataset.bags is not None and (variable == "noise" or "bag_size" in params),
    )
    lacking = METHODS[method].lacks(dataset)
    return Point(value, Plan(method, params, scenario=scenario), Lacking(lacking) if lacking else None)


def _defaults(dataset: Dataset, sweep: Sweep) -> dict[str, float]:
    methods = [method for method in sweep.methods if has_setting(method, sweep.variable)]
    defaults = {method: make_method(method).get_params()[sweep.variable] for method in methods}
    if sweep.variable == "C3" and "wsdg-pi" in defaults:
        n_domains = make_method("wsdg-pi", **_held(sweep, "wsdg-pi")).get_params()["n_domains"]
        defaults["wsdg-pi"] = default_c3(n_domains, max(2, len(dataset.train.classes)))
    if sweep.variable == "lam" and "wsdg-pi" in defaults and not METHODS["wsdg-pi"].lacks(dataset):
        defaults["wsdg-pi"] = _default_lam(training_rows(with_holdout(dataset)), _held(sweep, "wsdg-pi"))
    return {method: value for method, value in defaults.items() if value is not None}


def _default_lam(samples: Dataset, held: Mapping[str, Any]) -> float:
    params, codes = make_method("wsdg-pi", **held).get_params(), encode(samples.labels)[1]
    bags = resolve_bags(None if "bag_size" in held else samples.bags, codes, params["bag_size"])
    text = privileged_matrix(samples.texts, len(samples), params["tfidf"])
    return default_lam(text, codes, int(bags.max()) + 1)


def _plan(dataset: Dataset, sweep: Sweep) -> SweepResult:
    sweep, axis = _resolve(dataset, sweep)
    # Seed by seed, so that whole curves appear early and their bands follow.
    seeds, values = range(sweep.first_seed, sweep.first_seed + sweep.seeds), sweep.values or ()
    first = [_point(dataset, sweep, method, value) for value in values for method in sweep.methods]
    points = [replace(point, plan=replace(point.plan, seed=seed)) for seed in seeds for point in first]
    notes = [HOLDOUT_NOTE] if needs_holdout(dataset) else []
    if any(point.plan.scenario.rebag for point in first):
        notes.append("The data's own bags were set aside, and each class was cut into new ones.")
    return SweepResult(points, notes, sweep, axis, _defaults(dataset, sweep))


def sweep_so_far(dataset: Dataset, sweep: Sweep) -> SweepResult:
    """The points that are known, computing nothing: those of a running or cancelled sweep, for example."""
    plan = _plan(dataset, sweep)
    return replace(plan, points=recall(dataset, plan.points))


def run_sweep(
    dataset: Dataset,
    sweep: Sweep,
    *,
    cluster: str | None = None,
    n_jobs: int | None = None,
    on_point: Callable[[Point], object] | None = None,
) -> SweepResult:
    """Compute the points that this process has not finished before. One that fails does not stop the rest.

    Parameters
    ----------
    cluster : str, optional
        The address of a Dask scheduler. The results are the same as on this machine.
    n_jobs : int, optional
        The most cores to use on this machine; all by default.
    on_point : callable, optional
        Called with each point as it finishes.
    """
    plan = _plan(dataset, sweep)
    return replace(plan, points=compute(dataset, plan.points, cluster, n_jobs, on_point))
