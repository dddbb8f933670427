"""Decisions belong to pictures, not to paths: finding them again in data that grew or was renamed."""

from wsdg.cleaning.review import Review
from wsdg.data.dataset import Dataset


def carry_over(review: Review, old: Dataset, new: Dataset) -> Review:
    """The review of ``old`` as it applies to ``new``, step by step, so that it can still be undone."""
    present = set(new.ids.tolist())
    carried = Review()
    for step in review.steps:
        carried = carried.decide({sample: made for sample, made in step.items() if sample in present})
    return carried
