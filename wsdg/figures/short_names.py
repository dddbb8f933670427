"""Class names that fit a label, and can still be told apart."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from os.path import commonprefix


def short_names(names: Iterable[str], limit: int) -> dict[str, str]:
    """Each name in about ``limit`` characters, and no two the same.

    A long name loses its middle. Names that would then look alike keep the part where they first differ.
    """
    alike = defaultdict(list)
    for name in sorted(set(names)):
        cut = name if len(name) <= limit else f"{name[: limit // 2]}…{name[-((limit - 1) // 2) :]}"
        alike[cut].append(name)
    short = {}
    for cut, same in alike.items():
        for index, name in enumerate(same):
            neighbours = same[max(0, index - 1) : index] + same[index + 1 : index + 2]
            shared = (commonprefix([name, other]) for other in neighbours)  # noqa: RUF071, these are no paths
            differs = max(map(len, shared), default=0)
            short[name] = _around(name, differs, limit) if neighbours else cut
    # Rarely, the differing parts of other names coincide too. Those names stay whole.
    counts = Counter(short.values())
    return {name: text if counts[text] == 1 else name for name, text in short.items()}


def _around(name: str, place: int, limit: int) -> str:
    head, start = limit // 4, max(0, place - limit // 4)
    start = max(start, *(name.rfind(gap, 0, place) + 1 for gap in " _-/"))  # a word's beginning
    end = start + limit - head - 2
    return f"{name[:head]}…{name[start:end]}{'…' if end < len(name) else ''}"
