"""``wsdg clean``."""

from pathlib import Path
from typing import Any

import pandas as pd

from wsdg.cleaner import Cleaning, clean
from wsdg.cleaning.options import kinds_to_drop
from wsdg.cli.class_name_options import check_descriptions, descriptions, new_name
from wsdg.cli.inputs import read_data
from wsdg.cli.options import DataOptions
from wsdg.cli.terminal import say, say_written, table
from wsdg.support.output import write_csv

_MOST_CLASSES = 40


def clean_data(
    source: DataOptions, describe: list[str], rename: list[str], drop_class: list[str], **options: Any
) -> Cleaning:
    """Load DATA and clean it. ``options`` are the other keywords of :func:`wsdg.clean`."""
    kinds_to_drop(options["drop"])  # a misspelling should not wait for the pictures to load
    check_descriptions(describe)
    dataset = read_data(source)
    renames = dict.fromkeys(drop_class) | dict(new_name(text, dataset.classes) for text in rename)
    described = None
    if options["names"] or describe:
        described = descriptions(dataset, describe, also=[name for name in renames.values() if name])
    return clean(dataset, describe=described, rename=renames, **options)


def write_results(
    result: Cleaning, out: Path, folder: Path | None, report: Path | None, convert: bool
) -> None:
    """Write the verdicts, the cleaned copy and the report, and print a summary."""
    write_csv(result.table(), out)
    if folder is not None:
        # check_outputs has refused a zip that exists, unless it was forced.
        result.export(folder, force=True, convert=convert)
    if report is not None:
        result.report(report)
    _print_classes(result.classes)
    say(*result.state.summary())
    say_written(out, folder, report)


def _print_classes(classes: pd.DataFrame) -> None:
    classes = classes.assign(keep=classes["samples"] - classes["moved_out"] - classes["dropped"])
    worst = classes.assign(is_ok=classes["status"] == "ok", same=classes["keep"] - classes["samples"])
    shown = worst.sort_values(["is_ok", "same"]).head(_MOST_CLASSES).sort_index()
    rows = shown[["label", "keep", "moved_out", "dropped", "status"]].to_numpy().tolist()
    table(("class", "keep", "relabel", "drop", "status"), rows)
    if len(shown) < len(classes):
        say(f"These are the {len(shown)} classes that need most attention, of {len(classes):,}.")
