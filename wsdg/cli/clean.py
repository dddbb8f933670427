"""``wsdg clean``."""

from collections import Counter
from pathlib import Path

import numpy as np

from wsdg.cleaning.review import Decision, suggested_decisions
from wsdg.cleaning.suspects import Suspects
from wsdg.cli.inputs import input_around, read_data
from wsdg.cli.options import DataOptions
from wsdg.cli.terminal import say, table
from wsdg.errors import SettingsError
from wsdg.exports.cleaned import decisions_table, write_cleaned
from wsdg.output import write_csv
from wsdg.training.plans import Plan, fit_plan
from wsdg.training.splits import training_rows


def check_copy(folder: Path | None, out: Path, source: DataOptions) -> Path | None:
    """Refuse a bad place for the cleaned copy. Return it if it is a zip: an output like any other."""
    if folder is None:
        return None
    folder = folder.expanduser()
    if holder := input_around(folder, [source.data, source.test]):
        raise SettingsError(f"The cleaned copy cannot go inside the input {holder}. Put it elsewhere.")
    if folder.suffix.lower() == ".zip":
        return folder
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise SettingsError(f"{folder} already exists, and a folder is never replaced. Name a new one.")
    if out.expanduser().resolve().is_relative_to(folder.resolve()):
        raise SettingsError(f"{out} would be in the way of the cleaned copy. Write it beside the folder.")
    return None


def clean_data(
    source: DataOptions, out: Path, folder: Path | None, *, cutoff: float | None, relabel: bool, seed: int
) -> None:
    """Judge every training label, and follow AutoWSDG's advice on the suspects."""
    dataset = read_data(source)
    suspects = Suspects(training_rows(dataset), fit_plan(dataset, Plan("auto", seed=seed)), by_quality=True)
    flagged = suspects.model.outliers_ if cutoff is None else suspects.scores < cutoff
    advice = suggested_decisions(dataset, suspects.model, np.flatnonzero(flagged))
    decisions = {
        sample: Decision("keep") if sample not in advice else advice[sample] if relabel else Decision("drop")
        for sample in suspects.samples.ids.tolist()
    }
    verdicts = decisions_table(dataset, decisions, suspects.model).assign(suspect=flagged)
    if folder is not None:
        write_cleaned(dataset, decisions, folder)
    write_csv(verdicts, out)
    actions = ("keep", "relabel", "drop")
    counts = Counter(zip(verdicts["label"], verdicts["decision"], strict=True))
    rows = [(name, *(counts[name, action] for action in actions)) for name in suspects.samples.classes]
    table(("class", *actions), rows)
    say(f"{flagged.sum():,} of {len(flagged):,} training labels are suspect ({flagged.mean():.0%}).")
    for path in filter(None, (out, folder)):
        say(f"Wrote {path}.")
