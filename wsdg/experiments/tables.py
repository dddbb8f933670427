"""Results for people: who won, the table, and CSV, Markdown or LaTeX in which names stay text."""

import math
import re
from collections.abc import Callable

import pandas as pd

from wsdg.experiments.compare import ComparisonResult
from wsdg.experiments.gains import TIE_RULE
from wsdg.experiments.published import PRESETS
from wsdg.experiments.sweeps import SweepResult
from wsdg.methods import METHODS, SVMS, TUNED_SVM
from wsdg.support.output import csv_text
from wsdg.support.validation import check_choice
from wsdg.support.wording import count

FORMATS = ("csv", "md", "tex")
MARKS = {"target": "†", "domains": "‡"}
LEGEND = {"†": "sees the unlabelled target samples", "‡": "is told the true domains, where they are known"}

_MARKDOWN = re.compile(r"([\\`*_\[\]<>|&~$!#:@]|(?<=www)\.)", re.IGNORECASE)
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "±": r"$\pm$",
        "→": r"$\to$",
        "†": r"$^\dagger$",
        "‡": r"$^\ddagger$",
        "–": "--",
        "η": r"$\eta$",
        "λ": r"$\lambda$",
    }
)


def marked_title(method: str) -> str:
    """The method's title, with a mark for each thing that it sees and others do not."""
    row = METHODS[method]
    marks = "".join(mark for seen, mark in MARKS.items() if seen in row.needs + row.uses)
    return f"{row.title} {marks}".strip()


def preset_of(result: ComparisonResult) -> str | None:
    """The papers' table whose methods were compared, if they are exactly those of one."""
    methods = {*SVMS, *result.comparison.methods}
    return next((name for name, preset in PRESETS.items() if {*SVMS, *preset.methods} == methods), None)


def table_title(result: ComparisonResult) -> str:
    """Which table this is, and on which data."""
    preset, data = preset_of(result), result.data_name or "the loaded data"
    if preset is None:
        return f"A comparison of {len(result.comparison.methods)} methods on {data}"
    return f"The methods of {PRESETS[preset].title}, measured on {data}"


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def comparison_verdict(result: ComparisonResult) -> str:
    """Say who is ahead, naming all that tie with the best, and who beats the tuned SVM."""
    accuracy = result.overall()["accuracy"].sort_values(ascending=False, kind="stable")
    if len(accuracy) < 2:
        return ""
    (best, *rest), splits = accuracy.index, result.split_names
    gains = {method: result.gain(best, splits, against=method) for method in rest}
    tied = [method for method, gain in gains.items() if gain is None or gain.verdict != "better"]
    if tied:
        span = " to ".join(dict.fromkeys(f"{accuracy[method]:.1%}" for method in (tied[-1], best)))
        said = (
            f"No single winner: {_listed([marked_title(m) for m in (best, *tied)])} tie at the top ({span})."
        )
    else:
        said = f"{marked_title(best)} is the most accurate, at {accuracy[best]:.1%}."
    if TUNED_SVM not in accuracy.index:
        return said
    ahead = [
        marked_title(m)
        for m in accuracy.index
        if (gain := result.gain(m, splits)) and gain.verdict == "better"
    ]
    who = f"{_listed(ahead)} beat" if len(ahead) > 1 else f"{_listed(ahead or ['No method'])} beats"
    return f"{said} {who} the tuned SVM ({accuracy[TUNED_SVM]:.1%})."


def sweep_verdict(result: SweepResult) -> list[str]:
    """For each method, say at how many values it beats the tuned SVM, ties with it and loses."""
    sentences = []
    for method in (name for name in result.sweep.methods if name not in SVMS):
        gains = (result.gain(method, [value]) for value in result.sweep.values or ())
        if verdicts := [gain.verdict for gain in gains if gain]:
            better, tie, worse = map(verdicts.count, ("better", "tie", "worse"))
            sentences.append(
                f"{marked_title(method)} beats the tuned SVM at {better} of "
                f"{count(len(verdicts), 'value')}, ties at {tie} and loses at {worse}."
            )
    return sentences


def _against_svm(result: ComparisonResult, method: str) -> str:
    gain = None if method == TUNED_SVM else result.gain(method, result.split_names)
    return "–" if gain is None else f"{gain.verdict}: {gain.figures}"


def _percent(accuracy: float, spread: float) -> str:
    return f"{100 * accuracy:.1f}" + ("" if math.isnan(spread) else f" ± {100 * spread:.1f}")


