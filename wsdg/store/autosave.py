"""Work on the user's own machine, saved as it happens: a folder of files for each workspace.

README.md in this folder lists the files.
"""

import hashlib
import json
import re
import secrets
import shutil
import time
from collections import ChainMap
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from wsdg.cleaning.review.decisions import Review
from wsdg.data.bags import with_bags
from wsdg.data.dataset import Dataset
from wsdg.readers.assembly import assemble
from wsdg.readers.columns import ColumnChoice
from wsdg.readers.media import SourceMedia
from wsdg.store.journal import read_journal, write_journal
from wsdg.store.migrations import move_random_check
from wsdg.store.project_file import is_stored, load_project, read_result, write_project, write_result
from wsdg.store.request import Request, RequestedFiles
from wsdg.store.saved_media import SavedMedia
from wsdg.store.workspace import Result, Workspace
from wsdg.support.errors import DataError
from wsdg.support.output import atomic_file, write_text
from wsdg.support.progress import monitor
from wsdg.support.wording import count

FORMAT, VERSION = "wsdg-work", 2
_STATE, _DATA, _JOURNAL = "work.json", "data.wsdgproj", "decisions.jsonl"
_MARKS, _MARK_LENGTH = 100, 12
_LOSSES = {
    "summary": "The number of your decisions could not be checked.",
    "seed": "The random seed is back at 0.",
    "settings": "The settings are back at their defaults.",
    "request": "If the data came from a path, load that again to get the original files back.",
}


@dataclass(frozen=True)
class Summary:
    """What a list of recent work shows, and what finds a workspace again.

    Attributes
    ----------
    changed : float
        When it was last used, in seconds since 1970.
    owner, address : str
        The browser that had it open, and the query of that page's address.
    digest : str
        The data set's.
    marks : list of str
        How the digests of some decided files begin, by which a crawl is recognised after it has grown.
    n_pending : int
        How many more files its load had yet to encode.
    """

    id: str
    name: str
    n_samples: int
    n_decisions: int
    changed: float
    owner: str = ""
    address: str = ""
    digest: str = ""
    marks: list[str] = field(default_factory=list)
    n_pending: int = 0

    def shares_files_with(self, dataset: Dataset) -> bool:
        """Whether the data set has a file that this work has decided on."""
        digests = [] if dataset.digests is None or not self.marks else dataset.digests.tolist()
        return not set(self.marks).isdisjoint(digest[:_MARK_LENGTH] for digest in digests)


def new_id() -> str:
    """A name for a workspace and its folder."""
    return secrets.token_hex(6)


