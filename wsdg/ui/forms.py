"""Controls for a method's parameters and for domain discovery. Each can be read without being drawn."""

from typing import Any

import numpy as np

from wsdg.domains.discovery import DISCOVERY_TITLES
from wsdg.training.parameters import Parameter, parameters_of
from wsdg.training.plans import DomainChoice, Plan
from wsdg.ui import controls
from wsdg.ui.links import as_text
from wsdg.ui.session import state

MAX_DOMAINS = 10
_NO_CAP = "none"
_CAPS: list[Any] = [_NO_CAP, 1, 2, 5, 10]
_WEIGHTS = [float(f"{digit}e{power}") for power in range(-6, 6) for digit in (1, 3)]


def domain_choice(*, draw: bool) -> DomainChoice:
    """How domains are found: one set of controls, which the Domains and Likelihood pages both show."""
    count = controls.slider(
        "domains.count", "Number of hidden domains (M)", 1, MAX_DOMAINS, 2, width=260, draw=draw
    )
    method = controls.choice(
        "domains.method",
        "How domains are found",
        list(DISCOVERY_TITLES),
        "auto",
        "buttons",
        format_func=value_text,
        help="Gong's method, which the paper uses, makes the domains as distinct as it can and is drawn to "
        "outliers. Hoffman's clusters the samples. Auto is the most reliable when labels are wrong.",
        draw=draw,
    )
    if method != "mmd":
        return DomainChoice(count, method, None)
    cap = controls.choice(
        "domains.cap",
        "Cap on one sample's weight",
        _CAPS,
        format_func=lambda cap: "None, as in the paper" if cap == _NO_CAP else f"{cap} × an even share",
        help="Without a cap, a few extreme samples can take most of a domain's weight.",
        width=210,
        draw=draw,
    )
    return DomainChoice(count, method, None if cap == _NO_CAP else float(cap))


def train_on_domains(choice: DomainChoice, method: str = "wsdg") -> None:
    """Set the Train page to a method that finds these very domains."""
    controls.assign("train.method", method)
    for name, value in choice.params.items():
        controls.assign(setting_name(method, name), _NO_CAP if value is None else value)


def offered(method: str) -> dict[str, Parameter]:
    """The method's parameters, but for a cap that its way to find domains does not read."""
    rows = parameters_of(method, state.dataset())
    if "cap" in rows and parameter(method, "discovery", rows["discovery"], draw=False) != "mmd":
        del rows["cap"]
    return rows


def plan(method: str, *, draw: bool) -> Plan:
    """The method with the parameters that the visitor has changed."""
    parameters = offered(method)
    values = {name: parameter(method, name, row, draw=draw) for name, row in parameters.items()}
    changed = {name: value for name, value in values.items() if value != parameters[name].default}
    return Plan(method, changed, state.workspace().seed)


def setting_name(method: str, name: str = "") -> str:
    """Each method has its own settings: C1 means one thing to WSDG and another to LRE-SVMs."""
    return f"train.{method}.{name}"


def parameter(method: str, name: str, row: Parameter, *, draw: bool) -> Any:
    """One parameter's value, and its control if ``draw`` is true."""
    key = setting_name(method, name)
    widget: dict[str, Any] = {"help": row.help, "draw": draw}
    if row.kind == "switch":
        return controls.toggle(key, row.title, bool(row.default), **widget)
    if row.kind in ("count", "share") and row.default is not None:
        kind = int if row.kind == "count" else float
        bounds: Any = kind(min(row.low, row.default)), kind(max(row.high, row.default)), kind(row.default)
        if row.high > 200:
            return controls.number(key, row.title, *bounds, **widget)
        return controls.slider(key, row.title, *bounds, step=1 if kind is int else 0.05, **widget)
    default = row.unset if row.default is None else row.default
    look: Any = "buttons" if row.kind == "choice" else "steps"
    value = controls.choice(key, row.title, _options(row), default, look, format_func=value_text, **widget)
    return None if value == row.unset else value


def value_text(value: Any) -> str:
    """A setting's value as the pages show it: a way to find domains has the same name everywhere."""
    return DISCOVERY_TITLES.get(value, as_text(value))


def _options(row: Parameter) -> list[Any]:
    if row.kind == "choice":
        return list(row.choices)
    low, high = max(row.low, min(row.grid, default=row.low)), min(row.high, max(row.grid, default=row.high))
    steps = [weight for weight in _WEIGHTS if low <= weight <= high] if row.kind == "weight" else [*row.grid]
    if row.low == 0:
        steps.append(0.0)
    if row.default is None:
        return [row.unset, *np.unique(steps).tolist()]
    return np.unique([*steps, row.default]).tolist()
