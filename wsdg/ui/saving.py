"""Saving and opening a project, and downloading a run's model, table and report."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from wsdg.exports.report import report_html
from wsdg.exports.samples import sample_table
from wsdg.output import csv_text, utf8
from wsdg.store.model_file import model_bytes
from wsdg.store.project_file import load_project, project_bytes
from wsdg.store.workspace import Workspace
from wsdg.training.runs import Run
from wsdg.ui import jobs, state

_OPENING = "project.opening"
_FEW_SAMPLES = 2000


def file_name(*words: str, ending: str) -> str:
    """A name for a download that every system accepts."""
    return (re.sub(r"[^\w-]+", "-", "-".join(words))[:80].strip("-") or "wsdg") + ending


def drop_zone(label: str, key: str, take: Callable[[Any], object], **widget: Any) -> None:
    """An uploader that hands over its file, or its list of files, and is then empty again."""
    turn = st.session_state.get(f"{key} turn", 0)

    def hand_over() -> None:
        if files := st.session_state[f"{key} {turn}"]:
            st.session_state[f"{key} turn"] = turn + 1
            take(files)

    st.file_uploader(label, key=f"{key} {turn}", on_change=hand_over, **widget)


def save_and_open() -> None:
    """The sidebar's panel for project files."""
    with st.popover("Save or open", icon=":material/save:", width="stretch"), st.container(width=340):
        _save(state.workspace())
        drop_zone("Open a project, in place of the present work", "project", _open)
    if (opened := jobs.follow(_OPENING)) is not None:
        state.restore(opened)
        st.rerun()


def _save(workspace: Workspace) -> None:
    data = workspace.dataset
    st.caption("A project holds the data, settings, results and your decisions. It opens on any machine.")
    originals = (
        data.media is not None
        and workspace.demo is None
        and st.toggle(
            "With the original files",
            len(data) <= _FEW_SAMPLES,
            help="Makes the project as large as the data. Without them it keeps thumbnails, and cannot "
            "export a cleaned folder or play clips.",
        )
    )
    st.download_button(
        "Save the project",
        partial(project_bytes, workspace, originals=originals),
        file_name(data.name, ending=".wsdgproj"),
        on_click="ignore",
        type="primary",
        icon=":material/download:",
    )


def _open(file: Any) -> None:
    jobs.start(_OPENING, "Opening", partial(load_project, file.getvalue()))


def export_buttons(run: Run) -> None:
    """Download a run's model, per-sample table and report. Each is made when it is clicked."""
    part = " It has not seen the held-out quarter; `wsdg train` uses all the data." * run.held_out
    exports: dict[str, tuple[str, Callable[[], bytes], str]] = {
        "Model": (".wsdg", partial(model_bytes, run.model), f"For Predict, `wsdg predict` and Python.{part}"),
        "Samples (CSV)": (
            ".csv",
            lambda: utf8(csv_text(sample_table(run))),
            "A row for each sample: label, bag, domain, confidence (h̃), margin and prediction.",
        ),
        "Report (HTML)": (".html", lambda: utf8(report_html(run)), "One file with the galleries and plots."),
    }
    with st.container(horizontal=True):
        for label, (ending, make, purpose) in exports.items():
            name = file_name(run.dataset.name, run.method, ending=ending)
            st.download_button(label, make, name, help=purpose, on_click="ignore", icon=":material/download:")
