"""Loading a visitor's data in the background, and what to offer when it needs their help."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

from wsdg.data.bags import with_bags
from wsdg.data.dataset import Dataset
from wsdg.data.loading import read_samples
from wsdg.data.readers.assembly import assemble
from wsdg.data.readers.columns import ColumnChoice, ColumnError
from wsdg.data.readers.layouts import LAYOUTS
from wsdg.data.readers.sources import Input
from wsdg.errors import SettingsError, UnavailableError, WSDGError
from wsdg.ui import controls, jobs, state
from wsdg.ui.text import escape

_JOB = "data.loading"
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


@dataclass(frozen=True)
class Request:
    """What to load, in the terms of :func:`wsdg.load`."""

    data: Input
    test: Input | None
    encoder: str
    cluster: str | None = None
    layout: str | None = None
    columns: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Attempt:
    """How a request ended: with a ``dataset``, or with an ``error``."""

    request: Request
    choice: ColumnChoice | None
    dataset: Dataset | None = None
    error: WSDGError | None = None


def start(request: Request) -> None:
    """Begin loading. The present data stays in use until the new data is there."""
    names_server = isinstance(request.data, str) or isinstance(request.test, str) or request.cluster
    if names_server and not state.is_local():
        raise SettingsError(
            "This server is shared, so its paths and clusters cannot be named. Upload the data."
        )
    st.session_state.pop("data failure", None)
    jobs.start(_JOB, "Loading", partial(_attempt, request))


def _attempt(request: Request) -> Attempt:
    choice = None
    try:
        samples = read_samples(
            request.data, test=request.test, layout=request.layout, columns=request.columns
        )
        choice = samples.choice
        dataset = with_bags(assemble(samples, request.encoder, cluster=request.cluster), None)
    except WSDGError as error:
        return Attempt(request, error.choice if isinstance(error, ColumnError) else choice, error=error)
    return Attempt(request, choice, dataset)


def forget() -> None:
    """Let go of the visitor's uploads, and of any error about them."""
    for key in ("data failure", "data success", "data as loaded"):
        st.session_state.pop(key, None)


def progress() -> None:
    """Show the loading under way, take its data when it ends, or explain why it failed."""
    attempt = jobs.follow(_JOB)
    if attempt is not None and attempt.dataset is not None:
        forget()
        st.session_state["data success"] = attempt
        state.use_data(attempt.dataset)
        controls.reset("data.browse")
        st.rerun()
    if attempt is not None:
        st.session_state["data failure"] = attempt
    if (failure := st.session_state.get("data failure")) is not None:
        _explain(failure)


def _explain(failure: Attempt) -> None:
    request, error = failure.request, failure.error
    show = st.warning if isinstance(error, ColumnError) else st.error
    show(escape(_in_app_terms(str(error))), icon=":material/error:")
    if isinstance(error, UnavailableError) and request.encoder != "pixels" and not request.cluster:
        retry = replace(request, encoder="pixels")
        st.button("Load with pixels instead", on_click=start, args=(retry,), type="primary")
    elif failure.choice is not None and failure.choice.candidates:
        _column_picker(request, failure.choice, "failure")


def _in_app_terms(message: str) -> str:
    advice, found, _ = message.partition(" with columns={")
    return f"{advice} below." if found else message


def reading(dataset: Dataset) -> None:
    """Show how ambiguous input was understood, with the means to read it another way."""
    success = st.session_state.get("data success")
    if success is None or success.dataset.features is not dataset.features:
        st.session_state.pop("data success", None)
        for name in ("layout", "columns"):
            if name in dataset.reading:
                st.text(f"{name.capitalize()}: {dataset.reading[name]}")
        return
    if "layout" in dataset.reading:
        _layout_picker(success.request, dataset)
    if success.choice is not None:
        with st.expander(f"Columns: {escape(success.choice)}"):
            _column_picker(success.request, success.choice, "success")


def _layout_picker(request: Request, dataset: Dataset) -> None:
    current, key = dataset.reading["layout"], f"data layout {dataset.digest}"
    if not jobs.running(_JOB):
        st.session_state[key] = current
    example = str(dataset.train.ids[0])
    st.selectbox(
        f"The folders were read as (for example {escape(example)})",
        LAYOUTS,
        key=key,
        format_func=lambda layout: " / ".join([*layout.split("/"), "picture"]),
        on_change=lambda: start(replace(request, layout=st.session_state[key])),
        help="A bag is a group of pictures of which most are right, such as one page of search results. "
        "A domain is a source or a style. Choosing another reading loads the data again.",
        width=480,
    )


def _column_picker(request: Request, choice: ColumnChoice, name: str) -> None:
    options = [None, *choice.candidates]
    key = f"data columns {name} {hash((*options, *choice.roles.values()))}"
    with st.form(key, border=name == "failure"):
        picks = dict(request.columns)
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
            start(replace(request, columns=picks))
            st.rerun()
