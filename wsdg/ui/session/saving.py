"""The sidebar's panel: whether the work is kept, and saving and opening project files."""

import io
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from wsdg.store.project_file import load_project, write_project
from wsdg.store.saved_media import SavedMedia
from wsdg.store.workspace import Workspace
from wsdg.support.errors import SettingsError
from wsdg.support.output import atomic_file
from wsdg.support.wording import some
from wsdg.ui import controls
from wsdg.ui.downloads import Made, download_button, file_name, moment
from wsdg.ui.session import cleaning, jobs, state
from wsdg.ui.text import duration, escape

_OPENING, _WRITING = "project.opening", "project.writing"
_ENDING = ".wsdgproj"
_FEW_SAMPLES = 2000


def drop_zone(label: str, key: str, take: Callable[[Any], object], **widget: Any) -> None:
    """An uploader that hands over its file, or its list of files, and is then empty again."""
    turn = st.session_state.get(f"{key} turn", 0)

    def hand_over() -> None:
        if files := st.session_state[f"{key} {turn}"]:
            st.session_state[f"{key} turn"] = turn + 1
            take(files)

    st.file_uploader(label, key=f"{key} {turn}", on_change=hand_over, **widget)


def save_and_open() -> None:
    """Draw the panel."""
    current = state.current()
    with st.popover("Save or open", icon=":material/save:", width="stretch"), st.container(width=340):
        _save(current.workspace)
        label = "Open a project. The present work is kept."
        drop_zone(label, "project", lambda file: open_project(file.getvalue()))
    if current.save_error:
        st.warning(f"This work is not being saved. {escape(current.save_error)}")
    elif current.is_own:
        kept = f"Kept for {duration(state.timeouts()[1])} after you leave."
        st.caption("Saved as you work." if current.autosave else kept)


def open_project(source: bytes | str) -> None:
    """Begin to open a project from its bytes or, on the visitor's own machine, its path."""
    jobs.start(_OPENING, "Opening the project", partial(load_project, source), moment())


def switch_when_opened() -> None:
    """Switch to the project that has just been opened, if there is one."""
    if (opened := jobs.collect(_OPENING)) is not None:
        state.restore(opened)


def progress() -> None:
    """Show how opening or writing a project is doing."""
    visit = state.visit()
    visit.file_notes += jobs.collect(_WRITING) or []
    for name in visit.jobs.keys() & {_OPENING, _WRITING}:
        jobs.follow(name, inputs=moment(), take=False)


def _save(workspace: Workspace) -> None:
    data = workspace.dataset
    if data.n_pending:
        st.caption("A project can be saved once all the pictures have loaded.")
        return
    st.caption("A project holds the data, settings, results and your decisions. It opens on any machine.")
    if names := sorted({cleaning.author(), *(step.author for step in workspace.review.steps)} - {""}):
        whose = "reviewer's name" if len(names) == 1 else "reviewers' names"
        st.caption(f"Whoever gets the file also sees the {whose}: {escape(some(names))}.")
    originals = False
    if isinstance(data.media, SavedMedia) and not data.media.originals:
        st.caption("This one was opened without its original files. Load their folder to get them back.")
    elif data.media is not None and workspace.demo is None:
        originals = st.toggle(
            "With the original files",
            len(data) <= _FEW_SAMPLES,
            help="Makes the project as large as the data. Without them it keeps thumbnails, and cannot "
            "export a cleaned folder or play clips.",
        )
    name, is_local = file_name(data.name, ending=_ENDING), state.is_local()
    limit = st.get_option("server.maxUploadSize") * 2**20
    make = partial(_download, workspace, originals, limit, is_local)
    download_button("Save the project", make, name, type="primary")
    if is_local:
        label = "Or write it to a new file, of any size"
        path = controls.path_field(label, f"project path {name}", value=f"~/{name}")
        if st.button("Write", key="write project") and path:
            jobs.start(_WRITING, "Writing the project", partial(_write, workspace, originals, path), moment())


class _Bounded(io.BytesIO):
    """A file in memory that refuses to grow beyond what the app would open."""

    def __init__(self, limit: int, remedy: str) -> None:
        super().__init__()
        self._limit, self._remedy = limit, remedy

    def check(self, size: float) -> None:
        if size > self._limit:
            raise SettingsError(
                f"This project would be larger than {self._limit / 2**20:,.0f} MB, the most that can be "
                f"uploaded to open it again. {self._remedy}"
            )

    def write(self, content: Any) -> int:
        self.check(self.tell() + len(content))
        return super().write(content)


def _download(workspace: Workspace, originals: bool, limit: int, is_local: bool) -> Made:
    remedies = ["Switch off 'With the original files'."] if originals else []
    if is_local:
        remedies.append("Write it to a file under 'Save or open': that has no limit.")
    else:
        remedies.append("The decisions alone download from Export.")
    file = _Bounded(limit, " ".join(remedies))
    notices = write_project(workspace, file, originals=originals, check_size=file.check)
    return Made(file.getvalue(), notices)


def _write(workspace: Workspace, originals: bool, path: Path) -> list[str]:
    if os.path.isdir(path):  # noqa: PTH112 (never raises)
        path /= file_name(workspace.dataset.name, ending=_ENDING)
    if os.path.lexists(path):
        raise SettingsError(f"{path} already exists. Name a new file.")
    with atomic_file(path) as file:
        notices = write_project(workspace, file, originals=originals)
    return [f"The project is in {path}. Open it under Local path on the Data page.", *notices]
