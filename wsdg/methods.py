"""Every method by name: how to build it, and what it needs besides features and labels."""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import wsdg
from wsdg.baselines.table import BASELINES
from wsdg.data.dataset import Dataset
from wsdg.errors import SettingsError
from wsdg.models.base import Classifier

REFERENCE = "svm"
OURS = "Ours"


@dataclass(frozen=True)
class Method:
    """One row of :data:`METHODS`.

    Attributes
    ----------
    estimator : callable
        Builds a fresh estimator at the method's defaults.
    needs : tuple of str
        What it cannot train without: ``"text"``, ``"domains"`` (the real ones) or ``"target"``.
    uses : tuple of str
        What it takes where the data has it: ``"bags"``, ``"text"``, ``"domains"``, ``"kernel"``; and
        where the caller has it: ``"domain_weights"``, ``"trusted"``.
    fixed : tuple of str
        The parameters that make the method what it is, and so are not offered for change.
    """

    title: str
    family: str
    summary: str
    estimator: Callable[[], Classifier]
    needs: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()

    @property
    def sees(self) -> str:
        """What it is shown that the other methods are not, in plain words; empty if nothing."""
        extras = {"target": "the unlabelled target", "domains": "the true domains"}
        return " and ".join(words for need, words in extras.items() if need in self.needs + self.uses)

    def lacks(self, dataset: Dataset) -> str:
        """Say why the method cannot train on this data, and the remedy; empty if it can."""
        training = ~dataset.test_mask & (dataset.labels != "")
        missing = []
        if "text" in self.needs and not (
            dataset.texts is not None and any(text.strip() for text in dataset.texts[training])
        ):
            missing.append("text for the training samples (captions, or a text column)")
        if "domains" in self.needs and (
            dataset.domains is None or len(set(dataset.domains[training]) - {""}) < 2
        ):
            missing.append("two or more known domains among the training samples (a domain folder or column)")
        if "target" in self.needs and training.all():
            missing.append("target data to adapt to (a test set; its labels are not used)")
        return f"{self.title} needs {', and '.join(missing)}." if missing else ""


def _public(name: str, **settings: Any) -> Callable[[], Classifier]:
    """Build one of the package's public estimators, importing its solver only then."""
    return lambda: getattr(wsdg, name)(**settings)


_WSDG_INPUTS = ("bags", "kernel", "domain_weights")
_OURS = {
    "auto": Method(
        "AutoWSDG",
        OURS,
        "Estimates the noise, finds the wrong labels and trains on the rest, with nothing to set.",
        _public("AutoWSDG"),
        uses=("bags", "text", "trusted"),
    ),
    "wsdg": Method(
        "WSDG",
        OURS,
        "Keeps the best share of each bag and learns a classifier for each class and hidden domain.",
        _public("WSDG"),
        uses=_WSDG_INPUTS,
    ),
    "wsdg-sim1": Method(
        "WSDG sim1",
        OURS,
        "WSDG with one domain: it handles wrong labels and nothing else.",
        _public("WSDG", C2=0.0, n_domains=1),
        uses=("bags", "kernel"),
        fixed=("C2", "n_domains", "discovery"),
    ),
    "wsdg-sim2": Method(
        "WSDG sim2",
        OURS,
        "WSDG without the term that keeps the hidden domains apart.",
        _public("WSDG", C2=0.0),
        uses=_WSDG_INPUTS,
        fixed=("C2",),
    ),
    "wsdg-pi": Method(
        "WSDG-PI",
        OURS,
        "WSDG that also learns from the text around each training sample. Prediction needs no text.",
        _public("WSDGPI"),
        needs=("text",),
        uses=_WSDG_INPUTS,
    ),
    "e-svm": Method(
        "E-SVMs",
        OURS,
        "One classifier for each training sample; the most confident few of each class decide.",
        _public("LRESVM", lambda1=0.0, lambda2=0.0),
        uses=("kernel",),
        fixed=("lambda1", "lambda2"),
    ),
    "lre-svm": Method(
        "LRE-SVMs",
        OURS,
        "Exemplar classifiers, trained together so that those of one hidden domain agree.",
        _public("LRESVM"),
        uses=("kernel",),
    ),
    "lre-svm-da": Method(
        "LRE-SVMs-DA",
        OURS,
        "LRE-SVMs, adapted to unlabelled samples of the target domain.",
        _public("LRESVMDA"),
        needs=("target",),
    ),
}

METHODS: dict[str, Method] = _OURS | {
    name: Method(row.title, row.family, row.summary, row.estimator, row.needs, row.uses)
    for name, row in BASELINES.items()
}


def get_method(name: str) -> Method:
    """Look a method up, suggesting the nearest names for a misspelt one."""
    if name not in METHODS:
        near = get_close_matches(str(name).lower(), METHODS)
        hint = f"Did you mean {' or '.join(near)}?" if near else f"Choose from {', '.join(METHODS)}."
        raise SettingsError(f"There is no method {name!r}. {hint}")
    return METHODS[name]


def make_method(name: str, **params: Any) -> Classifier:
    """Build the named method, with ``params`` in place of its defaults.

    Its ``fit`` takes what the method needs by keyword: ``bags``, ``privileged`` (a matrix or a list of
    texts), ``domains`` and ``X_target``.
    """
    method = get_method(name)
    estimator = method.estimator()
    known = estimator.get_params()
    if unknown := [key for key in params if key not in known]:
        raise SettingsError(f"{method.title} has no parameter {unknown[0]!r}. It has {', '.join(known)}.")
    return estimator.set_params(**params)
