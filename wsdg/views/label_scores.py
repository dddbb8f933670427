"""A score for each training label, from a trained model or from a cleaning, in one shape to show."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score

from wsdg.cleaning.state import State
from wsdg.data.dataset import Dataset
from wsdg.methods import gives
from wsdg.support.arrays import Array
from wsdg.support.wording import count
from wsdg.training.splits import wrong_rows

QUALITY, CONFIDENCE = "quality", "h̃"


@dataclass(frozen=True, eq=False)
class LabelScores:
    """``scores`` run from 0 to 1, and low is suspect. ``order`` lists the rows, worst first."""

    samples: Dataset
    name: str
    scores: Array
    order: Array

    @classmethod
    def of_model(cls, samples: Dataset, model: Any) -> "LabelScores":
        """AutoWSDG's label quality, or WSDG's htilde. The margin breaks htilde's many ties."""
        has_quality = gives(model, "verdicts")
        name, scores = (QUALITY, model.label_quality_) if has_quality else (CONFIDENCE, model.confidence_)
        return cls(samples, name, scores, np.lexsort((model.margins_, np.round(scores, 6))))

    @classmethod
    def of_cleaning(cls, state: State) -> "LabelScores":
        """The label quality that the review goes by."""
        return cls(state.samples, QUALITY, state.scores.quality, state.order)

    @property
    def is_wrong(self) -> Array | None:
        """Which labels really are wrong, where the data says."""
        return None if self.samples.true_labels is None else wrong_rows(self.samples)

    def against_truth(self, cutoff: float) -> str:
        """How the samples below ``cutoff`` compare with the truth; empty if no label is known to be wrong."""
        wrong, flagged = self.is_wrong, self.scores < cutoff
        if wrong is None or not wrong.any():
            return ""
        return (
            f"The true labels are known here: the suspects include {(wrong & flagged).sum():,} of the "
            f"{wrong.sum():,} wrong labels, and {count(int((flagged & ~wrong).sum()), 'right one')}. "
            f"Average precision {average_precision_score(wrong, -np.argsort(self.order)):.2f}."
        )
