"""The cleaning session: the data, the options and the log of steps, and the ways to change them.

The library, the command and the app all work through it. ``checks/`` finds the evidence, ``review/`` holds
the decisions and learns from them, and ``state.py`` says what follows from both.
"""

import difflib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from threading import RLock
from typing import Protocol

import pandas as pd

from wsdg.cleaning.evidence import Evidence, gather_evidence
from wsdg.cleaning.name_rounds import evidence_in_rounds
from wsdg.cleaning.options import Options
from wsdg.cleaning.review import spot_check
from wsdg.cleaning.review.decisions import (
    DROP,
    KEEP,
    NO_CLASS,
    Action,
    Decision,
    Review,
    Step,
    apply_decisions,
    resolved,
    with_class_names,
)
from wsdg.cleaning.review.stopping import ReviewProgress
from wsdg.cleaning.state import State
from wsdg.data.dataset import Dataset
from wsdg.support.errors import SettingsError
from wsdg.support.validation import check_count
from wsdg.support.wording import some

MOST_LOOKED_AT = 60
"""A step of more samples than fit on a screen counts as made in bulk, unless the caller says otherwise."""


class Log(Protocol):
    """Whatever holds the review. In the app that is the workspace, which is saved."""

    review: Review


@dataclass
class _OwnLog:
    review: Review = field(default_factory=Review)


