"""The classes as a table and as pictures, and the steps that change them."""

from collections.abc import Mapping

import numpy as np
import streamlit as st

from wsdg.cleaning.state import State
from wsdg.support.errors import SettingsError
from wsdg.ui import controls
from wsdg.ui.grid.gallery import Strip, gallery, pager, strips
from wsdg.ui.session import cleaning
from wsdg.ui.text import escape
from wsdg.views.cleaning_sentences import CLASS_COLUMNS, left_sentence

_MOST_NOTES, _MOST_ROWS, _ROW = 6, 15, 30


def class_table(now: State) -> None:
    """Each class's size before and after the cleaning, and its health."""
    table = now.classes[list(CLASS_COLUMNS)].rename(columns=CLASS_COLUMNS)
    # Part of a row at the end shows that the table scrolls.
    height = "content" if len(table) <= _MOST_ROWS else round(_ROW * (_MOST_ROWS + 0.8))
    st.dataframe(table, hide_index=True, row_height=_ROW, height=height)  # type: ignore[arg-type]
    st.caption(left_sentence(now))


def advice(now: State) -> None:
    """What is wrong with whole classes. Two that seem to be one are merged by a click."""
    faulty, shown = now.classes[~now.classes["status"].isin(["ok", "noisy"])], set()
    for label, note, twin in faulty[["label", "note", "similar_to"]].to_numpy()[:_MOST_NOTES]:
        if (pair := frozenset((label, twin))) in shown:
            continue
        shown.add(pair)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.warning(escape(note), icon=":material/warning:")
            if twin and st.button(f"Merge into {escape(twin)}", key=f"merge {label!a}"):
                _change({label: twin})
    if len(faulty) > _MOST_NOTES:
        st.caption(f"{len(faulty):,} classes need attention. Sort the table by status to see them all.")


def change_form(now: State) -> None:
    """Choose classes, and give them one name or drop them."""
    names = now.classes["label"].tolist()
    with (
        st.form(f"classes {hash(tuple(names))}"),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        chosen = st.multiselect(
            "Classes to change", names, placeholder="Choose one or more", select_all=False
        )
        typed = st.text_input("New name", max_chars=200, placeholder="Optional for a merge").strip()
        is_renamed = st.form_submit_button("Merge or rename", type="primary", icon=":material/merge:")
        is_dropped = st.form_submit_button("Drop", icon=":material/delete:")
    if not (is_renamed or is_dropped):
        return
    if not chosen:
        st.info("First choose the classes to change.")
    elif is_renamed and len(chosen) == 1 and typed in ("", chosen[0]):
        st.info("Type a new name for it, or choose a second class to merge it with.")
    else:
        _change(dict.fromkeys(chosen, None if is_dropped else typed or chosen[0]))


def _change(names: Mapping[str, str | None]) -> None:
    try:
        cleaning.current().rename_classes(names, author=cleaning.author())
    except SettingsError as error:
        st.warning(escape(error), icon=":material/warning:")
    else:
        st.rerun()


def pictures(now: State) -> None:
    """Each class's samples, the surest first, then those moved there. A decision does not reorder them."""
    samples, quality = now.samples, now.evidence.verdicts.quality
    place, colours, table = st.container(), cleaning.colours(), now.classes
    page = pager(table["label"].tolist(), 10, key="classes", nouns=("class", "classes"))
    shown, moved = [], np.flatnonzero(now.new_labels != samples.labels)
    for name, left, *out in table[["label", "left", "dropped", "moved_out"]][page].itertuples(index=False):
        own = np.flatnonzero(samples.labels == name)
        rows = np.r_[own[np.argsort(-quality[own], kind="stable")], moved[now.new_labels[moved] == name]]
        note = f"{left:,} after cleaning" + (f", and {sum(out):,} dropped or moved out" if any(out) else "")
        shown.append(Strip(samples.ids[rows], None, colours.get(name), name, note))
    with place:
        strips(samples, shown, key="classes", layout="single", size=130)


def new_class(now: State) -> None:
    """One class's samples, to pick a new class's from."""
    samples = now.samples
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        name = controls.choice("classes.class", "From the class", samples.classes, width=260)
        st.markdown(
            "Search or choose a **Group**, tick the pictures, press **Relabel** and type the new name."
        )
    gallery(samples, samples.ids[samples.labels == name], key="new class", per_page=56, is_main=True)
