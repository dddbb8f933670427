"""The frame around every page: navigation, the sidebar, the address, and errors as messages."""

from pathlib import Path
from typing import Any

import streamlit as st

from wsdg.support.errors import WSDGError
from wsdg.support.wording import count
from wsdg.ui import charts, downloads, glossary, links, navigation, streamlit_internals
from wsdg.ui.data import loading, partial_data, recent
from wsdg.ui.grid import channel
from wsdg.ui.session import cleaning, open_session, saving, state
from wsdg.ui.session.job_queue import describe
from wsdg.ui.session.registry import REGISTRY
from wsdg.ui.text import escape

_LOGO = Path(__file__).with_name("logo.svg").read_text(encoding="utf-8")


def main() -> None:
    """Draw the page that the visitor is on."""
    st.set_page_config(page_icon=_LOGO, layout="wide", initial_sidebar_state=230)
    page = st.navigation(navigation.sections(), expanded=True)
    st.set_page_config(page_title=f"{page.title} · WSDG")
    st.logo(_LOGO)
    st.html(f"<style>{streamlit_internals.STYLE}{downloads.STYLE}{glossary.STYLE}</style>")
    if "visit" not in st.session_state:
        open_session.open_from_address()
    loading.take()
    partial_data.take_more()
    saving.switch_when_opened()
    links.follow_history(page.title)
    state.visit().begin_run(page.title)
    REGISTRY.put(state.current(), is_local=state.is_local())
    streamlit_internals.watch(state.current())
    channel.draw()
    counts = _sidebar()
    messages, tray = st.container(), st.container(key="tray")
    try:
        with messages:
            partial_data.banner()
        page.run()
        navigation.next_button(page.url_path)
    except WSDGError as error:
        show_error(error)
    except navigation.Stop:
        pass
    counts.caption(_what_is_left())  # after the page, which may have added a step
    with tray:
        saving.progress()
        downloads.tray()
    charts.support_touch()
    with messages:
        _finish(state.visit())


def _finish(visit: state.Visit) -> None:
    visit.moved.clear()
    if not visit.is_waiting:
        links.reject_unused()
    for notice in (*visit.notices, *visit.workspace.notices):
        st.warning(escape(notice), icon=":material/warning:")
    for message in visit.messages:
        st.info(escape(message), icon=":material/history:")
    if not visit.is_waiting:
        visit.notices.clear()
    links.write_address()


def show_error(error: Exception) -> bool:
    """Show a message in place of a traceback."""
    st.error(escape(describe(error)), icon=":material/error:")
    return True


def _what_is_left() -> str:
    """The classes and samples after a person's decisions, which is what Train uses."""
    session = cleaning.current()
    sizes, loaded = session.class_sizes, int((~session.data.test_mask).sum())
    if n_pending := session.dataset.n_pending:
        return f"{count(len(sizes), 'class')}  \n{loaded:,} of {loaded + n_pending:,} loaded so far"
    of_all = "" if sizes.total() == loaded else f" of {loaded:,}"
    n_test = session.data.test_mask.sum()
    test = f"{n_test:,} to test" if n_test else "no test set"
    return f"{count(len(sizes), 'class')}, {test}  \n{sizes.total():,}{of_all} to train on"


def _sidebar() -> Any:
    """Draw it, and return the place of the counts."""
    current = state.workspace()
    data = current.dataset
    with st.sidebar:
        st.space("xxsmall")
        with st.container(gap=None):
            st.markdown(f"**{escape(data.name)}** " + (":gray-badge[demo]" if current.demo else ""))
            counts = st.container()
        recent.offer_latest()
        if st.session_state.get(_seed_key()) != current.seed:
            st.session_state[_seed_key()] = current.seed
        st.number_input(
            "Random seed",
            0,
            links.MAX_SEED,
            key=_seed_key(),
            on_change=_set_seed,
            help="The same data, settings and seed give the same result.",
        )
        saving.save_and_open()
    return counts


def _seed_key() -> str:
    """Each workspace has its own field, as the browser may still send the value of the one before."""
    return f"seed {state.current().id}"


def _set_seed() -> None:
    state.workspace().seed = st.session_state.get(_seed_key(), state.workspace().seed)
