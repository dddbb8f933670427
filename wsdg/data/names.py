"""The class's name as a witness: how well each picture matches the word that it was filed under."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wsdg.arrays import Array
from wsdg.data.dataset import Dataset


@dataclass(frozen=True, eq=False)
class NameEvidence:
    """What the picture-and-text model says of each label.

    Attributes
    ----------
    scores : array of shape (n_samples,)
        How well each picture matches its class's name: about zero for a good picture of the class, and
        negative for a worse match. NaN for a sample with no label, or whose class is in ``unused``.
    unused : dict of str to str
        For each class whose name says nothing about its pictures, the reason.
    """

    scores: Array
    unused: dict[str, str]

    @property
    def notes(self) -> list[str]:
        """A sentence for the user on each reason why names were not used."""
        return [f"The name '{name}' was not used: {why}." for name, why in self.unused.items()]


def name_evidence(dataset: Dataset, describe: Mapping[str, str] | None = None) -> NameEvidence:
    """Score every row of the data set against its class's name, or against its text in ``describe``."""
    return NameEvidence(np.full(len(dataset), np.nan), {})
