"""Loading a visitor's data in the background, which every page follows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from wsdg.data.bags import with_bags
from wsdg.data.dataset import Dataset
from wsdg.readers.assembly import assemble
from wsdg.readers.columns import ColumnChoice, ColumnError
from wsdg.store.request import Request
from wsdg.store.workspace import Workspace
from wsdg.support.errors import SettingsError, WSDGError
from wsdg.ui import navigation
from wsdg.ui.data import earlier_work
from wsdg.ui.session import jobs, state
from wsdg.ui.session.job_queue import Job
from wsdg.ui.session.registry import LOADING
from wsdg.ui.text import escape


class Load(Job):
    """A job whose value is a data set, from a ``request`` or else from ``make``.

    Attributes
    ----------
    part : Dataset or None
        The pictures of a large crawl that are encoded so far.
    choice : ColumnChoice or None
        How a table's columns were, or could be, read.
    failure : WSDGError or None
        Why there is no data.
    review : Review
        The decisions on the old data when the load began.
    offered : Dataset or None
        The data that waits for the visitor to ask for it.
    """

    def __init__(self, request: Request | None, make: Callable[[], Dataset] | None = None) -> None:
        super().__init__("Loading", make or self._load)
        self.request, self.review = request, state.workspace().review
        self.part: Dataset | None = None
        self.offered: Dataset | None = None
        self.choice: ColumnChoice | None = None
        self.failure: WSDGError | None = None

    @property
    def data(self) -> Dataset | None:
        """The whole data, or else its latest part."""
        return self.value if self.is_ready else self.part

    @property
    def must_ask(self) -> bool:
        """Whether the visitor has gone on reviewing the old data, and so is asked before it is replaced."""
        return self.review is not state.workspace().review

    def completes(self, workspace: Workspace) -> bool:
        """Whether it brings the rest of the workspace's data. Not if files of that have changed since."""
        if not workspace.dataset.n_pending or self.request is None or self.request != workspace.request:
            return False
        return not self.is_ready or workspace.dataset.is_part_of(self.value)

    def _offer(self, part: Dataset) -> None:
        self.part = with_bags(part, None)

    def _load(self) -> Dataset:
        assert self.request is not None
        try:
            samples = self.request.read()
            self.title, self.choice = f"Loading {samples.name}", samples.choice
            whole = assemble(samples, self.request.encoder, cluster=self.request.cluster, on_part=self._offer)
            return with_bags(whole, None)
        except WSDGError as error:
            self.choice = error.choice if isinstance(error, ColumnError) else self.choice
            self.failure = error.with_traceback(None)
            raise


def start(request: Request) -> None:
    """Begin loading. The present data stays in use until the new data is there."""
    names_server = isinstance(request.data, str) or isinstance(request.test, str) or request.cluster
    if names_server and not state.is_local():
        raise SettingsError(
            "This server is shared, so its paths and clusters cannot be named. Upload the data."
        )
    state.current().start_job(LOADING, Load(request))


def start_again(**reading: object) -> None:
    """Load the present data again, reading it another way if that is given."""
    if (request := state.workspace().request) is not None:
        start(replace(request, reading=request.reading | reading))


def current() -> Load | None:
    """The load that is under way, has failed, or waits to be taken."""
    job = state.visit().jobs.get(LOADING)
    return job if isinstance(job, Load) else None


def take(*, asked: bool = False) -> None:
    """Switch to the data that has arrived, unless the visitor must be asked first."""
    load = current()
    if load is None or load.stopped or load.completes(state.workspace()) or (data := load.data) is None:
        return
    may_turn = asked or not load.must_ask
    if not may_turn and load.offered is data:
        return  # looking for earlier work reads every sample, which is too slow for each run of a page
    load.offered = data
    if load.request and (entry := earlier_work.entry_for_part(data, load.request, load.choice)):
        if may_turn:
            del state.visit().jobs[LOADING]  # it goes on, as a job of the other workspace
            entry.cancel_job(LOADING)
            entry.jobs[LOADING] = load
            entry.workspace.request, entry.workspace.choice = load.request, load.choice
            state.switch_to(entry)
    elif not load.is_ready:
        load.part = load.offered = None
    elif may_turn and jobs.collect(LOADING):
        earlier_work.begin(data, load.request, load.choice)


def follow(note: str = "") -> None:
    """Show the load's progress or failure. The page runs again when a first part has arrived."""
    if (load := current()) is None:
        return
    is_offered = load.part is not None and load.must_ask

    def live(_: Job) -> None:
        if load.part is not None and not is_offered and not load.stopped:
            st.rerun()
        if note:
            st.caption(note)

    jobs.follow(LOADING, live=live, take=False)


def banner() -> None:
    """At the top of each page: how the load is doing. The Data page shows its progress and failure itself."""
    load, old = current(), escape(state.dataset().name)
    if load is None:
        return
    if (data := load.data) is not None and not load.stopped and load.must_ask:
        how_far = "can be reviewed while the rest loads" if data.n_pending else "has loaded"
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{escape(data.name)}** {how_far}. Your work on **{old}** stays under Recent work.")
            st.button("Use the new data", type="primary", on_click=partial(take, asked=True))
    elif state.visit().page != "Data":
        follow(f"Until it has loaded, this page shows **{old}**.")
        if load.error:
            load.explained_on = None  # it stays until it has been seen beside its remedies
            navigation.link("data", "Go to Data")
