"""Everything that one user has chosen and computed, and what `wsdg app` hands to the app."""

import os
from dataclasses import dataclass, field
from typing import Any

from wsdg.cleaning.review.decisions import Review
from wsdg.data.dataset import Dataset
from wsdg.readers.columns import ColumnChoice
from wsdg.store.request import Request


@dataclass(frozen=True)
class Result:
    """A computed ``value``, and a fingerprint of its inputs by which it is known to be current or stale."""

    value: Any
    inputs: str = ""


@dataclass(eq=False)
class Workspace:
    """One user's work on one data set.

    Attributes
    ----------
    demo : str or None
        The name of the bundled demo that ``dataset`` is, or None for the user's own data.
    settings : dict
        The controls that are not at their default, by "page.name": numbers, strings and lists of them.
    results : dict of str to Result
        The latest result of each piece of work: domains, runs, sweeps, comparisons.
    review : Review
        The user's decisions about suspect samples.
    request : Request or None
        How the data was loaded. Only an autosave holds it, as a project names no path of this machine.
    choice : ColumnChoice or None
        How a table's columns were read. Only an autosave holds it.
    notices : list of str
        What opening the file could not bring back. Not saved.
    """

    dataset: Dataset
    demo: str | None = None
    seed: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    results: dict[str, Result] = field(default_factory=dict)
    review: Review = field(default_factory=Review)
    request: Request | None = None
    choice: ColumnChoice | None = None
    notices: list[str] = field(default_factory=list)


@dataclass
class Startup:
    """The work or the data that `wsdg app PATH` named, if any, and the browsers that have opened it.

    ``users`` is who reaches the server, as the operator says: "one" or "many"; else "auto".
    """

    start: Workspace | Request | None = None
    opened_by: set[str] = field(default_factory=set)
    users: str = field(default_factory=lambda: os.environ.get("WSDG_USERS") or "auto")


STARTUP = Startup()
