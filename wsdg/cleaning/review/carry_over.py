"""Decisions belong to pictures, not to paths: finding them again in data that grew or was renamed.

A decision is about some content under some label: one file may sit in two classes and be right in one.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from wsdg.cleaning.review.decisions import DROP, Decision, Review, Step
from wsdg.data.dataset import Dataset
from wsdg.support.arrays import unit_rows
from wsdg.support.errors import DataError
from wsdg.support.wording import count, some

UNKNOWN = ""
_SAME_PICTURE = 0.999  # the cosine between a picture's features as two processors compute them


@dataclass(frozen=True)
class Listing:
    """What decisions were made about: each sample's id, label and a digest of its content."""

    ids: list[str]
    labels: list[str]
    digests: list[str]


def listing_of(dataset: Dataset) -> Listing:
    """A file's content is its bytes, and that of a table's row is its features."""
    if dataset.digests is not None:
        digests = dataset.digests.tolist()
    elif dataset.media is None:
        digests = [hashlib.sha256(row.astype("<f4").tobytes()).hexdigest() for row in dataset.features]
    else:
        digests = [UNKNOWN] * len(dataset)
    return Listing(dataset.ids.tolist(), dataset.labels.tolist(), digests)


def carry_over(review: Review, old: Dataset | Listing, new: Dataset) -> Review:
    """The review of ``old`` as it applies to ``new``, step by step, so that it can still be undone.

    Samples whose content is new in their class get no decision. A class that was renamed is followed.
    """
    if not review.steps:
        return review
    after = listing_of(new)
    before = _fill_by_id(old if isinstance(old, Listing) else _listing_beside(old, new), after)
    if UNKNOWN in after.digests:
        before, after = replace(before, digests=before.ids), replace(after, digests=after.ids)
    renamed = _renamed_folders(before, after)
    before = replace(before, labels=[renamed.get(label, label) for label in before.labels])
    new_rows = defaultdict(list)
    decisions = {sample: made for sample, (made, _) in review.latest.items()}
    for old_row, row in _pairs(before, after, decisions):
        new_rows[before.ids[old_row]].append(row)

    def moved(step: Step) -> Step:
        made_now = {
            after.ids[row]: Decision("relabel", renamed[made.label]) if made.label in renamed else made
            for sample, made in step.decisions.items()
            for row in new_rows[sample]
        }
        renames = {renamed.get(old, old): renamed.get(new, new) for old, new in step.renames.items()}
        return replace(step, decisions=made_now, renames=renames, drawn=step.drawn if is_same else [])

    is_same = before == after  # a random check says nothing about data that has changed
    steps = [moved(step) for step in review.steps]
    return Review(tuple(step for step in steps if step.decisions or step.renames or step.drawn))


def carry_notes(name: str, review: Review, carried: Review, dataset: Dataset) -> list[str]:
    """What to tell of a review that was carried over to ``dataset``. Refuses one of other data."""
    if review.latest and not carried.latest:
        raise DataError(
            f"No decision in {name} is about a sample of this data. Check that they belong together."
        )
    notes = [] if review.steps else [f"There are no decisions in {name}."]
    if len(carried.latest) < len(review.latest):
        lost = count(len(review.latest) - len(carried.latest), "decision")
        notes.append(f"Not applied, as the sample is gone, changed or in another class: {lost} in {name}.")
    classes = {carried.class_name(label) for label in dataset.classes}
    if unknown := {made.label for made, _ in carried.latest.values() if made.label} - classes:
        notes.append(f"The decisions move samples to classes that were not loaded: {some(sorted(unknown))}.")
    return notes


def _listing_beside(old: Dataset, new: Dataset) -> Listing:
    """Projects of version 1 have no digests: a picture is known by its original, or by its features."""
    listing = listing_of(old)
    if old.digests is not None or old.media is None or new.digests is None:
        return listing
    originals = map(old.media.original, listing.ids)
    digests = [UNKNOWN if file is None else hashlib.sha256(file).hexdigest() for file in originals]
    if UNKNOWN in digests and (old.encoder, old.features.shape[1]) == (new.encoder, new.features.shape[1]):
        pool, digests = unit_rows(new.features), []
        for start in range(0, len(old), 256):
            for cosines in unit_rows(old.features[start : start + 256]) @ pool.T:
                digests.append(
                    str(new.digests[cosines.argmax()]) if cosines.max() > _SAME_PICTURE else "gone"
                )
    return replace(listing, digests=digests)


def _fill_by_id(before: Listing, after: Listing) -> Listing:
    """Where the content is not known, the sample of the same id is taken to be the same."""
    digest_of = dict(zip(after.ids, after.digests, strict=True)) if UNKNOWN in before.digests else {}
    pairs = zip(before.ids, before.digests, strict=True)
    return replace(before, digests=[digest or digest_of.get(sample, UNKNOWN) for sample, digest in pairs])


def _renamed_folders(before: Listing, after: Listing) -> dict[str, str]:
    """Each class that is gone, with the new class that holds most of its samples."""
    gone, appeared = set(before.labels) - set(after.labels), set(after.labels) - set(before.labels)
    home = {
        digest: label for digest, label in zip(after.digests, after.labels, strict=True) if label in appeared
    }
    moves = Counter(zip(before.labels, map(home.get, before.digests), strict=True))
    sizes = Counter(before.labels) + Counter(label for label in after.labels if label in appeared)
    pairs = (pair for pair in sorted(moves, key=moves.__getitem__) if pair[0] in gone)
    return {old: new for old, new in pairs if new and 2 * moves[old, new] > min(sizes[old], sizes[new])}


def _pairs(before: Listing, after: Listing, decisions: Mapping[str, Decision]) -> Iterator[tuple[int, int]]:
    """The old row that each new row stands for, where there is one."""
    old_sets, new_sets = _sets(before), _sets(after)
    moved = {
        (before.digests[row], made.label): row
        for row, sample in enumerate(before.ids)
        if (made := decisions.get(sample)) and made.action == "relabel"
    }
    for key, rows in new_sets.items():
        if key not in old_sets:
            yield from ((moved[key], row) for row in rows if key in moved)
            continue
        # Identical files can have different decisions: keep one and drop its copies. Those that still have
        # their names keep theirs, the others take what is left, and a picture that was to stay, stays.
        dropped = {row: decisions.get(before.ids[row]) == DROP for row in old_sets[key]}
        olds = sorted(dropped, key=dropped.__getitem__)
        by_id = {before.ids[row]: row for row in olds}
        named = {row: by_id.pop(after.ids[row]) for row in rows if after.ids[row] in by_id}
        rest = iter(by_id.values())
        found = [named[row] if row in named else next(rest, olds[-1]) for row in rows]
        if all(dropped[row] for row in found):
            found[0] = olds[0]
        yield from zip(found, rows, strict=True)


def _sets(listing: Listing) -> dict[tuple[str, str], list[int]]:
    sets = defaultdict(list)
    for row, key in enumerate(zip(listing.digests, listing.labels, strict=True)):
        sets[key].append(row)
    return sets
