"""``--names`` and ``--describe``: the class names as a witness."""

from collections.abc import Sequence

from wsdg.data.dataset import Dataset
from wsdg.data.readers.samples import some
from wsdg.errors import SettingsError


def check_descriptions(texts: Sequence[str]) -> None:
    """Refuse what is not CLASS=TEXT, before any picture is loaded."""
    for text in texts:
        if not text.partition("=")[2].strip():
            raise SettingsError(
                f"--describe takes CLASS=TEXT, as in 'table=a piece of furniture', not {text!r}."
            )


def descriptions(dataset: Dataset, texts: Sequence[str]) -> dict[str, str]:
    """Read the descriptions by class, and say what asking the text model will cost."""
    return dict(_description(text, dataset.train.classes) for text in texts)


def _description(text: str, classes: list[str]) -> tuple[str, str]:
    """Cut after the class, which may have an equals sign in its own name."""
    name = max((name for name in classes if text.startswith(f"{name}=")), key=len, default=None)
    if name is None:
        raise SettingsError(f"--describe {text!r} names no class of the data. They are {some(classes, 10)}.")
    return name, text[len(name) + 1 :].strip()
