"""``wsdg inspect``."""

import json
from collections import Counter
from typing import Any

from wsdg.cli.inputs import account, load_data
from wsdg.cli.options import DataOptions
from wsdg.cli.terminal import say, table
from wsdg.data.dataset import NO_LABEL, Dataset
from wsdg.support.arrays import Array


def _counts(column: Array | None) -> dict[str, int]:
    names = [] if column is None else column.tolist()
    return {str(name): count for name, count in sorted(Counter(names).items()) if name != ""}


def _facts(dataset: Dataset) -> dict[str, Any]:
    return {
        "name": dataset.name,
        "n_samples": len(dataset),
        "n_features": dataset.features.shape[1],
        "n_test": int(dataset.test_mask.sum()),
        "n_unlabelled": int((dataset.labels == NO_LABEL).sum()),
        "n_bags": len(_counts(dataset.bags)),
        "n_texts": sum(_counts(dataset.texts).values()),
        "encoder": dataset.encoder,
        "classes": _counts(dataset.labels),
        "domains": _counts(dataset.domains),
        "reading": dict(dataset.reading),
        "skipped": dataset.skipped,
        "warnings": dataset.warnings,
    }


def inspect_data(source: DataOptions, as_json: bool) -> None:
    """Print what DATA holds."""
    dataset = load_data(source)
    facts = _facts(dataset)
    if as_json:
        say(*json.dumps(facts, indent=2).splitlines())
        return
    say(account(dataset))
    if dataset.description:
        say(dataset.description)
    say(f"Features: {facts['n_features']:,}" + (f" from {dataset.encoder}" if dataset.encoder else ""))
    say(f"Bags: {facts['n_bags'] or 'cut by rank'}. Samples with text: {facts['n_texts']:,}.")
    if facts["domains"]:
        say("Domains: " + ", ".join(f"{name} {count:,}" for name, count in facts["domains"].items()))
    for name, reading in dataset.reading.items():
        say(f"{name.capitalize()}: {reading}")
    say("")
    tested = _counts(dataset.labels[dataset.test_mask])
    rows = [(name, n - tested.get(name, 0), tested.get(name, 0)) for name, n in facts["classes"].items()]
    table(("class", "train", "test"), rows)
    for path, reason in dataset.skipped:
        say(f"Skipped {path}: {reason}")
    for warning in dataset.warnings:
        say(f"Warning: {warning}")
