"""Why it wins or loses: from the SVM to the paper's WSDG and on to WSDG modern, one change at a time."""

from dataclasses import dataclass

from wsdg.data.dataset import Dataset
from wsdg.experiments.studies import Contrast
from wsdg.methods import REFERENCE
from wsdg.training.plans import Plan
from wsdg.training.scenarios import Scenario


@dataclass(frozen=True)
class Change:
    """One step of the ablation: its plan against the step before, and against the SVM."""

    title: str
    what: str
    step: Contrast
    total: Contrast


NOISES = (0.0, 0.2, 0.4)
_SIM1 = "wsdg-sim1"
_PLAIN = {"n_cuts": 1, "own_quota": False, "kernel": "linear"}
TO_THE_PAPER = (
    (
        "One problem for all classes",
        "WSDG's solver with bags of one: a multi-class SVM that trains all classes together, not in pairs.",
        Plan(_SIM1, {"bag_size": 1, "eta": 1.0}),
    ),
    (
        "Bag means",
        "Only the mean of each bag of five must be on the right side. That averages wrong labels away, and "
        "leaves a fifth as many points to learn from. A bag costs what its five samples did (C1 = 5).",
        Plan(_SIM1, {"eta": 1.0, "C1": 5.0}),
    ),
    (
        "A bag costs as much as one sample",
        "The paper's C1 = 1 makes errors five times cheaper, so the classifiers fit the bags loosely.",
        Plan(_SIM1, {"eta": 1.0}),
    ),
    (
        "A fixed quota (η)",
        "Each bag drops a fifth of its samples, whether they are wrong or not. This is the paper's sim1.",
        Plan(_SIM1),
    ),
    (
        "Splitting by domain",
        "Each class gets two classifiers, and each learns from only a part of it. This is the paper's sim2.",
        Plan("wsdg-sim2"),
    ),
    (
        "The SMMD term",
        "A reward (C2) for keeping the samples that set the domains apart. This is the paper's WSDG.",
        Plan("wsdg"),
    ),
)
TO_MODERN = (
    ("One domain again", "Without a split, the SMMD term is zero too.", Plan(_SIM1)),
    ("Dearer errors", "C1 = 10 makes the classifiers fit the bags closely.", Plan("wsdg-modern", _PLAIN)),
    (
        "Eight cuts into bags",
        "Each cut gives other means. Their average recovers much of what one cut loses.",
        Plan("wsdg-modern", _PLAIN | {"n_cuts": 8}),
    ),
    (
        "Each bag its own quota",
        "A first pass counts the good samples in each bag, so a clean bag drops none.",
        Plan("wsdg-modern", {"kernel": "linear"}),
    ),
    (
        "Curved boundaries",
        "A Gaussian kernel in place of the linear one, unless the data has its own. This is WSDG modern.",
        Plan("wsdg-modern"),
    ),
)


def changes(dataset: Dataset, noise: float = 0.0) -> list[Change]:
    """The steps in order, with that share of the labels made wrong. The data's own bags are set aside."""
    scenario = Scenario(noise=noise, rebag=dataset.bags is not None)
    steps = (*TO_THE_PAPER, *TO_MODERN)
    plans = [Plan(REFERENCE, scenario=scenario)]
    for _, _, plan in steps:  # the data's own kernel serves every step
        params = {
            name: value for name, value in plan.params.items() if name != "kernel" or dataset.kernel is None
        }
        plans.append(Plan(plan.method, params, scenario=scenario))
    return [
        Change(title, what, Contrast(plan, before), Contrast(plan, plans[0]))
        for (title, what, _), before, plan in zip(steps, plans, plans[1:], strict=False)
    ]


def contrasts_of(steps: list[Change]) -> tuple[Contrast, ...]:
    """All that a study of the steps must measure."""
    return tuple(dict.fromkeys(contrast for change in steps for contrast in (change.step, change.total)))
