"""The picture grid that every page uses. Where the data has no pictures, its samples are rows of text.

A sample of the loaded data shows its decision and its reason, and can be kept, dropped or relabelled wherever
it is drawn. A page only says which samples to show: ``web/`` draws them, and :mod:`.channel` serves it.
"""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import streamlit as st

from wsdg.cleaning.state import State
from wsdg.data.dataset import Dataset
from wsdg.support.wording import count
from wsdg.ui import navigation
from wsdg.ui.grid import assets, channel
from wsdg.ui.grid.listing import Listing, Strip, Texts
from wsdg.ui.grid.sample_table import SampleTable
from wsdg.ui.session import cleaning

__all__ = ["Strip", "findings_strips", "gallery", "pager", "review_queue", "strips"]

_SMALLEST, _SCREEN = 96, 12


def gallery(
    dataset: Dataset,
    ids: Texts,
    *,
    key: str,
    captions: Texts | None = None,
    colours: Texts | str | None = None,
    suggestions: Texts | None = None,
    per_page: int = 24,
    is_main: bool = False,
    order: str = "As listed",
) -> None:
    """Show any number of samples, a page at a time, with filters, at the size that the visitor has set.

    Parameters
    ----------
    captions : optional
        What stands under each picture in place of its label.
    suggestions : optional
        A class for each sample, or "". Its card shows it, and the accept key relabels the sample to it.
        So does Keep, if the sample has no label.
    is_main : bool
        The page is about this gallery: its filters are unfolded, and the keys start at its first sample.
    order : str
        What to call the order of ``ids``.
    """
    if not len(ids):
        st.caption("No samples here.")
        return
    look = {"per_page": per_page, "is_main": is_main, "order": order}
    _draw(dataset, [Strip(ids, captions, colours)], key, suggestions, layout="gallery", strip=0, **look)


def review_queue(*, key: str, query: Mapping[str, Any], next_page: str) -> None:
    """The main review: the session's queue, its progress, and every other sample behind the filters.

    The session must be checked. ``query`` has the filters to start with, as ``newQuery`` in
    ``web/gallery.js`` names them. ``next_page`` names the page that is offered once the visitor can stop.
    """
    table = channel.current().current_grids().table
    look = {"layout": "gallery", "per_page": 56, "is_main": True, "order": "Most doubtful first"}
    look |= {"screen": _SCREEN, "query": {"verdict": "queue", **query}}
    look |= {"next": navigation.title_of(next_page), "samples": len(table.data)}
    if _mount(key, table, "review", lambda: Listing(table), look).get("next"):
        navigation.switch(next_page)


def strips(
    dataset: Dataset,
    rows: Sequence[Strip],
    *,
    key: str,
    size: int = 128,
    layout: Literal["grid", "single", "pairs", "packed"] = "grid",
    per_page: int = 100,
    is_main: bool = False,
    shows_reasons: bool = True,
    hint: str = "",
) -> None:
    """Show strips: each wrapping as a ``grid``, on a ``single`` line, such lines in ``pairs``, or ``packed``.

    A strip may hold any number of samples; what does not fit is a click away. ``size`` is the pictures' width
    while the visitor's setting is the usual 160 pixels, and follows it. ``is_main`` adds a line with the
    ``hint`` and the size's control. The cleaning's reasons are about the labels as loaded, so a page that
    shows other labels turns ``shows_reasons`` off.
    """
    look = {"per_page": per_page, "is_main": is_main, "hint": hint, "shows_reasons": shows_reasons}
    _draw(dataset, rows, key, None, layout=layout, size=max(size, _SMALLEST), **look)


def findings_strips(now: State, make: Callable[[State], list[Strip]], *, key: str, **look: Any) -> None:
    """A page's main :func:`strips`, of findings that no decision changes, such as the groups.

    They may hold every sample, so they are made once for each result of the checks, and not at each run.
    ``acts_on_strips`` gives each strip buttons that decide all of it, and puts the finished strips last.
    """
    with channel.current().lock:
        table = channel.current().current_grids().table
        table.follow_state(now)
        assert table.findings is not None
        name = f"{key} {table.findings.key}"
    _mount(key, table, name, lambda: Listing(table, make(now)), {"is_main": True, **look})


def pager(ids: Texts, per_page: int, *, key: str, nouns: tuple[str, str] = ("sample", "samples")) -> slice:
    """Offer page numbers if there is more than one page. Other ``ids`` start again from the first."""
    if len(ids) <= per_page:
        return slice(None)
    pages = -(-len(ids) // per_page)
    key = f"{key} page {len(ids)} {_hash(ids[:per_page])}"
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        page = st.pagination(pages, max_visible_pages=5, key=key)
        st.caption(f"Page {page:,} of {pages:,} · {count(len(ids), *nouns)}", width="content")
    return slice((page - 1) * per_page, page * per_page)


def _hash(*columns: Texts | str | None) -> str:
    digest = hashlib.sha256()
    for column in columns:
        texts = np.asarray("" if column is None else column, dtype=str)
        digest.update(f"{texts.shape}{texts.dtype}".encode() + texts.tobytes())
    return digest.hexdigest()[:16]


def _draw(dataset: Dataset, rows: Sequence[Strip], key: str, suggestions: Texts | None, **look: Any) -> None:
    if not (rows := [strip for strip in rows if len(strip.ids)]):
        return
    table = channel.current().current_grids().table
    if not _is_part_of(table.data, dataset, rows):
        table = SampleTable(dataset, is_own=False)
    name = _hash(suggestions, *(column for strip in rows for column in vars(strip).values()))
    _mount(key, table, name, lambda: Listing(table, rows, suggestions), look)


def _is_part_of(loaded: Dataset, dataset: Dataset, rows: Sequence[Strip]) -> bool:
    """Whether these samples are the visitor's own, and so can be decided."""
    if dataset is loaded or dataset.media is not loaded.media:
        return dataset is loaded
    if not all(sample in loaded.positions for strip in rows for sample in strip.ids):
        return False
    # Tables may share ids by chance, as row numbers do.
    first = str(rows[0].ids[0])
    return dataset.media is not None or np.array_equal(
        loaded.features[loaded.positions[first]], dataset.features[dataset.positions[first]]
    )


def _mount(
    key: str, table: SampleTable, name: str, make: Callable[[], Listing], look: Mapping[str, Any]
) -> Mapping[str, Any]:
    """Make a listing unless one has this name, and place the component that asks for its cards."""
    grids = channel.current().current_grids()
    source = grids.source if table.is_own else f"{table.data.digest} {id(table.data.media)}"
    name = f"{source} {name}"
    sizes = [len(strip.ids) for strip in grids.listings.get(name, make).strips]
    about = {"key": key, "name": name, "source": source, "is_own": table.is_own}
    about |= {"total": len(sizes), "longest": max(sizes, default=0)}
    # The browser never reads the cut-off, but any change of this data makes it ask for its cards again.
    about |= {"has_pictures": table.data.media is not None, "cutoff": cleaning.current().options.cutoff}
    key = f"gallery {key}".replace("__", "_ _")
    return assets.component("grid")(key=key, data={**about, **look}, on_next_change=lambda: None)
