"""The frame of a lesson: the scene, a question to answer first, and then the result and its reason."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from wsdg.ui import charts, controls, glossary, navigation
from wsdg.ui.learn.setup import control_row, solved
from wsdg.ui.learn.syllabus import LESSONS, Lesson
from wsdg.ui.session import state
from wsdg.views.lessons import Finding

_WAITING, _SKIPPED = "", "skip"


def show() -> None:
    titles = {key: f"{number} · {lesson.name}" for number, (key, lesson) in enumerate(LESSONS.items(), 1)}
    key = controls.tabs("learn.lesson", "Lesson", titles)
    lesson, prefix = LESSONS[key], f"learn.{key}."
    guess = controls.choice_setting(f"{prefix}guess", [_WAITING, _SKIPPED, *lesson.answers], _WAITING)
    st.subheader(lesson.title, anchor=False)
    glossary.markdown(lesson.scene)
    figure, words = st.columns([3, 2], gap="large")
    with figure:
        with control_row():
            experiment = lesson.controls(state.workspace().seed)
        finding = solved(experiment)
        panels = lesson.figures(finding, guess != _WAITING)
        for place, (column, panel) in enumerate(zip(st.columns(len(panels)), panels, strict=True)):
            with column:
                charts.chart(*panel, key=f"lesson {key} {place} of {len(panels)}")
    with words:
        if guess == _WAITING:
            _ask(lesson, prefix)
            return
        _show_result(lesson, finding, guess, prefix)
    _explain(lesson, guess, prefix)


def _ask(lesson: Lesson, prefix: str) -> None:
    with st.container(border=True):
        glossary.markdown(f"**Predict first.** {lesson.question}")
        for answer, label in lesson.answers.items():
            st.button(label, on_click=controls.assign, args=(f"{prefix}guess", answer), width="stretch")
        st.button(
            "Skip the question", type="tertiary", on_click=controls.assign, args=(f"{prefix}guess", _SKIPPED)
        )


def _show_result(lesson: Lesson, finding: Finding, guess: str, prefix: str) -> None:
    with st.container(border=True):
        said = f"{lesson.question} **{lesson.answers[finding.answer]}.**"
        if guess == finding.answer:
            said += " :green-badge[:material/check: As you predicted]"
        elif guess != _SKIPPED:
            said += f" :orange-badge[You predicted: {lesson.answers[guess].lower()}]"
        st.markdown(said)
        with st.container(horizontal=True, gap="medium"):
            for title, value in finding.figures.items():
                st.metric(title, value, width="content")
        glossary.markdown(finding.sentence)
        st.button(
            "Predict again", type="tertiary", on_click=controls.assign, args=(f"{prefix}guess", _WAITING)
        )
    glossary.markdown(f"**Try this.** {lesson.to_try}")


def _explain(lesson: Lesson, guess: str, prefix: str) -> None:
    why, limit = st.columns([3, 2], gap="large")
    with why:
        glossary.markdown(f"**Why.** {lesson.idea}")
        st.latex(rf"\begin{{gathered}}{lesson.equation}\end{{gathered}}")
        glossary.caption(lesson.symbols)
    with limit:
        glossary.markdown(f"**Where it does not help.** {lesson.failure}")
        with st.container(horizontal=True):
            st.button("Show me", on_click=_set, args=(prefix, {"guess": _SKIPPED, **lesson.failing}))
            st.button("Back to the start", type="tertiary", on_click=_set, args=(prefix, {"guess": guess}))
        navigation.link(lesson.page, f"On real samples: the {navigation.title_of(lesson.page)} page")


def _set(prefix: str, settings: Mapping[str, Any]) -> None:
    controls.reset(prefix)
    for name, value in settings.items():
        controls.assign(prefix + name, value)
