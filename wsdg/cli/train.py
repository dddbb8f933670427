"""``wsdg train``."""

from dataclasses import replace
from pathlib import Path

from wsdg.cleaning.checks.labels import model_notes
from wsdg.cleaning.training_with_decisions import run_reviewed
from wsdg.cli.class_name_options import check_descriptions, descriptions
from wsdg.cli.inputs import read_data
from wsdg.cli.options import DataOptions
from wsdg.cli.terminal import note, say, say_written, table
from wsdg.data.dataset import Dataset
from wsdg.exports.report import accuracy_lines, report_html
from wsdg.exports.samples import sample_table, training_table
from wsdg.methods import METHODS
from wsdg.models.auto import AutoWSDG
from wsdg.store.model_file import save_model
from wsdg.support.errors import WSDGError
from wsdg.support.output import write_csv, write_text
from wsdg.training.plans import Plan, fit_plan
from wsdg.training.runs import Run
from wsdg.training.splits import needs_holdout, training_rows


def train_model(
    source: DataOptions, plan: Plan, out: Path, samples: Path | None, report: Path | None, describe: list[str]
) -> None:
    """Save a model of all the training rows. Without a test set, a second one is trained for the score."""
    check_descriptions(describe)
    dataset = read_data(source)
    if plan.names is not None:
        plan = replace(plan, names=descriptions(dataset, describe))
    run: Run | None
    if needs_holdout(dataset):
        model, training = fit_plan(dataset, plan), training_rows(dataset)
        run = _held_out_run(dataset, plan, required=report is not None)
    else:
        run = run_reviewed(dataset, plan, {})
        model, training = run.model, run.dataset.train
    for line in model_notes(model, training, plan.names) if isinstance(model, AutoWSDG) else ():
        note(f"Warning: {line}")
    save_model(model, out)
    if samples is not None:
        write_csv(
            training_table(model, training) if run is None or run.held_out else sample_table(run), samples
        )
    if run is not None:
        if report is not None:
            write_text(report_html(run), report)
        say(*accuracy_lines(run))
        by_class = run.evaluation.table()
        table(by_class.columns, by_class.itertuples(index=False))
    say(f"Wrote {out}: {METHODS[plan.method].title}, trained on all {len(training):,} training samples.")
    say_written(samples, report)


def _held_out_run(dataset: Dataset, plan: Plan, required: bool) -> Run | None:
    """Data can be large enough to train on and too small to spare a quarter."""
    try:
        return run_reviewed(dataset, plan, {})
    except WSDGError as error:
        if required:
            raise
        note(f"Warning: The accuracy could not be measured on a held-out part. {error}")
        return None
