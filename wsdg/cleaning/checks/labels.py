"""The one verdict on each training label, which every page, ``wsdg clean`` and ``wsdg.clean`` count."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
from scipy.special import expit, logit

from wsdg.data.dataset import Dataset
from wsdg.features.text import terms
from wsdg.models.auto import NO_SIGNAL, AutoWSDG
from wsdg.similarity.class_names import NameEvidence, is_mixed, name_evidence
from wsdg.similarity.words import some_picture_vectors
from wsdg.solvers.labels import constants
from wsdg.solvers.labels.constants import CUTOFF
from wsdg.support.arrays import Array, encode
from wsdg.training.plans import Plan, fit_plan
from wsdg.training.splits import training_rows


@dataclass(frozen=True, eq=False)
class Verdicts:
    """What AutoWSDG thinks of each label. Every array follows ``samples``, the labelled training rows.

    Attributes
    ----------
    notes : tuple of str
        Sentences that the user should read beside the verdicts, such as which class names were not used.
    name_evidence : NameEvidence or None
        What the text model said, if it was asked.
    lacks_names : bool
        The names are still to be checked on some pictures, so these verdicts will change.
    """

    samples: Dataset
    model: AutoWSDG
    notes: tuple[str, ...] = ()
    name_evidence: NameEvidence | None = None
    lacks_names: bool = False

    @property
    def names(self) -> bool:
        """Whether the text model was asked about every picture."""
        return self.name_evidence is not None and not self.lacks_names

    @cached_property
    def quality(self) -> Array:
        """The probability that each label is right; low is suspect.

        It is the model's ``label_quality_`` with two corrections, and ``State.scores`` then updates it by the
        review's decisions. Where classes are hard to tell apart it is raised, as a good sample that is
        dropped unseen costs more than a bad one left to review. In a class whose search failed it is held
        down, as what the model trusts there may only be the commonest kind of junk.
        """
        quality = self.model.label_quality_
        if (caution := min(constants.CAUTION * (constants.HARD_TO_TELL - _agreement(self.model)), 1)) > 0:
            quality = expit(logit(quality) + caution)
        held_down = CUTOFF + (quality - CUTOFF) * (constants.FAILED_QUALITY - CUTOFF) / (1 - CUTOFF)
        return np.where(np.isin(self.samples.labels, self.failed), np.minimum(quality, held_down), quality)

    @cached_property
    def failed(self) -> list[str]:
        """The classes that do not match their name or, with no name to go by, are very often off-topic."""
        classes, codes = encode(self.samples.labels)
        sizes, evidence = np.bincount(codes), self.name_evidence
        shares = np.bincount(codes, self.model.off_topic_) / sizes
        elsewhere = (shares.sum() - shares) / (len(shares) - 1)
        is_odd = shares >= np.maximum(constants.FAILED_SHARE, elsewhere + constants.FAILED_EXCESS)
        odd = classes[is_odd & (sizes >= constants.SMALL_CLASS)].tolist()
        if evidence is not None:
            odd = [*evidence.unmatched, *(label for label in odd if label in evidence.unused)]
        return [label for label in odd if not is_mixed(label)]

    @cached_property
    def suggested_labels(self) -> Array:
        """The class that a suspect looks like; the given label for all other samples."""
        return np.where(self.quality < CUTOFF, self.model.suggested_labels_, self.samples.labels)

    @cached_property
    def reasons(self) -> Array:
        """Why a label is doubted, in a few words; empty where it is not."""
        return np.where(self.quality < CUTOFF, self.model.reasons_, "")

    @property
    def signals(self) -> Array:
        """Each separate piece of evidence, of shape (n_samples, n_signals). Higher is more suspect."""
        by_looks = self.model.signals_[:, :-1]
        if self.name_evidence is None:
            return by_looks
        return np.hstack([by_looks, -constants.NAME_WEIGHT * np.nan_to_num(self.name_evidence.parts)])


def judge_labels(
    dataset: Dataset,
    names: bool = False,
    describe: Mapping[str, str] | None = None,
    seed: int = 0,
    is_named: Array | None = None,
) -> Verdicts:
    """Train AutoWSDG on every labelled training row, holding none out, and return what it thinks of them.

    ``names`` also checks each picture against its class's name. ``describe`` says what a class means, and
    implies ``names``. The mask ``is_named`` limits that check to some of the rows.
    """
    described = dict(describe or {}) if names or describe else None
    samples, notes = training_rows(dataset), []
    texts = [] if samples.texts is None else samples.texts.tolist()
    if any(text.strip() for text in texts) and not any(map(terms, texts)):
        notes.append("The captions were not used: they hold no word to learn from, or only stop words.")
    pictures = None if is_named is None else some_picture_vectors(samples, is_named)
    evidence = None if described is None else name_evidence(samples, described, pictures=pictures)
    model = cast(AutoWSDG, fit_plan(dataset, Plan("auto", seed=seed), name_scores=evidence))
    if evidence is not None and is_named is None:  # a few pictures cannot show that a name is of no use
        notes += evidence.notes
    if model.no_signal_:
        notes.append(NO_SIGNAL)
    if (agreement := _agreement(model)) < constants.HARD_TO_TELL:
        notes.append(
            f"Some classes are hard to tell apart: the model disagrees with {1 - agreement:.0%} of the "
            "labels that seem right. So it flags fewer, and leaves more for you to review."
        )
    return Verdicts(samples, model, tuple(notes), evidence, is_named is not None)


def model_notes(model: AutoWSDG, samples: Dataset, described: Mapping[str, str] | None) -> list[str]:
    """Which class names could not be used, and whether the labels carry no signal."""
    notes = [] if described is None else name_evidence(samples, described).notes
    return [*notes, NO_SIGNAL] if model.no_signal_ else notes


def _agreement(model: AutoWSDG) -> float:
    """The share of the believed labels that a model which did not see them predicts; 1 if none was judged."""
    weights = np.where(model.label_quality_ < 1, model.label_quality_, 0)
    return float(np.average(model.margins_ > 0, weights=weights)) if weights.any() else 1.0
