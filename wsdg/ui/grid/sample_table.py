"""The columns by which the grid filters, sorts and captions the samples of one data set."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from wsdg.cleaning.review.decisions import DROP, KEEP, Decision, Review, new_key, resolved
from wsdg.cleaning.state import State
from wsdg.data.dataset import Dataset
from wsdg.support.arrays import Array, unit_rows

ACTIONS = ("", "keep", "drop", "relabel")
UNDECIDED, KEPT, DROPPED, RELABELLED = range(4)
# Up to this many samples the grid waits for the learner. With more, it goes by the last finished ranking.
_MOST_WAITED_FOR = 20_000
_BACKGROUND = ThreadPoolExecutor(1, "learner")


@dataclass(frozen=True)
class Column:
    """Text that repeats, as a code for each row. Code 0 is the empty text."""

    names: list[str]
    codes: Array

    def __getitem__(self, row: int) -> str:
        return self.names[self.codes[row]]

    def texts(self, rows: Array) -> list[str]:
        return [self.names[code] for code in self.codes[rows].tolist()]

    def equals(self, name: str) -> Array:
        return self.codes == (self.names.index(name) if name in self.names else -1)


def column(size: int, rows: Array, texts: Array) -> Column:
    """A column that has these texts in these rows, and is empty elsewhere."""
    codes, is_given = np.zeros(size, dtype=np.int32), texts != ""
    found, names = pd.factorize(texts[is_given].astype(object), sort=True)
    codes[rows[is_given]] = found + 1
    return Column(["", *names], codes)


def moved(label: str, name: str) -> Decision | None:
    """The decision that puts a sample of this ``label`` in the class ``name``; None without a name."""
    if not name:
        return None
    return KEEP if name == label else Decision("relabel", name)


def meanings(label: str, advice: str, is_suspect: bool) -> dict[str, Decision | None]:
    """What "keep" and "accept" decide about a sample; None where that would leave it without a class.

    ``advice`` is the class that is suggested for it, if any. Keeping takes that only if there is no label.
    Accepting always does, and otherwise drops a suspect and keeps any other sample.
    """
    accepted = DROP if is_suspect and not advice else moved(label, advice or label)
    return {"keep": moved(label, label or advice), "accept": accepted}


class Findings:
    """What one state of the cleaning says of each row of the data. ``rows`` are the judged ones.

    What no decision changes is taken over from ``earlier``. ``key`` stays the same for as long as that is.
    """

    rows: Array

    def __init__(self, state: State, earlier: "Findings | None") -> None:
        data, scores, flaws = state.evidence.dataset, state.scores, state.evidence.flaws
        size, self.state = len(data), state
        if earlier is None:
            self.key, self.groups = new_key(), state.groups
            rows, groups = data.rows_of(state.samples.ids.tolist()), np.zeros(size, dtype=np.int32)
            titles = [""]
            for number, group in enumerate(self.groups, 1):
                groups[rows[group.rows]] = number
                titles.append(group.title(number))
            faults = np.where((flaws.unusable == "") & (flaws.copy_of >= 0), "a spare copy", flaws.unusable)
            self.facets = {"Fault": column(size, rows, faults), "Group": Column(titles, groups)}
            self.flaws = column(size, rows, flaws.reasons)
        else:
            self.key, self.groups = earlier.key, earlier.groups
            rows, self.facets, self.flaws = earlier.rows, dict(earlier.facets), earlier.flaws
        self.rows = rows
        self.quality, self.doubt = np.full(size, np.nan), np.full(size, -np.inf)
        self.quality[rows], self.doubt[rows] = scores.quality, scores.doubt
        suspects = np.flatnonzero(state.is_suspect)
        self.reasons = self.facets["Reason"] = column(size, rows[suspects], state.reasons[suspects])
        advised = suspects[scores.suggested_labels[suspects] != state.samples.labels[suspects]]
        self.advice = column(size, rows[advised], scores.suggested_labels[advised])
        self.progress = state.progress
        _ = state.counts  # the page asks for these next, and then need not wait


class SampleTable:
    """The columns of one data set. Only the visitor's own data has decisions and findings.

    Attributes
    ----------
    actions : array of int
        For each row the place in ``ACTIONS`` of what a person has decided.
    classes : Column
        Each row's class after the decisions.
    findings : Findings or None
        None until the checks have run.
    """

    def __init__(self, data: Dataset, is_own: bool) -> None:
        self.data, self.is_own = data, is_own
        self.actions = np.zeros(len(data), dtype=np.int8)
        self.findings: Findings | None = None
        self._review = Review()
        self._learning: Future[Findings] | None = None
        self._new: Sequence[str] = ()
        self.is_new = np.zeros(len(data), dtype=bool)

    @cached_property
    def classes(self) -> Column:
        return self._whole(self.data.labels)

    @property
    def is_learning(self) -> bool:
        """Whether newer findings are on their way."""
        return self._learning is not None

    def follow_review(self, review: Review) -> None:
        """Update the rows of the steps that were added or undone, and no others."""
        if review is self._review:
            return
        old, new = ({id(step): step for step in each.steps} for each in (self._review, review))
        changed = [new.get(step) or old[step] for step in old.keys() ^ new.keys()]
        samples = {sample for step in changed for sample in step.decisions if sample in self.data.positions}
        latest = {sample: review.latest[sample] for sample in samples if sample in review.latest}
        made = resolved(self.data, {s: one for s, (one, step) in latest.items() if step.source != "model"})
        for sample in samples:
            row, one = self.data.positions[sample], made.get(sample)
            if (one and one.label) or self.actions[row] == RELABELLED:
                name = (one and one.label) or str(self.data.labels[row])
                if name not in self.classes.names:
                    self.classes.names.append(name)
                self.classes.codes[row] = self.classes.names.index(name)
            self.actions[row] = ACTIONS.index(one.action) if one else UNDECIDED
        self._review = review

    def follow_state(self, state: State | None) -> None:
        """Bring the findings up to date: at once, or in the background if that would hold up the grid."""
        old = self.findings
        if state is None:
            self.findings = self._learning = None
        elif old is None or old.state.evidence is not state.evidence or old.state.options != state.options:
            self.findings, self._learning = Findings(state, None), None
            _BACKGROUND.submit(lambda: self.searched)
        elif self._learning is None or self._learning.done():
            learned, self._learning = self._learning, None
            old = self.findings = old if learned is None else learned.result()
            if old.state is not state and len(self.data) <= _MOST_WAITED_FOR:
                self.findings = Findings(state, old)
            elif old.state is not state:
                self._learning = _BACKGROUND.submit(Findings, state, old)

    def mark_new(self, ids: Sequence[str]) -> None:
        """Note which samples have come with the latest load."""
        if ids is not self._new:
            self._new, self.is_new = ids, np.zeros(len(self.data), dtype=bool)
            self.is_new[self.data.rows_of(filter(self.data.positions.__contains__, ids))] = True

    @property
    def facets(self) -> dict[str, Column]:
        """The columns that have a menu, by its name."""
        found = self.findings.facets if self.findings else {}
        return {"Class": self.classes, **dict(sorted(found.items(), reverse=True)), **self._fixed_facets}

    @cached_property
    def _fixed_facets(self) -> dict[str, Column]:
        data, facets = self.data, {}
        if data.domains is not None:
            facets["Real domain"] = self._whole(data.domains)
        if data.test_mask.any():
            facets["Set"] = Column(["", "training", "test"], data.test_mask + 1)
        return facets

    @cached_property
    def searched(self) -> list[str]:
        """Each row's id, label and text, in lower case."""
        columns = [
            each.tolist() for each in (self.data.ids, self.data.labels, self.data.texts) if each is not None
        ]
        return [" ".join(parts).lower() for parts in zip(*columns, strict=True)]

    def passes(self, verdict: str, rows: Array) -> Array:
        """Which of these rows a choice in the Verdict menu lists. The queue is no list, and has none."""
        actions, found = self.actions[rows], self.findings
        if verdict in ACTIONS:
            return actions == ACTIONS.index(verdict)
        if verdict in ("decided", "undecided"):
            return (actions == UNDECIDED) == (verdict == "undecided")
        if verdict == "new":
            return self.is_new[rows]
        if verdict in ("all", "queue") or found is None:
            return np.full(len(rows), verdict == "all")
        is_suspect = found.reasons.codes[rows] > 0
        if verdict == "trusted":
            return ~is_suspect & ~np.isnan(found.quality[rows])
        return is_suspect & (actions == UNDECIDED) if verdict == "waiting" else is_suspect

    def cosines(self, rows: Array) -> Array:
        """Each sample's highest cosine to one of these rows."""
        features = self.data.features
        return (features @ unit_rows(features[rows]).astype(features.dtype).T).max(axis=1) / self._lengths

    @cached_property
    def _lengths(self) -> Array:
        return np.sqrt(np.maximum(np.einsum("ij,ij->i", self.data.features, self.data.features), 1e-24))

    def changing(self, row: int) -> dict[str, Any]:
        """What can change while a row's card is on screen: its decision and its label quality."""
        action = ACTIONS[self.actions[row]]
        label = self.classes[row] if action == "relabel" else ""
        quality = self.findings.quality[row] if self.findings else np.nan
        return {
            "decision": {"action": action, "label": label} if action else None,
            "quality": "" if np.isnan(quality) else f"{quality:.2f}",
        }

    def card(self, row: int, advice: str | None = None) -> dict[str, Any]:
        """All that a card shows of a row. ``advice`` takes the place of the cleaning's suggestion."""
        data, found = self.data, self.findings
        card: dict[str, Any] = {"id": str(data.ids[row]), "label": str(data.labels[row])}
        card["isNew"] = bool(self.is_new[row])
        card["isTest"] = data.is_test is not None and bool(data.is_test[row])
        if data.texts is not None and data.media is None:
            card["text"] = str(data.texts[row])[:300]
        if found:
            card |= {"reason": found.reasons[row], "advice": found.advice[row], "flaw": found.flaws[row]}
        card["advice"] = card.get("advice", "") if advice is None else advice
        made = meanings(card["label"], card["advice"], bool(card.get("reason")))
        card["meanings"] = {action: decision and vars(decision) for action, decision in made.items()}
        return card | self.changing(row)

    @cached_property
    def aspect(self) -> float:
        """Width over height for the tiles: the pictures' median, kept near a square."""
        some, media = self.data.ids[:: max(1, len(self.data) // 25)].tolist(), self.data.media
        thumbnails = [] if media is None else filter(None, map(media.thumbnail, some))
        sizes = [Image.open(BytesIO(thumbnail)).size for thumbnail in thumbnails]
        return float(np.clip(np.median([width / height for width, height in sizes] or [1]), 0.8, 4 / 3))

    def _whole(self, texts: Array) -> Column:
        return column(len(texts), np.arange(len(texts)), texts)
