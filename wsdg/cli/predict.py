"""``wsdg predict``."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from wsdg.cli.inputs import read_data
from wsdg.cli.options import DataOptions
from wsdg.cli.terminal import say, say_written, table
from wsdg.data.dataset import Dataset
from wsdg.exports.cleaned import write_cleaned
from wsdg.models.inputs import load_options
from wsdg.store.model_file import load_model
from wsdg.support.errors import SettingsError
from wsdg.support.output import write_csv
from wsdg.training.evaluation import evaluate
from wsdg.training.predictions import Predictions, predictions_of
from wsdg.training.splits import needs_holdout


def predict_data(model_file: Path, source: DataOptions, out: Path | None, folder: Path | None) -> None:
    """Predict every sample of DATA, read with the model's own encoder, and write a table, folders or both."""
    model = load_model(model_file)
    dataset = read_data(source, **load_options(model))
    if folder is not None and dataset.media is None:
        raise SettingsError("--folder copies pictures and clips, and this data is a table. Use --out.")
    predictions = predictions_of(model, dataset)
    if out is not None:
        write_csv(predictions.table(), out)
    table(("predicted", "samples"), zip(*np.unique(predictions.predicted, return_counts=True), strict=True))
    _say_accuracy(predictions, dataset)
    say(*predictions.notes)
    if folder is not None:
        _write_folders(predictions, dataset, folder)
    say_written(out, folder)


def _say_accuracy(predictions: Predictions, dataset: Dataset) -> None:
    """Data with a labelled test set is scored on that alone, as the model may have trained on the rest."""
    score, noun = predictions.evaluation, "labelled sample"
    if not needs_holdout(dataset):
        is_test, noun = dataset.test_mask, "test sample"
        score = evaluate(predictions.predicted[is_test], predictions.labels[is_test], predictions.classes)
    if score.total:
        say(f"Accuracy: {score.text(noun)}.")
        table(score.table().columns, score.table().itertuples(index=False))
    say(*score.notes)


def _write_folders(predictions: Predictions, dataset: Dataset, folder: Path) -> None:
    apart = "unfamiliar (no class)" if "unfamiliar" in predictions.classes else "unfamiliar"
    labels = np.where(predictions.unfamiliar, apart, predictions.predicted)
    write_cleaned(
        replace(dataset, labels=labels, bags=None, is_test=None, is_validation=None), {}, folder, True
    )
    if predictions.unfamiliar.any():
        say(f"The unfamiliar ones are in the folder '{apart}'.")
