"""The parts of the Sweeps page."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from wsdg.data.dataset import Dataset
from wsdg.experiments.gains import TIE_RULE
from wsdg.experiments.sweeps import DATA_VARIABLES, VARIABLES, Sweep, SweepResult, axis_of
from wsdg.experiments.tables import sweep_verdict
from wsdg.figures.sweeps import accuracy_curves, time_curves
from wsdg.methods import METHODS, PLAIN_SVM, TUNED_SVM
from wsdg.support.output import csv_text
from wsdg.training.parameters import Parameter
from wsdg.ui import charts, controls, forms, glossary
from wsdg.ui.downloads import file_name
from wsdg.ui.experiments.running import download, last_clicked, method_picker, mistakes, seed_count
from wsdg.ui.session import state
from wsdg.ui.text import escape

_HALF_DECADES = tuple(float(f"{step}e{power}") for power in range(-4, 5) for step in (1, 3))
_COUNTS = (*range(1, 11), 12, 15, 20, 30, 40, 50, 100)


def _variable_title(dataset: Dataset, variable: str) -> str:
    owner = "Data" if variable in DATA_VARIABLES else METHODS[VARIABLES[variable]].title
    return f"{owner}: {axis_of(dataset, variable).title}"


def _short_name(axis: Parameter) -> str:
    return axis.symbol or (axis.label.lower() if " " in axis.label else axis.label)


def _offered(axis: Parameter, variable: str) -> list[float]:
    """The usual grid and the values between and beyond its own."""
    finer: Sequence[float]
    if variable == "n_samples":
        finer = [round(axis.high * tenth / 10) for tenth in range(1, 11)]
    else:
        finer = {"share": [step / 20 for step in range(21)], "count": _COUNTS}.get(axis.kind, _HALF_DECADES)
    return sorted({*axis.grid, *(value for value in finer if axis.low <= value <= axis.high)})


def sweep_form(dataset: Dataset) -> Sweep:
    """Choose what to vary, for which methods, over which values."""
    left, middle, right = st.columns([5, 5, 2])
    with left:
        variable = controls.choice(
            "sweeps.vary", "Vary", list(VARIABLES), format_func=lambda name: _variable_title(dataset, name)
        )
    with middle:
        owner = VARIABLES[variable]
        methods = method_picker(f"sweeps.methods-{owner}", [owner])
    with right:
        seeds = seed_count("sweeps.seeds")
    axis = axis_of(dataset, variable, methods)
    left, right = st.columns([3, 1], vertical_alignment="bottom")
    with left:
        values = controls.choices(
            f"sweeps.values-{variable}",
            f"Values. {axis.help}",
            _offered(axis, variable),
            axis.grid,
            format_func=axis.value_text,
        )
    with right:
        about = "Hold the other settings as you have them on Train. Off, each method is at its defaults."
        as_trained = controls.toggle("sweeps.as-trained", "As on Train", help=about)
    held = {method: forms.plan(method, draw=False).params for method in methods} if as_trained else {}
    _show_held(held, variable)
    return Sweep(variable, (*methods, PLAIN_SVM), tuple(sorted(values)), seeds, held, state.workspace().seed)


def _show_held(held: Mapping[str, Mapping[str, Any]], variable: str) -> None:
    """List what is taken from the Train page."""
    for method, params in held.items():
        rows = forms.offered(method)
        told = [
            f"{rows[name].title} = {forms.value_text(value)}"
            for name, value in params.items()
            if name != variable
        ]
        settings = "; ".join(told) or "its defaults"
        st.caption(f"**{escape(METHODS[method].title)}, from Train:** {escape(settings)}.")


def verdict(result: SweepResult) -> None:
    """Say at how many values each method beats the tuned SVM, ties with it and loses."""
    if sentences := sweep_verdict(result):
        glossary.markdown(escape(" ".join(sentences)), help=TIE_RULE)


def preview(result: SweepResult) -> None:
    """The curves of a running sweep."""
    charts.chart(
        accuracy_curves(result), "Points appear as they finish. Cancel keeps them.", key="sweep so far"
    )


def curves(result: SweepResult) -> None:
    """Accuracy beside training time, and the test samples that the chosen point got wrong."""
    left, right = st.columns([3, 2])
    with left:
        by_accuracy = charts.selection(
            accuracy_curves(result),
            "Mean accuracy, with a band of one standard deviation over seeds. Click a point for its errors. "
            "It is test accuracy, so do not choose settings by it.",
            key="sweep accuracy",
        )
    with right:
        by_time = charts.selection(
            time_curves(result), "Processor seconds for one fit, on one core.", key="sweep time"
        )
    method, value = last_clicked("sweep", by_accuracy, by_time) or _usual_point(result)
    where = f"{_short_name(result.axis)} = {result.axis.value_text(value)}"
    if method != TUNED_SVM and (gain := result.gain(method, [value])):
        sentence = gain.difference.sentence(METHODS[method].title, "the tuned SVM")
        st.caption(escape(f"At {where}: {sentence}"))
    mistakes(result, method, value, f"at {where}")


def _usual_point(result: SweepResult) -> tuple[str, float]:
    """The first method at its default, or else at the last value that has finished."""
    finished = [(method, value) for method, value, *_ in result.summary().itertuples(index=False)]
    order = list(result.sweep.methods)
    return min(
        finished,
        key=lambda point: (order.index(point[0]), point[1] != result.defaults.get(point[0]), -point[1]),
        default=(PLAIN_SVM, 0),
    )


def downloads(result: SweepResult, is_stale: bool) -> None:
    """Every finished point as CSV, in a file that is named after the data and what was varied."""
    name = file_name(state.dataset().name, "sweep", result.sweep.variable, ending=".csv")
    download("CSV", lambda: csv_text(result.table()), name, is_stale)
