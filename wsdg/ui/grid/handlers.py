"""What the browser may ask about the grids of its tab: a page of cards, counts, pictures and searches."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from wsdg.cleaning.review.decisions import new_key
from wsdg.data.dataset import Dataset
from wsdg.similarity import words
from wsdg.support.errors import DataError
from wsdg.support.memo import Memo
from wsdg.support.wording import count
from wsdg.ui.grid import details, queue, steps
from wsdg.ui.grid.listing import WORDS_JOB, Listing, Matches, word_scores
from wsdg.ui.grid.sample_table import SampleTable
from wsdg.ui.session import cleaning, state

Scope: TypeAlias = Mapping[str, Any]
"""A listing's ``name``, one ``strip`` of it, a ``query``, and a ``turn`` that changes to apply it anew."""
Answer: TypeAlias = dict[str, Any]
_LISTINGS, _MATCHED_ROWS, _LEAST_WEIGHT = 64, 3_000_000, 5000
# Up to this many samples, showing a grid is reason enough to check them. More wait until a page asks.
_CHECKED_UNASKED = 5000
_UNASKED_SECONDS = 10


class Grids:
    """The table of the visitor's data, and the listings lately drawn. Nothing else can be asked for.

    ``source`` names the data for the browser, which draws its grids anew when that changes. If the data has
    only grown since the ``earlier`` grids, the name stays, and so does all that is on screen.
    """

    def __init__(self, data: Dataset, earlier: "Grids | None" = None) -> None:
        self.table, self.source = SampleTable(data, is_own=True), data.digest
        self.listings: Memo[Listing] = Memo(_LISTINGS)
        self._matches: Memo[Matches] = Memo(_MATCHED_ROWS, lambda each: max(len(each.rows), _LEAST_WEIGHT))
        self._strip_orders: Memo[list[int]] = Memo(_LISTINGS)
        if earlier is not None and earlier.table.data.is_part_of(data):
            self.source, self.listings = earlier.source, earlier.listings
            self._matches, self._strip_orders = earlier._matches, earlier._strip_orders

    def answer(self, kind: str, *about: Any) -> Answer:
        handlers: dict[str, Callable[..., Answer]] = {
            "page": self._page,
            "strips": self._strips,
            "counts": lambda scope: self.matches(scope).counts(),
            "bulk": self._bulk,
            "picture": lambda name, sample: details.thumbnail(self._listing(name).table.data, sample),
            "details": lambda name, sample: details.details(self._listing(name).table, sample),
            "words": self._words,
        }
        if (
            kind in ("page", "strips")
            and not self.table.findings
            and len(self.table.data) <= _CHECKED_UNASKED
        ):
            cleaning.checked(quietly=True)
        return handlers[kind](*about)

    def matches(self, scope: Scope) -> Matches:
        def find() -> Matches:
            return Matches(self._listing(scope["name"]), scope["strip"], scope["query"])

        matches = self._matches.get(json.dumps(scope, sort_keys=True), find)
        if matches.table.is_own and matches.table is not self.table:
            matches.move_to(self._listing(scope["name"]))
        return matches

    def _listing(self, name: str) -> Listing:
        if (listing := self.listings.find(name)) is None:
            raise DataError("These samples are no longer loaded.")
        if listing.table.is_own and listing.table is not self.table:
            self.listings.put(name, listing := replace(listing, table=self.table))
        return listing

    def _page(self, scope: Scope, first: int, size: int) -> Answer:
        matches, found = self.matches(scope), self.table.findings
        answer = matches.listing.about() | {"menus": matches.menus(), "counts": matches.counts()}
        if matches.verdict != "queue":
            cards = matches.cards(matches.places[first : first + size])
            return answer | {
                "cards": cards,
                "total": len(matches.places),
                "hasQuality": bool(matches.table.findings),
            }
        if found is None:
            raise DataError("The labels are being checked again. The queue goes on when that is done.")
        cards, group = queue.next_screen(matches, found, size)
        if group is not None:
            answer["group"] = name = new_key()
            self.listings.put(name, Listing(self.table, [group]))
        return answer | {"cards": cards, "total": len(cards)}

    def _strips(self, name: str, turn: str, page: int, per_page: int, most: int, are_groups: bool) -> Answer:
        """A page of strips, each with its first cards. Groups show their range, and finished ones go last."""
        listing, strips = self._listing(name), []

        def ordered() -> list[int]:
            is_finished = [are_groups and bool(listing.table.actions[rows].all()) for rows in listing.rows]
            return np.argsort(is_finished, kind="stable").tolist()

        order = self._strip_orders.get((name, turn), ordered)
        for at in order[page * per_page : (page + 1) * per_page]:
            matches, strip = Matches(listing, at, {}), listing.strips[at]
            total, shown = len(strip.ids), min(most, len(strip.ids))
            places = np.linspace(0, total - 1, shown).round().astype(int) if are_groups else np.arange(shown)
            head = {"at": at, "title": str(strip.title), "note": strip.note, "total": total}
            if are_groups and not strip.note:  # made here, as each decision can change the suspects
                suspects = int(listing.table.passes("suspect", matches.rows).sum())
                head["note"] = f"{count(total, 'sample')}, {count(suspects, 'suspect')}"
            strips.append(head | {"cards": matches.cards(places), "counts": matches.counts()})
        return listing.about() | {"strips": strips, "total": len(order)}

    def _bulk(self, request: Mapping[str, Any]) -> Answer:
        """What a step in bulk would do, so that the browser can ask first."""
        made, passed_over = steps.in_bulk(self.matches(request["scope"]), request)
        return {"size": len(made), "harm": steps.harm(self.table, made), **passed_over}

    def _words(self, text: str, is_agreed: bool) -> Answer:
        """That a search is done; or its cost, if that is much and not agreed; or its progress."""
        if not is_agreed:
            cost = words.cost(self.table.data, [text])
            if cost.download_bytes or cost.seconds > _UNASKED_SECONDS:
                return {"cost": str(cost)}
        if word_scores(self.table, text) is not None:
            return {"isDone": True}
        job = state.visit().jobs[WORDS_JOB]
        if job.error or job.cancelled.is_set():
            return {"error": state.visit().jobs.pop(WORDS_JOB).error or "The search was cancelled."}
        now = job.progress
        return {"progress": now and f"{now.stage}, {now.done:,} of {now.total:,}"}
