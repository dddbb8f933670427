"""What the user has chosen to train, as one value."""

from dataclasses import dataclass, field
from typing import Any

from wsdg.arrays import Array
from wsdg.data.dataset import Dataset
from wsdg.domains.discovery import Domains, discover_domains
from wsdg.models.base import Classifier
from wsdg.training.runs import Run, fit_model, require, train
from wsdg.training.splits import training_rows, with_holdout


@dataclass(frozen=True)
class DomainChoice:
    """How to discover domains: the arguments of :func:`wsdg.discover_domains`."""

    count: int = 2
    method: str = "auto"
    cap: float | None = None


@dataclass(frozen=True)
class Plan:
    """A method and its settings. ``domains`` is None for a method that does not take discovered domains."""

    method: str
    params: dict[str, Any] = field(default_factory=dict)
    domains: DomainChoice | None = None
    seed: int = 0


def find_domains(samples: Dataset, choice: DomainChoice, seed: int) -> Domains:
    """Discover the domains of labelled samples."""
    return discover_domains(
        samples.features, samples.labels, choice.count, choice.method, cap=choice.cap, random_state=seed
    )


def run_plan(dataset: Dataset, plan: Plan, trusted: Array | None = None) -> Run:
    """Train and test. ``trusted`` marks the training labels that a person has confirmed."""
    require(dataset, plan.method)
    extras = _extras(with_holdout(dataset).train, plan)
    return train(dataset, plan.method, plan.params, trusted=trusted, **extras)


def fit_plan(dataset: Dataset, plan: Plan, trusted: Array | None = None) -> Classifier:
    """Train on every labelled training row, holding none out."""
    require(dataset, plan.method)
    extras = _extras(training_rows(dataset), plan)
    return fit_model(dataset, plan.method, plan.params, trusted=trusted, **extras)


def _extras(samples: Dataset, plan: Plan) -> dict[str, Any]:
    weights = None if plan.domains is None else find_domains(samples, plan.domains, plan.seed).weights
    return {"domain_weights": weights, "seed": plan.seed}
