"""A comparison as a table for people, and as CSV, Markdown or LaTeX in which names stay text."""

import math
import re
from collections.abc import Callable

import pandas as pd

from wsdg.checks import check_choice
from wsdg.experiments.compare import ComparisonResult
from wsdg.methods import METHODS
from wsdg.output import csv_text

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


def legend(result: ComparisonResult) -> list[str]:
    """A line for each mark that the result's methods carry."""
    titles = "".join(map(marked_title, result.comparison.methods))
    return [f"{mark} {meaning}." for mark, meaning in LEGEND.items() if mark in titles]


def _percent(accuracy: float, spread: float) -> str:
    return f"{100 * accuracy:.1f}" + ("" if math.isnan(spread) else f" ± {100 * spread:.1f}")


def accuracy_table(result: ComparisonResult) -> pd.DataFrame:
    """A row of text for each method: its accuracy in % on each split, their mean, and its training time."""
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
            times.get(method, "–"),
        ]
        for method in result.comparison.methods
    ]
    headers = [*names, "Mean"] if result.comparison.splits else ["Accuracy"]
    return pd.DataFrame(rows, columns=["Method", *headers[: len(rows[0]) - 2], "Training time (s)"])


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
    return csv_text(pd.DataFrame(rows))


def _footnotes(result: ComparisonResult) -> list[str]:
    seeds = result.comparison.seeds
    spread = f", mean ± standard deviation over {seeds} seeds" if seeds > 1 else ", one seed"
    unfinished = [] if result.complete else ["The comparison was stopped before it had finished."]
    first = f"Accuracy in %{spread}. Times are processor seconds on one core."
    return [first, *legend(result), *result.notes, *unfinished, *result.problems()]


def _rows(result: ComparisonResult, escape: Callable[[str], str]) -> list[list[str]]:
    table = accuracy_table(result)
    return [[escape(cell) for cell in row] for row in (table.columns, *table.to_numpy())]


def _markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\1", " ".join(text.split()))


def _markdown(result: ComparisonResult) -> str:
    header, *body = _rows(result, _markdown_text)
    rule = ["---", *["---:"] * (len(header) - 1)]
    table = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))
    return "\n\n".join([table, *map(_markdown_text, _footnotes(result))]) + "\n"


def _latex_text(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX)


def _latex(result: ComparisonResult) -> str:
    header, *body = (" & ".join(row) + r" \\" for row in _rows(result, _latex_text))
    columns = "l" + "r" * (len(accuracy_table(result).columns) - 1)
    caption = _latex_text(" ".join(_footnotes(result)))
    tabular = [
        rf"\begin{{tabular}}{{{columns}}}",
        r"\hline",
        header,
        r"\hline",
        *body,
        r"\hline",
        r"\end{tabular}",
    ]
    return "\n".join(
        [r"\begin{table}", r"\centering", rf"\caption{{{caption}}}", *tabular, r"\end{table}", ""]
    )


def export_comparison(result: ComparisonResult, form: str) -> str:
    """The comparison as the text of a "csv", "md" or "tex" file."""
    check_choice("The format", form, FORMATS)
    return {"csv": _csv, "md": _markdown, "tex": _latex}[form](result)
