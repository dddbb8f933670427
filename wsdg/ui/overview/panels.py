"""The parts of the Overview page."""

import streamlit as st

from wsdg.cleaning.suspects import CUTOFF, Suspects, in_turn
from wsdg.data.dataset import Dataset
from wsdg.domains.discovery import Domains
from wsdg.figures.style import DROPPED, KEPT, domain_colour, domain_name
from wsdg.ui.domains import panels as domain_panels
from wsdg.ui.grid.gallery import Strip, strips
from wsdg.ui.text import count

_ACROSS = 6


def suspect_metrics(suspects: Suspects) -> None:
    """How many labels are doubted and, where the truth is known, how many wrong ones that catches."""
    doubted = f"{len(suspects.below(CUTOFF)):,} of {len(suspects.samples):,}"
    st.metric("Training labels doubted", doubted, border=True, height="stretch")
    if catch := suspects.catch(CUTOFF):
        st.metric(
            "Wrong labels caught", f"{catch.caught:,} of {catch.wrong:,}", border=True, height="stretch"
        )


def kept_and_dropped(suspects: Suspects) -> None:
    """The surest and the most doubted samples, from several classes, each with its given label."""
    samples = suspects.samples
    doubted = suspects.below(CUTOFF)
    ends = (
        ("Kept: the label fits", suspects.order[len(doubted) :][::-1], KEPT),
        ("Dropped: the label does not fit", doubted, DROPPED),
    )
    rows = []
    for title, ranked, colour in ends:
        shown = in_turn(ranked, samples.labels)[:_ACROSS]
        rows.append(
            Strip(samples.ids[shown], [f"“{label}”" for label in samples.labels[shown]], colour, title)
        )
    strips(samples, rows, key="overview ends", layout="single", size=90)
    if not len(doubted):
        st.caption("No label is in doubt.")


def domain_samples(samples: Dataset, domains: Domains) -> None:
    """A few typical samples of each domain."""
    rows = [
        Strip(
            samples.ids[members[:_ACROSS]],
            [" "] * _ACROSS if samples.media else None,  # level with the captioned strips beside these
            domain_colour(domain),
            f"{domain_name(domain)}: {count(len(members), 'sample')}",
        )
        for domain, members in enumerate(domain_panels.members(samples, domains))
    ]
    strips(samples, rows, key="overview domains", layout="single", size=90)
