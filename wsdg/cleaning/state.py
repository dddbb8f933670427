"""Where a cleaning stands: all that follows from its evidence, its options and the steps taken so far."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from wsdg.cleaning.checks.classes import with_review_health
from wsdg.cleaning.checks.groups import Group, rank_groups
from wsdg.cleaning.evidence import Evidence
from wsdg.cleaning.options import Options
from wsdg.cleaning.review import spot_check, stopping
from wsdg.cleaning.review.decisions import DROP, KEEP, Decision, Review, decided, resolved
from wsdg.cleaning.review.learner import Scores, first_scores
from wsdg.cleaning.review.stopping import ReviewProgress
from wsdg.data.dataset import NO_LABEL, Dataset
from wsdg.similarity.copies import copies_sentence
from wsdg.support.arrays import Array

_SOME_NAMES = (
    "Not every picture has been checked against its class name yet. The most doubtful go first, and the "
    "queue improves as they arrive."
)


@dataclass(frozen=True)
class Counts:
    """The figures that every page, the command and the report give. All are about the judged ``samples``.

    Attributes
    ----------
    suspects, waiting : int
        The labels below the cut-off, and those of them that no person has decided.
    copy_sets, spare_copies, leaks : int
        The sets of copies in the whole data; the samples that repeat another of their class; and those with a
        copy in the test or validation set.
    by_person, by_model : Counter of action
        How often each decided "keep", "drop" and "relabel". Together they cover every sample.
    left : int
        How many the cleaned copy holds.
    """

    samples: int
    suspects: int
    waiting: int
    copy_sets: int
    spare_copies: int
    leaks: int
    unusable: int
    by_person: Counter[str]
    by_model: Counter[str]

    @property
    def left(self) -> int:
        return self.samples - self.by_person["drop"] - self.by_model["drop"]


@dataclass(frozen=True, eq=False)
class State:
    """A cleaning at one moment. It never changes, and each part is computed when it is first asked for.

    Arrays and rows follow ``samples``, the labelled training rows.
    """

    evidence: Evidence
    options: Options
    review: Review

    @property
    def samples(self) -> Dataset:
        return self.evidence.samples

    @cached_property
    def _by_person(self) -> dict[int, Decision]:
        rows, made = self.samples.positions, resolved(self.samples, self.review.decisions)
        return {rows[sample]: decision for sample, decision in made.items()}

    @cached_property
    def _in_bulk(self) -> set[int]:
        ids, latest = self.samples.ids, self.review.latest
        return {row for row in self._by_person if latest[ids[row]][1].source == "bulk"}

    @cached_property
    def _is_bad(self) -> dict[int, bool]:
        """For each row that a person has decided, oldest first, whether it was bad. A spare copy is not."""
        spare = self.evidence.flaws.dropped_as_copies(self._by_person)
        return {row: made != KEEP and row not in spare for row, made in self._by_person.items()}

    @cached_property
    def is_decided(self) -> Array:
        """Which samples a person has decided."""
        return decided(self.samples, self.review.decisions)

    @cached_property
    def scores(self) -> Scores:
        """The first verdict on each label, updated by what the person's decisions have taught."""
        if not self._by_person:
            return first_scores(self.evidence.verdicts)
        return self.evidence.learner.scores(self._by_person, self._in_bulk)

    @cached_property
    def is_suspect(self) -> Array:
        return self.scores.quality < self.options.cutoff

    @cached_property
    def order(self) -> Array:
        """All rows, the most doubtful first."""
        return np.argsort(-self.scores.doubt, kind="stable")

    @cached_property
    def reasons(self) -> Array:
        """For each sample why it is a suspect; empty for the others."""
        reasons = np.where(self.is_suspect, self.scores.reasons.astype(object), "")
        reasons[self.is_suspect & (reasons == "")] = "quality below the cut-off"
        return reasons

    @cached_property
    def groups(self) -> list[Group]:
        """The groups of look-alikes, the most doubtful first. Decisions do not change their numbers."""
        return rank_groups(self.evidence.groups, self.evidence.verdicts.quality, self.options.cutoff)

    @cached_property
    def suggestions(self) -> dict[str, Decision]:
        """What the model would do with each suspect that no person has decided."""
        rows = np.flatnonzero(self.is_suspect & ~self.is_decided)
        columns = self.samples.ids, self.samples.labels, self.scores.suggested_labels
        return {
            sample: Decision("relabel", str(new)) if self.options.relabel and new != old else DROP
            for sample, old, new in zip(*(column[rows].tolist() for column in columns), strict=True)
        }

    @cached_property
    def _applied_and_notes(self) -> tuple[dict[str, Decision], list[str]]:
        logged = resolved(self.evidence.dataset, {s: made for s, (made, _) in self.review.latest.items()})
        made, notes = (self.suggestions if self.options.follow_model else {}) | logged, []
        flaws = self.evidence.flaws
        for kind in sorted(self.options.drop, reverse=True):  # a copy is spare only if a usable one remains
            ids = self.samples.ids[flaws.surplus(made) if kind == "copies" else flaws.unusable_rows].tolist()
            made |= {sample: DROP for sample in ids if sample not in logged}
            if kept := sum(made[sample] != DROP for sample in ids):
                notes.append(f"Of the {kind!r} to drop, {kept:,} stay, because earlier decisions keep them.")
        if self._by_person and (held := sum(made.get(sample) == KEEP for sample in self.suggestions)):
            notes.append(
                f"Suspects that stay because the model had marked them keep in an earlier table: {held:,}. "
                "Review them, or empty their decisions in that table."
            )
        return made, notes

    @property
    def applied(self) -> dict[str, Decision]:
        """What the cleaned copy follows, by id: the log, and then the options. Any other sample is kept."""
        return self._applied_and_notes[0]

    @cached_property
    def new_labels(self) -> Array:
        """Each sample's class in the cleaned copy; empty for one that is dropped."""
        labels, rows = self.samples.labels.astype(object), self.samples.positions
        for sample, made in self.applied.items():
            if made != KEEP and sample in rows:
                labels[rows[sample]] = made.label
        return labels

    @cached_property
    def undecided_copies(self) -> Array:
        """The rows of the spare copies and leaks that no person has kept.

        Relabelling says only what a picture shows, so one that was moved beside its twin is among them.
        """
        rows = self.evidence.flaws.surplus(resolved(self.samples, self.review.decisions))
        return rows[[self._by_person.get(row) != KEEP for row in rows.tolist()]]

    @cached_property
    def undecided_unusable(self) -> Array:
        rows = self.evidence.flaws.unusable_rows
        return rows[~self.is_decided[rows]]

    @property
    def notes(self) -> list[str]:
        """What to know before trusting the verdicts."""
        notes = [*self._applied_and_notes[1], *self.evidence.verdicts.notes, *self.evidence.flaws.notes]
        return [_SOME_NAMES, *notes] if self.evidence.verdicts.lacks_names else notes

    @cached_property
    def _looks(self) -> list[bool]:
        """Whether each look found a bad sample. Copies count once; keeps in bulk or at random do not."""
        drawn = {sample for step in self.review.steps for sample in step.drawn}
        ids, copy_of = self.samples.ids, self.evidence.flaws.copy_of
        return [
            is_bad
            for row, is_bad in self._is_bad.items()
            if is_bad or (copy_of[row] < 0 and row not in self._in_bulk and ids[row] not in drawn)
        ]

    @cached_property
    def _finds_no_more(self) -> bool:
        return stopping.finds_no_more(self._looks, self.scores.doubt[~self.is_decided], len(self.samples))

    @cached_property
    def _unseen(self) -> Array:
        """The rows to look at before stopping; none while the review still finds bad ones."""
        groups = self.evidence.groups if self._finds_no_more else []
        return stopping.unseen((group.rows for group in groups), self.is_decided)

    def queue(self, most: int, among: Array | None = None) -> Array:
        """The rows that a person should look at next, of all or of those in the mask ``among``."""
        is_out = self.is_decided if among is None else self.is_decided | ~among
        return stopping.next_rows(self.scores.doubt, is_out, self._unseen, self.evidence.flaws.copy_of, most)

    @cached_property
    def progress(self) -> ReviewProgress:
        curve = np.cumsum(list(self._is_bad.values()), dtype=int).tolist()
        may_stop = bool(self.is_decided.all()) or (self._finds_no_more and not len(self._unseen))
        may_stop &= self.evidence.is_complete
        left = stopping.expected_left(self._looks, self.scores.chance[~self.is_decided], len(self.samples))
        return ReviewProgress(len(curve), curve[-1] if curve else 0, left, may_stop, curve)

    @cached_property
    def junk_left(self) -> spot_check.Estimate | None:
        """What the random check says; None if there is none that is finished and still holds."""
        is_bad = {str(self.samples.ids[row]): is_bad for row, is_bad in self._is_bad.items()}
        return spot_check.estimate(self.samples, self.review, is_bad)

    @cached_property
    def counts(self) -> Counts:
        flaws, by_person = self.evidence.flaws, Counter[str](made.action for made in self._by_person.values())
        changes = self._changes["action"].tolist()
        by_model = Counter[str](changes) + Counter(keep=len(self.samples) - len(changes)) - by_person
        suspects = int(self.is_suspect.sum()), int((self.is_suspect & ~self.is_decided).sum())
        copies = flaws.n_sets, len(flaws.spare_rows), len(flaws.leak_rows)
        return Counts(len(self.samples), *suspects, *copies, len(flaws.unusable_rows), by_person, by_model)

    @cached_property
    def _changes(self) -> pd.DataFrame:
        rows, labels = self.samples.positions, self.samples.labels
        changes = [
            (labels[rows[sample]], made.action, made.label)
            for sample, made in self.applied.items()
            if made != KEEP and sample in rows
        ]
        return pd.DataFrame(changes, columns=["label", "action", "new_label"])

    @cached_property
    def sorted_samples(self) -> pd.DataFrame:
        """The ``label`` and ``is_test`` of each sample that was loaded unlabelled and given a class."""
        data, moves = self.evidence.dataset, {s: made.label for s, made in self.applied.items() if made.label}
        rows = data.rows_of(moves)
        table = pd.DataFrame({"label": list(moves.values()), "is_test": data.test_mask[rows]})
        return table[data.labels[rows] == NO_LABEL]

    @cached_property
    def classes(self) -> pd.DataFrame:
        """A row for each class, also one that relabelling has made: its counts, and its health."""
        labels, changes = pd.Series(self.samples.labels), self._changes
        moves = changes[changes["action"] == "relabel"]
        columns = {
            "samples": labels,
            "suspects": labels[self.is_suspect],
            "reviewed": labels[self.is_decided],
            "dropped": changes["label"][changes["action"] == "drop"],
            "moved_out": moves["label"],
            "moved_in": moves["new_label"],
            "added": self.sorted_samples["label"][~self.sorted_samples["is_test"]],
        }
        table = pd.DataFrame({name: column.value_counts() for name, column in columns.items()})
        table = table.fillna(0).astype(int).sort_index().rename_axis("label").reset_index()
        table["left"] = table["samples"] - table["dropped"] - table["moved_out"]
        table["left"] += table["moved_in"] + table["added"]
        table = table.merge(self.evidence.health, on="label", how="left")
        table = table.fillna({"status": "ok", "note": "", "similar_to": ""})
        return with_review_health(table)

    def summary(self) -> list[str]:
        """A sentence for each kind of finding, and for the decisions."""
        counts, flaws = self.counts, self.evidence.flaws
        share, made = counts.suspects / counts.samples, counts.by_person + counts.by_model
        lines = [f"{counts.suspects:,} of {counts.samples:,} training labels are suspect ({share:.0%})."]
        if counts.copy_sets:
            lines.append(f"{copies_sentence(flaws.by_scope)} Spare copies: {counts.spare_copies:,}.")
        if counts.leaks:
            lines.append(f"Training samples with a copy in the test or validation set: {counts.leaks:,}.")
        if faults := Counter(flaws.unusable[flaws.unusable_rows].tolist()).most_common():
            lines.append(f"Unusable pictures: {', '.join(f'{number:,} {why}' for why, number in faults)}.")
        if counts.by_person:
            lines.append(f"A person decided {counts.by_person.total():,}, and the model the others.")
            lines.append(str(self.progress))
        if self.junk_left is not None:
            lines.append(str(self.junk_left))
        return [
            *lines,
            f"Decisions: keep {made['keep']:,}, relabel {made['relabel']:,}, drop {made['drop']:,}.",
        ]
