"""What a new tab opens: the workspace that it showed before, what `wsdg app PATH` named, or a demo."""

from dataclasses import replace

import streamlit as st

from wsdg.store.request import Request
from wsdg.store.workspace import STARTUP, Workspace
from wsdg.support.errors import WSDGError
from wsdg.ui import links, navigation
from wsdg.ui.data import loading
from wsdg.ui.session import state


def open_from_address() -> None:
    """Start a visit from its address."""
    link = links.read_address()
    name, is_bare = link.pop("work", [""])[-1], not st.query_params
    if is_bare and STARTUP.start is not None and state.owner() not in STARTUP.opened_by:
        STARTUP.opened_by.add(state.owner())
        _open_startup(STARTUP.start)
        return
    # A demo's address is a link to hand out, so it leads to the visitor's decisions only as they left it.
    own = (saved for saved in state.recent() if saved.owner == state.owner())
    name = name or next((saved.id for saved in own if is_bare or saved.address == links.query(link)), "")
    if not name:
        links.open_link(link)
        return
    try:
        state.resume(name)
    except WSDGError as error:
        links.open_link(link)
        state.visit().notices.append(str(error))


def _open_startup(start: Workspace | Request) -> None:
    if isinstance(start, Workspace):
        own = {"settings": dict(start.settings), "results": dict(start.results), "notices": [*start.notices]}
        state.restore(replace(start, **own))  # type: ignore[arg-type]
    elif state.is_local():
        loading.start(start)
        navigation.switch("data")
