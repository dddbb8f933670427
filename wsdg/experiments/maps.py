"""When does it help? A method's gain over the tuned SVM, across two things that change."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wsdg.data.dataset import Dataset
from wsdg.experiments.contrasts import Contrast
from wsdg.experiments.sweeps import has_setting
from wsdg.features.pictures.pixels import Pixels
from wsdg.methods import TUNED_SVM, make_method
from wsdg.support.errors import SettingsError
from wsdg.training.plans import Plan
from wsdg.training.scenarios import Scenario
from wsdg.training.splits import with_holdout, wrong_rows

# Only labels that are known to be wrong can be laid out in bags. Data without any is given this share.
NOISE_TO_LAY_OUT = 0.2


@dataclass(frozen=True)
class Level:
    """One row or column of a map: what it changes in the data, in the method and in the features."""

    name: str
    scenario: Mapping[str, Any] = field(default_factory=dict)
    params: Mapping[str, Any] = field(default_factory=dict)
    pixels: bool = False


@dataclass(frozen=True)
class Factor:
    """Something that a map can vary, and ``why`` it may matter."""

    title: str
    why: str
    levels: tuple[Level, ...]

    def crosses(self, other: "Factor") -> bool:
        """Whether the two can be the sides of one map: they must not set the same thing."""
        ours, theirs = (
            {name for level in factor.levels for name in (*level.scenario, *level.params)}
            for factor in (self, other)
        )
        return self != other and not ours & theirs


def factors_of(dataset: Dataset) -> dict[str, Factor]:
    """What can be varied on this data. Features need pictures, and an encoder other than ``pixels``."""
    largest = np.unique(with_holdout(dataset).train.labels, return_counts=True)[1].max()
    is_known = bool(wrong_rows(dataset.train).any())
    corrected = [Level("all corrected", {"corrected": True})] if is_known else []
    matched = (
        Level(
            f"{share:.0%}", {"corrected": is_known, "noise": share}, {"eta": round(1 - share, 1), "C1": 5.0}
        )
        for share in (0.0, 0.2, 0.4, 0.6)
    )
    start = "The known wrong labels are corrected, and then" if is_known else "On top of any that are wrong,"
    added = (Level(f"+{share:.0%}", {"noise": share}) for share in (0.2, 0.4, 0.6))
    sizes = (Level(str(n), {"per_class": n}) for n in (5, 10, 20, 100, 500) if 1.5 * n < largest)
    rebag = {"rebag": dataset.bags is not None}
    factors = {
        "matched": Factor(
            "Wrong labels, with η to match",
            f"{start} this share of the labels is made wrong. η is set to the share that stays right. The "
            "cost of a misclassified bag (C1) is 5, not the paper's 1, so that a bag of five counts as much "
            "as five samples.",
            tuple(matched),
        ),
        "noise": Factor(
            "Wrong labels",
            "A share of each class is given another label, on top of those that are wrong already. The SVM "
            "must fit each label, whereas a bag's mean is still right when some of its labels are not.",
            (*corrected, Level("as loaded"), *added),
        ),
        "layout": Factor(
            "How wrong labels fall into bags",
            "The samples are the same, and only their bags differ. “Evenly” gives every bag the same share "
            "of wrong labels, as the paper assumes. “As they come” leaves the bags as they are. “Together” "
            "makes some bags all wrong and the rest clean.",
            (
                Level("evenly", {"layout": "even"}),
                Level("as they come"),
                Level("together", {"layout": "together"}),
            ),
        ),
        "bag_size": Factor(
            "Samples in a bag",
            "The classifier sees one mean for each bag. Large bags average more noise away, and leave fewer "
            "means to learn from.",
            tuple(Level(str(size), rebag, {"bag_size": size}) for size in (2, 5, 10, 20)),
        ),
        "eta": Factor(
            "Share kept of a bag (η)",
            "Keeping too much lets wrong labels in. Keeping too little throws good samples away.",
            tuple(Level(f"{eta:.0%}", {}, {"eta": eta}) for eta in (0.4, 0.6, 0.8, 1.0)),
        ),
        "gap": Factor(
            "Domain gap",
            "Half of each class is trained on: the half whose style is nearest the test set's (small), a "
            "random half (medium), or the farthest half (large).",
            tuple(Level(gap, {"gap": gap}) for gap in ("small", "medium", "large")),
        ),
        "per_class": Factor(
            "Samples a class",
            "WSDG divides a class into bags and into domains, so a small class has few samples in each.",
            (*sizes, Level("all")),
        ),
    }
    if dataset.media is not None and dataset.encoder != Pixels.name:
        factors["features"] = Factor(
            "Features",
            "The weak features are histograms of edges and colours. With them it is harder to see which "
            "labels are wrong, and a wrong label does more harm.",
            (Level("weak (pixels)", pixels=True), Level(f"strong ({dataset.encoder or 'as loaded'})")),
        )
    return factors


@dataclass(frozen=True)
class GainMap:
    """A contrast with the tuned SVM for each level of ``rows`` and of ``columns``, with ``notes``."""

    method: str
    rows: Factor
    columns: Factor
    cells: tuple[tuple[Contrast, ...], ...]
    notes: tuple[str, ...]

    @property
    def contrasts(self) -> tuple[Contrast, ...]:
        """The cells, row after row."""
        return tuple(cell for row in self.cells for cell in row)


def gain_map(dataset: Dataset, method: str, rows: str, columns: str) -> GainMap:
    """Lay out a map of two of :func:`factors_of`. All else is as loaded, and at the method's defaults."""
    factors, varied = factors_of(dataset), {rows, columns}
    if not varied <= set(factors) or not factors[rows].crosses(factors[columns]):
        raise SettingsError(f"A map varies two different things. Choose them from {', '.join(factors)}.")
    held: dict[str, Any] = {}
    notes = [
        f"This method has no setting for “{factors[name].title}”, so that changes nothing."
        for name in sorted(varied & {"eta", "bag_size"})
        if not has_setting(method, name)
    ]
    if "layout" in varied and not wrong_rows(dataset.train).any():
        notes.append("No label of this data is known to be wrong, so only added wrong labels are laid out.")
        if not varied & {"noise", "matched"}:
            held["noise"] = NOISE_TO_LAY_OUT
            notes.append(f"{NOISE_TO_LAY_OUT:.0%} of the labels are made wrong in every cell.")

    settable = {name for name in ("eta", "bag_size") if has_setting(method, name)}
    if make_method(method).get_params().get("C1") == 1:  # the paper's cost; other methods keep their own
        settable.add("C1")

    def cell(one: Level, other: Level) -> Contrast:
        scenario = Scenario(**held, **one.scenario, **other.scenario)
        params = {name: value for name, value in {**one.params, **other.params}.items() if name in settable}
        plans = Plan(method, params, scenario=scenario), Plan(TUNED_SVM, scenario=scenario)
        return Contrast(*plans, one.pixels or other.pixels)

    cells = tuple(
        tuple(cell(one, other) for other in factors[columns].levels) for one in factors[rows].levels
    )
    return GainMap(method, factors[rows], factors[columns], cells, tuple(notes))
