"""The Outliers page's views for looking: by class, by bag, and the spread of the scores."""

from functools import partial

import numpy as np
import streamlit as st

from wsdg.arrays import Array, groups
from wsdg.cleaning.suspects import CUTOFF, Suspects
from wsdg.figures.outliers import BINS, score_bins, share_figure, spread_figure
from wsdg.figures.style import DROPPED, class_colours
from wsdg.methods import METHODS
from wsdg.models.base import Classifier
from wsdg.training.plans import Plan, fit_plan
from wsdg.training.splits import needs_holdout, training_rows
from wsdg.ui import charts, controls, forms, jobs, state, training
from wsdg.ui.grid.gallery import Strip, gallery, pager, strips
from wsdg.ui.text import count, escape

JUDGES = [name for name in METHODS if name == training.RECOMMENDED or name.startswith("wsdg")]


def judge_picker() -> Plan:
    """Choose the model that scores the labels: by default Train's, if it can. Its settings are Train's."""
    usable = [name for name in JUDGES if not METHODS[name].lacks(state.dataset())]
    trained = training.current_plan().method
    method = controls.choice(
        "outliers.method",
        "Scored by",
        usable,
        trained if trained in usable else training.RECOMMENDED,
        format_func=lambda name: METHODS[name].title,
        help="It uses the settings on the Train page.",
        width=170,
    )
    return forms.plan(method, draw=False)


def fitted(name: str, plan: Plan) -> Classifier | None:
    """The plan's model on every training sample as it was loaded, or its progress and None."""
    if needs_holdout(state.dataset()):  # a run would leave the held-out samples unscored
        return jobs.result(f"{name}.all", "Scoring every label", partial(fit_plan, state.dataset(), plan))
    run = training.run_of(name, plan, {})
    return None if run is None else run.model


def ranking_picker(model: Classifier) -> tuple[Suspects, float]:
    """Choose the score, and the cut-off below which a sample is a suspect."""
    score = controls.choice(
        "outliers.score",
        "Rank by",
        ["quality", "confidence"] if hasattr(model, "label_quality_") else ["confidence"],
        kind="buttons",
        format_func={"quality": "Label quality", "confidence": "Confidence (h̃)"}.get,
        help="h̃ is how much of the time WSDG kept the sample in its bag. AutoWSDG adds a label quality.",
    )
    suspects = Suspects(training_rows(state.dataset()), model, by_quality=score == "quality")
    cutoff = controls.slider(
        f"outliers.{score}.cutoff", "Suspect below (cut-off)", 0.0, 1.0, CUTOFF, step=0.01
    )
    return suspects, cutoff


def summary(suspects: Suspects, cutoff: float) -> None:
    """How many suspects there are and, where the truth is known, how many of them are real."""
    flagged, total = len(suspects.below(cutoff)), len(suspects.samples)
    line = f"**{count(flagged, 'suspect')}** among {total:,} training samples ({flagged / total:.1%})."
    if catch := suspects.catch(cutoff):
        line += (
            f" The truth is known here: they include **{catch.caught:,} of the {catch.wrong:,} wrong "
            f"labels**, and {count(catch.false_alarms, 'right one')}. "
            f":gray[Average precision {catch.average_precision:.2f}.]"
        )
    st.markdown(line)


def scored(suspects: Suspects, rows: Array, cutoff: float, title: str = "") -> Strip:
    """Samples with their scores, framed if they are below the cut-off."""
    scores, wrong = suspects.scores[rows], suspects.is_wrong()
    marks = [""] * len(rows) if wrong is None else np.where(wrong[rows], " ✗", "").tolist()
    captions = [f"{score:.2f}{mark}" for score, mark in zip(scores, marks, strict=True)]
    return Strip(suspects.samples.ids[rows], captions, np.where(scores < cutoff, DROPPED, ""), title)


def _legend(suspects: Suspects, framed: str) -> str:
    truth = " ✗ marks a label that really is wrong." * (suspects.samples.true_labels is not None)
    return f"Numbers are {suspects.score_name}, and {framed} are framed.{truth}"


