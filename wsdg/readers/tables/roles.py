"""What a sheet's columns say of its samples, other than features."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wsdg.readers.columns import (
    ColumnChoice,
    ColumnError,
    Picks,
    assign,
    picked,
    plain,
    rank_as,
    split_named,
)
from wsdg.readers.formats.numbers import read_numbers
from wsdg.readers.formats.sheet import Sheet
from wsdg.readers.samples import as_text
from wsdg.support.arrays import Array
from wsdg.support.wording import some

_ROLES = ("file_name", "label", "text", "bag", "domain", "split", "true_label")
_FLAGS = {"istest": "test", "istrain": "train", "isvalid": "validation", "isval": "validation"}


@dataclass
class Description:
    """Text ``columns`` by role, and the columns that were taken for the label by their values alone."""

    columns: dict[str, Array]
    choice: ColumnChoice
    guessed: list[str]
    warnings: list[str]


def describe(sheet: Sheet, picks: Picks, strict: bool = True) -> Description:
    """Read a table about pictures. Unless ``strict``, a split column of unknown values is left out."""
    names, warnings = list(sheet.columns), list(sheet.warnings)
    roles = assign(names, _ROLES, picks, sheet.name)
    if roles["label"] == "y" and "x" in names and "label" not in picks:
        roles["label"] = None
    taken = {*roles.values(), *picked(picks, "ignore", names, sheet.name), *sheet.index}
    rest, hot, guessed = [name for name in names if name not in taken], None, []
    if roles["split"] is None and "split" not in picks:
        roles["split"] = next((name for name in rest if _holds_splits(sheet, name)), None)
        rest = [name for name in rest if name != roles["split"]]
    elif roles["split"] and not strict and "split" not in picks and not _holds_splits(sheet, roles["split"]):
        warnings.append(
            f"The column '{roles['split']}' of '{sheet.name}' is not train and test, and was left out."
        )
        roles["split"] = None
    if roles["label"] is None and "label" not in picks:
        roles["label"] = assign(rest, ["picture_label"], {}, sheet.name)["picture_label"]
    if roles["label"] is None and "label" not in picks:
        flags = read_numbers(sheet, [name for name in rest if sheet.distinct(name) <= 2])
        if not (hot := one_hot(flags)):
            roles["label"] = _guess_label(
                sheet, [name for name in rest if len(flags) < 2 or name not in flags]
            )
            hot = None if roles["label"] else one_hot(flags, may_overlap=True)
        guessed = hot[0] if hot else [roles["label"]] if roles["label"] else []
        if not guessed and not sheet.name.startswith("*") and any(map(sheet.distinct, rest)):
            warnings.append(f"'{sheet.name}' has no 'label' column, so no classes come from {some(rest)}.")
    choice = ColumnChoice(names, roles)
    check_repeats(sheet, choice, picks)
    return Description(
        role_columns(sheet, roles) | ({"label": hot[1]} if hot else {}), choice, guessed, warnings
    )


def _holds_splits(sheet: Sheet, name: str) -> bool:
    if plain(name) in _FLAGS:
        return True
    return 0 < sheet.distinct(name) < 6 and all(map(split_named, set(sheet.text(name).tolist()) - {""}))


def role_columns(sheet: Sheet, roles: Mapping[str, str | None]) -> dict[str, Array]:
    """Each role's column as text."""
    columns = {
        role: sheet.labels(name) if role in ("label", "true_label") else sheet.text(name)
        for role, name in roles.items()
        if name is not None
    }
    read_split_flag(columns, roles)
    return columns


def read_split_flag(columns: dict[str, Array], roles: Mapping[str, str | None]) -> None:
    """Turn a column such as ``is_test`` into the names of splits."""
    if side := _FLAGS.get(plain(roles.get("split") or "")):
        is_set = np.isin(np.char.lower(columns["split"]), ["1", "1.0", "true", "yes"])
        columns["split"] = np.where(is_set, side, "test" if side == "train" else "train")


def _guess_label(sheet: Sheet, rest: list[str]) -> str | None:
    """The only column that repeats, words before numbers. In a short list the labels may all differ."""
    rest = [name for name in rest if sheet.distinct(name) and rank_as("measure", name) is None]
    words = [name for name in rest if name not in read_numbers(sheet, [name])]
    if not sheet.has_header and len(words or rest) == 1 and len(sheet.lines) <= 20:
        return (words or rest)[0]
    most = len(sheet.lines) / 2 if sheet.has_header else len(sheet.lines) - 1
    options = [name for name in rest if sheet.has_header < sheet.distinct(name) <= most]
    options = [name for name in options if name in words] or (options if len(rest) <= 2 else [])
    return options[0] if len(options) == 1 else None


def one_hot(numbers: Mapping[str, Array], may_overlap: bool = False) -> tuple[list[str], Array] | None:
    """Columns of 0 and 1, one for each class, and the labels that they spell; several are joined by ';'."""
    flags = [
        name
        for name, cells in numbers.items()
        if cells.ndim == 1 and np.isin(np.nan_to_num(cells), (0, 1)).all()
    ]
    families = defaultdict(list)
    for name in flags:
        families[re.split(r"[_=:/ ]", name)[0]].append(name)
    named = [family for key, family in families.items() if rank_as("label", key) is not None]
    for names in (*named, flags, *families.values()):
        if len(names) > 1:
            is_set = np.column_stack([numbers[name] == 1 for name in names])
            n_set = is_set.sum(axis=1)
            if may_overlap or ((n_set == 1).mean() > 0.6 and (len(names) > 2 or n_set.max() == 1)):
                prefix = re.sub(r"[^_=:/ ]*$", "", os.path.commonprefix(names))  # noqa: RUF071 (not paths)
                classes = np.array([name.removeprefix(prefix) for name in names])
                return names, as_text(";".join(classes[row]) for row in is_set)
    return None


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
