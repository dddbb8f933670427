"""The options that name classes: ``--describe`` and ``--rename``."""

from collections.abc import Sequence

from wsdg.cli.terminal import note
from wsdg.data.dataset import Dataset
from wsdg.similarity.class_names import prompts
from wsdg.similarity.words import cost
from wsdg.support.errors import SettingsError
from wsdg.support.wording import some
from wsdg.training.splits import training_rows


def check_descriptions(texts: Sequence[str]) -> None:
    """Refuse what is not CLASS=TEXT, before any picture is loaded."""
    for text in texts:
        if not text.partition("=")[2].strip():
            raise SettingsError(
                f"--describe takes CLASS=TEXT, as in 'table=a piece of furniture', not {text!r}."
            )


def descriptions(dataset: Dataset, texts: Sequence[str], also: Sequence[str] = ()) -> dict[str, str]:
    """Read the descriptions by class or by new name (``also``), and say what the text model will cost."""
    samples = training_rows(dataset)
    described = dict(_description(text, [*samples.classes, *also]) for text in texts)
    if (price := cost(samples, prompts(samples.classes, described))).seconds:
        note(f"Checking the pictures against their class names needs {price}.")
    return described


def new_name(text: str, classes: list[str]) -> tuple[str, str]:
    """Read OLD=NEW."""
    old, new = _after_class(text, classes)
    if not new:
        raise SettingsError(f"--rename takes OLD=NEW, as in 'pothole=road damage', not {text!r}.")
    return old, new


def _description(text: str, classes: list[str]) -> tuple[str, str]:
    name, description = _after_class(text, classes)
    if name not in classes:
        raise SettingsError(f"--describe {text!r} names no class of the data. They are {some(classes, 10)}.")
    return name, description


def _after_class(text: str, classes: list[str]) -> tuple[str, str]:
    """Cut after the class, which may have an equals sign in its own name."""
    fitting = [name for name in classes if text.startswith(f"{name}=")]
    name = max(fitting, key=len, default=text.partition("=")[0])
    return name, text[len(name) + 1 :].strip()
