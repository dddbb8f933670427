"""Review: decide on the doubted labels, the groups, the copies and the unusable pictures."""

import streamlit as st

from wsdg.ui import controls, navigation
from wsdg.ui.review import other_review, settings, step_buttons, views
from wsdg.ui.session import cleaning
from wsdg.ui.text import escape
from wsdg.views.cleaning_sentences import suspects_sentence, truth_sentence

TITLES = {
    "queue": "One by one",
    "groups": "Groups",
    "copies": "Copies",
    "unusable": "Unusable",
    "merge": "Add a colleague's decisions",
}
VIEWS = {"queue": views.queue, "groups": views.groups, "copies": views.copies, "unusable": views.unusable}

with (head := st.container(horizontal=True, vertical_alignment="center", gap="xsmall")):
    st.title("Review", anchor=False, width="stretch")
    settings.class_names(cleaning.current())
    settings.cutoff_picker(cleaning.current())
with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
    view = controls.tabs("review.view", "View", TITLES)
    if view != "queue":  # the queue has its own, which does not wait for the page
        step_buttons.undo_button()

with st.container():
    if (session := cleaning.checked()) is None:
        navigation.stop()
    now = session.state
    with st.container(gap=None):
        st.markdown(suspects_sentence(now))
        if truth := truth_sentence(now):
            st.caption(truth)
    for note in now.notes:
        st.info(escape(note), icon=":material/info:")
with head:
    step_buttons.accept_button(now)

if view == "merge":
    other_review.panel()
else:
    VIEWS[view](now)
