"""The Likelihood page's view of one test sample: the K exemplars that decided it."""

import numpy as np
import streamlit as st

from wsdg.figures.style import DROPPED, KEPT, NEUTRAL, class_colours, sample_rows
from wsdg.training.parameters import parameters_of
from wsdg.training.plans import Plan
from wsdg.training.runs import Run
from wsdg.ui import controls, glossary, training
from wsdg.ui.grid.gallery import Strip, strips
from wsdg.ui.likelihood.shared import model_controls
from wsdg.ui.session import cleaning, state
from wsdg.ui.text import escape
from wsdg.views.likelihood import METHOD, votes

_MAX_LISTED = 1000


def show() -> None:
    with st.container(border=True, horizontal=True, gap="large", vertical_alignment="center"):
        row = parameters_of(METHOD)["top_k"]
        top_k = controls.slider("likelihood.top_k", row.title, 1, 10, row.default, help=row.help, width=200)
        plan = Plan(METHOD, {**model_controls(), "top_k": top_k}, seed=state.workspace().seed)
    with st.container():
        run = training.run_of("likelihood.run", plan, {})
    if run is None:
        return
    _explain(run, _pick(run))
    with st.container(horizontal=True):
        training.accuracy_metrics(run)
    training.accuracy_notes(run)


def _pick(run: Run) -> int:
    """A row of the test set, from a list or by stepping through it."""
    test = run.dataset.test
    mistakes = np.flatnonzero((test.labels != "") & (test.labels != run.predictions))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chooser = st.container(horizontal=True, vertical_alignment="bottom", width="content")
        only = controls.toggle("likelihood.mistakes", "Mistakes only", disabled=not len(mistakes))
    rows = mistakes if only and len(mistakes) else np.arange(len(test))
    listed = rows[sample_rows(len(rows), _MAX_LISTED)]
    ids = test.ids[listed].tolist()
    with chooser:
        title = (
            f"Test sample ({len(ids):,} of {len(rows):,} are listed)"
            if len(ids) < len(rows)
            else "Test sample"
        )
        place = ids.index(controls.choice("likelihood.sample", title, ids, width=380))
        for label, step in (("Previous", -1), ("Next", 1)):
            st.button(
                label, on_click=controls.assign, args=("likelihood.sample", ids[(place + step) % len(ids)])
            )
    return int(listed[place])


def _explain(run: Run, row: int) -> None:
    test, found = run.dataset.test, votes(run, row)
    label, winner = str(test.labels[row]), found[0].label
    colours = class_colours(run.dataset.classes) | cleaning.colours()
    left, right = st.columns([1, 3], gap="medium")
    with left:
        frame = NEUTRAL if not label else KEPT if label == winner else DROPPED
        sample = Strip(test.ids[[row]], colours=frame, title="The test sample")
        strips(run.dataset, [sample], key="likelihood sample", size=140, layout="single")
        truth = "" if not label else ", rightly" if label == winner else f", but labelled {escape(label)}"
        st.markdown(f"Predicted **{escape(winner)}**{truth}.")
    with right:
        shown = [
            Strip(
                vote.ids,
                [f"{likelihood:.3g}" for likelihood in vote.likelihoods],
                colours[vote.label],
                f"{place}: {vote.label}, mean likelihood {vote.likelihoods.mean():.3g}",
            )
            for place, vote in zip(("Winner", "Runner-up"), found, strict=True)
        ]
        strips(run.dataset, shown, key="likelihood votes", layout="single")
        glossary.caption(
            "These are the exemplars whose classifiers accept the test sample most. Each one's likelihood is "
            "under its picture, and the class with the highest mean wins."
        )
