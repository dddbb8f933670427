"""Each parameter in plain words, with the paper's symbol, its range and the values that a sweep tries."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from wsdg.data.dataset import Dataset
from wsdg.methods import OURS, get_method, make_method

DECADES = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)


@dataclass(frozen=True)
class Parameter:
    """What a form needs to offer a setting, and a sweep to vary it.

    Attributes
    ----------
    kind : {"count", "share", "weight", "switch", "choice"}
        A whole number, a fraction, a number that matters by its order of magnitude, on or off, or one
        of ``choices``.
    grid : tuple
        The values that a sweep tries; empty for a setting that is not swept.
    default : object
        The method's own value. None means that the estimator works it out from the data.
    """

    label: str
    symbol: str
    help: str
    kind: Literal["count", "share", "weight", "switch", "choice"] = "weight"
    low: float = 1e-6
    high: float = 1e6
    grid: tuple[float, ...] = ()
    choices: tuple[str, ...] = ()
    default: Any = None
    unset: str = "automatic"

    @property
    def title(self) -> str:
        """Plain words first and the symbol beside them."""
        return f"{self.label} ({self.symbol})" if self.symbol else self.label

    def value_text(self, value: float) -> str:
        """A number as the charts show it: a share in per cent."""
        return f"{value:.0%}" if self.kind == "share" else f"{value:,g}"


def _weight(label: str, symbol: str, help: str, *, allow_zero: bool = False) -> Parameter:
    return Parameter(label, symbol, help, low=0.0 if allow_zero else 1e-6, grid=DECADES)


def _count(label: str, symbol: str, help: str, high: int, grid: tuple[int, ...] = ()) -> Parameter:
    return Parameter(label, symbol, help, "count", 1, high, grid)


_SHARED = {
    "n_domains": _count(
        "Number of hidden domains", "M", "How many styles or sources to look for.", 10, (1, 2, 3, 4, 5, 6, 7)
    ),
    "eta": Parameter(
        "Share of good images in a bag",
        "η",
        "Each bag keeps this share of its samples and drops the rest.",
        "share",
        0.05,
        1.0,
        (0.2, 0.4, 0.6, 0.8, 1.0),
    ),
    "bag_size": _count(
        "Images in a bag",
        "",
        "Each class is cut into bags of this size, in rank order, where the data has no bags of its own.",
        100,
        (1, 2, 3, 5, 8, 12, 20),
    ),
    "C": _weight("Cost of a training error", "C", "Higher fits the labels more closely, wrong ones too."),
    "lam": _weight("Regulariser of the text model", "λ", "Higher gives the text less influence."),
    "top_k": _count(
        "Exemplars that decide",
        "K",
        "A class's score is the mean of this many of its most confident exemplar classifiers.",
        100,
        (1, 2, 3, 5, 10, 20, 40),
    ),
    "kernel": Parameter(
        "Kernel", "", "linear draws flat boundaries; rbf can bend them.", "choice", choices=("linear", "rbf")
    ),
    "discovery": Parameter(
        "How domains are found",
        "",
        "Gong's method is the paper's. Auto is less misled by wrong labels.",
        "choice",
        choices=("mmd", "hoffman", "auto"),
    ),
    "normalize": Parameter(
        "Scale each sample to length one", "", "The defaults assume it. Turn it off for 2-D points.", "switch"
    ),
}
_WSDG = {
    "C1": _weight("Cost of a misclassified bag", "C1", "Higher fits the training bags more closely."),
    "C2": _weight(
        "Weight on distinct domains",
        "C2",
        "Higher prefers to keep the samples that set the hidden domains apart.",
        allow_zero=True,
    ),
    "C3": _weight(
        "Cost of the slack that text predicts",
        "C3",
        "Left unset, it is 0.8 / (M (classes − 1)), which is the paper's 0.1 for five classes.",
        allow_zero=True,
    ),
    "cap": Parameter(
        "Cap on one sample's weight in a domain",
        "",
        "As a multiple of an even share. Without one, a few extreme samples can take most of the weight.",
        "count",
        1,
        10,
        (1, 2, 5, 10),
        unset="none",
    ),
    "tfidf": Parameter("Weigh rare words more (TF-IDF)", "", "Off, words count by frequency.", "switch"),
    "n_cuts": _count(
        "Cuts into bags",
        "",
        "The samples are cut into bags this many times, and the models are averaged.",
        32,
        (1, 2, 4, 8, 16),
    ),
    "own_quota": Parameter(
        "Each bag has its own quota",
        "",
        "A first pass at η says how many good samples each bag holds. Off, every bag keeps η.",
        "switch",
    ),
    "max_planes": _count("Most cutting planes", "", "Each plane is one choice of samples to keep.", 200),
    "tol": Parameter("Stopping tolerance", "", "Stop once a new plane gains less than this.", high=1.0),
}
_LRE = {
    "C1": _weight("Cost of missing the exemplar", "C1", "Higher makes each classifier surer of its sample."),
    "C2": _weight("Cost of accepting another class", "C2", "Higher makes each classifier more exclusive."),
    "lambda1": _weight(
        "Weight on low rank",
        "λ1",
        "Higher pushes the likelihood matrix towards a few blocks.",
        allow_zero=True,
    ),
    "lambda2": _weight(
        "Pull towards the low-rank matrix",
        "λ2",
        "How closely the classifiers must follow the low-rank version of their likelihoods.",
        allow_zero=True,
    ),
    "max_exemplars": _count(
        "Most exemplars in a class", "", "A larger class is sampled down to this many classifiers.", 5000
    ),
}
_ADAPTATION = {
    "lam": _weight(
        "Trust in the source classifiers", "λ", "Higher follows their scores on the target closely."
    ),
}
_BASELINES = {
    "n_components": _count("Dimensions kept", "d", "The size of the subspace that it works in.", 1000),
    "n_clusters": _count("Sub-categories in a class", "", "Each gets a classifier of its own.", 20),
    "ridge": Parameter("Regulariser", "λ", "Higher keeps the solution simpler."),
    "domain_cost": Parameter(
        "Cost of an error within a domain", "", "As C, for each domain's own classifier."
    ),
    "text_cost": Parameter("Cost of an error on the texts", "", "As C, for the classifier of the texts."),
    "agreement": Parameter(
        "Cost of disagreement", "D", "Higher ties the picture and text classifiers closer."
    ),
    "shrinkage": Parameter("Regulariser", "κ", "From pure correlation to covariance.", "share", 0.05, 1.0),
    "max_weight": Parameter("Most that a sample may weigh", "B", "1 leaves the weights even.", low=1.0),
}
_BASELINES |= {f"estimator__{name}": {**_SHARED, **_BASELINES}[name] for name in ("C", "n_components")}


def parameters_of(method: str, dataset: Dataset | None = None) -> dict[str, Parameter]:
    """The settings that the method offers, by the estimator's name for them, each with its default.

    Given the data, it leaves out the bag size where the data has its own bags, and offers the data's own
    kernel first where it has one.
    """
    row, defaults = get_method(method), make_method(method).get_params()
    own = _BASELINES if row.family != OURS else _LRE if "lambda1" in defaults else _WSDG
    described = {**_SHARED, **own, **(_ADAPTATION if "target" in row.needs else {})}
    hidden = row.fixed if row.family == OURS else ("kernel", "discovery", *row.fixed)
    offered = {
        name: replace(parameter, default=defaults[name])
        for name, parameter in sorted(described.items(), key=lambda item: not item[1].grid)
        if name in defaults and name not in hidden
    }
    if dataset is not None and dataset.bags is not None:
        offered.pop("bag_size", None)
    if dataset is not None and dataset.kernel is not None and "kernel" in row.uses and "kernel" in offered:
        kernel = offered["kernel"]
        offered["kernel"] = replace(kernel, choices=("precomputed", *kernel.choices), default="precomputed")
    return offered
