"""Work off the script thread: jobs, and the bounded queue that all visitors share. Nothing here draws."""

import logging
import os
from collections import deque
from collections.abc import Callable
from secrets import token_hex
from threading import Event, Lock, Thread
from time import monotonic
from typing import Any

from wsdg.support.errors import Cancelled, UnavailableError, WSDGError
from wsdg.support.progress import Progress, check_cancelled, monitor

logger = logging.getLogger(__name__)
_PACE_SECONDS = 60


def describe(error: BaseException) -> str:
    """What to tell the user: the message of an expected error, and a short account of any other."""
    if isinstance(error, WSDGError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The server ran out of memory. Use fewer samples, or a linear kernel."
    return (
        f"Something went wrong inside WSDG ({type(error).__name__}). Try other settings; "
        "the server's log has the details for a bug report."
    )


class Job:
    """One piece of work and how far it is.

    Attributes
    ----------
    progress : Progress or None
        The latest report.
    history : deque of Progress
        The reports that carried figures, such as the objective, oldest first.
    value, error
        Once ``finished`` is set: the result, or the message of a failure. A cancelled job has neither.
    explained_on : str or None
        The page that has shown the failure.
    """

    def __init__(self, title: str, work: Callable[[], Any], inputs: str = "") -> None:
        self.title, self.inputs, self.token = title, inputs, token_hex(8)
        self.progress: Progress | None = None
        self.history: deque[Progress] = deque(maxlen=2000)
        self.value: Any = None
        self.error = ""
        self.explained_on: str | None = None
        self._marks: deque[tuple[float, int]] = deque(maxlen=_PACE_SECONDS)
        self.cancelled, self.finished = Event(), Event()
        self._work: Callable[[], Any] | None = work

    @property
    def stopped(self) -> bool:
        """Whether it has failed or was cancelled."""
        return bool(self.error) or self.cancelled.is_set()

    @property
    def is_ready(self) -> bool:
        """Whether it has its result."""
        return self.finished.is_set() and not self.stopped

    def run(self) -> None:
        """Do the work in this thread, unless it was cancelled."""
        work, self._work = self._work, None
        try:
            with monitor(self._listen, self.cancelled):
                check_cancelled()
                self.value = work() if work else None
        except Cancelled:
            self.cancelled.set()
        except Exception as error:
            self.error = describe(error)
            if not isinstance(error, WSDGError):
                logger.exception("%s failed", self.title)
        finally:
            self.finished.set()

    def seconds_left(self) -> float | None:
        """The time that the present stage still needs at its recent pace; None until there is a pace.

        A solver has none, as its total is only a limit on its steps.
        """
        progress, marks = self.progress, self._marks.copy()
        if progress is None or progress.values or len(marks) < 4 or progress.done <= marks[1][1]:
            return None
        since, done = marks[1]  # not the first, after which a stage often waits for a model to load
        return (progress.total - progress.done) * (monotonic() - since) / (progress.done - done)

    def _listen(self, progress: Progress) -> None:
        last, self.progress = self.progress, progress
        if (
            last is None
            or (last.stage, last.total) != (progress.stage, progress.total)
            or progress.done < last.done
        ):
            self._marks.clear()
        if not self._marks or monotonic() - self._marks[-1][0] >= 1:
            self._marks.append((monotonic(), progress.done))
        if progress.values:
            self.history.append(progress)


class JobQueue:
    """Runs at most ``workers`` jobs at once, first come first served, with at most ``length`` waiting."""

    def __init__(self, workers: int, length: int) -> None:
        self._idle, self._length = workers, length
        self._waiting: deque[Job] = deque()
        self._lock = Lock()

    def submit(self, job: Job) -> None:
        """Queue a job, or refuse it if the queue is full."""
        with self._lock:
            if len(self._waiting) >= self._length:
                raise UnavailableError(
                    f"The server is busy: {self._length} jobs are waiting. Try again in a minute."
                )
            if self._idle:
                self._idle -= 1
                Thread(target=self._work, args=([job],), name="wsdg-job", daemon=True).start()
            else:
                self._waiting.append(job)

    def cancel(self, job: Job) -> None:
        """Ask a job to stop. One that is still waiting gives up its place at once."""
        job.cancelled.set()
        with self._lock:
            if job not in self._waiting:
                return
            self._waiting.remove(job)
        job.run()

    def place(self, job: Job) -> int:
        """1 for the next job to start, and so on; 0 for one that is not waiting."""
        with self._lock:
            return self._waiting.index(job) + 1 if job in self._waiting else 0

    def _work(self, turn: list[Job]) -> None:
        # The job comes in a list that is emptied, as the thread would otherwise keep its result alive.
        while turn:
            turn.pop().run()
            with self._lock:
                if self._waiting:
                    turn.append(self._waiting.popleft())
                else:
                    self._idle += 1


QUEUE = JobQueue(workers=min(max(os.cpu_count() or 1, 3), 8), length=100)
