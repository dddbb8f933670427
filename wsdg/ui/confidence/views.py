"""The WSDG paper's views of the training labels: by class, by bag, and the spread of the scores."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from wsdg.data.dataset import Dataset
from wsdg.figures.outliers import BINS, score_bins, share_figure, spread_figure
from wsdg.figures.style import DROPPED, NEUTRAL
from wsdg.methods import METHODS
from wsdg.support.arrays import Array, encode, groups
from wsdg.training.plans import fit_plan
from wsdg.training.splits import training_rows
from wsdg.ui import charts, controls, forms, glossary
from wsdg.ui.grid.gallery import Strip, gallery, strips
from wsdg.ui.session import cleaning, jobs, state
from wsdg.ui.text import escape
from wsdg.views.label_scores import LabelScores

TITLES = {"classes": "By class", "bags": "By bag", "spread": "Spread of scores"}
METHOD, FRAME_BELOW, CLASS = "outliers.method", "outliers.confidence.cutoff", "outliers.class"
METHOD_NAMES = [*(name for name in METHODS if name.startswith("wsdg")), "auto"]


def method_picker(with_auto: bool) -> str:
    """Choose whose scores to show. By default it is the WSDG that was trained on Train."""
    names = [name for name in METHOD_NAMES if not METHODS[name].lacks(state.dataset())]
    trained = state.workspace().results.get("train")
    method = trained.value.method if trained else ""
    return controls.choice(
        METHOD,
        "Scored by",
        names if with_auto else names[:-1],
        method if method in names[:-1] else "wsdg",
        format_func=lambda name: METHODS[name].title,
        width=190,
    )


def trained_wsdg(method: str) -> tuple[Dataset, Any] | None:
    """Train's model if it is of this method, or else one with Train's settings, and its training samples."""
    trained, title = state.workspace().results.get("train"), METHODS[method].title
    if trained and trained.value.method == method:
        samples, model = training_rows(trained.value.dataset), trained.value.model
        which = f"This is the {title} that you trained on Train, on {len(samples):,} samples."
    else:
        work = partial(fit_plan, state.dataset(), forms.plan(method, draw=False))
        samples, model = training_rows(state.dataset()), jobs.result("confidence", f"Training {title}", work)
        which = (
            f"This {title} was trained with the settings on Train, on all samples, without your decisions."
        )
    if model is None:
        return None
    rule = "keeps that share of every bag, clean or not, so a low h̃ need not mean a wrong label"
    if getattr(model, "own_quota", False):
        rule = "starts from that share, and estimates each bag's own"
    glossary.caption(f"{which} Its η is **{model.eta:g}**: it {rule}.")
    return samples, model


def _scored(found: LabelScores, rows: Array, cutoff: float, title: str = "", note: str = "") -> Strip:
    """Samples with their scores, framed if they are below the cut-off."""
    scores, wrong = found.scores[rows], found.is_wrong
    marks = [""] * len(rows) if wrong is None else np.where(wrong[rows], " ✗", "").tolist()
    captions = [f"{found.name} {score:.2f}{mark}" for score, mark in zip(scores, marks, strict=True)]
    return Strip(found.samples.ids[rows], captions, np.where(scores < cutoff, DROPPED, ""), title, note)


def _legend(found: LabelScores, cutoff: float) -> str:
    framed = f"Those below {cutoff:g} are framed."
    return framed if found.is_wrong is None else f"{framed} ✗ marks a label that really is wrong."


def by_class(found: LabelScores, cutoff: float) -> None:
    """The most and the least confident samples of each class: Fig. 2 of the WSDG paper."""
    samples, order = found.samples, found.order
    ends = []
    for name, places in zip(samples.classes, groups(encode(samples.labels[order])[1]), strict=True):
        rows, half = order[places], (len(places) + 1) // 2
        for note, end in (("most confident", rows[::-1][:half]), ("least confident", rows[:half])):
            ends.append(_scored(found, end, cutoff, name, note))
    hint = f"Each class's highest and lowest scores, as in the paper's Fig. 2. {_legend(found, cutoff)}"
    strips(samples, ends, key="class ends", layout="pairs", size=110, per_page=16, is_main=True, hint=hint)


def by_bag(found: LabelScores, bags: Array, cutoff: float) -> None:
    """Which samples were kept in each bag of one class."""
    samples = found.samples
    name = controls.choice(CLASS, "Class", samples.classes, width=240)
    rows = np.flatnonzero(samples.labels == name)
    shown = []
    for number, part in enumerate(groups(encode(bags[rows])[1]), 1):
        note = f"{(found.scores[rows[part]] >= cutoff).sum():,} of {len(part):,} kept"
        shown.append(_scored(found, rows[part], cutoff, f"Bag {number}", note))
    hint = f"Each bag keeps its best samples. {_legend(found, cutoff)}"
    strips(samples, shown, key="bags", layout="packed", size=100, per_page=12, is_main=True, hint=hint)


def spread(found: LabelScores, cutoff: float) -> None:
    """The scores as a histogram and by class, with the samples of the bars that are clicked."""
    samples, scores = found.samples, found.scores
    codes = encode(samples.labels)[1]
    shares = dict(zip(samples.classes, np.bincount(codes, scores < cutoff) / np.bincount(codes), strict=True))
    left, right = st.columns([3, 2], gap="medium")
    with left:
        bins = charts.selection(
            spread_figure(scores, found.name, cutoff, found.is_wrong),
            "Few samples near the dashed cut-off mean a clear verdict; click a bar to see its samples.",
            key="score spread",
        )
    with right:
        names = charts.selection(
            share_figure(shares, dict.fromkeys(shares, NEUTRAL) | cleaning.colours()),
            "A taller bar is a class with more low scores; click one to see its samples.",
            key="score shares",
        )
    rows, title = found.order, "All samples"
    if names:
        rows, title = rows[np.isin(samples.labels[rows], names)], ", ".join(names)
    if bins:
        rows = rows[np.isin(score_bins(scores[rows]), np.array(bins, dtype=int))]
        title += f", scores from {min(map(int, bins)) / BINS:.2f} to {(max(map(int, bins)) + 1) / BINS:.2f}"
    st.markdown(f"**{escape(title)}** :gray[worst first]")
    strip = _scored(found, rows, cutoff)
    captions = np.char.add(np.char.add(samples.labels[rows].astype(str), "\n"), np.array(strip.captions, str))
    gallery(samples, strip.ids, captions=captions, colours=strip.colours, key="score bars", per_page=28)
