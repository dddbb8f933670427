"""Beginning work on data that has just loaded, with whatever the visitor has already decided about it."""

import io
from contextlib import suppress
from dataclasses import replace

from wsdg.cleaning.matching import carry_over
from wsdg.data.dataset import Dataset
from wsdg.data.readers.columns import ColumnChoice
from wsdg.errors import WSDGError
from wsdg.store.project_file import read_result, write_result
from wsdg.store.request import Request
from wsdg.store.workspace import Workspace
from wsdg.ui import state
from wsdg.ui.shelf import SHELF, Work
from wsdg.ui.text import count


def begin(data: Dataset, request: Request | None, choice: ColumnChoice | None) -> None:
    """Turn to the data: to the earlier work if that was on the very same, and else to a new one."""
    fresh = Workspace(data, settings=state.lasting_settings(), request=request, choice=choice)
    left, work, news = state.visit().work, Work(fresh), []
    for earlier in state.recent():
        is_related = earlier.n_decisions and (earlier.name == data.name or earlier.shares_files_with(data))
        if earlier.digest != data.digest and not is_related:
            continue
        with suppress(WSDGError):
            old = SHELF.open(earlier.id, state.owner(), is_local=state.is_local())
            if earlier.digest == data.digest and old.workspace.demo is None:
                work, news = (
                    _same(old, fresh),
                    ["You have worked on this very data before, and it is as you left it."],
                )
                break
            fresh.review = carry_over(old.workspace.review, old.workspace.dataset, data)
            if fresh.review.steps:
                news = [_carried(len(fresh.review.decisions), earlier.n_decisions, earlier.name)]
                break
    if left is not work and left.workspace.review.steps and not news:
        news = [f"Your work on {left.workspace.dataset.name} is kept under Recent work, on the Data page."]
    state.show(work)
    state.visit().news += news


def _carried(carried: int, made: int, name: str) -> str:
    others = f" The other {made - carried:,} have no place in this data." * (carried < made)
    return (
        f"{count(carried, 'decision')} carried over from your work on {name}.{others} "
        "That work is kept under Recent work, on the Data page."
    )


def _same(work: Work, fresh: Workspace) -> Work:
    """Put the new data under the old work, since its files may be in another place."""
    old = work.workspace
    work.cancel_jobs()
    renewed = replace(old, dataset=fresh.dataset, request=fresh.request, choice=fresh.choice, results={})
    for name, result in list(old.results.items()):
        file = io.BytesIO()
        write_result(name, result, old.dataset, file)
        read_result(file.getvalue(), renewed)
    work.workspace, work.cache = renewed, Work(renewed).cache
    return work
