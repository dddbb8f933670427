"""Long work as a page sees it: start it, show its progress with Cancel, and get its result.

:func:`result` and :func:`quietly` are for results that follow from their inputs, and are cached.
:func:`start`, :func:`follow` and :func:`collect` are for actions, such as writing a file.
"""

from collections.abc import Callable, Generator
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from wsdg.store.fingerprint import fingerprint
from wsdg.store.workspace import Result, Workspace
from wsdg.support.progress import check_cancelled
from wsdg.ui.session import state
from wsdg.ui.session.job_queue import QUEUE, Job
from wsdg.ui.session.registry import WAIT_SECONDS
from wsdg.ui.text import duration, escape

T = TypeVar("T")
Live = Callable[[Job], object]


def result(
    name: str,
    title: str,
    work: "partial[T]",
    *,
    clicked: bool | None = None,
    live: Live | None = None,
    key: tuple[Any, ...] | None = None,
) -> T | None:
    """Return the result of ``work``, or show its progress and return None. The page reruns when it ends.

    Parameters
    ----------
    name : str
        Where the workspace keeps the result, which is saved with the project.
    work : functools.partial
        A module's function with all its inputs. Equal inputs are never computed twice. Of a generator, the
        last value is the result, and each earlier one stands in the workspace meanwhile, as a stale result.
    clicked : bool, optional
        By default the work starts whenever its inputs change. Pass the value of a button to start it
        only then and on the first visit; in between, the older result is returned and marked as stale.
    live : callable, optional
        Draws from the running job, below its progress bar.
    key : tuple, optional
        The values on which the result depends; by default the function's name and all that it is given.
        Give it for a result that projects store, which then stays current when the function changes.
    """
    inputs = _ensure(name, title, work, clicked, key, WAIT_SECONDS)
    is_running, latest = running(name), state.workspace().results.get(name)
    if latest is not None and latest.inputs == inputs and not is_running:
        return latest.value
    if is_running:
        _progress(name, live)
    elif _explain_stop(name, inputs) and clicked is None:
        st.button("Run again", key=f"again {name}", icon=":material/refresh:", on_click=_forget, args=(name,))
    if clicked is None or latest is None:
        return None
    st.warning("These results are stale: they come from earlier settings.", icon=":material/history:")
    return latest.value


def quietly(name: str, title: str, work: "partial[T]") -> T | None:
    """Like :func:`result`, but draw nothing and never wait: None while the work runs, or if it failed."""
    inputs = _ensure(name, title, work, None, None, 0)
    latest = state.workspace().results.get(name)
    return latest.value if latest is not None and latest.inputs == inputs else None


def start(name: str, title: str, work: Callable[[], Any], inputs: str = "") -> None:
    """Start private, uncached work, in place of any of the same name. Show it with :func:`follow`."""
    state.current().start_job(name, Job(title, work, inputs))


def follow(name: str, live: Live | None = None, inputs: str = "", *, take: bool = True) -> Any:
    """Show the progress of work from :func:`start`, or why it stopped. Return its result once; else None.

    A failure is shown until it is dismissed, the page is left, or ``inputs`` differs from that of the start.
    With ``take=False`` the result is left for :func:`collect`.
    """
    visit = state.visit()
    if take and (value := collect(name)) is not None:
        return value
    if (job := visit.jobs.get(name)) is None:
        return None
    if not job.finished.is_set() or job.is_ready:
        _progress(name, live)
    elif job.explained_on is not None and job.inputs != inputs:
        _forget(name)
    else:
        job.explained_on, job.inputs = visit.page, inputs
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            _explain_stop(name, inputs)
            st.button("Dismiss", key=f"dismiss {name}", type="tertiary", on_click=_forget, args=(name,))
    return None


def collect(name: str) -> Any:
    """The result of work from :func:`start`, once, if it has succeeded; else None. Draws nothing."""
    jobs = state.visit().jobs
    return jobs.pop(name).value if name in jobs and jobs[name].is_ready else None


