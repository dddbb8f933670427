"""All that the app takes from Streamlit beyond its documented interface.

pyproject.toml allows only the versions that this file has been tested with.
"""

import logging
import time
from dataclasses import dataclass, field, replace

from streamlit import net_util
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import RerunData, ScriptRunContext, ScriptRunner, get_script_run_ctx

from wsdg.ui.session.registry import OpenWorkspace

# What the theme cannot set: narrower margins, a limit on the width, and captions dark enough to project.
STYLE = """
[data-testid=stMainBlockContainer] { padding: 2rem 2.5rem 3rem; max-width: 1560px; }
[data-testid=stHeader] { background: none; pointer-events: none; }
[data-testid=stHeader] div { pointer-events: none; }
[data-testid=stHeader] button { pointer-events: auto; }
[data-testid=stCaptionContainer] { opacity: 0.78; }
[data-testid=stLayoutWrapper]:has(> .st-key-grid-frame) { display: none; }
[class*=st-key-gallery][data-stale=true] { opacity: 1; }
.st-key-drop [data-testid=stFileUploaderDropzone] {
  min-height: 8rem; justify-content: center; align-items: center; border: 2px dashed #8888;
}
.st-key-drop [data-testid=stFileUploaderDropzoneInstructions] { flex: none; }
/* A row of controls wraps before a slider gets too short to drag. */
[data-testid=stHorizontalBlock] > [data-testid=stElementContainer]:has(> .stSlider, > .stSelectbox) {
  min-width: 7.5rem;
}
@media not (any-pointer: coarse) { .st-key-touch-only { display: none; } }
@media (max-width: 640px) {
  [data-testid=stMainBlockContainer] { padding: 0.5rem 1rem 3rem; }
  /* The header takes room of its own, so that the page never scrolls beneath it. */
  [data-testid=stMain] { margin-top: 3.75rem; height: calc(100dvh - 3.75rem); }
  .st-key-main-knobs, [data-testid=stLayoutWrapper]:has(> .st-key-main-knobs) { min-width: 100%; order: 1; }
  .st-key-knobs, .st-key-main-knobs { row-gap: 0.25rem; }
}
"""
SIDEBAR = {
    "link": "[data-testid=stSidebarNavLink]",
    "close": "[data-testid=stSidebarCollapseButton] button",  # there only while the sidebar is open
}
# What the grid's scripts look for in the page.
SELECTORS = {
    "button": "[data-testid=stApp] button",
    "page": "[data-testid=stMain]",
    "dialog": ".stDialog",
    "running": "[data-test-script-state=running], [data-test-script-state=rerunRequested]",
}


@dataclass
class _Tab:
    context: ScriptRunContext
    entry: OpenWorkspace
    seen: float = field(default_factory=time.monotonic)


_tabs: dict[str, _Tab] = {}
_run_script = ScriptRunner._run_script


def stop_address_lookups() -> None:
    """Keep Streamlit from asking an outside service for this machine's public address.

    It asks when it listens beyond loopback, and when a page of another origin connects.
    """
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]


def keep_fragments_on_the_page() -> None:
    """Run a fragment on the page that the server is on, whichever page its request names.

    A poll can leave the browser just before the page changes. Streamlit would announce the old page with its
    answer, the browser would clear the new one, and the next update of that would leave the window blank.
    """

    def run_script(runner: ScriptRunner, rerun_data: RerunData) -> None:
        if rerun_data.fragment_id_queue:
            rerun_data = replace(rerun_data, page_script_hash=runner._pages_manager.current_page_script_hash)
        _run_script(runner, rerun_data)

    ScriptRunner._run_script = run_script  # type: ignore[assignment]


def watch(entry: OpenWorkspace) -> None:
    """Note that the tab which is being drawn shows this workspace."""
    if Runtime.exists() and (context := get_script_run_ctx()):
        _tabs[context.session_id] = _Tab(context, entry)


def is_history_run() -> bool:
    """Whether the browser's Back or Forward button has started this run."""
    return (context := get_script_run_ctx()) is not None and context.is_history_navigation


def is_fragment_run() -> bool:
    """Whether only a part of the page is being drawn again."""
    return (context := get_script_run_ctx()) is not None and bool(context.fragment_ids_this_run)


def is_page_behind() -> bool:
    """Whether this run draws only parts of the page, yet has brought a new value for a control elsewhere."""
    if (context := get_script_run_ctx()) is None or not context.fragment_ids_this_run:
        return False
    values = context.session_state._state
    return any(
        widget.fragment_id not in context.fragment_ids_this_run and values._widget_changed(widget.id)
        for widget in list(values._new_widget_state.widget_metadata.values())
        if widget.id in values._new_widget_state.states
    )


def shown_workspaces() -> set[OpenWorkspace]:
    """The workspace of every tab that is connected."""
    return {
        tab.entry for session, tab in list(_tabs.items()) if Runtime.instance().is_active_session(session)
    }


def close_abandoned_tabs(timeout: float) -> bool:
    """End the sessions that have been disconnected for ``timeout`` seconds. True if there were any.

    Streamlit keeps a closed tab's state so that it can reconnect, and drops it only when another visitor
    happens to arrive. A server that has gone quiet would hold every upload for nobody.
    """
    runtime, now, closed = Runtime.instance(), time.monotonic(), False
    for session, tab in list(_tabs.items()):
        if runtime.is_active_session(session):
            tab.seen = now
        elif now - tab.seen > timeout:
            runtime.close_session(session)
            _empty(_tabs.pop(session).context)
            closed = True
    return closed


def _empty(context: ScriptRunContext) -> None:
    """Closing a session is not enough: the server's loop holds on to the last one that it wrote to."""
    for key in context.session_state.filtered_state:
        del context.session_state[key]
    context.fragment_storage.clear()


def quieten_log() -> None:
    """A progress bar's last poll arrives after the bar has gone, and Streamlit would log each one."""
    logging.getLogger("streamlit.runtime.app_session").addFilter(
        lambda record: "does not exist anymore" not in record.getMessage()
    )
