"""Beginning work on data that has just loaded, with whatever the visitor has already decided about it."""

import io
from dataclasses import replace

from wsdg.cleaning.review.carry_over import UNKNOWN, carry_over, listing_of
from wsdg.cleaning.review.decisions import Review
from wsdg.cleaning.review.merging import plan_merge
from wsdg.data.dataset import Dataset
from wsdg.readers.columns import ColumnChoice
from wsdg.store.added_samples import is_added, with_added
from wsdg.store.project_file import read_result, write_result
from wsdg.store.request import Request
from wsdg.store.workspace import Workspace
from wsdg.support.errors import DataError, WSDGError
from wsdg.support.wording import count
from wsdg.ui.session import cleaning, state
from wsdg.ui.session.cache import new_cache
from wsdg.ui.session.registry import REGISTRY, OpenWorkspace

_MOST_OPENED = 5


def begin(data: Dataset, request: Request | None, choice: ColumnChoice | None) -> None:
    """Switch to a new workspace on the data or, if there is work on exactly this data, to that."""
    fresh = Workspace(data, settings=state.lasting_settings(), request=request, choice=choice)
    related, messages = _related(fresh)
    if related and _keep_added_pictures(related[0].workspace.dataset, fresh):
        data, (related, messages) = fresh.dataset, _related(fresh)
    if related and related[-1].workspace.dataset.digest == data.digest:
        entry = _with_new_data(related.pop(), fresh)
        messages.insert(0, "You have worked on this very data before, and your work is still there.")
        messages += _carry_decisions(entry.workspace, [other.workspace for other in related])
    else:
        entry, earlier = OpenWorkspace(fresh), [other.workspace for other in related]
        if earlier:
            messages = [*_go_on_from(earlier[0], fresh), *_carry_decisions(fresh, earlier), *messages]
    state.switch_to(entry)
    if messages:
        state.visit().messages = [" ".join(messages)]


def entry_for_part(
    data: Dataset, request: Request | None, choice: ColumnChoice | None
) -> OpenWorkspace | None:
    """The workspace that grows with this load: one on a smaller part of the data, or a new one on this part.

    None if there is other earlier work on these pictures. The whole data is then awaited, as a part would
    have no place for some of its decisions.
    """
    if not data.n_pending and not any(one.n_pending for one in state.recent()):
        return None
    fresh = Workspace(data, settings=state.lasting_settings(), request=request, choice=choice)
    related = [
        entry
        for entry in _related(fresh)[0]
        if entry.workspace.review.steps or not entry.workspace.dataset.n_pending
    ]
    if not related:
        return OpenWorkspace(fresh) if data.n_pending else None
    return related[0] if len(related) == 1 and related[0].workspace.dataset.is_part_of(data) else None


def extend(data: Dataset) -> None:
    """Replace the present part by a larger one, or by the whole. The review holds, as the ids stay."""
    entry = state.current()
    workspace, earlier = entry.workspace, list[Workspace]()
    if not data.n_pending:  # work under another name may share no decided picture with the first part
        fresh = Workspace(data, request=workspace.request, notices=workspace.notices)
        earlier = [other.workspace for other in _related(fresh)[0] if other is not entry]
    entry.part_digests.add(workspace.dataset.digest)
    workspace.dataset = data
    if messages := _carry_decisions(workspace, earlier):
        state.visit().messages = [" ".join(messages)]


def _keep_added_pictures(old: Dataset, fresh: Workspace) -> bool:
    """Pictures that were added on Predict stay when their data is loaded again. True if there are any."""
    added = old.take(is_added(old))
    if not len(added) or old.name != fresh.dataset.name:
        return False
    try:
        fresh.dataset, ids = with_added(fresh.dataset, added)
    except DataError as error:
        pictures = count(len(added), "picture")
        fresh.notices.append(f"The {pictures} added on Predict stay in your earlier work only. {error}")
        return False
    return bool(ids)


