"""What the server spends on a key, a filter or a search in the picture grid, by the size of the data.

The data and the checks' results are synthetic; the session, the learner and the grid are the app's own. The
browser gets one page of cards at any size, so its part is left out. Times are processor time.
"""

import argparse
import logging
import time
from collections import defaultdict
from itertools import count
from statistics import median
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from benchmarks.common import print_table
from wsdg import Dataset
from wsdg.cleaning.checks.flaws import Flaws
from wsdg.cleaning.checks.groups import Group
from wsdg.cleaning.evidence import Evidence
from wsdg.store.workspace import Result, Workspace
from wsdg.support.arrays import groups
from wsdg.ui.grid import channel
from wsdg.ui.grid.handlers import Grids
from wsdg.ui.grid.listing import Listing
from wsdg.ui.session import cleaning, state
from wsdg.ui.session.registry import OpenWorkspace
from wsdg.views.cleaning_sentences import suspects_sentence

CLASSES, WIDTH, SCREENS = 100, 384, 3


def checked_workspace(size: int) -> Workspace:
    """A tenth of the labels are suspects, one sample in 200 is a copy, and a class has 12 groups."""
    rng, codes = np.random.default_rng(0), np.arange(size) % CLASSES
    labels = np.array([f"class {code}" for code in range(CLASSES)])[codes]
    ids = np.array([f"{label}/{row}.jpg" for row, label in enumerate(labels.tolist())])
    data = Dataset(ids, rng.random((size, WIDTH), dtype=np.float32), labels)
    quality, empty = rng.random(size) ** 0.3, np.full(size, "", dtype=object)
    verdicts: Any = SimpleNamespace(samples=data, quality=quality, suggested_labels=labels, names=False)
    verdicts.lacks_names = False
    verdicts.reasons, verdicts.signals = np.where(quality < 0.5, "off-topic", ""), rng.random((size, 4))
    same = [np.array([row, row + CLASSES]) for row in range(size // 100) if row // CLASSES % 2 == 0]
    alike = [Group(str(labels[rows[0]]), rows) for rows in groups(np.arange(size) % (12 * CLASSES))]
    evidence = Evidence(data, verdicts, Flaws(data, same, empty, empty, {}, []), alike, pd.DataFrame())
    return Workspace(data, results={cleaning.JOB: Result(evidence)})


class Browser:
    """Sends the grid's messages, and notes the processor time of each answer under a name."""

    def __init__(self, size: int) -> None:
        st.session_state["visit"] = state.Visit(OpenWorkspace(checked_workspace(size)))
        self.grids, self.turns = Grids(state.dataset()), count()
        self.grids.listings.put("review", Listing(self.grids.table))
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.watched: dict[str, Any] = {}
        self.background = time.process_time() - time.thread_time()

    def send(self, name: str, action: dict[str, Any] | None = None, question: Any = None) -> Any:
        digest, start = state.dataset().digest, time.thread_time()
        if action:
            channel.apply(self.grids, {"key": str(next(self.turns)), "data": digest, **action})
        self.grids.table.follow_review(state.workspace().review)
        reply = channel.updates(
            self.grids, {"questions": [question] if question else [], "watched": self.watched}
        )
        self.seconds[name].append(time.thread_time() - start)
        return reply["answers"][0][1] if question else None

    def show(self, name: str, size: int = 56, **query: Any) -> list[str]:
        scope = {"name": "review", "strip": None, "query": query, "turn": next(self.turns)}
        ids = [card["id"] for card in self.send(name, question=["page", scope, 0, size])["cards"]]
        self.watched = {"ids": ids, "scopes": [scope]}
        return ids

    def decide(self, name: str, ids: list[str], action: str) -> None:
        changes = [[sample, {"action": action, "label": ""}] for sample in ids]
        self.send(name, {"kind": "decide", "changes": changes, "copies": [], "overwrites": True})

    def pause(self) -> None:
        """Wait for the learner, and then ask for the figures that the page shows around the grid."""
        while self.grids.table.is_learning:
            time.sleep(0.3)
            self.send("a poll while the learner works")
        before, self.background = self.background, time.process_time() - time.thread_time()
        self.seconds["learning, in the background"].append(self.background - before)
        start, session = time.thread_time(), cleaning.current()
        _ = session.class_sizes, suspects_sentence(session.state)
        self.seconds["the page's counts, after a pause"].append(time.thread_time() - start)


def measure(size: int) -> dict[str, list[float]]:
    browser = Browser(size)
    ids = browser.show("the first screen, once", 12, verdict="queue")
    for _ in range(SCREENS):
        browser.decide("a key", ids[:1], "drop")
        browser.pause()
        browser.decide("a key", ids[1:], "keep")
        ids = browser.show("the next screen", 12, verdict="queue")
        browser.pause()
    for number in range(SCREENS):
        browser.show("all, most doubtful first")
        browser.send("the next page", question=["page", browser.watched["scopes"][0], 56, 56])
        browser.show("one class", facets={"Class": f"class {number}"})
        browser.show("the suspects", verdict="suspect")
        browser.show("a search by name", text=f"12{number}")
        browser.show("more like this", like=[ids[number]])
    return browser.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[20_000, 500_000])
    sizes = parser.parse_args().sizes
    logging.disable(logging.WARNING)  # Streamlit warns of every call that is made without a server
    columns = [measure(size) for size in sizes]

    def cell(seconds: list[float]) -> str:
        return f"{1000 * median(seconds):,.0f} ({1000 * max(seconds):,.0f})" if seconds else ""

    header = ("milliseconds: median (worst)", *(f"{size:,} samples" for size in sizes))
    print_table(header, ([name, *(cell(column[name]) for column in columns)] for name in list(columns[-1])))


if __name__ == "__main__":
    main()
