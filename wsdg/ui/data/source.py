"""Choosing the data: a demo, an upload, or a path on the visitor's own machine."""

import streamlit as st

from wsdg.data.demo import DEMOS
from wsdg.data.readers.sources import Input
from wsdg.features.encoders import ENCODERS
from wsdg.ui import controls, state
from wsdg.ui.data import loading
from wsdg.ui.text import escape

_SOURCES = {"demo": "Demo", "files": "Zip or table", "folder": "Folder", "path": "Local path"}
_FORMS = (
    "Pictures or clips, in a folder for each class or with a metadata.csv. "
    "Or a table of features: CSV, xlsx, Parquet, .npy, .npz or .mat."
)


def choose_source() -> None:
    """Offer the sources, and start loading when asked."""
    sources = [source for source in _SOURCES if source != "path" or state.is_local()]
    with st.container(border=True):
        source = controls.choice(
            "data.source",
            "Source",
            sources,
            kind="buttons",
            format_func=_SOURCES.get,
            label_visibility="collapsed",
        )
        if source == "demo":
            _demos()
        else:
            _own_data(source)


def _demos() -> None:
    for column, (name, description) in zip(st.columns(len(DEMOS)), DEMOS.items(), strict=True):
        in_use = state.workspace().demo == name
        with column:
            label, icon = (f"Using {name}", ":material/check:") if in_use else (f"Use {name}", None)
            st.button(label, icon=icon, disabled=in_use, on_click=_use_demo, args=(name,))
            st.caption(description)


def _use_demo(name: str) -> None:
    loading.forget()
    state.use_demo(name)
    controls.reset("data.browse")


def _own_data(source: str) -> None:
    st.caption(_FORMS)
    left, right = st.columns(2)
    with left:
        data = _input(source, "Data")
    with right:
        test = _input(source, "Separate test set (optional)")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        encoder = controls.choice(
            "data.encoder", "Encoder, for pictures and clips", list(ENCODERS), width=240
        )
        cluster = None
        if state.is_local():
            cluster = st.text_input(
                "Dask cluster (optional)",
                placeholder="tcp://host:8786",
                key="data cluster",
                persist_state="session",
                width=200,
                help="The scheduler of a cluster that encodes the pictures.",
            ).strip()
        clicked = st.button("Load", type="primary", icon=":material/upload:")
    st.caption(escape(ENCODERS[encoder]))
    if clicked and data is None:
        st.info("First name a path." if source == "path" else "First choose the files to upload.")
    elif clicked and data is not None:
        loading.start(loading.Request(data, test, encoder, cluster or None))


def _input(source: str, label: str) -> Input | None:
    key = f"data {source} {label}"
    if source == "path":
        typed = st.text_input(
            label, placeholder="A folder, a zip or a table", key=key, persist_state="session"
        )
        return typed.strip().strip("\"'") or None  # Windows copies a path with quotes around it
    # No filter on types: the browser would drop other files before they could be counted as skipped.
    files = st.file_uploader(
        label, accept_multiple_files="directory" if source == "folder" else True, key=key
    )
    return [(file.name, file.getvalue()) for file in files] or None
