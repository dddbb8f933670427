"""Downloads that are made when they are asked for, as jobs: with progress, Cancel, and any error in full."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from wsdg.store.fingerprint import fingerprint
from wsdg.support.output import utf8
from wsdg.ui.session import jobs, state
from wsdg.ui.text import escape

_JOB = "download "
STYLE = """
.st-key-tray { position: fixed; right: 1.5rem; bottom: 1.5rem; z-index: 1000; width: min(30rem, 90vw); }
.st-key-tray > div { background: Canvas; padding: 0.6rem; border-radius: 8px; box-shadow: 0 2px 12px #0005; }
"""
# The button may be drawn a moment after this script, and must be pressed once however often that runs.
_PRESS = """<script>(() => {{
  const timer = setInterval(() => {{
    const button = document.querySelector('.st-key-{key} button');
    if (window['{key}'] || button) clearInterval(timer);
    if (!window['{key}'] && button) {{ window['{key}'] = true; button.click(); }}
  }}, 30);
}})()</script>"""


@dataclass(frozen=True)
class Made:
    """A file's ``content``, and ``notices`` on what it lacks."""

    content: bytes | str
    notices: list[str] = field(default_factory=list)


def file_name(*words: str, ending: str) -> str:
    """A name for a download that every system accepts."""
    return (re.sub(r"[^\w-]+", "-", "-".join(words))[:80].strip("-") or "wsdg") + ending


def download_button(label: str, make: Callable[[], bytes | str | Made], name: str, **button: Any) -> None:
    """A button that makes a file off the script thread and then downloads it. Not for use in a fragment."""
    if st.button(label, **{"icon": ":material/download:", "key": f"make {label} {name}", **button}):
        jobs.start(_JOB + name, f"Making {name}", partial(_made, make), moment())


def moment() -> str:
    """Text that changes with every setting and decision, so that a job's error goes with its cause."""
    current = state.workspace()
    return fingerprint((current.seed, current.settings, [step.key for step in current.review.steps[-1:]]))


def _made(make: Callable[[], bytes | str | Made]) -> Made:
    made = make()
    return made if isinstance(made, Made) else Made(made)


def tray() -> None:
    """In a corner of every page: the downloads that are being made, have failed, or are ready."""
    for name, job in list(state.visit().jobs.items()):
        if not name.startswith(_JOB):
            continue
        if job.is_ready:
            _hand_over(name, job.value, f"ready-{job.token}")
        else:
            jobs.follow(name, inputs=moment(), take=False)
    if notes := state.visit().file_notes:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.info("\n\n".join(map(escape, dict.fromkeys(notes))))
            st.button("Dismiss", key="dismiss file notes", type="tertiary", on_click=notes.clear)


def _hand_over(name: str, made: Made, key: str) -> None:
    content = utf8(made.content) if isinstance(made.content, str) else made.content
    file = name.removeprefix(_JOB)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{escape(file)}** is ready.")
        st.download_button("Download", content, file, key=key, on_click=_taken, args=(name,))
        st.html(_PRESS.format(key=key), unsafe_allow_javascript=True, width="content")


def _taken(name: str) -> None:
    if (made := jobs.collect(name)) is not None:
        state.visit().file_notes += made.notices
