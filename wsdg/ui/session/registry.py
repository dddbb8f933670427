"""The workspaces that visitors can return to: in memory and, on the user's own machine, on disk."""

import logging
import time
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any

from wsdg.cleaner import Cleaning
from wsdg.cleaning.options import Options
from wsdg.store.autosave import Autosave, Summary, new_id, saved_work, summarise, sweep
from wsdg.store.workspace import Workspace
from wsdg.support.errors import DataError, WSDGError
from wsdg.support.memo import Memo
from wsdg.ui.session.cache import new_cache
from wsdg.ui.session.job_queue import QUEUE, Job, describe

LOADING = "data.loading"
# A workspace without decisions can be made again by loading its data, so only the latest few are kept.
UNDECIDED_ON_DISK, UNDECIDED_IN_MEMORY = 10, 3
# A page waits this many seconds for a new job, so that short work never shows a progress bar.
WAIT_SECONDS = 0.6
logger = logging.getLogger(__name__)


@dataclass(eq=False)
class OpenWorkspace:
    """A workspace in the server's memory, with its jobs and its cache. It outlives the tab that shows it.

    Attributes
    ----------
    owner, address : str
        The browser that has it open, and the query of that page's address.
    autosave : Autosave or None
        Its folder; None where it is kept in memory only.
    used, seen : float
        When a page last drew it (``time.time``), and when a tab last had it open (``time.monotonic``).
    save_error, next_try
        Why it is not being saved, and when saving is tried again.
    part_digests : set of str
        The digests of the smaller parts that the data was while it loaded.
    """

    workspace: Workspace
    id: str = field(default_factory=new_id)
    owner: str = ""
    address: str = ""
    jobs: dict[str, Job] = field(default_factory=dict)
    cache: Memo[Any] = field(default_factory=new_cache)
    autosave: Autosave | None = None
    used: float = field(default_factory=time.time)
    seen: float = field(default_factory=time.monotonic)
    save_error: str = ""
    next_try: float = 0.0
    part_digests: set[str] = field(default_factory=set)
    _cleaning: Cleaning | None = None

    @property
    def cleaning(self) -> Cleaning:
        """The cleaning session of the workspace's data. Its steps go into the workspace's review."""
        workspace, old = self.workspace, self._cleaning
        if old is None or old.log is not workspace or old.dataset is not workspace.dataset:
            old = self._cleaning = Cleaning(workspace.dataset, Options(), workspace)
        return old

    @property
    def is_own(self) -> bool:
        """Whether it holds the user's own data or decisions, which a link to a demo could not bring back."""
        return self.workspace.demo is None or bool(self.workspace.review.steps)

    def summary(self) -> Summary:
        return summarise(self.workspace, self.id, self.used, self.owner, self.address)

    def start_job(self, name: str, job: Job, wait: float = WAIT_SECONDS) -> None:
        """Queue a job in place of any of the same name. If it is the only one, wait a moment for its end."""
        self.cancel_job(name)
        QUEUE.submit(job)
        self.jobs[name] = job
        if not QUEUE.place(job) and sum(not other.finished.is_set() for other in [*self.jobs.values()]) == 1:
            job.finished.wait(wait)

    def cancel_job(self, name: str) -> None:
        """Stop a job and forget it, so that it starts again when a page needs it."""
        job = self.jobs.pop(name, None)
        if job is not None and not job.finished.is_set():
            QUEUE.cancel(job)

    def cancel_jobs(self, but: str = "") -> None:
        for name in self.jobs.keys() - {but}:
            self.cancel_job(name)

    def discard_result(self, name: str) -> None:
        """Drop a result and its job, so that it is computed at once, as on a first visit."""
        self.workspace.results.pop(name, None)
        self.cancel_job(name)


