"""The files to export. Each holds the decisions as they are at the click."""

from collections import Counter
from functools import partial
from io import BytesIO

import streamlit as st

from wsdg.cleaner import Cleaning
from wsdg.cleaning.state import State
from wsdg.cleaning.verdict_table import verdict_table
from wsdg.exports.cleaned import write_copy, write_zip
from wsdg.exports.cleaning_report import cleaning_report
from wsdg.methods import METHODS
from wsdg.support.output import csv_text
from wsdg.support.wording import count
from wsdg.ui import controls, training
from wsdg.ui.data.report import in_app_terms
from wsdg.ui.downloads import Made, download_button, file_name, moment
from wsdg.ui.session import cleaning, jobs, state
from wsdg.ui.text import escape
from wsdg.ui.train.downloads import model_buttons
from wsdg.views.cleaning_sentences import copy_nouns, left_sentence, tally

_FOLDER, _WRITTEN = "cleaned folder", "cleaned folder written"
_KEEP_OR_DROP = {False: "Keep", True: "Drop"}


def undecided(now: State) -> None:
    """Choose what happens to the suspects, spare copies and unusable pictures that nobody has decided."""
    st.caption(f"Your decisions always apply: {tally(now.counts.by_person)}. For what you have not decided:")
    moves = Counter(made.action for made in now.suggestions.values())["relabel"]
    # A suggestion can move a picture to a class that has it already, or drop one of two copies.
    made = (now.suggestions if now.options.follow_model else {}) | cleaning.current().reviewed
    n_copies = int((~now.is_decided[now.evidence.flaws.surplus(made)]).sum())
    n_moved = int(now.is_decided[now.undecided_copies].sum())
    kinds = {
        "copies": count(n_copies, *copy_nouns(now)),
        "unusable": count(len(now.undecided_unusable), "unusable picture"),
    }
    with st.container(horizontal=True, gap="medium"):
        controls.choice(
            cleaning.SUSPECTS,
            count(now.counts.waiting, "suspect"),
            list(cleaning.SUSPECT_CHOICES),
            kind="buttons",
            format_func=cleaning.SUSPECT_CHOICES.get,
            help="The suggestion is to move a suspect that looks like another class there, and to drop the "
            f"others, as `wsdg clean` does. With this choice, {moves:,} would be moved.",
        )
        for kind, label in kinds.items():
            name = cleaning.DROP + kind
            controls.choice(name, label, [False, True], kind="buttons", format_func=_KEEP_OR_DROP.get)
    if n_moved:
        copies = count(n_moved, *copy_nouns(now))
        st.caption(f"Your relabelling has made {copies}. Drop those on Review, under Copies.")
    if imported := len(now.review.latest) - len(now.review.decisions):
        st.caption(f"These choices do not change the {count(imported, 'sample')} decided by an added table.")
    st.markdown(f"**{left_sentence(now)}**")


def cleaned_copy(session: Cleaning) -> None:
    """As a zip or, on the visitor's own machine, a new folder."""
    now, convert = session.state, False
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        place = st.container(width="content")
        if session.data.media is not None:
            convert = controls.toggle(
                "export.convert",
                "Convert to JPEG or PNG where needed",
                help="Some trainers skip WebP, AVIF, HEIC, GIF and TIFF files without a warning. "
                "Other files are always copied byte for byte.",
            )
        with place:
            name = file_name(session.data.name, "cleaned", ending=".zip")
            download_button("Cleaned data (zip)", partial(_zipped, now, convert), name, type="primary")
    if state.is_local():
        _to_folder(now, convert)


def _zipped(now: State, convert: bool) -> Made:
    buffer = BytesIO()
    notes = write_zip(now.evidence.dataset, now.applied, buffer, convert)
    return Made(buffer.getvalue(), list(map(in_app_terms, notes)))


def _to_folder(now: State, convert: bool) -> None:
    label = "Or write it to a new folder"
    folder = controls.path_field(label, "cleaned folder", placeholder="~/pictures-cleaned", width=480)
    clicked = st.button("Write the folder")
    inputs = f"{now.samples.digest} {moment()} {folder}"
    done, path, notes = st.session_state.get(_WRITTEN, (None, None, []))
    is_repeated = (done == inputs and path.exists()) or jobs.running(_FOLDER)
    if clicked and folder is None:
        st.info("First type the path of a new folder.")
    elif folder and clicked and not is_repeated:
        work = partial(write_copy, now.evidence.dataset, now.applied, folder, convert=convert)
        jobs.start(_FOLDER, "Copying the cleaned data", lambda: (inputs, *work()), inputs)
    if (finished := jobs.follow(_FOLDER, inputs=inputs)) is not None:
        done, path, notes = st.session_state[_WRITTEN] = finished
    if done == inputs:
        st.success(f"The cleaned copy is in {escape(path)}")
        for note in notes:
            st.warning(escape(in_app_terms(note)), icon=":material/warning:")


def records(session: Cleaning) -> None:
    """The report for people to read, and the table that applies the decisions again."""
    now, loaded, own_photos = session.state, session.dataset, training.own_photos_getter()
    with st.container(horizontal=True):
        download_button(
            "Cleaning report (HTML)",
            lambda: cleaning_report(now, loaded, own_photos()),
            file_name(loaded.name, "cleaning-report", ending=".html"),
            help="One file: what was dropped and why, who decided, and how much junk is left.",
        )
        download_button(
            "Decisions and scores (CSV)",
            lambda: csv_text(verdict_table(now, loaded)),
            "decisions.csv",
            help="`wsdg clean --decisions` applies it again, also to a crawl that has grown.",
        )


def model() -> None:
    """The model that Train's settings give."""
    plan, decisions = training.current_plan(), training.current_decisions()
    with st.container(horizontal=True):
        model_buttons()
    how = "with your decisions" if decisions else "without any decision"
    st.caption(f"{METHODS[plan.method].title}, as set on Train, {how}.")
