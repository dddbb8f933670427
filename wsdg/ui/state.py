"""Each visitor's own state, and what is allowed for them."""

import ipaddress
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, TypeVar
from urllib.parse import urlsplit

import streamlit as st

from wsdg.data.dataset import Dataset
from wsdg.data.demo import load_demo
from wsdg.memo import Memo
from wsdg.store.workspace import Workspace
from wsdg.ui.cache import cache_key, datasets_in, new_cache
from wsdg.ui.job_queue import QUEUE, Job

T = TypeVar("T")
FIRST_DEMO = "emoji"
SHARED = new_cache(300_000_000)
_shared_demo = cache(load_demo)


@dataclass(eq=False)
class Visit:
    """One browser tab: its workspace, and what is not worth saving with it.

    Attributes
    ----------
    link : dict
        The settings in the address that the visitor came by, until a control takes each over.
    shown : set of str
        The settings that the current page has read; they make up its address.
    moved : set of str
        The controls that were set from code, and not by the visitor, since a run last finished.
    notices : list of str
        What to tell the visitor at the top of the page, once.
    page : str
        The title of the page that the visitor is on.
    is_waiting : bool
        The page shows a progress bar, and so has not yet drawn everything.
    """

    workspace: Workspace
    jobs: dict[str, Job] = field(default_factory=dict)
    cache: Memo[Any] = field(default_factory=partial(new_cache, 200_000_000))
    link: dict[str, list[str]] = field(default_factory=dict)
    shown: set[str] = field(default_factory=set)
    moved: set[str] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)
    page: str = ""
    is_waiting: bool = False

    def cancel_jobs(self) -> None:
        """Stop all of this visitor's work."""
        for job in list(self.jobs.values()):
            QUEUE.cancel(job)


def visit() -> Visit:
    """This visitor's state. A new visitor gets the first demo."""
    if "visit" not in st.session_state:
        use_demo(FIRST_DEMO)
    return st.session_state["visit"]


def workspace() -> Workspace:
    """This visitor's data, settings, results and decisions."""
    return visit().workspace


def dataset() -> Dataset:
    """The data that this visitor is working on."""
    return workspace().dataset


def restore(saved: Workspace) -> None:
    """Replace all of this visitor's work, and cancel what they have running."""
    if "visit" in st.session_state:
        visit().cancel_jobs()
    st.session_state["visit"] = Visit(saved, notices=saved.notices)


def use_data(data: Dataset) -> None:
    """Start afresh on the visitor's own data, which nobody else will see."""
    restore(Workspace(data, settings=_data_page_settings()))


def use_demo(name: str) -> None:
    """Start afresh on a bundled demo, whose results all visitors share."""
    restore(Workspace(_shared_demo(name), demo=name, settings=_data_page_settings()))


def _data_page_settings() -> dict[str, Any]:
    """Only the Data page's own controls outlast a change of data."""
    settings = workspace().settings if "visit" in st.session_state else {}
    return {name: value for name, value in settings.items() if name.startswith("data.")}


def cache_for(work: "partial[Any]") -> tuple[Memo[Any], tuple[str, str]]:
    """The cache and the key for a piece of work: the shared cache only if all its data is the demo's."""
    current, datasets = workspace(), datasets_in(work)
    is_demo = current.demo is not None and all(data.media is current.dataset.media for data in datasets)
    return SHARED if is_demo else visit().cache, cache_key(work)


def cached(work: "partial[T]") -> T:
    """Do short work in the script thread, or recall its result. Results are shared: never change one."""
    store, key = cache_for(work)
    return store.get(key, work)


def is_local() -> bool:
    """Whether the visitor is at the server's own machine, and so may name its paths or a cluster.

    False when the server listens beyond loopback, or when the request came through a proxy.
    """
    headers = st.context.headers
    if any(name in headers for name in ("Forwarded", "X-Forwarded-For", "X-Real-Ip")):
        return False
    host = urlsplit(f"//{headers.get('Host', 'localhost')}").hostname
    return _is_loopback(st.get_option("server.address")) and _is_loopback(host)


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False
