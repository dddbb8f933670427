"""Samples as pictures, or as a table where the data has none. A click opens a picture or plays a clip."""

import base64
import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import streamlit as st

from wsdg.arrays import Array
from wsdg.data.dataset import Dataset
from wsdg.features.encoders import for_clips
from wsdg.ui.grid.viewer import open_sample
from wsdg.ui.text import count

Texts: TypeAlias = Sequence[str] | Array
_ASSETS = {kind: Path(__file__).with_suffix(f".{kind}").read_text(encoding="utf-8") for kind in ("css", "js")}
_positions: WeakKeyDictionary[Dataset, dict[str, int]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Strip:
    """Some samples under a title, each with an optional caption and frame colour. All text is literal."""

    ids: Texts
    captions: Texts | None = None
    colours: Texts | str | None = None
    title: str = ""


def rows_of(dataset: Dataset, ids: Texts) -> Array:
    """The row positions of sample ids."""
    if dataset not in _positions:
        _positions[dataset] = {sample: row for row, sample in enumerate(dataset.ids.tolist())}
    return np.array([_positions[dataset][str(sample)] for sample in ids], dtype=np.intp)


@st.fragment
def gallery(
    dataset: Dataset,
    ids: Texts,
    *,
    key: str,
    captions: Texts | None = None,
    colours: Texts | str | None = None,
    per_page: int = 24,
    size: int = 84,
) -> None:
    """Show any number of samples, a page at a time, in pictures at least ``size`` pixels wide."""
    if not len(ids):
        st.caption("No samples here.")
        return
    pictures = st.container()
    page = pager(ids, per_page, key=key)
    strip = Strip(
        ids[page],
        None if captions is None else captions[page],
        colours if colours is None or isinstance(colours, str) else colours[page],
    )
    with pictures:
        _draw(dataset, [strip], key, size=size, layout="grid", per_page=per_page)


@st.fragment
def strips(
    dataset: Dataset,
    rows: Sequence[Strip],
    *,
    key: str,
    size: int = 72,
    layout: Literal["grid", "single", "packed"] = "grid",
) -> None:
    """Show short strips, unpaged: each as a ``grid``, on a ``single`` line, or ``packed`` side by side."""
    _draw(dataset, rows, key, size=size, layout=layout)


def ticked(dataset: Dataset, strip: Strip, *, key: str, size: int = 96) -> list[str]:
    """Show a strip whose samples can be ticked, and return the ids of those that are."""
    return _draw(dataset, [strip], f"{key} {_tag(strip.ids)}", size=size, layout="grid", selectable=True)


def pager(
    ids: Texts,
    per_page: int,
    *,
    key: str,
    nouns: tuple[str, str] = ("sample", "samples"),
    follow: bool = True,
) -> slice:
    """Offer page numbers if there is more than one page.

    Other ``ids`` start again from the first page; without ``follow``, the page stays as a queue shrinks.
    """
    if len(ids) <= per_page:
        return slice(None)
    pages = -(-len(ids) // per_page)
    key = f"{key} page {len(ids)} {_tag(ids[:per_page])}" if follow else f"{key} page"
    if st.session_state.get(key, 1) > pages:
        st.session_state[key] = pages
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        page = st.pagination(pages, max_visible_pages=5, key=key)
        st.caption(count(len(ids), *nouns), width="content")
    return slice((page - 1) * per_page, page * per_page)


def _tag(ids: Texts) -> str:
    return hashlib.sha256(ascii([str(sample) for sample in ids]).encode()).hexdigest()[:8]


def _draw(
    dataset: Dataset, rows: Sequence[Strip], key: str, selectable: bool = False, **look: Any
) -> list[str]:
    rows = [strip for strip in rows if len(strip.ids)]
    if not rows:
        return []
    if dataset.media is None:
        return _table(dataset, rows, key, selectable)
    data = [{"title": strip.title, "cards": _cards(dataset, strip)} for strip in rows]
    event = _component()(
        key=f"gallery {key}".replace("__", "_ _"),
        data={"strips": data, "selectable": selectable, **look},
        on_opened_change=lambda: None,
        on_ticked_change=lambda: None,
    )
    shown = [str(sample) for strip in rows for sample in strip.ids]
    if event.get("opened") in shown:
        open_sample(dataset, int(rows_of(dataset, [event["opened"]])[0]))
    return [sample for sample in shown if sample in (event.get("ticked") or ())]


def _component() -> Callable[..., Any]:
    # The registry belongs to the running server, which does not exist yet when this module is imported.
    return st.components.v2.component(
        "gallery", html='<div class="strips"></div>', css=_ASSETS["css"], js=_ASSETS["js"]
    )


def _cards(dataset: Dataset, strip: Strip) -> list[dict[str, Any]]:
    cards = []
    for index, sample in enumerate(map(str, strip.ids)):
        thumbnail = dataset.media.thumbnail(sample) if dataset.media else None
        colour = (
            strip.colours if strip.colours is None or isinstance(strip.colours, str) else strip.colours[index]
        )
        cards.append(
            {
                "id": sample,
                "source": thumbnail and _data_address(thumbnail),
                "caption": "" if strip.captions is None else str(strip.captions[index]),
                "colour": colour and str(colour),
                "clip": for_clips(dataset.encoder),
            }
        )
    return cards


def _data_address(picture: bytes) -> str:
    """The picture goes down the visitor's own connection, so it has no address that others could open."""
    kind = "webp" if picture.startswith(b"RIFF") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def _table(dataset: Dataset, rows: Sequence[Strip], key: str, selectable: bool) -> list[str]:
    ids = [str(sample) for strip in rows for sample in strip.ids]
    positions = rows_of(dataset, ids)
    columns = {
        "Group": [strip.title for strip in rows for _ in strip.ids],
        "Sample": ids,
        "Label": dataset.labels[positions].tolist(),
        "Note": [
            str(caption).replace("\n", " · ")
            for strip in rows
            for caption in ([""] * len(strip.ids) if strip.captions is None else strip.captions)
        ],
        "Text": [] if dataset.texts is None else dataset.texts[positions].tolist(),
    }
    for name in ("Group", "Note"):
        if [cell.strip("“”") for cell in columns[name]] == columns["Label"]:
            del columns[name]
    table = pd.DataFrame({name: column for name, column in columns.items() if any(column)})
    if not selectable:
        st.dataframe(table, hide_index=True, row_height=28)
        return []
    event = st.dataframe(table, hide_index=True, row_height=28, key=f"table {key}", on_select="rerun")
    return [ids[row] for row in event["selection"]["rows"]]
