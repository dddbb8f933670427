"""The samples that a page has handed to a grid, and those of them that the visitor's filters leave."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np

from wsdg.figures.short_names import short_names
from wsdg.figures.style import class_colours
from wsdg.similarity import words
from wsdg.support.arrays import Array
from wsdg.support.errors import DataError
from wsdg.ui.grid.sample_table import ACTIONS, SampleTable
from wsdg.ui.session import cleaning, jobs

Texts: TypeAlias = Sequence[str] | Array
Query: TypeAlias = Mapping[str, Any]
QUALITY, AS_LOADED, WORDS_JOB = "Label quality", "As loaded", "grid.words"
_MOST_GROUPS_IN_MENU = 500  # the others appear once a class is chosen


@dataclass(frozen=True)
class Strip:
    """Some samples under a title and a note, each with its caption and frame colour. Text is literal."""

    ids: Texts
    captions: Texts | None = None
    colours: Texts | str | None = None
    title: str = ""
    note: str = ""


@dataclass(frozen=True, eq=False)
class Listing:
    """What one grid shows. ``suggestions`` follow the first strip. Without strips, all training rows."""

    table: SampleTable
    strips: Sequence[Strip] = ()
    suggestions: Texts | None = None

    @cached_property
    def rows(self) -> list[Array]:
        """For each strip its rows of the table."""
        return [self.table.data.rows_of(np.asarray(strip.ids, dtype=str).tolist()) for strip in self.strips]

    @cached_property
    def _short_names(self) -> dict[str, str]:
        return short_names(self.table.data.classes, 34)

    def about(self) -> dict[str, Any]:
        """What holds for every card: the tiles' shape, and each class with its short name and its colour."""
        table = self.table
        colours = cleaning.colours() if table.is_own else class_colours(table.data.classes)
        used = (
            table.classes.names[code] for code in np.flatnonzero(np.bincount(table.classes.codes)) if code
        )
        names = dict.fromkeys([*table.data.classes, *used])
        classes = [[name, self._short_names.get(name, name), colours.get(name, "")] for name in names]
        return {"aspect": table.aspect, "classes": classes}


class Matches:
    """The samples of a strip that match a query, in its order.

    They are fixed when the query is made, so that a decision or a new ranking moves nothing between pages.

    Attributes
    ----------
    rows : array of int
        The strip's rows of the table. ``filtered`` and ``places`` are positions in it.
    filtered : array of int
        What passes every filter but the verdict, so that the verdicts' counts follow the other filters.
    places : array of int
        What passes the verdict too, sorted.
    """

    def __init__(self, listing: Listing, strip: int | None, query: Query) -> None:
        self.listing, self.table, self.query = listing, listing.table, query
        self.strip = None if strip is None else listing.strips[strip]
        self.verdict, data = query.get("verdict", "all"), self.table.data
        if strip is not None:
            self.rows = listing.rows[strip]
        else:
            is_test = data.test_mask
            self.rows = np.flatnonzero(~is_test | is_test[data.rows_of(query.get("like", ()))].any())
        is_in = np.ones(len(self.rows), dtype=bool)
        for name, facet in self.table.facets.items():
            if wanted := query.get("facets", {}).get(name):
                is_in &= facet.equals(wanted)[self.rows]
        self.filtered = np.flatnonzero(is_in)
        for word in [] if query.get("words") else query.get("text", "").lower().split():
            texts = self.table.searched
            self.filtered = self.filtered[[word in texts[row] for row in self.rows[self.filtered].tolist()]]
        self.places = self._sorted(self.still_passing(self.filtered))

    def move_to(self, listing: Listing) -> None:
        """Keep the same samples in the same order, now as rows of the listing's larger table."""
        self.rows = listing.table.data.rows_of(self.table.data.ids[self.rows].tolist())
        self.listing, self.table = listing, listing.table

    def still_passing(self, places: Array) -> Array:
        """Those of these places whose samples have the wanted verdict now."""
        return places[self.table.passes(self.verdict, self.rows[places])]

    def _sorted(self, places: Array) -> Array:
        query, table, rows = self.query, self.table, self.rows[places]
        if query.get("words"):
            if (scores := word_scores(table, query["words"])) is None:
                raise DataError("The search has not finished. Press Enter in the search box again.")
            keys = -scores[rows]
        elif query.get("like"):
            keys = -table.cosines(table.data.rows_of(query["like"]))[rows]
        elif query.get("sort") == AS_LOADED:
            keys = rows
        elif table.findings and (query.get("sort") == QUALITY or not self.strip):
            keys = -table.findings.doubt[rows]
        else:
            keys = places
        return places[np.argsort(-keys if query.get("isReversed") else keys, kind="stable")]

    def counts(self) -> dict[str, int]:
        """How many each verdict would show now, and how many of those listed still have the wanted one."""
        rows = self.rows[self.filtered]
        verdicts = ("all", "waiting", "new", *ACTIONS[1:])
        counts = {verdict: np.count_nonzero(self.table.passes(verdict, rows)) for verdict in verdicts}
        listed = self.places if self.verdict == "all" else self.still_passing(self.places)
        return {name: int(size) for name, size in counts.items()} | {"listed": len(listed)}

    def menus(self) -> list[list[Any]]:
        """For each facet that has something to choose: its name, and its values with their counts."""
        menus, wanted, rows = [], self.query.get("facets", {}), self.rows
        for name, facet in self.table.facets.items():
            sizes = np.bincount(facet.codes[rows])
            codes = np.flatnonzero(sizes)
            values = {facet.names[code]: int(sizes[code]) for code in codes if code}
            if name == "Group":
                values = dict(list(values.items())[:_MOST_GROUPS_IN_MENU])
            if wanted.get(name):
                values.setdefault(wanted[name], 0)
            if len(codes) > 1 or wanted.get(name):
                menus.append([name, list(values.items())])
            if name == "Class" and wanted.get(name):
                rows = rows[facet.equals(wanted[name])[rows]]
        return menus

    def suggestions(self, places: Array) -> list[str]:
        """The classes that the page, or else the cleaning, suggests for these samples."""
        if self.strip and self.listing.suggestions is not None:
            return np.asarray(self.listing.suggestions)[places].tolist()
        found = self.table.findings
        return found.advice.texts(self.rows[places]) if found else [""] * len(places)

    def cards(self, places: Array) -> list[dict[str, Any]]:
        """The cards of these places, with what the page has said about each."""
        cards, strip = [], self.strip or Strip(())
        for place, advice in zip(places.tolist(), self.suggestions(places), strict=True):
            cards.append(card := self.table.card(self.rows[place], advice))
            for name, texts in (("caption", strip.captions), ("colour", strip.colours)):
                if texts is not None:
                    card[name] = texts if isinstance(texts, str) else str(texts[place])
        return cards


def word_scores(table: SampleTable, text: str) -> Array | None:
    """How well each picture matches these words; None while the text model is at work."""
    return jobs.quietly(WORDS_JOB, "Searching by words", partial(words.search, table.data, text))