def by_class(suspects: Suspects, cutoff: float) -> None:
    """The most and the least confident samples of each class: Fig. 2 of the WSDG paper."""
    samples, order = suspects.samples, suspects.order
    st.caption(f"The two ends of each class, as in the paper's Fig. 2. {_legend(suspects, 'suspects')}")
    columns = st.columns(2, gap="large")
    names = samples.classes[pager(samples.classes, 8, key="outliers classes", nouns=("class", "classes"))]
    ranked = {name: order[samples.labels[order] == name] for name in names}
    for column, title, step in zip(columns, ("Most confident", "Least confident"), (-1, 1), strict=True):
        with column:
            st.subheader(title, anchor=False)
            ends = [
                scored(suspects, rows[::step][: min(6, (len(rows) + 1) // 2)], cutoff, name)
                for name, rows in ranked.items()
            ]
            strips(samples, ends, key=f"outliers {title}", layout="single", size=84)


def by_bag(suspects: Suspects) -> None:
    """Who was kept in each bag of one class. That is htilde's to say, whatever the ranking."""
    suspects = Suspects(suspects.samples, suspects.model, by_quality=False)
    samples = suspects.samples
    name = controls.choice("outliers.class", "Class", samples.classes, width=240)
    st.caption(f"Each bag keeps its best samples. {_legend(suspects, 'the dropped (below 0.5)')}")
    rows = np.flatnonzero(samples.labels == name)
    bags = [
        rows[members] for members in groups(np.unique(suspects.model.bags_[rows], return_inverse=True)[1])
    ]
    pictures = st.container()
    per_page = int(np.clip(60 // max(map(len, bags)), 1, 12))
    page = pager(samples.ids[[bag[0] for bag in bags]], per_page, key="outliers bags", nouns=("bag", "bags"))
    shown = []
    for number, bag in list(enumerate(bags, 1))[page]:
        title = f"Bag {number}: {(suspects.scores[bag] >= CUTOFF).sum():,} of {len(bag):,} kept"
        shown.append(
            scored(suspects, bag[:100], CUTOFF, title + " (the first 100 are shown)" * (len(bag) > 100))
        )
    with pictures:
        strips(samples, shown, key="outliers bag", layout="packed", size=80)


def spread(suspects: Suspects, cutoff: float) -> None:
    """The scores as a histogram and by class, with the samples of the bars that are clicked."""
    samples, scores = suspects.samples, suspects.scores
    codes = np.unique(samples.labels, return_inverse=True)[1]
    shares = dict(zip(samples.classes, np.bincount(codes, scores < cutoff) / np.bincount(codes), strict=True))
    left, right = st.columns([3, 2], gap="medium")
    with left:
        bins = charts.selection(
            spread_figure(scores, suspects.score_name, cutoff, suspects.is_wrong()),
            "A hump each side of the dashed cut-off is a clear verdict; click a bar to see its samples.",
            key="outliers spread",
        )
    with right:
        names = charts.selection(
            share_figure(shares, class_colours(state.dataset().classes)),
            "Taller classes are noisier; click one to see its samples.",
            key="outliers shares",
        )
    rows, title = suspects.order, "All samples"
    if names:
        rows, title = rows[np.isin(samples.labels[rows], names)], ", ".join(names)
    if bins:
        rows = rows[np.isin(score_bins(scores[rows]), np.array(bins, dtype=int))]
        title += f", scores from {min(map(int, bins)) / BINS:.2f} to {(max(map(int, bins)) + 1) / BINS:.2f}"
    st.markdown(f"**{escape(title)}** :gray[worst first]")
    strip = scored(suspects, rows, cutoff)
    captions = np.char.add(
        np.char.add(samples.labels[rows].astype(str), "\n"), np.array(strip.captions, dtype=str)
    )
    gallery(
        samples,
        strip.ids,
        captions=captions,
        colours=strip.colours,
        key="outliers bars",
        per_page=24,
        size=72,
    )
