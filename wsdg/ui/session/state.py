"""Each visitor's own state, and what is allowed for them."""

import hashlib
import ipaddress
import secrets
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, TypeVar
from urllib.parse import urlsplit

import streamlit as st

from wsdg.data.dataset import Dataset
from wsdg.data.demo import load_demo
from wsdg.store.autosave import Summary
from wsdg.store.workspace import STARTUP, Workspace
from wsdg.support.memo import Memo
from wsdg.ui.session.cache import cache_key, datasets_in, new_cache
from wsdg.ui.session.job_queue import Job
from wsdg.ui.session.registry import REGISTRY, OpenWorkspace

T = TypeVar("T")
FIRST_DEMO = "emoji"
OPENED_MODEL = "predict.model"
COOKIE = "wsdg_browser"
SHARED = new_cache(300_000_000)
_shared_demo = cache(load_demo)


@dataclass(eq=False)
class Visit:
    """One browser tab: the workspace that it shows, and the state of its page, which is not saved.

    Attributes
    ----------
    link : dict
        The settings in the address that the visitor came by, until a control takes each over.
    shown : set of str
        The settings that the current page has read; they make up its address.
    moved : set of str
        The controls that were set from code, and not by the visitor, since a run last finished.
    notices : list of str
        What to warn the visitor of at the top of the page, once.
    messages : list of str
        What to tell them there until they change page.
    file_notes : list of str
        What to tell them of the files that were just made, in the corner, until they change page.
    page : str
        The title of the page that the visitor is on.
    is_waiting : bool
        The page shows a progress bar, and so has not yet drawn everything.
    """

    current: OpenWorkspace
    link: dict[str, list[str]] = field(default_factory=dict)
    shown: set[str] = field(default_factory=set)
    moved: set[str] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)
    file_notes: list[str] = field(default_factory=list)
    page: str = ""
    is_waiting: bool = False

    @property
    def workspace(self) -> Workspace:
        return self.current.workspace

    @property
    def jobs(self) -> dict[str, Job]:
        return self.current.jobs

    def begin_run(self, page: str) -> None:
        """Start drawing a page, and clear the messages and errors that were shown on another."""
        if self.page not in ("", page):
            self.messages.clear()
            self.file_notes.clear()
            self.workspace.notices.clear()
        self.page, self.is_waiting = page, False
        self.shown.clear()
        for name, job in list(self.jobs.items()):
            if job.explained_on not in (None, page):
                self.current.cancel_job(name)


def visit() -> Visit:
    """This visitor's state. A new visitor gets the first demo."""
    if "visit" not in st.session_state:
        use_demo(FIRST_DEMO)
    return st.session_state["visit"]


def current() -> OpenWorkspace:
    """This visitor's workspace with its jobs and its cache."""
    return visit().current


def workspace() -> Workspace:
    """This visitor's data, settings, results and decisions."""
    return visit().workspace


def dataset() -> Dataset:
    """The data that this visitor is working on, with its classes as they are now."""
    return current().cleaning.data


def switch_to(entry: OpenWorkspace) -> None:
    """Show another workspace in this tab. The previous one stays among the visitor's recent work."""
    left = current() if "visit" in st.session_state else entry
    entry.owner, st.session_state["visit"] = owner(), Visit(entry)
    if left is not entry:
        left.cancel_jobs()
        if OPENED_MODEL in left.workspace.results and not entry.workspace.results:  # it belongs to no data
            entry.workspace.results[OPENED_MODEL] = left.workspace.results[OPENED_MODEL]
        if left.workspace.review.steps:
            name = left.workspace.dataset.name
            visit().messages.append(f"Your work on {name} is under Recent work, on Data.")
    REGISTRY.put(entry, is_local=is_local())


def restore(saved: Workspace) -> None:
    """Open a workspace in this tab."""
    switch_to(OpenWorkspace(saved))


def resume(name: str) -> None:
    """Return to one of the visitor's recent workspaces."""
    switch_to(REGISTRY.open(name, owner(), is_local=is_local()))


def recent() -> list[Summary]:
    """The workspaces that this visitor can return to, the latest first."""
    return REGISTRY.recent(owner(), is_local=is_local())


def use_demo(name: str) -> None:
    """Start afresh on a bundled demo, whose results all visitors share."""
    restore(Workspace(_shared_demo(name), demo=name, settings=lasting_settings()))


def lasting_settings() -> dict[str, Any]:
    """The settings that outlast a change of data: how to load it."""
    settings = workspace().settings if "visit" in st.session_state else {}
    return {name: settings[name] for name in ("data.source", "data.encoder") if name in settings}


def cache_for(work: "partial[Any]") -> tuple[Memo[Any], tuple[str, str]]:
    """The cache and the key for a piece of work: the shared cache only if all its data is the demo's."""
    current, datasets = workspace(), datasets_in(work)
    is_demo = current.demo is not None and all(data.media is current.dataset.media for data in datasets)
    return SHARED if is_demo else visit().current.cache, cache_key(work)


def cached(work: "partial[T]") -> T:
    """Do short work in the script thread, or recall its result. Results are shared: never change one."""
    store, key = cache_for(work)
    return store.get(key, work)


def owner() -> str:
    """Who this is: a hash of the browser's secret or, where it refuses cookies, a name for this tab alone."""
    if "owner" not in st.session_state:
        secret = st.context.cookies.get(COOKIE)
        secret = secret if isinstance(secret, str) and len(secret) >= 32 else secrets.token_hex()
        st.session_state["owner"] = hashlib.sha256(secret.encode()).hexdigest()
    return st.session_state["owner"]


def timeouts() -> tuple[float, float]:
    """For how many seconds a closed tab is kept, and a workspace that is in memory only."""
    # Past its own time limit, Streamlit forgets a session without freeing its uploads.
    limit = st.get_option("server.disconnectedSessionTTL")
    return limit / 2, limit * 8


def is_local() -> bool:
    """Whether the visitor is the server's own user, who may name its paths or a cluster and has saved work.

    The operator can say so either way, with ``wsdg app --users``. Otherwise the server must listen on
    loopback and allow no other origin, and the browser must have reached it directly, by a loopback name.
    """
    if (users := STARTUP.users) != "auto":
        return users == "one"
    allowed = [*st.get_option("server.corsAllowedOrigins"), st.get_option("browser.serverAddress")]
    if not all(map(_is_loopback, [st.get_option("server.address"), *allowed])):
        return False
    headers = st.context.headers
    if not headers:  # there is no server, as in a test of a page
        return True
    if any(name.lower().startswith(("forwarded", "x-forwarded-", "x-real-ip")) for name in headers):
        return False
    # A proxy that sends none of those replaces Host by the server's address, but leaves Origin alone.
    host = headers.get("Host")
    return _is_loopback(host) and urlsplit(headers.get("Origin", "")).netloc == host


def _is_loopback(address: str | None) -> bool:
    """For a host's name or number, with or without a scheme and a port."""
    try:
        host = "::1" if address == "::1" else urlsplit(f"//{(address or '').rpartition('//')[2]}").hostname
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False