class Registry:
    """Every open workspace of a server. ``home`` is the folder where those of local users are saved."""

    def __init__(self) -> None:
        self.home: Path | None = None
        self._entries: dict[str, OpenWorkspace] = {}
        self._opening, self._saving = Lock(), Lock()

    def put(self, entry: OpenWorkspace, *, is_local: bool) -> None:
        """Register a workspace, and note that it is in use."""
        entry.used, entry.seen = time.time(), time.monotonic()
        if is_local and self.home and entry.autosave is None:
            entry.autosave = Autosave(self.home / entry.id)
        if self._entries.get(entry.id) is not entry:
            self._entries[entry.id] = entry
            self._prune(entry)

    def recent(self, owner: str, *, is_local: bool) -> list[Summary]:
        """A visitor's workspaces and, on their own machine, all that are saved; the latest first."""
        found = {saved.id: saved for saved in saved_work(self.home)} if is_local and self.home else {}
        for entry in self._allowed(owner, is_local):
            if entry.is_own or LOADING in entry.jobs or entry.id in found:
                found[entry.id] = entry.summary()
        return sorted(found.values(), key=lambda summary: -summary.changed)

    def open(self, name: str, owner: str, *, is_local: bool) -> OpenWorkspace:
        """Open one of the :meth:`recent` workspaces."""
        with self._opening:
            if entry := next((entry for entry in self._allowed(owner, is_local) if entry.id == name), None):
                return entry
            if not (is_local and self.home and name in {saved.id for saved in saved_work(self.home)}):
                raise DataError(
                    "This session has expired, or belongs to another browser. Load its data or its project."
                )
            autosave = Autosave(self.home / name)
            entry = self._entries[name] = OpenWorkspace(autosave.open(), name, autosave=autosave)
            return entry

    def delete(self, name: str, owner: str, *, is_local: bool) -> None:
        """Delete one of the :meth:`recent` workspaces, from disk too."""
        if name in {summary.id for summary in self.recent(owner, is_local=is_local)}:
            with self._saving:
                self._drop(name)
                if is_local and self.home:
                    Autosave(self.home / name).delete()

    def save(self, *, is_last: bool = False) -> None:
        """Write whatever has changed. A save that has just failed is put off, unless this is the last."""
        with self._saving:
            for entry in list(self._entries.values()):
                is_due = is_last or time.monotonic() >= entry.next_try
                if is_due and entry.autosave and (entry.is_own or entry.autosave.has_saved):
                    self._save(entry, entry.autosave)

    def release(self, shown: set[OpenWorkspace], timeout: float, unsaved_timeout: float) -> bool:
        """Free the workspaces that no tab has shown for ``timeout`` seconds. True if any was freed.

        One that is not on disk is kept for ``unsaved_timeout``, counted from its owner's last visit.
        """
        now, owners, released = time.monotonic(), {entry.owner for entry in shown}, False
        for entry in list(self._entries.values()):
            is_saved = entry.autosave is not None and not entry.save_error
            is_safe = LOADING not in entry.jobs and (is_saved or not entry.is_own)
            if entry in shown or (entry.owner in owners and not is_safe):
                entry.seen = now
            elif now - entry.seen > (timeout if is_safe else unsaved_timeout) and not self._saving.locked():
                self._drop(entry.id)
                released = True
            elif now - entry.seen > timeout:
                entry.cancel_jobs(but=LOADING)
        return released

    def _allowed(self, owner: str, is_local: bool) -> list[OpenWorkspace]:
        entries = list(self._entries.values())
        return [entry for entry in entries if entry.owner == owner or (is_local and entry.autosave)]

    def _drop(self, name: str) -> None:
        if (entry := self._entries.pop(name, None)) is not None:
            entry.cancel_jobs()

    def _save(self, entry: OpenWorkspace, autosave: Autosave) -> None:
        try:
            autosave.save(entry.workspace, entry.owner, entry.address)
            entry.save_error = ""
        except Exception as error:  # the sidebar says so, and a later round tries again
            if not entry.save_error and not isinstance(error, WSDGError):
                logger.exception("Saving failed")
            entry.save_error, entry.next_try = describe(error), time.monotonic() + 10
        if autosave.folder.name != entry.id:
            self._entries.pop(entry.id, None)
            entry.id = autosave.folder.name
            self._entries[entry.id] = entry

    def _prune(self, newest: OpenWorkspace) -> None:
        """Drop the oldest workspaces that hold no decisions."""
        if newest.autosave is None:
            own = [entry for entry in self._allowed(newest.owner, False) if not entry.workspace.review.steps]
            for entry in sorted(own, key=lambda entry: (not entry.is_own, -entry.used))[UNDECIDED_IN_MEMORY:]:
                if entry.is_own and LOADING not in entry.jobs:
                    self._drop(entry.id)
        elif newest.is_own and self.home:
            sweep(self.home)
            saved = [summary for summary in saved_work(self.home) if not summary.n_decisions]
            for summary in saved[UNDECIDED_ON_DISK:]:
                if summary.id not in self._entries:
                    Autosave(self.home / summary.id).delete()


REGISTRY = Registry()