class Session:
    """One cleaning of one data set.

    Attributes
    ----------
    dataset : Dataset
        The data as it was loaded.
    options : Options
        May be replaced at any time.
    """

    def __init__(self, dataset: Dataset, options: Options, log: Log | None = None) -> None:
        self.dataset, self.options, self.log, self._lock = dataset, options, log or _OwnLog(), RLock()
        self._renamed: tuple[list[dict[str, str]], Dataset] = [], dataset
        self._evidence: Evidence | None = None
        self._state: State | None = None

    @property
    def review(self) -> Review:
        """The log of steps."""
        return self.log.review

    @property
    def data(self) -> Dataset:
        """The data with its classes as they are now, and no decision applied. This is what is judged."""
        review = self.review
        if self._renamed[0] != review.renames:
            names = {name: new for name in self.dataset.classes if (new := review.class_name(name)) != name}
            self._renamed = review.renames, with_class_names(self.dataset, names)
        return self._renamed[1]

    @property
    def descriptions(self) -> dict[str, str]:
        """What each class means. A description follows its class through a change of name."""
        texts, classes = defaultdict(list), set(self.data.classes)
        for name, text in self.options.describe.items():
            texts[name if name in classes else self.review.class_name(name)].append(text)
        own = {name: self.options.describe[name] for name in classes & self.options.describe.keys()}
        return {name: " or ".join(texts[name]) for name in texts if name != NO_CLASS} | own

    def checking(self) -> "partial[Evidence]":
        """The long work that gives the evidence."""
        return partial(gather_evidence, self.data, self.options.names, self.descriptions, self.options.seed)

    def checking_in_rounds(self) -> "partial[Iterator[Evidence]]":
        """The same with early results. The app runs it as a job, and hands each to :meth:`use`."""
        return partial(evidence_in_rounds, *self.checking().args)

    def use(self, evidence: Evidence) -> None:
        """Go by this evidence from now on."""
        self._evidence = evidence

    @property
    def is_checked(self) -> bool:
        """Whether there is evidence about the classes as they are now, which :attr:`state` needs."""
        if self._evidence is None:
            return False
        return self._evidence.dataset is self.data or self._evidence.dataset.digest == self.data.digest

    @property
    def state(self) -> State:
        """Where the cleaning stands now. The checks run first if they have to."""
        with self._lock:
            evidence = self._evidence = (
                self._evidence if self._evidence and self.is_checked else self.checking()()
            )
            old, review = self._state, self.review
            if (
                old is None
                or old.evidence is not evidence
                or old.review is not review
                or old.options != self.options
            ):
                old = self._state = State(evidence, self.options, review)
            return old

    def add(self, *steps: Step) -> None:
        """Add steps to the log. Every change of the review goes through here or :meth:`undo`."""
        with self._lock:
            review = self.review
            for step in steps:
                review = review.add(step)
            self.log.review = review

    def decide(
        self,
        ids: str | Iterable[str],
        action: Action,
        label: str | None = None,
        *,
        bulk: bool | None = None,
        author: str = "",
    ) -> None:
        """Record a person's "keep", "drop" or "relabel" (to ``label``) for these samples, as one step.

        ``bulk`` says that they were not looked at one by one, which makes them weaker evidence about the
        others. By default, a step of more than 60 samples is one in bulk.
        """
        ids = [
            str(sample)
            for sample in (ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids])
        ]
        if unknown := [sample for sample in ids if sample not in self.data.positions]:
            raise SettingsError(
                f"The data has no sample {some(unknown)}. Pass ids from `queue` or `verdicts`."
            )
        if label is not None and action != "relabel":
            raise SettingsError(f"A label goes with the action 'relabel', not with {action!r}.")
        made = resolved(self.data, dict.fromkeys(ids, Decision(action, "" if label is None else str(label))))
        is_bulk = len(ids) > MOST_LOOKED_AT if bulk is None else bulk
        self.add(Step(made, "bulk" if is_bulk else "person", author))

    def rename_classes(self, names: Mapping[str, str | None], *, author: str = "") -> None:
        """Give classes new names, as one step. Classes with one name are merged; None drops a class.

        The labels are then judged again. Test labels and descriptions follow, and decisions stay.
        """
        moved_to = {made.label for made, _ in self.review.latest.values() if made.label}
        classes = sorted({*self.data.classes, *moved_to})
        renames = {str(old): NO_CLASS if new is None else str(new).strip() for old, new in names.items()}
        for old in renames.keys() - classes:
            close = difflib.get_close_matches(old, classes, n=1)
            hint = f"Did you mean '{close[0]}'?" if close else f"The classes are {some(classes, 10)}."
            raise SettingsError(f"There is no class '{old}' to rename. {hint}")
        if any(new is not None and not str(new).strip() for new in names.values()):
            raise SettingsError("A class needs a name. Give it one, or drop the class.")
        if len({renames.get(name, name) for name in self.data.train.classes} - {NO_CLASS}) < 2:
            raise SettingsError(
                "That would leave fewer than two classes, and labels are judged by comparing them."
            )
        self.add(Step(author=author, renames={old: new for old, new in renames.items() if old != new}))

    def draw_random_check(self, size: int = spot_check.SIZE) -> list[str]:
        """Draw undecided samples at random. Once a person has decided them all, see :attr:`junk_left`."""
        check_count("size", size)
        drawn = spot_check.draw(self.state.samples, self.review, self.options.seed, size)
        self.add(Step(drawn=drawn))
        return drawn

    def undo(self, key: str | None = None) -> None:
        """Take back the last step, or the step with this key. What it taught is forgotten too."""
        with self._lock:
            self.log.review = self.review.undo(key)

    def sign(self, author: str) -> None:
        """Make ``author`` the author of every step of a person that has none."""
        with self._lock:
            self.log.review = Review(
                tuple(
                    step if step.author or step.source == "model" else replace(step, author=author)
                    for step in self.review.steps
                )
            )

    def queue(self, n: int = 12) -> list[str]:
        """The ids that a person should look at next, of those that no person has decided."""
        check_count("n", n)
        state = self.state
        return state.samples.ids[state.queue(n)].tolist()

    @property
    def progress(self) -> ReviewProgress:
        """``looked_at``, ``found``, ``expected_left`` and ``may_stop``."""
        return self.state.progress

    @property
    def junk_left(self) -> spot_check.Estimate | None:
        """The random check's estimate with its interval, or None."""
        return self.state.junk_left

    @property
    def classes(self) -> pd.DataFrame:
        """A row for each class: its ``label``, counts, ``status`` and a ``note`` on what to do about it."""
        return self.state.classes.copy()

    @property
    def reviewed(self) -> dict[str, Decision]:
        """The decisions of a person, by id. Only these are trusted in training."""
        return resolved(self.data, self.review.decisions)

    @property
    def class_sizes(self) -> Counter[str]:
        """The training samples of each class after a person's decisions. This needs no checks."""
        data, is_test = self.data, self.data.test_mask
        sizes = data.class_sizes.copy()
        for sample, made in self.reviewed.items():
            if made != KEEP and not is_test[row := data.positions[sample]]:
                sizes[data.labels[row]] -= 1
                sizes[made.label] += 1
        del sizes[NO_CLASS]
        return +sizes

    @property
    def decisions(self) -> dict[str, Decision]:
        """For each sample's id an ``action`` (keep, drop or relabel), and for relabel the new ``label``."""
        state = self.state
        gone = dict.fromkeys(self.dataset.positions.keys() - self.data.positions.keys(), DROP)
        return dict.fromkeys(state.samples.ids.tolist(), KEEP) | state.applied | gone

    @property
    def cleaned(self) -> Dataset:
        """The data after the decisions, ready to train on."""
        return apply_decisions(self.data, self.state.applied, test_too=True)
