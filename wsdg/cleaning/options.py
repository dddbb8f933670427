"""The choices that shape a cleaning. :func:`wsdg.clean` describes each."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from wsdg.solvers.labels.constants import CUTOFF as CUTOFF
from wsdg.support.validation import check_choice, check_number

DROPPABLE = ("copies", "unusable")


@dataclass(frozen=True)
class Options:
    """Without ``follow_model``, a suspect that nobody has decided is kept as it is."""

    names: bool = False
    describe: Mapping[str, str] = field(default_factory=dict)
    cutoff: float = CUTOFF
    relabel: bool = True
    drop: tuple[str, ...] = ()
    seed: int = 0
    follow_model: bool = True

    def __post_init__(self) -> None:
        check_number("cutoff", self.cutoff, allow_zero=True, at_most=1)


def kinds_to_drop(drop: str | Iterable[str]) -> tuple[str, ...]:
    """Check what the user named, as a text such as "copies,unusable" or as a list."""
    kinds = drop.replace(",", " ").split() if isinstance(drop, str) else list(drop or ())
    for kind in kinds:
        check_choice("What to drop", kind, DROPPABLE)
    return tuple(sorted(set(kinds)))
