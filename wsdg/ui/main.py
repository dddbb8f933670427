"""The frame around every page: navigation, the sidebar, the address, and errors as messages."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from wsdg.errors import WSDGError
from wsdg.ui import jobs, links, navigation, saving, state, upkeep
from wsdg.ui.job_queue import describe
from wsdg.ui.text import count, escape

_LOGO = Path(__file__).with_name("logo.svg").read_text(encoding="utf-8")
# What the theme cannot set: narrower margins, a limit on the width, and captions dark enough to project.
_STYLE = """<style>
[data-testid=stMainBlockContainer] { padding: 2rem 2.5rem 3rem; max-width: 1560px; }
[data-testid=stHeader] { background: none; pointer-events: none; }
[data-testid=stHeader] div { pointer-events: none; }
[data-testid=stHeader] button { pointer-events: auto; }
[data-testid=stCaptionContainer] { opacity: 0.78; }
</style>"""


def main() -> None:
    """Draw the page that the visitor is on."""
    st.set_page_config(page_icon=":material/filter_alt:", layout="wide", initial_sidebar_state=230)
    page = st.navigation(navigation.sections(), expanded=True)
    st.set_page_config(page_title=f"{page.title} · WSDG")
    st.logo(_LOGO)
    st.html(_STYLE)
    if "visit" not in st.session_state:
        links.open_link()
    state.visit().shown.clear()
    state.visit().is_waiting = False
    state.visit().page = page.title
    jobs.leave_page()
    upkeep.watch()
    _sidebar()
    notices = st.container()
    try:
        page.run()
    except WSDGError as error:
        show_error(error)
    except navigation.Stop:
        pass
    _finish(state.visit(), notices)


def _finish(visit: state.Visit, notices: DeltaGenerator) -> None:
    visit.moved.clear()
    if not visit.is_waiting:
        links.reject_unused()
    for notice in visit.notices:
        notices.warning(escape(notice), icon=":material/link_off:")
    if not visit.is_waiting:
        visit.notices.clear()
    links.write_address()


def show_error(error: Exception) -> bool:
    """Show a message in place of a traceback."""
    st.error(escape(describe(error)), icon=":material/error:")
    return True


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """Look after the server for as long as it runs."""
    # A progress bar's last poll arrives after the bar has gone, and Streamlit would log each one.
    logging.getLogger("streamlit.runtime.app_session").addFilter(
        lambda record: "does not exist anymore" not in record.getMessage()
    )
    # Half of Streamlit's own time limit, past which it forgets a session without freeing its uploads.
    grace = st.get_option("server.disconnectedSessionTTL") / 2
    task = asyncio.create_task(upkeep.release_abandoned(grace))
    yield
    task.cancel()


def _sidebar() -> None:
    current = state.workspace()
    data = current.dataset
    n_test = int(data.test_mask.sum())
    with st.sidebar:
        st.space("xxsmall")
        with st.container(gap=None):
            st.markdown(f"**{escape(data.name)}** " + (":gray-badge[demo]" if current.demo else ""))
            st.caption(
                f"{count(len(data.classes), 'class', 'classes')}  \n"
                f"{len(data) - n_test:,} to train on, {n_test:,} to test"
            )
        if st.session_state.get("seed") != current.seed:
            st.session_state["seed"] = current.seed
        st.number_input(
            "Random seed",
            0,
            links.MAX_SEED,
            key="seed",
            on_change=_set_seed,
            help="The same data, settings and seed give the same result.",
        )
        saving.save_and_open()


def _set_seed() -> None:
    state.workspace().seed = st.session_state["seed"]
