"""Refusing, before any work, an output that cannot be written or would replace what it should not."""

import os
from collections.abc import Sequence
from pathlib import Path

from wsdg.support.errors import SettingsError
from wsdg.support.paths import user_path

Inputs = Sequence[str | Path | None]


def check_outputs(
    files: Sequence[Path | None], inputs: Inputs, force: bool, copy: Path | None = None
) -> None:
    """Check the ``files`` to write, and the folder or zip for a ``copy`` of the data."""
    paths = [user_path(path) for path in files if path is not None]
    if copy is not None:
        paths += _check_copy(user_path(copy), paths, inputs)
    if len({path.resolve() for path in paths}) < len(paths):
        raise SettingsError("Two outputs have the same path. Give each its own.")
    for path in paths:
        if path.is_dir():
            raise SettingsError(f"{path} is a folder. Name a file to write.")
        if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
            raise SettingsError(f"Cannot write {path}: its folder is missing or read-only. Choose another.")
        if os.path.lexists(path) and (holder := _input_around(path, inputs)):
            raise SettingsError(
                f"{path} belongs to the input {holder}, which is never changed. Write elsewhere."
            )
        if os.path.lexists(path) and not force:
            raise SettingsError(f"{path} already exists. Add --force to replace it.")
        if path.exists() and not path.is_file():
            raise SettingsError(f"{path} is not a regular file. Name a file to write.")


def _check_copy(copy: Path, files: list[Path], inputs: Inputs) -> list[Path]:
    """Return it if it is a zip, which is then checked like any other file."""
    from wsdg.exports.cleaned import check_destination, is_zip

    if holder := _input_around(copy, inputs):
        raise SettingsError(f"The copy cannot go inside the input {holder}. Put it elsewhere.")
    if is_zip(copy):
        return [copy]
    check_destination(copy)
    for file in files:
        if file.resolve().is_relative_to(copy.resolve()):
            raise SettingsError(f"{file} would lie inside the copy. Write it beside the folder.")
    return []


def _input_around(path: Path, inputs: Inputs) -> Path | None:
    """The input that is this path or holds it, also by way of links."""
    places = [path.resolve(), *path.resolve().parents, path.parent.resolve(), *path.parent.resolve().parents]
    existing = [one for one in map(user_path, filter(None, inputs)) if one.exists()]
    return next((one for one in existing for at in places if at.exists() and at.samefile(one)), None)
