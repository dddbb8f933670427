"""The one pipeline: data and a plan give a run. Pages, experiments, tuning and commands call it."""

import time
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from wsdg.data.dataset import NO_LABEL, Dataset
from wsdg.methods import METHODS, PLAIN_SVM, TUNED_SVM
from wsdg.models.base import Classifier
from wsdg.support.arrays import Array
from wsdg.support.memo import Memo
from wsdg.support.progress import monitor
from wsdg.support.wording import count
from wsdg.training.evaluation import Evaluation, evaluate
from wsdg.training.plans import Plan, fit_plan, require
from wsdg.training.scores import Difference, paired_difference
from wsdg.training.splits import needs_holdout
from wsdg.training.tuning import tune

_references: Memo[Array] = Memo(2_000_000, len)


@dataclass(frozen=True, eq=False)
class Run:
    """A trained model and how it did.

    Attributes
    ----------
    params : dict
        The settings that differ from the method's defaults, with those that tuning chose.
    dataset : Dataset
        The data with the split that was used: the model's per-sample results follow ``dataset.train``.
    held_out : bool
        The data had no labelled test rows, so part of the training rows, with their noisy labels, stood in.
    predictions : array of str
        A class for each row of ``dataset.test``.
    seconds : float
        The training time.
    """

    method: str
    params: dict[str, Any]
    model: Classifier
    dataset: Dataset
    held_out: bool
    predictions: Array
    seconds: float

    def _evaluate(self, predictions: Array) -> Evaluation:
        return evaluate(predictions, self.dataset.test.labels, self.dataset.train.classes)

    @property
    def evaluation(self) -> Evaluation:
        """The model's accuracy on the labelled test rows, with its interval and by class."""
        return self._evaluate(self.predictions)

    @property
    def accuracy(self) -> float:
        """The share, 0 to 1, of the labelled test rows that the model got right."""
        return self.evaluation.share

    def _predictions_of(self, method: str) -> Array:
        """What another method, trained once for the same data, says of the test rows."""
        with monitor():
            return _references.get(
                (self.dataset.digest, method), lambda: run_plan(self.dataset, Plan(method)).predictions
            )

    @property
    def svm_accuracy(self) -> float:
        """The accuracy of the plain SVM, at C = 1, on the same test rows."""
        return self._evaluate(self._predictions_of(PLAIN_SVM)).share

    @cached_property
    def tuned_svm_predictions(self) -> Array:
        """What the tuned SVM, whose cost is chosen on the training rows, says of the test rows."""
        return self._predictions_of(TUNED_SVM)

    @property
    def tuned_svm_evaluation(self) -> Evaluation:
        """The tuned SVM's accuracy on the same test rows, with its interval and by class."""
        return self._evaluate(self.tuned_svm_predictions)

    @property
    def tuned_svm_accuracy(self) -> float:
        """The tuned SVM's accuracy on the same test rows."""
        return self.tuned_svm_evaluation.share

    @property
    def gain(self) -> Difference:
        """How much more accurate the model is than the tuned SVM, with its interval."""
        labels = self.dataset.test.labels
        is_scored = np.isin(labels, self.dataset.train.classes)
        right = (np.array([self.predictions, self.tuned_svm_predictions]) == labels)[:, is_scored]
        return paired_difference(*right)

    @property
    def noun(self) -> str:
        """What to call a sample that the run was scored on."""
        return "held-out sample" if self.held_out else "test sample"

    @property
    def notes(self) -> list[str]:
        """Who wins, if that can be said, and what else qualifies the accuracy.

        Held-out labels name no winner. A model that learns their junk scores higher on them, and scoring
        only those that AutoWSDG trusts would favour AutoWSDG.
        """
        method, notes = METHODS[self.method], []
        if self.held_out:
            notes.append(
                "The data came with no test set, so a quarter of each class was held out. Some of those "
                "labels may be wrong, and a model that repeats a wrong label is counted as right."
            )
        if self.method != TUNED_SVM:
            sentence = self.gain.sentence(method.title, "the tuned SVM")
            notes.append("So no winner can be named between the two models." if self.held_out else sentence)
        if unlabelled := int((self.dataset.test.labels == NO_LABEL).sum()):
            why = "that the review dropped or relabelled, or that had no label"
            notes.append(
                f"Not scored: {count(unlabelled, 'sample')} {why if self.held_out else 'with no label'}."
            )
        if method.sees:
            notes.append(f"{method.title} sees {method.sees}; the SVM does not.")
        return notes + self.evaluation.notes

    def predicting_with(self, params: Mapping[str, Any]) -> "Run":
        """The run with other values of settings that matter only in prediction."""
        model = copy(self.model).set_params(**params)
        predictions = _test_predictions(model, self.dataset)
        return replace(self, params={**self.params, **params}, model=model, predictions=predictions)


def _test_predictions(model: Classifier, dataset: Dataset) -> Array:
    if dataset.kernel is not None and model.reads_kernel:
        return model.predict(dataset.kernel[np.ix_(dataset.test_mask, ~dataset.test_mask)])
    return model.predict(dataset.test.features)


def run_plan(
    dataset: Dataset,
    plan: Plan,
    trusted: Array | None = None,
    domain_weights: Array | None = None,
    clock: Callable[[], float] = time.perf_counter,
) -> Run:
    """Split, tune, train and test. ``trusted`` and ``domain_weights`` follow the run's training rows."""
    if plan.scenario.split is None:
        require(dataset, plan.method)  # a held-out part is no target to adapt to
    data = plan.scenario.apply(dataset, plan.seed)
    if plan.tuned:
        plan = tune(data.train, plan, lambda fold, trial: run_plan(fold, trial).accuracy)
    start = clock()
    model = fit_plan(data, plan, trusted, domain_weights)
    seconds = clock() - start
    held_out = plan.scenario.split is None and needs_holdout(dataset)
    return Run(plan.method, dict(plan.params), model, data, held_out, _test_predictions(model, data), seconds)


def train(
    dataset: Dataset,
    method: str,
    params: Mapping[str, Any] | None = None,
    *,
    domain_weights: Array | None = None,
    trusted: Array | None = None,
    seed: int = 0,
) -> Run:
    """Train a method by name, and test it.

    Returns
    -------
    Run
        With the ``model``, its ``accuracy``, and on the same test rows the plain SVM's ``svm_accuracy``
        and the tuned SVM's ``tuned_svm_accuracy``, which ``gain`` is measured from.

    Examples
    --------
    >>> run = train(wsdg.load_demo(), "wsdg", {"eta": 0.6})
    """
    return run_plan(dataset, Plan(method, params or {}, seed), trusted, domain_weights)