def _related(fresh: Workspace) -> tuple[list[OpenWorkspace], list[str]]:
    """The workspaces on some of the same samples, the latest first, and what to say of those not opened.

    The list ends at one on the very same data, which has already taken over what came before it.
    """
    data, recent = fresh.dataset, state.recent()
    same = [place for place, one in enumerate(recent) if one.digest == data.digest]
    candidates = [
        one
        for one in recent[: same[0] + 1 if same else None]
        if one.digest == data.digest
        or one.shares_files_with(data)
        or (one.name == data.name and (one.n_decisions or one.id == state.current().id))
    ]
    later, last = (candidates[:-1], candidates[-1:]) if same else (candidates, [])
    contents, found = set(_contents(data)) if candidates else set(), []
    for one in later[:_MOST_OPENED] + last:
        try:
            entry = REGISTRY.open(one.id, state.owner(), is_local=state.is_local())
        except WSDGError as error:
            fresh.notices.append(f"Your earlier work on {one.name} could not be carried over. {error}")
            continue
        old = entry.workspace
        is_reloaded = old.request and fresh.request and old.request.data == fresh.request.data
        if old.demo is None and (is_reloaded or not contents.isdisjoint(_contents(old.dataset))):
            found.append(entry)
    if unopened := len(later[_MOST_OPENED:]):
        return found, [f"Nothing was taken from {count(unopened, 'older session')} under Recent work."]
    return found, []


def _contents(data: Dataset) -> list[str]:
    """What identifies each sample: a digest of its content or, where there is none, its id."""
    listing = listing_of(data)
    return listing.ids if UNKNOWN in listing.digests else listing.digests


def _ids_not_among(contents: set[str], data: Dataset) -> list[str]:
    pairs = zip(data.ids.tolist(), _contents(data), strict=True)
    return [sample for sample, content in pairs if content not in contents]


def _go_on_from(old: Workspace, fresh: Workspace) -> list[str]:
    """Take over the seed and the settings, and mark the samples that are new."""
    fresh.seed, fresh.settings = old.seed, old.settings | fresh.settings
    fresh.settings.pop(cleaning.NEW, None)
    data = fresh.dataset
    new = _ids_not_among(set(_contents(old.dataset)), data)
    if len(new) == len(data) or old.dataset.n_pending:  # read with other columns, or now to the end
        return ["Your seed and settings were kept."]
    if not new:
        return ["No sample is new. Your seed and settings were kept."]
    fresh.settings[cleaning.NEW] = new
    noun = "new sample" if data.media is None else "new picture"
    return [f"{count(len(new), noun)}, marked as new in the grid. Your seed and settings were kept."]


def _carry_decisions(target: Workspace, earlier: list[Workspace]) -> list[str]:
    """Add each earlier review, the latest first, and say what came of it. A later decision always stands."""
    data, messages = target.dataset, []
    keys: set[str] = set()
    covered: set[str] = set()
    for old in earlier:
        theirs = carry_over(old.review, old.dataset, data)
        lost = max(len(old.review.decisions) - len(theirs.decisions), 0)
        own_keys = {step.key for step in old.review.steps}
        if old.request is not None and isinstance(old.request.data, str):
            own_keys.add(old.request.data)
        # Later work that shares a step or a path went on from this one, so what it lacks was undone there.
        if is_continued := not keys.isdisjoint(own_keys):
            theirs = _only(theirs, set(_ids_not_among(covered, data)))
        merge, before = plan_merge(target.review, theirs, data), len(target.review.decisions)
        if target.review.steps:
            for step in merge.steps(overrule=False):
                target.review = target.review.add(step)
        else:
            target.review = theirs  # step by step, so that each can still be undone
        keys |= own_keys
        covered.update(_contents(old.dataset))
        added = len(target.review.decisions) - before
        if added or merge.renames or (not is_continued and (lost or merge.conflicts)):
            changes = " and your changes of classes" if merge.renames else ""
            said = f"{count(added, 'decision')}{changes} carried over from your work on {old.dataset.name}"
            if lost:
                said += f", and {lost:,} did not, as their samples are gone"
            if merge.conflicts:
                said += f", and {len(merge.conflicts):,} did not, as you decided them otherwise"
            messages.append(f"{said}.")
    return [*messages, "Earlier work stays under Recent work, on Data."] if messages else []


def _only(review: Review, ids: set[str]) -> Review:
    """The decisions on these samples, without the changes of classes."""
    steps = []
    for step in review.steps:
        if decisions := {sample: made for sample, made in step.decisions.items() if sample in ids}:
            steps.append(replace(step, decisions=decisions, renames={}, drawn=[]))
    return Review(tuple(steps))


def _with_new_data(entry: OpenWorkspace, fresh: Workspace) -> OpenWorkspace:
    """Put the new data under the old work, since its files may be in another place."""
    old = entry.workspace
    entry.cancel_jobs()
    renewed = replace(old, dataset=fresh.dataset, request=fresh.request, choice=fresh.choice, results={})
    for name, result in list(old.results.items()):
        file = io.BytesIO()
        write_result(name, result, old.dataset, file)
        read_result(file.getvalue(), renewed)
    entry.workspace, entry.cache = renewed, new_cache()
    return entry
