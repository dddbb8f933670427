"""What all the checks found in a data set. It is computed once; decisions do not change it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from wsdg.cleaning.checks.classes import class_health
from wsdg.cleaning.checks.flaws import Flaws, find_flaws
from wsdg.cleaning.checks.groups import Group, find_groups
from wsdg.cleaning.checks.labels import Verdicts, judge_labels
from wsdg.cleaning.review.learner import Learner
from wsdg.data.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Evidence:
    """The result of each check on ``dataset``. Arrays follow ``samples``, its labelled training rows."""

    dataset: Dataset
    verdicts: Verdicts
    flaws: Flaws
    groups: list[Group]
    health: pd.DataFrame

    @property
    def samples(self) -> Dataset:
        return self.verdicts.samples

    @property
    def is_complete(self) -> bool:
        """False while there are pictures still to be loaded, or to be checked against their class names."""
        return not (self.dataset.n_pending or self.verdicts.lacks_names)

    @cached_property
    def learner(self) -> Learner:
        """Made at the first decision, as a cleaning without a review does not need it."""
        return Learner(self.verdicts, self.flaws)


def gather_evidence(dataset: Dataset, names: bool, describe: Mapping[str, str], seed: int) -> Evidence:
    """Run every check.

    A new check is a module in ``checks/``, a field of ``Evidence`` and a call here. ``State`` then counts its
    findings and applies them, ``verdict_table.py`` gives them a column, and ``ui/review/views.py`` a view.
    A new kind of unusable picture needs none of that: it is an entry of ``checks`` in ``checks/unusable.py``.
    """
    verdicts = judge_labels(dataset, names, describe, seed)
    flaws, groups = find_flaws(verdicts.samples, dataset), find_groups(verdicts, seed)
    return Evidence(dataset, verdicts, flaws, groups, class_health(verdicts))
