"""Training again on data that a person has reviewed."""

from collections.abc import Mapping
from dataclasses import replace

from wsdg.cleaning.review import Decision, apply_decisions, decided
from wsdg.data.dataset import Dataset
from wsdg.errors import DataError
from wsdg.training.plans import Plan
from wsdg.training.runs import Run, run_plan
from wsdg.training.splits import needs_holdout, with_holdout


def run_reviewed(dataset: Dataset, plan: Plan, decisions: Mapping[str, Decision]) -> Run:
    """Train and test. The split is made before the decisions apply, so they never touch the test rows."""
    split = with_holdout(dataset)
    data = apply_decisions(split, decisions) if decisions else dataset
    if len(data.train.classes) < 2 <= len(split.train.classes):
        raise DataError("The review's decisions leave only one class to train on. Undo some on Outliers.")
    run = run_plan(data, plan, decided(data.train, decisions) if decisions else None)
    run = replace(run, held_out=needs_holdout(dataset))
    _ = run.svm_predictions  # trained now, and not when a page first shows them
    return run
