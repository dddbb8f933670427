"""What to show of one run: some of its bags, and the test samples on which it differs from another run."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wsdg.cleaning.options import CUTOFF
from wsdg.data.dataset import NO_LABEL, Dataset
from wsdg.experiments.contrasts import in_pixels
from wsdg.support.arrays import Array, groups, in_turn
from wsdg.support.wording import count
from wsdg.training.plans import Plan
from wsdg.training.runs import Run, run_plan
from wsdg.training.splits import wrong_rows

_OF_A_BAG = 10


@dataclass(frozen=True, eq=False)
class RunExamples:
    """A run's answers on the rows of ``run.dataset.test``, beside another run's.

    Attributes
    ----------
    earlier : array of str
        The other run's prediction for each test row.
    right, wrong, won, lost : arrays
        The test rows that the model got right and wrong, and those of each that the other run did not. They
        alternate between the classes.
    """

    run: Run
    earlier: Array
    right: Array
    wrong: Array
    won: Array
    lost: Array


def examples_of(dataset: Dataset, plan: Plan, pixels: bool = False, other: Plan | None = None) -> RunExamples:
    """Run the plan, on the data's features or on ``pixels``, beside ``other``: by default the tuned SVM."""
    dataset = in_pixels(dataset) if pixels else dataset
    run = run_plan(dataset, plan)
    earlier = run.tuned_svm_predictions if other is None else run_plan(dataset, other).predictions
    labels = run.dataset.test.labels
    ours, theirs, scored = run.predictions == labels, earlier == labels, labels != NO_LABEL
    masks = (ours, ~ours, ours & ~theirs, theirs & ~ours)
    return RunExamples(run, earlier, *(in_turn(np.flatnonzero(mask & scored), labels) for mask in masks))


def contrasting_bags(samples: Dataset, model: Any) -> list[Array]:
    """The rows of three of a WSDG's bags: with many wrong labels, an average number, and few.

    Where the truth is unknown, the margins stand in for it.
    """
    doubt = -model.margins_ if samples.true_labels is None else wrong_rows(samples)
    members = sorted(groups(model.bags_), key=lambda rows: -doubt[rows].mean())
    places = np.unique(np.round(np.array([0.1, 0.5, 0.9]) * (len(members) - 1)).astype(int))
    return [members[place][:_OF_A_BAG] for place in places]


def dropped_sentence(samples: Dataset, confidence: Array) -> str:
    """How many samples WSDG drops and, where that is known, how many of them are wrong labels."""
    dropped, is_wrong = confidence < CUTOFF, wrong_rows(samples)
    said = f"WSDG drops {dropped.sum():,} of {len(dropped):,} training samples"
    if not is_wrong.any():
        return f"{said}."
    right = count(int(dropped[~is_wrong].sum()), "right one")
    return f"{said}: {dropped[is_wrong].sum():,} of the {is_wrong.sum():,} known wrong labels, and {right}."


def purity_sentence(samples: Dataset, confidence: Array) -> str:
    """The share of right labels among all training samples, and among those that are kept."""
    if samples.true_labels is None:
        return "It is not known which of their labels are wrong."
    is_right, kept = ~wrong_rows(samples), confidence >= CUTOFF
    said = f"{is_right.mean():.0%} of their labels are right"
    if kept.all() or not kept.any():
        return f"{said}."
    return f"{said} before dropping, and {is_right[kept].mean():.0%} after it."