def accuracy_table(result: ComparisonResult) -> pd.DataFrame:
    """A row of text for each method: its accuracy in % on each split, their mean, its gain and its time."""
    summary, overall, names = result.summary(), result.overall(), result.split_names
    cells = {(row.method, row.split): _percent(row.accuracy, row.spread) for row in summary.itertuples()}
    means = {row.Index: _percent(row.accuracy, row.spread) for row in overall.itertuples()}
    times = {
        method: f"{seconds:.3f}" for method, seconds in summary.groupby("method")["seconds"].mean().items()
    }
    rows = [
        [
            marked_title(method),
            *(cells.get((method, name), "–") for name in names),
            *([means.get(method, "–")] if len(names) > 1 else []),
            _against_svm(result, method),
            times.get(method, "–"),
        ]
        for method in result.comparison.methods
    ]
    headers = [*names, "Mean"] if result.comparison.splits else ["Accuracy"]
    return pd.DataFrame(
        rows, columns=["Method", *headers[: len(rows[0]) - 3], "Against the tuned SVM", "Training time (s)"]
    )


def _csv(result: ComparisonResult) -> str:
    """Numbers as numbers, each class in a column, and a row also for what could not run."""
    table, rows = result.table(), []
    summary = result.summary().set_index(["method", "split"]).drop(columns="sees").to_dict("index")
    by_class = {split: result.class_accuracy(split).to_dict("index") for split in result.split_names}
    for (method, split), trials in table.groupby(["method", "split"], sort=False):
        row = {
            "method": method,
            "split": split,
            **summary.get((method, split), {}),
            "sees": METHODS[method].sees,
        }
        row |= {
            name: "; ".join(dict.fromkeys(filter(None, trials[name])))
            for name in ("tuned", "error")
            if name in table
        }
        rows.append(
            row | {f"accuracy on {name}": value for name, value in by_class[split].get(method, {}).items()}
        )
    return csv_text(
        result.with_gains(pd.DataFrame(rows), "split").assign(table=table_title(result)) if rows else table
    )


def how_to_read(result: ComparisonResult) -> list[str]:
    """What the table's figures and marks mean."""
    seeds = result.comparison.seeds
    spread = f", mean ± standard deviation over {seeds} seeds" if seeds > 1 else ", one seed"
    first = f"Accuracy in %{spread}. Gains are in points. Times are processor seconds on one core."
    titles = "".join(map(marked_title, result.comparison.methods))
    return [first, TIE_RULE, *(f"{mark} {meaning}." for mark, meaning in LEGEND.items() if mark in titles)]


def _footnotes(result: ComparisonResult) -> list[str]:
    ending = (
        comparison_verdict(result)
        if result.complete
        else "The comparison was stopped before it had finished."
    )
    return list(filter(None, [*how_to_read(result), *result.notes, ending, *result.problems()]))


def _rows(result: ComparisonResult, escape: Callable[[str], str]) -> list[list[str]]:
    table = accuracy_table(result)
    return [[escape(cell) for cell in row] for row in (table.columns, *table.to_numpy())]


def _markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\1", " ".join(text.split()))


def _markdown(result: ComparisonResult) -> str:
    header, *body = _rows(result, _markdown_text)
    rule = ["---", *["---:"] * (len(header) - 1)]
    table = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))
    title, footnotes = _markdown_text(table_title(result)), map(_markdown_text, _footnotes(result))
    return "\n\n".join([f"**{title}**", table, *footnotes]) + "\n"


def _latex_text(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX)


def _latex(result: ComparisonResult) -> str:
    rows = _rows(result, _latex_text)
    header, *body = (" & ".join(row) + r" \\" for row in rows)
    columns = "l" + "r" * (len(rows[0]) - 1)
    caption = _latex_text(" ".join([f"{table_title(result)}.", *_footnotes(result)]))
    start = [r"\begin{table}", r"\centering", rf"\caption{{{caption}}}", rf"\begin{{tabular}}{{{columns}}}"]
    end = [r"\end{tabular}", r"\end{table}", ""]
    return "\n".join([*start, r"\hline", header, r"\hline", *body, r"\hline", *end])


def export_comparison(result: ComparisonResult, form: str) -> str:
    """The comparison as the text of a "csv", "md" or "tex" file."""
    check_choice("The format", form, FORMATS)
    return {"csv": _csv, "md": _markdown, "tex": _latex}[form](result)
