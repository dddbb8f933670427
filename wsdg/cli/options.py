"""The arguments that several commands share. Nothing heavy is imported here, so that help starts at once."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from typer import Argument, Option

Data = Annotated[
    str,
    Argument(metavar="DATA", help="A folder, a zip, a feature table, or the demo 'emoji' or 'clipart'."),
]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="ROLE=NAME", help="Name a table's column, as in label=species. Repeatable."),
]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler to do the heavy work.")]
Force = Annotated[bool, Option("--force", "--overwrite", help="Replace output files that exist.")]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, metavar="N", help="The random seed.")]
Seeds = Annotated[int, Option(min=1, metavar="N", help="How many seeds to try, counting from --seed.")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="The most cores to use. [default: all]")]
Names = Annotated[
    bool, Option("--names", help="Also check each picture against its class's name. Downloads a model once.")
]
Descriptions = Annotated[
    list[str] | None,
    Option("--describe", metavar="CLASS=TEXT", help="Say what a class means. Implies --names. Repeatable."),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="A parameter of the method, as in eta=0.7. Repeatable."),
]


@dataclass(frozen=True)
class DataOptions:
    """DATA and how to read it: the arguments of :func:`wsdg.load`."""

    data: Data
    test: Annotated[str | None, Option(metavar="PATH", help="A separate test set.")] = None
    encoder: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="For pictures and clips: dinov2-small (the default), pixels (no download), frames, "
            "trajectories, trajectories-bow, or a hub model.",
        ),
    ] = None
    layout: Annotated[
        str | None, Option(metavar="LEVELS", help="What the folders mean, such as class/bag or domain/class.")
    ] = None
    columns: Columns = None
    bags: Annotated[
        str | None,
        Option(metavar="data|rank|cluster", help="Where bags come from. [default: data, else rank]"),
    ] = None
    cluster: Cluster = None
    text_encoding: Annotated[
        str | None, Option(metavar="NAME", help="For names and text that are not UTF-8, such as gbk.")
    ] = None


def reads_data(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the fields of :class:`DataOptions` on the command line, in place of the first parameter."""
    data, *shared = inspect.signature(DataOptions).parameters.values()
    _, *own = inspect.signature(command).parameters.values()

    def spread(**given: Any) -> None:
        command(DataOptions(**{field.name: given.pop(field.name) for field in (data, *shared)}), **given)

    parameters = [one.replace(kind=one.KEYWORD_ONLY) for one in (data, *own, *shared)]
    spread.__name__, spread.__doc__ = command.__name__, command.__doc__
    spread.__annotations__ = {one.name: one.annotation for one in parameters}
    vars(spread)["__signature__"] = inspect.Signature(parameters)
    return spread
