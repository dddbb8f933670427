"""How a load is doing, and how ambiguous input was read, with the means to read it another way."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from wsdg.data.dataset import Dataset
from wsdg.readers.columns import ColumnChoice, ColumnError
from wsdg.readers.layouts.levels import LAYOUTS
from wsdg.readers.relayout import with_layout
from wsdg.store.request import Request
from wsdg.support.errors import UnavailableError
from wsdg.ui import navigation
from wsdg.ui.data import loading
from wsdg.ui.data.report import in_app_terms
from wsdg.ui.session import jobs, state
from wsdg.ui.session.registry import LOADING
from wsdg.ui.text import escape

_ENCODINGS = {
    "gbk": "Chinese",
    "big5": "Traditional Chinese",
    "shift_jis": "Japanese",
    "cp949": "Korean",
    "cp866": "Russian, in a zip",
    "cp1251": "Russian, in a table",
    "cp850": "Western, in a zip",
    "cp1252": "Western, in a table",
}
_ROLE_TITLES = {
    "file_name": "File name",
    "features": "Features",
    "kernel": "Kernel",
    "label": "Label",
    "id": "Sample id",
    "bag": "Bag",
    "domain": "Domain",
    "text": "Text",
    "split": "Train or test",
    "true_label": "True label",
}


def progress() -> None:
    """Show the load under way in place of the old data, or explain why it failed."""
    load = loading.current()
    if load is None or load.completes(state.workspace()):  # the top of the page shows that one
        return
    if load.is_ready and load.must_ask:
        return
    if load.finished.is_set() and load.failure is not None and load.request is not None:
        load.explained_on = state.visit().page
        _explain(load.failure, load.request, load.choice)
        return
    loading.follow()
    if jobs.running(LOADING):
        navigation.stop()


def _explain(error: Exception, request: Request, choice: ColumnChoice | None) -> None:
    show = st.warning if isinstance(error, ColumnError) else st.error
    show(escape(in_app_terms(str(error))), icon=":material/error:")
    if isinstance(error, UnavailableError) and request.encoder != "pixels" and not request.cluster:
        retry = replace(request, encoder="pixels")
        st.button("Load with pixels instead", on_click=loading.start, args=(retry,), type="primary")
    elif "text_encoding=" in str(error):
        _encoding_picker(request, "failure")
    elif choice is not None and choice.candidates:
        _column_picker(request, choice, "failure")


def encoding_box(key: str, **widget: Any) -> str | None:
    """Choose, or type, the encoding of text that is not UTF-8."""
    return st.selectbox(
        "Text encoding",
        list(_ENCODINGS),
        index=None,
        format_func=lambda name: f"{name} ({_ENCODINGS[name]})" if name in _ENCODINGS else name,
        placeholder="UTF-8",
        accept_new_options=True,
        help="Of a table, or of the names in a zip or folder. You may type any that Python knows.",
        key=key,
        width=260,
        **widget,
    )


def _encoding_picker(request: Request, name: str) -> None:
    def load() -> None:
        loading.start(replace(request, reading=request.reading | {"text_encoding": st.session_state[key]}))

    key = f"data encoding {name} {state.current().id}"
    encoding_box(key, on_change=load)


def reading(dataset: Dataset) -> None:
    """The layout and the columns as they were understood."""
    current = state.workspace()
    request = current.request if current.request is not None and current.request.exists() else None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if "layout" in dataset.reading:
            _layout_picker(request, dataset)
        if request is not None and any("text_encoding=" in warning for warning in dataset.warnings):
            _encoding_picker(request, "success")
        if request is not None and request.is_on_disk:
            st.button(
                "Load again",
                icon=":material/refresh:",
                on_click=loading.start_again,
                help="Takes in files that were added or renamed. Your decisions carry over.",
            )
    if request is not None and current.choice is not None:
        with st.expander(f"Columns: {escape(current.choice)}"):
            _column_picker(request, current.choice, "success")
    elif "columns" in dataset.reading:
        st.text(f"Columns: {dataset.reading['columns']}")


def _layout_picker(request: Request | None, dataset: Dataset) -> None:
    current, key = dataset.reading["layout"], f"data layout {dataset.digest}"
    if not jobs.running(LOADING) or key not in st.session_state:
        st.session_state[key] = current
    st.selectbox(
        f"The folders were read as (for example {escape(dataset.train.ids[0])})",
        list(dict.fromkeys([*LAYOUTS, current])),
        key=key,
        format_func=lambda layout: " / ".join([*layout.split("/"), "picture"]),
        on_change=partial(_use_layout, key, st.session_state[key], is_at_hand=request is not None),
        help="A bag is a group of pictures of which most are right, such as one page of search results. "
        "A domain is a source or a style. Choosing another reading loads the data again.",
        width=480,
    )


def _use_layout(key: str, drawn: str, is_at_hand: bool) -> None:
    if (layout := st.session_state.get(key, drawn)) == drawn:
        return  # Streamlit also calls this for a picker that has just left the page
    if is_at_hand:
        loading.start_again(layout=layout)
    else:
        state.current().start_job(
            LOADING, loading.Load(None, partial(with_layout, state.workspace().dataset, layout))
        )


def _column_picker(request: Request, choice: ColumnChoice, name: str) -> None:
    options = [None, *choice.candidates]
    key = f"data columns {name} {hash((*options, *choice.roles.values()))}"
    with st.form(key, border=name == "failure"):
        if name == "failure":
            st.markdown("**Columns**")
        picks = dict(request.reading.get("columns", {}))
        with st.container(horizontal=True):
            for role in [role for role in _ROLE_TITLES if role in choice.roles]:
                column = st.selectbox(
                    _ROLE_TITLES[role],
                    options,
                    options.index(choice.roles[role]),
                    format_func=lambda option: "(none)" if option is None else option,
                    key=f"{key} {role}",
                    width=150,
                )
                if column != choice.roles[role]:
                    picks[role] = column
        if choice.features:
            for role, label, empty in (("features", "Features", "Guess"), ("ignore", "Leave out", "Nothing")):
                earlier = [column for column in picks.get(role, ()) if column in choice.candidates]
                picks[role] = st.multiselect(
                    label, choice.candidates, earlier, placeholder=empty, key=f"{key} {role}"
                )
        if st.form_submit_button("Load with these columns", type="primary"):
            loading.start(replace(request, reading=request.reading | {"columns": picks}))
            st.rerun()
