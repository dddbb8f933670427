"""``wsdg compare`` and ``wsdg sweep``. After Ctrl-C or a failed cluster, both keep the finished points."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from typer import Exit

from wsdg.cli.terminal import note, say, say_written, table
from wsdg.data.dataset import Dataset
from wsdg.experiments.compare import Comparison, Split, comparison_so_far, leave_one_out, run_comparison
from wsdg.experiments.gains import TIE_RULE
from wsdg.experiments.outcomes import Outcome
from wsdg.experiments.points import Results
from wsdg.experiments.published import PRESETS
from wsdg.experiments.sweeps import Sweep, run_sweep, sweep_so_far
from wsdg.experiments.tables import (
    FORMATS,
    accuracy_table,
    comparison_verdict,
    export_comparison,
    how_to_read,
    sweep_verdict,
)
from wsdg.methods import METHODS, SVMS, get_method
from wsdg.support.errors import DataError, SettingsError, UnavailableError
from wsdg.support.output import write_csv, write_text
from wsdg.support.validation import check_choice
from wsdg.training.splits import known_domains

R = TypeVar("R", bound=Results)
USUAL = ["auto", "wsdg", "lre-svm"]
INTERRUPTED = 130


def check_format(out: Path | None) -> None:
    """The file's ending chooses its format."""
    if out is not None:
        check_choice("The ending of --out", out.suffix[1:].lower(), FORMATS)


def chosen_methods(methods: str | None, preset: str | None = None) -> list[str]:
    """The preset's methods, and those of a list with commas."""
    names = (methods or "").replace(",", " ").split()
    for name in names:
        get_method(name)
    if preset is None:
        return names
    check_choice("--preset", preset, PRESETS)
    return [*PRESETS[preset].methods, *names]


def chosen_splits(
    dataset: Dataset, sources: Sequence[str] | None, targets: Sequence[str] | None, each: bool
) -> Sequence[Split]:
    """No split by domain, each domain in turn, or one split, of which a side not named is all the rest."""
    named = (*(sources or ()), *(targets or ()))
    if each and named:
        raise SettingsError("--leave-one-out chooses the domains itself. Leave out --source and --target.")
    if not named:
        return leave_one_out(dataset) if each else ()
    rest = [domain for domain in known_domains(dataset) if domain not in named]
    return [Split(tuple(sources or rest), tuple(targets or rest))]


def compare_methods(
    dataset: Dataset, comparison: Comparison, out: Path | None, cluster: str | None, jobs: int | None
) -> None:
    """Print the table, and write it to ``out``."""
    run = partial(run_comparison, dataset, comparison, cluster=cluster, n_jobs=jobs)
    result, failure = _finished_points(run, partial(comparison_so_far, dataset, comparison))
    if out is not None:
        write_text(export_comparison(result, out.suffix[1:].lower()), out)
    accuracies = accuracy_table(result)
    table(accuracies.columns, accuracies.to_numpy().tolist())
    say(*filter(None, [comparison_verdict(result), *how_to_read(result)]))
    _conclude(result, out, failure)


def sweep_variable(
    dataset: Dataset, sweep: Sweep, out: Path | None, cluster: str | None, jobs: int | None
) -> None:
    """Print the mean accuracies, and write every point to ``out``."""
    run = partial(run_sweep, dataset, sweep, cluster=cluster, n_jobs=jobs)
    result, failure = _finished_points(run, partial(sweep_so_far, dataset, sweep))
    if out is not None:
        write_csv(result.table(), out)
    methods, variable = result.sweep.methods, sweep.variable
    means = result.summary().set_index([variable, "method"])["accuracy"].map("{:.1%}".format).to_dict()
    rows = [
        (f"{value:g}", *(means.get((value, method), "–") for method in methods))
        for value in result.sweep.values or ()
    ]
    table((variable, *(METHODS[method].title for method in methods)), rows)
    say("Mean test accuracy over the seeds. Settings chosen by it would look better than they are.")
    if verdicts := sweep_verdict(result):
        say(" ".join([*verdicts, TIE_RULE]))
    _conclude(result, out, failure)


def _finished_points(run: Callable[[], R], so_far: Callable[[], R]) -> tuple[R, Exception | None]:
    """The results, and the cluster's error if that cut them short."""
    try:
        return run(), None
    except KeyboardInterrupt:
        return so_far(), None
    except UnavailableError as error:
        if not (result := so_far()).points:
            raise
        return result, error


def _conclude(result: Results, out: Path | None, failure: Exception | None) -> None:
    """Print the notes and problems. Fail if it was stopped, or if no method that was asked for ever ran."""
    say(*result.notes)
    for problem in result.problems():
        note(f"Warning: {problem}")
    say_written(out)
    if not result.complete:
        note("Stopped early: these are the points that had finished.")
        if failure is not None:
            note(f"Error: {failure}")
        raise Exit(INTERRUPTED if failure is None else 1)
    asked = [point for point in result.points if point.plan.method not in SVMS] or result.points
    if not any(isinstance(point.result, Outcome) for point in asked):
        raise DataError("None of the chosen methods could run; the warnings above say why.")
