"""The parts of the Domains page."""

from functools import partial

import numpy as np
import streamlit as st
from sklearn.metrics import adjusted_rand_score

from wsdg.arrays import Array
from wsdg.cleaning.suspects import in_turn
from wsdg.data.dataset import Dataset
from wsdg.domains.discovery import Domains
from wsdg.figures.domains import count_figure, map_figure, smmd_figure
from wsdg.figures.style import class_colours, domain_colour, domain_name
from wsdg.training.plans import DomainChoice, find_domains
from wsdg.ui import charts, controls, jobs, state
from wsdg.ui.grid.gallery import Strip, gallery, rows_of, strips
from wsdg.ui.text import count
from wsdg.views.domains import count_domains, sample_map, smmd_three_ways, typical_rows

_MAPS = {
    "style": "Each point is a sample with its class's average taken away, so what is left is mostly style",
    "content": "Each point is a sample, placed by t-SNE near those that look like it",
}


def can_split(samples: Dataset, choice: DomainChoice) -> bool:
    """Whether every class has a sample for each domain."""
    return bool(choice.count <= np.unique(samples.labels, return_counts=True)[1].min())


def discovered(name: str, samples: Dataset, choice: DomainChoice) -> Domains | None:
    """The domains of the samples, or their progress and None."""
    return jobs.result(
        name, "Finding domains", partial(find_domains, samples, choice, state.workspace().seed)
    )


def members(samples: Dataset, domains: Domains) -> list[Array]:
    """Each domain's rows, the most typical first, with the classes taking turns."""
    typical = state.cached(partial(typical_rows, samples, domains.labels))
    return [in_turn(rows, samples.labels) for rows in typical]


def agreement(samples: Dataset, domains: Domains) -> None:
    """Compare with the real domains, where the data has them."""
    if samples.domains is not None and len(np.unique(samples.domains)) > 1:
        score = adjusted_rand_score(samples.domains, domains.labels)
        st.caption(
            f"This data's real domains are known, and were not used. Agreement with them: **{score:.2f}** "
            "(adjusted Rand index; 1 is perfect and 0 is chance)."
        )


def sample_map_panel(samples: Dataset, domains: Domains) -> None:
    """The map, beside the pictures that are selected on it."""
    left, right = st.columns([3, 2], gap="medium")
    with left:
        with st.container(horizontal=True, gap="medium"):
            kind = controls.choice(
                "domains.map", "Map of", list(_MAPS), kind="buttons", format_func=str.capitalize
            )
            colourings = ["domain", "class"] + ["real domain"] * (samples.domains is not None)
            by = controls.choice(
                "domains.colour", "Colour by", colourings, kind="buttons", format_func=str.capitalize
            )
        work = partial(sample_map, samples, kind, state.workspace().seed)
        if (layout := jobs.result("domains.map", "Drawing the map", work)) is None:
            return
        rows, points = layout
        names, colours = _colouring(samples, domains, by)
        sampled = f" A sample of {len(rows):,} of the {len(samples):,} is drawn." * (len(rows) < len(samples))
        ids = charts.selection(
            map_figure(points, samples.ids[rows], names[rows], colours),
            f"{_MAPS[kind]}; draw a loop round some points to see them.{sampled}",
            key="domains map",
            area=True,
        )
    with right:
        st.markdown(f"**{len(ids):,} selected**" if ids else "**Across the map, from left to right**")
        spaced = np.unique(np.linspace(0, len(rows) - 1, 20).astype(int))
        shown = rows_of(samples, ids) if ids else rows[np.argsort(points[:, 0])[spaced]]
        frames = [colours[name] for name in names[shown]]
        gallery(
            samples,
            samples.ids[shown],
            captions=samples.labels[shown],
            colours=frames,
            key="domains selected",
            per_page=20,
            size=68,
        )


def _colouring(samples: Dataset, domains: Domains, by: str) -> tuple[Array, dict[str, str]]:
    if by == "class":
        return samples.labels, class_colours(state.dataset().classes)
    if by == "real domain" and samples.domains is not None:
        names = np.where(samples.domains == "", "unknown", samples.domains)
        return names, class_colours(np.unique(names))
    colours = {domain_name(domain): domain_colour(domain) for domain in range(domains.weights.shape[1])}
    return np.array(list(colours))[domains.labels], colours


def domain_galleries(samples: Dataset, domains: Domains) -> None:
    """A gallery for each domain, of all classes or of one."""
    with st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"):
        st.subheader("What each domain looks like", anchor=False, width="content")
        only = controls.choice(
            "domains.class",
            "Class",
            ["", *samples.classes],
            format_func=lambda name: name or "All classes",
            label_visibility="collapsed",
            width=200,
        )
    for domain, rows in enumerate(members(samples, domains)):
        if domain % 2 == 0:
            columns = st.columns(2, gap="medium")
        rows = rows[samples.labels[rows] == only] if only else rows
        with columns[domain % 2]:
            st.markdown(
                f"**{domain_name(domain)}** :gray[{count(len(rows), 'sample')}, the most typical first]"
            )
            gallery(
                samples,
                samples.ids[rows],
                captions=samples.labels[rows],
                colours=domain_colour(domain),
                key=f"domain {domain}",
                per_page=12,
                size=68,
            )


def count_panel(samples: Dataset, choice: DomainChoice) -> None:
    """The suggested number of domains. A click on a bar chooses that number."""
    st.subheader("How many domains?", anchor=False)
    work = partial(count_domains, samples, choice.method, state.workspace().seed)
    if (found := jobs.result("domains.count", "Trying each number", work)) is None:
        return
    picked = charts.selection(
        count_figure(found.scores, found.best),
        "Classes are easier to tell apart inside a real domain, so the tallest bar beyond one is suggested; "
        "click a bar to use that number.",
        key=f"domains counts {choice.count}",
    )
    if picked and int(picked[-1]) != choice.count:
        controls.assign("domains.count", int(picked[-1]))
        st.rerun()
    if found.best == choice.count:
        st.markdown(f"Suggested: **{count(found.best, 'domain')}**, as chosen above.")
    else:
        label = f"Use the suggested {count(found.best, 'domain')}"
        st.button(label, on_click=controls.assign, args=("domains.count", found.best))


def smmd_panel(samples: Dataset, choice: DomainChoice) -> None:
    """SMMD three ways. A click on a bar shows the samples that stand for that way's domains."""
    st.subheader("How distinct are they?", anchor=False)
    if choice.count == 1:
        st.caption("One domain has nothing to differ from. Choose two or more.")
        return
    work = partial(smmd_three_ways, samples, choice.count, state.workspace().seed)
    if (found := jobs.result("domains.smmd", "Comparing three ways", work)) is None:
        return
    sampled = f" Computed on a sample of {found.n_samples:,}." * (found.n_samples < len(samples))
    picked = charts.selection(
        smmd_figure(found.values),
        "Taller is more distinct, and the last bar is Gong's domains once WSDG has down-weighted its "
        f"outliers (the paper's Table II); click a bar to see its samples.{sampled}",
        key="domains smmd",
    )
    if found.values["WSDG"] < found.values["Gong"]:
        st.caption("On this data the re-weighting lowers SMMD. In the paper it raises it.")
    if picked:
        leaders = [
            Strip(ids, colours=domain_colour(domain), title=f"{picked[-1]}: {domain_name(domain)}")
            for domain, ids in enumerate(found.leaders[picked[-1]])
        ]
        strips(samples, leaders, key="domains leaders", layout="single", size=60)