def running(name: str) -> bool:
    """Whether work of this name is waiting or under way."""
    job = state.visit().jobs.get(name)
    return job is not None and not job.finished.is_set()


def _ensure(name: str, title: str, work: "partial[Any]", clicked: bool | None, key: Any, wait: float) -> str:
    """Recall the result or start its work, as far as ``clicked`` allows. Return its inputs' fingerprint."""
    current = state.workspace()
    store, place = state.cache_for(work)
    inputs = place[1] if key is None else fingerprint(key)
    if name not in current.results or current.results[name].inputs != inputs:
        known = store.find(place)
        if known is not None and (clicked is not False or name not in current.results):
            _forget(name)
            current.results[name] = Result(known, inputs)
        elif _should_start(name, inputs, clicked):
            # Another visitor may compute it while this job waits.
            recall = partial(store.get, place, partial(_last_value, work, current, name))
            job = Job(title, partial(_compute, recall, inputs, current, name), inputs)
            state.current().start_job(name, job, wait)
    elif clicked is not False or not running(name):
        _forget(name)
    return inputs


def _should_start(name: str, inputs: str, clicked: bool | None) -> bool:
    job = state.visit().jobs.get(name)
    if job is not None and job.inputs == inputs and job.value is None:
        return bool(clicked) and job.finished.is_set()  # what was cancelled or failed restarts on request
    return clicked is not False or (job is None and name not in state.workspace().results)


def _last_value(work: Callable[[], Any], owner: Workspace, name: str) -> Any:
    if not isinstance(values := work(), Generator):
        return values
    for value in values:
        check_cancelled()
        owner.results[name] = Result(value)
    return value


def _compute(work: Callable[[], T], inputs: str, owner: Workspace, name: str) -> T:
    value = work()
    check_cancelled()
    owner.results[name] = Result(value, inputs)
    return value


def _cancel(name: str) -> None:
    # By name: Streamlit never forgets a button's arguments, and a job among them would keep its result alive.
    if running(name):
        QUEUE.cancel(state.visit().jobs[name])


def _forget(name: str) -> None:
    state.current().cancel_job(name)


def _explain_stop(name: str, inputs: str) -> bool:
    """Say so if the work on these inputs failed or was cancelled."""
    job = state.visit().jobs.get(name)
    if job is None or job.inputs != inputs:
        return False
    if job.error:
        st.error(escape(job.error), icon=":material/error:")
    elif job.cancelled.is_set():
        st.info(f"Cancelled: {escape(job.title)}.", icon=":material/cancel:")
    return job.stopped


@st.fragment(run_every=0.4)
def _progress(name: str, live: Live | None) -> None:
    job = state.visit().jobs.get(name)
    if job is None or job.finished.is_set():
        st.rerun()
    state.visit().is_waiting = True
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            share, said = status(job)
            st.progress(share, f"**{escape(job.title)}** · {escape(said)}")
            cancel_button(name)
        if live is not None:
            live(job)


def cancel_button(name: str) -> None:
    """The button that stops the work of this name."""
    can_stop = running(name) and not state.visit().jobs[name].cancelled.is_set()
    st.button("Cancel", key=f"cancel {name}", on_click=_cancel, args=(name,), disabled=not can_stop)


def status(job: Job) -> tuple[float, str]:
    """The share of its present stage that a job has done, and how it stands in words."""
    place, progress = QUEUE.place(job), job.progress
    if place:
        return 0.0, f"waiting, number {place} in the queue"
    if job.cancelled.is_set():
        return 0.0, "stopping"
    if progress is None:
        return 0.0, "starting"
    share = min(max(progress.done / max(progress.total, 1), 0.0), 1.0)
    left = job.seconds_left()
    said = f"{progress.stage}, {progress.done:,} of {progress.total:,}"
    return share, said if left is None else f"{said}, {duration(left)} left"
