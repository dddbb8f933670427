"""Turning a command's arguments into data and settings."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from wsdg.cli.options import DataOptions
from wsdg.cli.terminal import note
from wsdg.data.bags import with_bags
from wsdg.data.dataset import Dataset
from wsdg.data.demo import DEMOS, load_demo
from wsdg.readers.loading import load
from wsdg.support.errors import DataError, SettingsError

SHOWN = 10
_FLAGS = (
    (r"columns=\{'(\w+)': None\}", r"--column \1="),
    (r"columns=\{'(\w+)': '(.*?)'\}", r"--column '\1=\2'"),
    (r"columns=\{'(\w+)': \.\.\.\}", r"--column ROLE=NAME, as in --column \1=NAME"),
    ("with layout=", "with --layout"),
    ("with text_encoding=", "with --text-encoding"),
)


def load_data(source: DataOptions, **defaults: Any) -> Dataset:
    """Load DATA. The user's options override the ``defaults``, and a path a demo of the same name."""
    if source.data in DEMOS and not Path(source.data).exists():
        demo = load_demo(source.data)
        if source.test or source.layout or source.columns or source.encoder not in (None, demo.encoder):
            raise SettingsError(
                f"The demo '{source.data}' comes ready, with {demo.encoder} features and its own test set. "
                "Another encoder, test set, layout or column needs data of your own."
            )
        return with_bags(demo, source.bags)
    given = {name: value for name, value in vars(source).items() if value and name != "data"}
    given["columns"] = defaults.get("columns", {}) | _picks(source.columns)
    try:
        dataset = load(source.data, **defaults | given)
    except DataError as error:
        raise DataError(_in_flags(str(error))) from error
    return replace(dataset, warnings=list(map(_in_flags, dataset.warnings)))


def _in_flags(message: str) -> str:
    """Spell the remedy, which names an argument of ``load``, as a flag."""
    for argument, flag in _FLAGS:
        message = re.sub(argument, flag, message)
    return message


def account(dataset: Dataset) -> str:
    """One line that accounts for everything found."""
    loaded, skipped = len(dataset), len(dataset.skipped)
    return f"{dataset.name}: {loaded + skipped:,} found = {loaded:,} loaded + {skipped:,} skipped."


def read_data(source: DataOptions, **defaults: Any) -> Dataset:
    """Load DATA, and say what was skipped and what to beware of."""
    dataset = load_data(source, **defaults)
    note(account(dataset))
    for path, reason in dataset.skipped[:SHOWN]:
        note(f"Skipped {path}: {reason}")
    if len(dataset.skipped) > SHOWN:
        note(f"Skipped {len(dataset.skipped) - SHOWN:,} more; `wsdg inspect` lists them all.")
    for warning in dataset.warnings:
        note(f"Warning: {warning}")
    return dataset


def _pairs(option: str, texts: Sequence[str] | None) -> list[tuple[str, str]]:
    if bad := [text for text in texts or () if "=" not in text]:
        raise SettingsError(f"{option} takes a name, '=' and a value, and {bad[0]!r} has no '='.")
    return [(name.strip(), value) for name, _, value in (text.partition("=") for text in texts or ())]


def _picks(texts: Sequence[str] | None) -> dict[str, Any]:
    picks: dict[str, Any] = {}
    for role, name in _pairs("--column", texts):
        picks[role] = [*picks.get(role, ()), name] if role in ("features", "ignore") else name or None
    return picks


def _value(text: str) -> Any:
    for parse in (int, float, json.loads):
        try:
            return parse(text.lower().replace("none", "null"))
        except ValueError:
            continue
    return text


def parse_settings(texts: Sequence[str] | None) -> dict[str, Any]:
    """Read NAME=VALUE pairs; a value is a number, true, false, none, or else text."""
    return {name: _value(text) for name, text in _pairs("--set", texts)}


def parse_numbers(text: str | None) -> list[Any] | None:
    """Read a list with commas. What is no number stays text, for the sweep to refuse by name."""
    return None if text is None else [_value(part) for part in text.replace(",", " ").split()]
