"""The report of a cleaning: one HTML file that needs no network. Its figures are those of the ``State``."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from wsdg.cleaning.review.decisions import NO_CLASS
from wsdg.cleaning.state import State
from wsdg.data.dataset import Dataset
from wsdg.exports.markup import gallery, heading, headline, own_photos_section, page, paragraph, table
from wsdg.figures.style import DROPPED, KEPT, NEUTRAL
from wsdg.similarity.copies import SCOPES, copies_sentence
from wsdg.support.arrays import Array
from wsdg.support.wording import count
from wsdg.views.cleaning_sentences import CLASS_COLUMNS, changed_by_model, left_sentence

MOST_EXAMPLES, MOST_SETS = 18, 4
_ACTIONS = ("keep", "relabel", "drop")


def cleaning_report(state: State, loaded: Dataset, own_photos: Sequence[str] = ()) -> str:
    """The whole report. ``loaded`` is the data before any change of classes.

    ``own_photos`` are sentences on the model's accuracy on the reader's own photos.
    """
    parts = [
        headline(left_sentence(state)),
        *map(paragraph, state.notes),
        *_classes(state, loaded),
        *_deciders(state),
        *_junk_left(state),
        *own_photos_section(own_photos),
        *_dropped(state),
        *_relabelled(state),
        *_copies(state),
        *_settings(state, loaded),
    ]
    return page(f"Cleaning report: {loaded.name}", parts, has_plots=False)


def _classes(state: State, loaded: Dataset) -> Iterator[str]:
    yield heading("The classes, before and after")
    sizes = loaded.class_sizes
    for name in loaded.classes:
        if (new := state.review.class_name(name)) != name:
            fate = "was dropped, and is in no count below" if new == NO_CLASS else f"is now called '{new}'"
            yield paragraph(f"The class '{name}' ({count(sizes[name], 'training sample')}) {fate}.")
    shown = state.classes[list(CLASS_COLUMNS)]
    totals = ["All", *shown.select_dtypes("number").sum(), ""]
    yield table([*shown.itertuples(index=False), totals], list(CLASS_COLUMNS.values()))
    yield from map(paragraph, filter(None, state.classes["note"].unique()))


def _deciders(state: State) -> Iterator[str]:
    by_person: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sample in state.samples.ids[state.is_decided].tolist():
        step = state.review.latest[sample][1]
        how = "in bulk" if step.source == "bulk" else "looking at each"
        by_person[f"{step.author or 'A person'}, {how}"][state.applied[sample].action] += 1
    deciders = [*sorted(by_person.items()), ("The model, checked by nobody", state.counts.by_model)]
    yield heading("Who decided")
    rows = [[who, *(made[action] for action in _ACTIONS)] for who, made in deciders]
    yield table(rows, ["Decided by", "Kept", "Relabelled", "Dropped"])
    if any(who.endswith("in bulk") for who in by_person):
        yield paragraph("In bulk means without a look at each, as for a group or a picture's spare copies.")
    is_left = state.is_suspect & ~state.is_decided & (state.new_labels == state.samples.labels)
    if is_left.any():
        yield paragraph(f"Kept although no person has decided them: {count(int(is_left.sum()), 'suspect')}.")


def _junk_left(state: State) -> Iterator[str]:
    yield heading("How much junk is left")
    if state.junk_left is None:
        yield paragraph(
            "This was not checked. It takes a person's decision on a few samples drawn at random."
        )
        return
    yield paragraph(str(state.junk_left))
    if changed := changed_by_model(state):
        yield paragraph(
            f"That estimate is from before the model dropped or relabelled {changed:,} of those samples."
        )


def _dropped(state: State) -> Iterator[str]:
    flaws, by_reason = state.evidence.flaws, defaultdict[str, list[int]](list)
    is_dropped = state.new_labels == NO_CLASS
    has_kept_copy = {row for rows in flaws.same if not is_dropped[rows].all() for row in rows.tolist()}
    for row in state.order[is_dropped[state.order]].tolist():
        if flaws.unusable[row]:
            reason = f"unusable: {flaws.unusable[row]}"
        elif flaws.leaks[row]:
            reason = "a copy of a test or validation sample"
        elif row in has_kept_copy:
            reason = "a copy of a sample that was kept"
        elif state.is_decided[row]:
            reason = "a person's decision"
        else:
            reason = f"the model's verdict ({state.reasons[row] or 'from an earlier table'})"
        by_reason[reason].append(row)
    yield heading(f"What was dropped, and why: {sum(map(len, by_reason.values())):,}")
    for reason, rows in sorted(by_reason.items(), key=lambda item: -len(item[1])):
        shown = _examples(np.array(rows))
        yield heading(f"{reason[:1].upper()}{reason[1:]}: {_of(len(shown), len(rows))}", 3)
        yield gallery(state.samples, shown, state.samples.labels[shown], DROPPED)


def _relabelled(state: State) -> Iterator[str]:
    old, new = state.samples.labels, state.new_labels
    rows = np.flatnonzero((new != old) & (new != NO_CLASS))
    if len(rows):
        shown = _examples(rows)
        yield heading(f"What was relabelled: {_of(len(shown), len(rows))}")
        yield gallery(state.samples, shown, [f"{old[row]} → {new[row]}" for row in shown], KEPT)


def _copies(state: State) -> Iterator[str]:
    data, flaws, counts = state.evidence.dataset, state.evidence.flaws, state.counts
    spare, leaks = flaws.count_surplus(flaws.surplus(state.applied))
    rows = [
        ("Spare copies within a class", counts.spare_copies, spare),
        ("Leaks: training samples with a copy in the test or validation set", counts.leaks, leaks),
    ]
    yield heading("Copies and leaks")
    yield paragraph(copies_sentence(flaws.by_scope))
    yield table(rows, ["", "Before", "In the cleaned copy"])
    if not data.test_mask.any():
        yield paragraph("The data has no test set.")
    for scope, sets in flaws.by_scope.items():
        yield heading(f"Sets {scope}: {_of(min(len(sets), MOST_SETS), len(sets))}", 3)
        yield paragraph(SCOPES[scope])
        for members in sets[:MOST_SETS]:
            yield gallery(data, members[:MOST_EXAMPLES], data.labels[members[:MOST_EXAMPLES]], NEUTRAL)


def _settings(state: State, loaded: Dataset) -> Iterator[str]:
    options = state.options
    facts = [
        ("Loaded", f"{len(loaded):,}, of which {loaded.test_mask.sum():,} are the test set"),
        ("Could not be loaded", len(loaded.skipped)),
        ("Features", loaded.encoder or "from a table"),
        ("Pictures checked against their class names", "yes" if state.evidence.verdicts.names else "no"),
        *((f"Description of '{name}'", text) for name, text in options.describe.items()),
        ("Suspect below a label quality of", f"{options.cutoff:g}"),
        ("Random seed", options.seed),
    ]
    yield heading("The data and the settings")
    yield table(facts)


def _examples(rows: Array) -> Array:
    """Evenly spaced, so that they show the whole range and not only the clearest cases."""
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_EXAMPLES)).round().astype(int)]


def _of(shown: int, total: int) -> str:
    return f"{total:,}" if shown == total else f"{total:,} ({shown:,} shown)"
