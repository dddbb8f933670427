"""A review as a file that grows by a line at each step, so that saving one costs the same after thousands.

A line is ``[n, step]``: keep the first ``n`` steps, then add ``step``, which is null for an undo. A step
is a list of its decisions, source, author, renames, drawn ids and key; in version 1, its decisions alone.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from wsdg.cleaning.review.decisions import Decision, Review, Step
from wsdg.store.migrations import source_of
from wsdg.support.output import write_text


def write_journal(path: Path, review: Review, saved: Review | None) -> None:
    """Add what has changed since the ``saved`` review; without one, write the whole."""
    old, new = () if saved is None else saved.steps, review.steps
    kept = next(
        (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a is not b), min(len(old), len(new))
    )
    entries = [[at, _entry(step)] for at, step in enumerate(new[kept:], kept)]
    # The break comes first, so that a line that a crash cut short spoils no later one.
    text = "".join(f"\n{json.dumps(entry)}" for entry in entries or [[kept, None]])
    if saved is None:
        write_text(text, path)
        return
    with path.open("a", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())


def read_journal(path: Path) -> tuple[Review, int]:
    """The review, and how many lines could not be read."""
    steps: list[Step] = []
    lines = list(filter(None, path.read_bytes().split(b"\n"))) if path.exists() else []
    unread = len(lines) or 1  # every journal is written with a line
    for line in lines:
        with suppress(ValueError, TypeError, AttributeError):
            kept, step = json.loads(line)
            steps[kept:] = [_step(step)] if step else []
            unread -= 1
    return Review(tuple(steps)), unread


def _entry(step: Step) -> list[Any]:
    decisions = {sample: [made.action, made.label] for sample, made in step.decisions.items()}
    return [decisions, step.source, step.author, step.renames, step.drawn, step.key]


def _step(entry: Any) -> Step:
    if isinstance(entry, dict):
        return _step([entry, source_of(len(entry))])
    decisions, *rest = entry
    return Step({sample: Decision(*made) for sample, made in decisions.items()}, *rest)
