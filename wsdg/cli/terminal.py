"""Results go to standard output; progress, notes and errors go to standard error."""

import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from wsdg.support.progress import Progress, monitor


def _literal(text: object) -> str:
    """Spell out control characters, so that a file's name cannot drive the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))


def _write(line: str, stream: TextIO) -> None:
    encoding = getattr(stream, "encoding", None) or "utf-8"
    print(_literal(line).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def say(*lines: str) -> None:
    """Print lines of the result."""
    for line in lines:
        _write(line, sys.stdout)


def say_written(*paths: object) -> None:
    """Name the outputs that were asked for."""
    say(*(f"Wrote {path}." for path in paths if path is not None))


def note(line: str) -> None:
    """Print a line that is not part of the result."""
    _write(line, sys.stderr)


def table(header: Iterable[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns, the first to the left and the others to the right."""
    cells = [[_literal(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for first, *rest in cells:
        say("  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]))


@contextmanager
def working() -> Iterator[None]:
    """Show warnings as plain lines, and progress as a bar, or in a log as one line a stage."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: note(f"Warning: {message}")
        with _bar() if sys.stderr.isatty() else _stages():
            yield


@contextmanager
def _stages() -> Iterator[None]:
    seen: set[str] = set()

    def announce(progress: Progress) -> None:
        if progress.stage not in seen:
            seen.add(progress.stage)
            note(f"{progress.stage}...")

    with monitor(announce):
        yield


@contextmanager
def _bar() -> Iterator[None]:
    from rich import progress as bars
    from rich.console import Console

    columns = [bars.SpinnerColumn(), bars.TextColumn("{task.description}", markup=False), bars.BarColumn()]
    display = bars.Progress(
        *columns,
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )
    task = display.add_task("Working", total=None)

    def advance(progress: Progress) -> None:
        stage, shown = _literal(progress.stage), display.tasks[0]
        restart = stage != shown.description or progress.done < shown.completed
        (display.reset if restart else display.update)(
            task, description=stage, completed=progress.done, total=progress.total
        )

    with display, monitor(advance):
        yield
