"""Why a method wins or loses in one cell of the map: its ablation, and the pictures that a step changes."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from wsdg.data.dataset import Dataset
from wsdg.experiments import ablation
from wsdg.experiments.ablation import Change
from wsdg.experiments.contrasts import Contrast, StudyResult, study_so_far
from wsdg.experiments.gains import Gain
from wsdg.experiments.maps import GainMap
from wsdg.figures.gains import ablation_steps
from wsdg.figures.style import DROPPED, KEPT
from wsdg.methods import METHODS, gives
from wsdg.support.wording import count
from wsdg.ui import charts, controls, glossary
from wsdg.ui.experiments import example_strips, running
from wsdg.ui.session import jobs
from wsdg.ui.text import escape
from wsdg.views.run_examples import contrasting_bags, dropped_sentence, examples_of, purity_sentence


def show(dataset: Dataset, layout: GainMap, cell: Contrast, total: Gain, where: str, *, beside: Any) -> None:
    """Draw the cell's ablation in the container ``beside``, and the selected step's pictures below."""
    changes, title = ablation.changes(dataset, cell), METHODS[cell.plan.method].title
    steps = {change.title: change for change in changes}
    with beside:
        st.subheader("Why?", anchor=False)
        st.caption(f"{escape(where)}.")
        glossary.markdown(escape(total.difference.sentence(title, "the tuned SVM")))
        contrasts = tuple(change.step for change in changes)
        result = running.study("helps.why", contrasts, lambda gains: ablation_steps(changes, gains, None))
        if result is None:
            return
        if len(result.gains) < len(changes):
            running.remarks(result)
            return
        if len(changes) == 1:
            st.caption("This method has no parts to add one at a time. WSDG and LRE-SVMs do.")
        else:
            st.info(f"**{escape(ablation.reason(total, changes, result.gains))}**")
        first = ablation.deciding(changes, result.gains).title
        chosen = _chart(changes, result, first, f"{layout.method} {where}")
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
            st.subheader(f"What “{chosen}” changes", anchor=False, width="content")
            controls.choice("helps.step", "Step", list(steps), first, label_visibility="collapsed", width=280)
        glossary.markdown(f"{escape(steps[chosen].what)} {_elsewhere(dataset, layout, chosen, result)}")
        _pictures(dataset, steps[chosen].step, result)


def _chart(changes: list[Change], result: StudyResult, first: str, cell: str) -> str:
    """Draw the steps, and return the selected one's title. Another cell starts at its own deciding step."""
    if st.session_state.get("helps cell", cell) != cell:
        controls.reset("helps.step")
    st.session_state["helps cell"] = cell
    titles = [change.title for change in changes]
    chosen = controls.choice_setting("helps.step", titles, first)
    how = (
        "We start from the tuned SVM (dashed) and add the method's parts one at a time. A bar runs from the "
        "accuracy before a step to the dot, the accuracy after it. A pale bar is a tie. Another order could "
        "divide the total differently. Select a step to see its pictures."
    )
    figure = ablation_steps(changes, result.gains, titles.index(chosen))
    clicked = charts.selection(figure, how, key=f"steps {chosen}")
    running.follow_click("helps.step", titles[int(clicked[-1][0])] if clicked else None, chosen)
    return chosen


def _elsewhere(dataset: Dataset, layout: GainMap, title: str, result: StudyResult) -> str:
    """How the step does over the whole map, if that is known without training."""
    steps = (change for cell in layout.contrasts for change in ablation.changes(dataset, cell))
    study = replace(result.study, contrasts=tuple(change.step for change in steps if change.title == title))
    verdicts = [gain.verdict for gain in study_so_far(dataset, study).gains.values()]
    if len(verdicts) < max(2, len(set(study.contrasts))):
        return ""
    better, worse = (verdicts.count(verdict) or "none" for verdict in ("better", "worse"))
    return (
        f"This step applies in {count(len(verdicts), 'cell')} of the map. It clearly helps in {better}, and "
        f"clearly harms in {worse}."
    )


def _pictures(dataset: Dataset, step: Contrast, result: StudyResult) -> None:
    """The bags and test samples before and after a step, at the seed whose gain is nearest the mean."""
    gain = result.gains[step]
    distances = [abs(points - gain.difference.points) for points in gain.by_seed]
    seed = result.study.first_seed + distances.index(min(distances))
    after, before = (replace(plan, seed=seed) for plan in (step.plan, step.against))
    work = partial(examples_of, dataset, after, step.pixels, before)
    if (examples := jobs.result("helps.story", "Training before and after this step", work)) is None:
        return
    model: Any = examples.run.model
    if gives(model, "planes"):
        samples, confidence = examples.run.dataset.train, model.confidence_
        left, right = st.columns([3, 2], gap="medium")
        with left:
            glossary.markdown(f"**Training pictures.** {purity_sentence(samples, confidence)}")
            example_strips.bags(samples, confidence, contrasting_bags(samples, model), key="helps bags")
            glossary.caption(
                "A sample's h̃ runs from 0, dropped (orange), to 1, kept (blue). "
                f"Here {dropped_sentence(samples, confidence)}"
            )
    else:
        right = st.container()
    with right:
        st.markdown(
            f"**Test pictures.** The step corrects {count(len(examples.won), 'prediction')}, and turns "
            f"{len(examples.lost):,} from right to wrong."
        )
        shown = {"Corrected": (examples.won, KEPT), "Now wrong": (examples.lost, DROPPED)}
        example_strips.predictions(examples, shown, key="helps test", with_earlier=True)
        st.caption(
            "Under each picture is its predicted class before the step, and then after it. The pictures are "
            f"from seed {seed}, the most typical of {count(len(gain.by_seed), 'seed')}."
        )
