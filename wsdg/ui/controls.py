"""Widgets whose values are settings: they outlast page switches, are saved, and live in the address.

Each is named "page.name", which is also its widget key. Other keywords go to Streamlit's widget. The
workspace is the source of truth, so :func:`assign` moves a control from anywhere. Not for use in st.form.
With ``draw=False`` a control only returns its value.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

import streamlit as st

from wsdg.support.errors import DataError
from wsdg.support.paths import user_path
from wsdg.ui import links, streamlit_internals
from wsdg.ui.session import state
from wsdg.ui.text import escape

T = TypeVar("T")
N = TypeVar("N", int, float)


def slider(name: str, label: str, low: N, high: N, default: N, **widget: Any) -> N:
    """A slider for a number from ``low`` to ``high``."""
    value = number_setting(name, low, high, default)
    return _draw(st.slider, name, label, value, value=value, min_value=low, max_value=high, **widget)


def number(name: str, label: str, low: N, high: N, default: N, **widget: Any) -> N:
    """A field for a number from ``low`` to ``high``."""
    value = number_setting(name, low, high, default)
    return _draw(st.number_input, name, label, value, value=value, min_value=low, max_value=high, **widget)


def toggle(name: str, label: str, default: bool = False, **widget: Any) -> bool:
    """An on-off switch."""
    value = choice_setting(name, [False, True], default)
    return _draw(st.toggle, name, label, value, value=value, **widget)


def choice(
    name: str,
    label: str,
    options: Sequence[T],
    default: T | None = None,
    kind: Literal["select", "buttons", "steps"] = "select",
    **widget: Any,
) -> T:
    """One of the ``options``, by default the first: a drop-down list, a row of buttons, or a slider.

    Only the list shows its options literally; give the others an escaping ``format_func`` for users' text.
    """
    value = choice_setting(name, options, default if default is not None else options[0])
    widget["options"] = list(options)
    if kind == "buttons":
        return _draw(st.segmented_control, name, label, value, default=value, required=True, **widget)
    if kind == "steps":
        return _draw(st.select_slider, name, label, value, value=value, **widget)
    return _draw(st.selectbox, name, label, value, index=widget["options"].index(value), **widget)


def tabs(name: str, label: str, titles: Mapping[T, str], **widget: Any) -> T:
    """A row of buttons with these titles and no visible label; returns the key of the one that is pressed."""
    return choice(
        name,
        label,
        list(titles),
        kind="buttons",
        format_func=titles.get,
        label_visibility="collapsed",
        **widget,
    )


def choices(name: str, label: str, options: Sequence[T], default: Sequence[T] = (), **widget: Any) -> list[T]:
    """Any number of the ``options``."""
    by_text = {links.as_text(option): option for option in options}
    value = _setting(
        name,
        list(default),
        parse=lambda texts: [by_text[text] for text in dict.fromkeys(texts) if text],
        is_valid=lambda items: isinstance(items, list) and all(item in options for item in items),
    )
    return _draw(st.multiselect, name, label, value, default=value, options=list(options), **widget)


def path_field(label: str, key: str, **widget: Any) -> Path | None:
    """A field for a path on the server, with the absolute path shown below it. None while it is empty.

    Unlike the other controls it is no setting, so that no path gets into an address, and it works in a form.
    Draw it only where ``state.is_local()``.
    """
    with st.container(gap="xxsmall", width=widget.pop("width", "stretch")):
        typed = st.text_input(label, key=key, persist_state="session", **widget)
        if not typed.strip():
            return None
        try:
            path = user_path(typed)
        except DataError as error:
            st.caption(f":red[{escape(error)}]")
            return None
        st.caption(f"Full path: {escape(path)}")
    return path


def number_setting(name: str, low: N, high: N, default: N) -> N:
    """The value of a number, without drawing its control."""
    kind = type(default)
    value = _setting(
        name,
        default,
        parse=lambda texts: kind(texts[-1]),
        is_valid=lambda value: (
            isinstance(value, int | float) and math.isfinite(value) and low <= value <= high
        ),
    )
    return kind(value)


def choice_setting(name: str, options: Sequence[T], default: T) -> T:
    """The value of a choice, without drawing its control."""
    by_text = {links.as_text(option): option for option in options}
    return _setting(name, default, lambda texts: by_text[texts[-1]], lambda value: value in options)


def assign(name: str, value: Any) -> None:
    """Set a control, from a callback or before it is drawn."""
    state.workspace().settings[name] = value


def reset(prefix: str) -> None:
    """Return every control whose name starts with ``prefix`` to its default."""
    settings = state.workspace().settings
    for name in [name for name in settings if name.startswith(prefix)]:
        del settings[name]


def _setting(
    name: str, default: Any, parse: Callable[[list[str]], Any], is_valid: Callable[[Any], bool]
) -> Any:
    visit = state.visit()
    settings = visit.workspace.settings
    visit.shown.add(name)
    if (texts := visit.link.pop(name, None)) is not None:
        try:
            settings[name] = parse(texts)
            accepted = is_valid(settings[name])
        except (KeyError, ValueError, OverflowError):
            accepted = False
        if not accepted:
            settings.pop(name, None)
            links.reject(name, ", ".join(texts))
    if name in settings and (not is_valid(settings[name]) or settings[name] == default):
        del settings[name]
    return settings.get(name, default)


def _draw(kind: Any, name: str, label: str, current: T, draw: bool = True, **widget: Any) -> T:
    """Draw a widget that starts at the setting's value, and move it there if it is already elsewhere."""
    if not draw:
        return current
    then = widget.pop("on_change", None)

    def remember() -> None:
        assign(name, st.session_state[name])
        if then is not None:
            then()
        # A full run writes the address at its end, and twice would be two steps for Back.
        if streamlit_internals.is_fragment_run():
            links.write_address()

    # A move reaches the browser only with a run that finishes, so it is repeated until one has.
    moved = state.visit().moved
    if name in moved or st.session_state.get(name, current) != current:
        st.session_state[name] = current
        moved.add(name)
    kind(label, key=name, on_change=remember, **widget)
    return current
