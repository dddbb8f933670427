"""What a row of the table of methods says about a method."""

from collections.abc import Callable
from dataclasses import dataclass

from wsdg.data.dataset import NO_LABEL, NOT_GIVEN, Dataset
from wsdg.models.base import Classifier


@dataclass(frozen=True)
class Method:
    """A method's name in words, how to build it at its defaults, and what it takes and gives.

    Attributes
    ----------
    needs : tuple of str
        What it cannot train without: ``"text"``, ``"domains"`` (the real ones) or ``"target"``.
    uses : tuple of str
        What it takes where the data has it: ``"bags"``, ``"text"``, ``"domains"``, ``"kernel"``; and
        where the caller has it: ``"domain_weights"``, ``"trusted"``, ``"names"``.
    gives : tuple of str
        What its fitted model has besides class scores: ``"verdicts"`` (``label_quality_`` and its like),
        ``"confidence"`` (``confidence_``, ``margins_``, ``bags_``), ``"domains"`` (``domain_weights_``,
        ``domain_scores``), ``"planes"`` (``planes_``, ``objective_history_``), ``"convergence"``
        (``converged_``) and ``"probabilities"`` (``predict_proba``).
    fixed : tuple of str
        The parameters that make the method what it is, and so are not offered for change.
    at_prediction : tuple of str
        The parameters that training does not read, so that one model serves all their values.
    """

    family: str
    title: str
    summary: str
    estimator: Callable[[], Classifier]
    needs: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()
    gives: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()
    at_prediction: tuple[str, ...] = ()

    @property
    def sees(self) -> str:
        """What it is shown that the other methods are not, in plain words; empty if nothing."""
        extras = {"target": "the unlabelled target", "domains": "the true domains"}
        return " and ".join(words for need, words in extras.items() if need in self.needs + self.uses)

    def lacks(self, dataset: Dataset) -> str:
        """Say why the method cannot train on this data, and the remedy; empty if it can."""
        training = ~dataset.test_mask & (dataset.labels != NO_LABEL)
        missing = []
        if "text" in self.needs and not (
            dataset.texts is not None and any(text.strip() for text in dataset.texts[training])
        ):
            missing.append("text for the training samples (captions, or a text column)")
        if "domains" in self.needs and (
            dataset.domains is None or len(set(dataset.domains[training]) - {NOT_GIVEN}) < 2
        ):
            missing.append("two or more known domains among the training samples (a domain folder or column)")
        if "target" in self.needs and training.all():
            missing.append("target data to adapt to (a test set; its labels are not used)")
        return f"{self.title} needs {', and '.join(missing)}." if missing else ""