def summarise(workspace: Workspace, work: str, changed: float, owner: str = "", address: str = "") -> Summary:
    """The summary of a workspace."""
    data, decisions = workspace.dataset, workspace.review.decisions
    marks = []
    if data.digests is not None and decisions:
        rows = map(data.positions.get, islice(decisions, 0, None, 1 + len(decisions) // _MARKS))
        marks = [str(data.digests[row])[:_MARK_LENGTH] for row in rows if row is not None]
    sizes = len(data), len(decisions)
    return Summary(work, data.name, *sizes, changed, owner, address, data.digest, marks, data.n_pending)


def saved_work(home: Path) -> list[Summary]:
    """The saved workspaces below a folder, the latest first. Damaged ones are listed, and newer ones not."""
    found = []
    for folder in home.glob("*/"):
        with suppress(OSError, DataError):
            summary = _read_state(folder).summary
            if summary.n_decisions or (folder / _DATA).exists():
                found.append(summary)
    return sorted(found, key=lambda summary: -summary.changed)


def sweep(home: Path) -> None:
    """Remove the folders whose first saving was cut off a day ago or more, and that hold no decisions."""
    for path in home.glob(f"*/{_STATE}"):
        with suppress(OSError, DataError):
            is_old = not path.with_name(_DATA).exists() and time.time() - path.stat().st_mtime > 86_400
            if is_old and not _read_state(path.parent).summary.n_decisions:
                shutil.rmtree(path.parent)


class Autosave:
    """One workspace's folder. It remembers what it has written, and writes only what has changed since."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._forget()

    @property
    def has_saved(self) -> bool:
        """Whether the folder holds the work, in its present state or an earlier one."""
        return self._dataset is not None

    def _forget(self) -> None:
        self._dataset: Dataset | None = None
        self._review: Review | None = None
        self._results: dict[str, Result] = {}
        self._state: dict[str, Any] = {}
        self._text = ""

    def save(self, workspace: Workspace, owner: str = "", address: str = "") -> None:
        """Bring the folder up to date, decisions first. With nothing new, this touches no file."""
        # The app changes the workspace meanwhile, and each part is written as it is at this moment.
        now = replace(workspace, settings=dict(workspace.settings), results=dict(workspace.results))
        request = now.request if now.request is not None and now.request.is_on_disk else None
        state = {"seed": now.seed, "settings": now.settings, "request": request, "tab": (owner, address)}
        results = {name: result for name, result in now.results.items() if is_stored(result.value)}
        names = results.keys() | self._results.keys()
        is_new = now.review is not self._review or now.dataset is not self._dataset or state != self._state
        if not is_new and all(results.get(name) is self._results.get(name) for name in names):
            return

        def save_new_decisions(_: object) -> None:
            if (review := workspace.review) is not self._review:
                self._write_state(replace(now, review=review), state)

        try:
            self._claim()
            self._write_state(now, state)
            if now.dataset is not self._dataset:
                # Large data takes minutes, and the review goes on meanwhile.
                with monitor(save_new_decisions), atomic_file(self.folder / _DATA) as file:
                    write_project(Workspace(now.dataset, now.demo), file, originals=request is None)
                self._dataset = now.dataset
            self._write_results(results, now.dataset)
        except OSError as error:
            raise DataError(f"Cannot write {self.folder}: {error.strerror or error}.") from error

    def open(self) -> Workspace:
        """The workspace as it was last saved.

        Of a damaged one, it recovers what it can and puts what is lost in ``notices``. The damaged
        folder is then never written to: saving goes on in a new one.
        """
        try:
            state, (review, n_unread) = _read_state(self.folder), read_journal(self.folder / _JOURNAL)
        except OSError as error:
            raise DataError(f"The work in {self.folder} cannot be opened: {error.strerror}.") from error
        damage = [*state.damage, *_journal_damage(review, n_unread, state.summary.n_decisions)]
        try:
            workspace = load_project(self.folder / _DATA)
        except DataError as error:
            workspace = Workspace(self._load_again(state, error))
            damage.append(f"{_DATA} could not be read, so the data was loaded again from its files.")
        workspace.seed, workspace.settings, workspace.review = state.seed, state.settings, review
        move_random_check(workspace)
        if request := state.request:
            workspace.request, workspace.choice = request, state.choice
            if isinstance(media := workspace.dataset.media, SavedMedia):
                # The saved originals are those of added pictures, which the request does not name.
                files: Any = media.originals, RequestedFiles(request)
                linked = SourceMedia(ChainMap(*files), media.thumbnails, request.folders())
                workspace.dataset = replace(workspace.dataset, media=linked)
        for path in sorted(self.folder.glob("*.result")):
            if not read_result(path, workspace):
                path.replace(path.with_suffix(f".{new_id()}.damaged"))
        if damage:
            workspace.notices.append(
                f"This saved work was damaged. {' '.join(damage)} The damaged files are left as they are "
                f"in {self.folder}, and your work is now saved in a new folder."
            )
            self._move_to_new_folder()
        else:
            self._dataset, self._review = workspace.dataset, review
            self._results, self._text = dict(workspace.results), state.text
        return workspace

    def _load_again(self, state: "_State", error: DataError) -> Dataset:
        """The data from the paths that it was loaded from, if it is still the same."""
        if (request := state.request) and request.exists():
            dataset = with_bags(assemble(request.read(), request.encoder), None)
            if dataset.digest == state.summary.digest:
                return dataset
        raise DataError(
            "The data of this saved work is damaged or missing, and its files are gone or changed. Restore "
            f"{self.folder / _DATA} from a backup. Your decisions are kept beside it, in {_JOURNAL}."
        ) from error

    def delete(self) -> None:
        """Remove the folder."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self._forget()

    def _move_to_new_folder(self) -> None:
        self.folder = self.folder.with_name(new_id())
        self._forget()

    def _claim(self) -> None:
        """Go on in a new folder if another server has written to this one, or if it has been damaged."""
        if not (self.folder / _STATE).exists():
            self._forget()
        elif _state_text(self.folder) != self._text:
            self._move_to_new_folder()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def _write_state(self, workspace: Workspace, state: dict[str, Any]) -> None:
        if workspace.review is not self._review:
            write_journal(self.folder / _JOURNAL, workspace.review, self._review)
            self._review = workspace.review
        summary = asdict(summarise(workspace, "", time.time(), *state["tab"]))
        del summary["id"]
        content = {
            "format": FORMAT,
            "version": VERSION,
            "summary": summary,
            "seed": state["seed"],
            "settings": state["settings"],
            "choice": state["request"] and workspace.choice and asdict(workspace.choice),
            "request": state["request"] and asdict(replace(state["request"], cluster=None)),
        }
        text = json.dumps(content, default=lambda number: number.item())
        write_text(text, self.folder / _STATE)
        self._state, self._text = state, text

    def _write_results(self, results: dict[str, Result], dataset: Dataset) -> None:
        for name in results.keys() | self._results.keys():
            path = self.folder / f"{hashlib.sha256(ascii(name).encode()).hexdigest()[:16]}.result"
            if name not in results:
                path.unlink(missing_ok=True)
            elif results[name] is not self._results.get(name):
                with atomic_file(path) as file:
                    write_result(name, results[name], dataset, file)
        self._results = results


@dataclass
class _State:
    """The content of ``work.json``, and what to tell the user if it is damaged."""

    text: str
    summary: Summary
    seed: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    request: Request | None = None
    choice: ColumnChoice | None = None
    damage: list[str] = field(default_factory=list)


def _state_text(folder: Path) -> str:
    path = folder / _STATE
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""


def _read_state(folder: Path) -> _State:
    """Read each entry by itself, so that damage to one loses no other."""
    text = _state_text(folder)
    parsers: dict[str, Callable[[Any], Any]] = {
        "version": int,
        "summary": lambda given: Summary(**given, id=folder.name),
        "seed": int,
        "settings": dict,
        "request": lambda given: Request(**given) if given else None,
        "choice": lambda given: ColumnChoice(**given) if given else None,
    }
    found = {}
    for key, parse in parsers.items():
        if start := re.search(rf'"{key}":\s*', text):
            with suppress(ValueError, TypeError):
                found[key] = parse(json.JSONDecoder().raw_decode(text, start.end())[0])
    if found.pop("version", VERSION) > VERSION:
        raise DataError(f"The work in {folder} was saved by a newer wsdg. Upgrade wsdg to open it.")
    damage = [loss for key, loss in _LOSSES.items() if key not in found]
    if "summary" not in found:
        n_decisions = len(read_journal(folder / _JOURNAL)[0].decisions)
        found["summary"] = Summary(folder.name, "Damaged work", 0, n_decisions, folder.stat().st_mtime)
    try:
        json.loads(text)
    except ValueError:
        damage.insert(0, f"{_STATE} could not be read in full.")
    return _State(text, **found, damage=damage)


def _journal_damage(review: Review, n_unread: int, n_expected: int) -> list[str]:
    n_found = len(review.decisions)
    if n_found < n_expected:
        return [
            f"{_JOURNAL} has only {n_found:,} of your {count(n_expected, 'decision')}; the rest are lost."
        ]
    if n_unread:
        return [f"{count(n_unread, 'step')} of your review in {_JOURNAL} could not be read."]
    return []
