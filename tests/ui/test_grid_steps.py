"""What Keep and Accept decide, on a card and in bulk, without a browser."""

import numpy as np
import pytest

from wsdg import Dataset
from wsdg.cleaning.review.decisions import DROP, KEEP, Decision, Review
from wsdg.ui.grid.listing import Listing, Matches, Strip
from wsdg.ui.grid.sample_table import SampleTable, meanings
from wsdg.ui.grid.steps import in_bulk

TO_B = Decision("relabel", "b")


@pytest.mark.parametrize(
    ("label", "advice", "is_suspect", "kept", "accepted"),
    [
        ("a", "", False, KEEP, KEEP),
        ("a", "", True, KEEP, DROP),
        ("a", "b", True, KEEP, TO_B),
        ("", "b", False, TO_B, TO_B),
        ("", "", False, None, None),
    ],
)
def test_what_keep_and_accept_mean(label, advice, is_suspect, kept, accepted):
    assert meanings(label, advice, is_suspect) == {"keep": kept, "accept": accepted}


def test_keeping_in_bulk_gives_suggested_classes_and_asks_before_it_changes_a_chosen_one():
    ids = np.array(["labelled", "suggested", "no suggestion", "chosen", "chosen, no suggestion"])
    table = SampleTable(Dataset(ids, np.eye(5), np.array(["a", "", "", "", ""])), is_own=True)
    table.follow_review(Review().decide(dict.fromkeys(ids[3:].tolist(), Decision("relabel", "a"))))
    matches = Matches(Listing(table, [Strip(ids)], ["b", "b", "", "b", ""]), 0, {})
    made, passed_over = in_bulk(matches, {"action": "keep", "label": "", "except": [], "overwrites": False})
    assert made == {"labelled": KEEP, "suggested": TO_B}
    assert passed_over == {"conflicts": 1, "unlabelled": 1}
