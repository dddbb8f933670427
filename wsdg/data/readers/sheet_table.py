"""A sheet with a row for each sample and a column for each feature."""

import re
from collections import Counter

import numpy as np

from wsdg.arrays import Array
from wsdg.data.readers.columns import (
    SAMPLE_ROLES,
    ColumnChoice,
    ColumnError,
    Picks,
    assign,
    missing,
    picked,
    plain,
    present,
    rank_as,
)
from wsdg.data.readers.numbers import read_numbers
from wsdg.data.readers.samples import Samples, count, some
from wsdg.data.readers.sheets import Sheet
from wsdg.data.readers.sources import natural_key
from wsdg.errors import DataError


def from_sheet(sheet: Sheet, picks: Picks, labelled: bool) -> Samples:
    """Tell features from labels and the other roles, and say which columns were left out."""
    if not sheet.lines:
        raise DataError(f"'{sheet.name}' has a header and no rows. Give a row for each sample.")
    names = list(sheet.columns)
    picks = picks if labelled else present(picks, names, sheet.has_header)
    roles = assign(names, SAMPLE_ROLES, picks, sheet.name)
    ignored = picked(picks, "ignore", names, sheet.name)
    _correct_guesses(sheet, roles, picks, ignored)
    rest = [name for name in names if name not in {*roles.values(), *ignored}]
    wanted = picked(picks, "features", names, sheet.name)
    numbers = read_numbers(sheet, wanted or rest)
    warnings = list(sheet.warnings)
    if (
        roles["label"] is None
        and "label" not in picks
        and (guess := _guess_label(sheet, rest, numbers, wanted))
    ):
        roles["label"] = guess
        warnings.append(f"No column of '{sheet.name}' is called 'label', so the classes come from '{guess}'.")
    features = [name for name in numbers if name != roles["label"]]
    features = features if wanted else _likely_features(features, numbers)
    choice = ColumnChoice(names, roles, features)
    _check_choice(sheet, choice, wanted, labelled)
    check_repeats(sheet, choice, picks)
    used = {*features, roles["label"]}
    unused = [name for name in rest if name not in used and sheet.distinct(name)]
    if unused and not wanted:
        warnings.append(f"Left out {count(len(unused), 'column')} of '{sheet.name}': {some(unused)}.")
    columns = {role: sheet.text(name) for role, name in roles.items() if name is not None}
    columns["features"] = np.column_stack([numbers[name] for name in features])
    span = f"'{features[0]}' to '{features[-1]}'" if len(features) > 4 else some(features)
    is_named = sheet.has_header and len(features) == columns["features"].shape[1]
    return Samples(
        columns,
        choice=choice,
        feature_names=tuple(features) if is_named else None,
        warnings=warnings,
        notes=[f"The features are the columns {span}."],
    )


def check_repeats(sheet: Sheet, choice: ColumnChoice, picks: Picks) -> None:
    """Refuse to choose between two differing columns that both carry a role's name."""
    for role, name in choice.roles.items():
        if name is None or role in picks:
            continue
        for other in sheet.columns:
            is_twin = other != name and plain(other.removesuffix(" (2)")) == plain(name)
            if is_twin and not np.array_equal(sheet.text(name), sheet.text(other)):
                raise ColumnError(
                    f"'{sheet.name}' has two columns called '{name}', and they differ. Remove one, or choose "
                    f"'{name}' or '{other}' with columns={{'{role}': ...}}.",
                    choice,
                )


def _correct_guesses(sheet: Sheet, roles: dict[str, str | None], picks: Picks, ignored: list[str]) -> None:
    """A ``y`` may be a coordinate, and a first column without a heading is a row index."""
    label = roles["label"]
    if label and "label" not in picks and plain(label) in ("y", "target"):
        values = read_numbers(sheet, [label]).get(label)
        if values is not None and not _is_whole(values):
            roles["label"] = None
    if sheet.has_header and "column 1" in sheet.columns and "column 1" not in roles.values():
        first = sheet.text("column 1")
        if "column 2" not in sheet.columns and len(set(first.tolist())) == len(first):
            if roles["id"] is None and "id" not in picks:
                roles["id"] = "column 1"
            else:
                ignored.append("column 1")


def _is_whole(values: Array) -> bool:
    return values.ndim == 1 and bool((np.isnan(values) | (values == np.round(values))).all())


def _guess_label(sheet: Sheet, rest: list[str], numbers: dict[str, Array], wanted: list[str]) -> str | None:
    """The only column of repeating text; without a header, the only one of whole numbers, at either end."""
    options = [name for name in rest if name not in numbers and not wanted]
    if not options and not sheet.has_header:
        whole = [name for name in numbers if _is_whole(numbers[name])]
        options = whole if len(whole) == 1 and whole[0] in (rest[0], rest[-1]) else []
    options = [name for name in options if 1 < sheet.distinct(name) <= len(sheet.lines) / 2]
    return options[0] if len(options) == 1 else None


def _likely_features(names: list[str], numbers: dict[str, Array]) -> list[str]:
    """Beside an embedding, other numbers are bookkeeping, and a second label would give the answer away."""
    if vectors := [name for name in names if numbers[name].ndim == 2]:
        return [max(vectors, key=lambda name: numbers[name].shape[1])]
    stems = {name: re.sub(r"\d+", "#", name.casefold()) for name in names}
    sizes = Counter(stems.values())
    if len(sizes) == 1 and len(names) > 1:
        return sorted(names, key=natural_key)  # f1, f2, ... in any file's order
    if max(sizes.values(), default=0) >= max(8, 0.7 * len(names)):
        return [name for name in names if "#" in stems[name]]
    return [
        name
        for name in names
        if name[-1].isdigit()
        or plain(name) == "y"
        or all(rank_as(role, name) is None for role in ("label", "id", "true_label"))
    ]


def _check_choice(sheet: Sheet, choice: ColumnChoice, wanted: list[str], labelled: bool) -> None:
    if not_numbers := [name for name in wanted if name not in {*choice.features, choice.roles["label"]}]:
        raise ColumnError(
            f"{some(not_numbers)} in '{sheet.name}' cannot be features: they are not numbers.", choice
        )
    if not choice.features:
        if any(rank_as("file_name", name) in (0, 1, 2, 3) for name in sheet.columns):
            raise DataError(
                f"'{sheet.name}' lists files and has no features. Call it metadata.csv, put it beside the "
                "pictures, and load the folder that holds both."
            )
        raise ColumnError(
            f"'{sheet.name}' has no columns of numbers to use as features; its columns are "
            f"{some(sheet.columns)}. Give a row for each sample, with its label and its features.",
            choice,
        )
    if labelled and choice.roles["label"] is None:
        raise missing("label", sheet.name, choice)
