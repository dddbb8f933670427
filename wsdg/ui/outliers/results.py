"""After the review: retraining with its decisions, and exporting them and the cleaned data."""

from collections.abc import Mapping
from functools import partial
from io import BytesIO
from pathlib import Path

import streamlit as st

from wsdg.cleaning.review import Decision
from wsdg.data.dataset import Dataset
from wsdg.errors import SettingsError
from wsdg.exports.cleaned import decisions_table, write_cleaned, write_zip
from wsdg.methods import METHODS
from wsdg.output import csv_text
from wsdg.training.plans import Plan
from wsdg.ui import jobs, state, training
from wsdg.ui.outliers.verdict import tally
from wsdg.ui.text import escape


def before_and_after(plan: Plan) -> None:
    """The model and the plain SVM, without and with the decisions, on one untouched test set."""
    decisions = state.workspace().review.decisions
    st.subheader("Before and after", anchor=False)
    if not decisions:
        st.caption("Make some decisions under Review, and see here what they are worth.")
        return
    st.caption(
        f"Retrained with your decisions ({tally(decisions)}), and scored on the same untouched samples."
    )
    with st.container():
        before = training.run_of("outliers", plan, {})
        after = None if before is None else training.run_of("outliers.after", plan, decisions)
    if before is None or after is None:
        return
    scores = {
        METHODS[plan.method].title: (before.accuracy, after.accuracy),
        "Plain SVM": (before.svm_accuracy, after.svm_accuracy),
    }
    with st.container(horizontal=True):
        for title, (old, new) in scores.items():
            change = 100 * (new - old)
            colour = "gray" if not change else "blue" if change > 0 else "orange"
            st.metric(
                f"{title}, before → after",
                f"{old:.1%} → {new:.1%}",
                f"{change:+.1f} points" if change else "no change",
                delta_color=colour,  # type: ignore[arg-type]
                delta_arrow="auto" if change else "off",
                border=True,
            )
    training.accuracy_notes(after)


def exports(model: object) -> None:
    """Download the decisions and the cleaned data, or write it to a folder on the visitor's own machine."""
    data, decisions = state.dataset(), state.workspace().review.decisions
    st.subheader("Export", anchor=False)
    st.caption(
        "Your own files are never changed. The cleaned copy applies your decisions only: "
        "a suspect that you have not decided on stays as it is."
    )
    with st.container(horizontal=True):
        st.download_button(
            "Decisions and scores (CSV)",
            lambda: csv_text(decisions_table(data, decisions, model)),
            "decisions.csv",
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
        )
        if st.button("Make a cleaned zip", icon=":material/folder_zip:", disabled=not decisions):
            jobs.start("cleaned zip", "Zipping the cleaned data", partial(_zipped, data, decisions))
    if (archive := jobs.follow("cleaned zip")) is not None:
        label = f"Download cleaned.zip ({len(archive) / 1e6:.1f} MB)"
        st.download_button(
            label, archive, "cleaned.zip", "application/zip", on_click="ignore", type="primary"
        )
    if state.is_local():
        _folder_export(data, decisions)


def _folder_export(data: Dataset, decisions: Mapping[str, Decision]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        folder = st.text_input("Or write it to a new folder", placeholder="~/pictures-cleaned", width=380)
        if st.button("Write the folder", disabled=not decisions):
            jobs.start(
                "cleaned folder", "Copying the cleaned data", partial(_written, data, decisions, folder)
            )
    if (written := jobs.follow("cleaned folder")) is not None:
        st.success(f"The cleaned copy is in {escape(written)}")


def _zipped(data: Dataset, decisions: Mapping[str, Decision]) -> bytes:
    buffer = BytesIO()
    write_zip(data, decisions, buffer)
    return buffer.getvalue()


def _written(data: Dataset, decisions: Mapping[str, Decision], folder: str) -> Path:
    if not folder.strip():
        raise SettingsError("Type the path of a new folder first.")
    path = Path(folder.strip()).expanduser().resolve()
    if path.is_file():
        raise SettingsError(f"{path} already exists. Name a new folder.")
    write_cleaned(data, decisions, path)
    return path
