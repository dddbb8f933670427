"""Overview on a demo: the paper's idea in four pictures. Each figure names the model that gave it."""

from functools import partial
from typing import cast

import numpy as np
import streamlit as st

from wsdg.data.bags import resolve_bags
from wsdg.data.dataset import Dataset
from wsdg.figures.style import DROPPED, KEPT, domain_colour, domain_name
from wsdg.models.wsdg import WSDG
from wsdg.support.arrays import Array, encode, groups, in_turn
from wsdg.support.wording import count
from wsdg.training.plans import DomainChoice, Plan
from wsdg.ui import forms, glossary, navigation
from wsdg.ui.domains import panels as domain_panels
from wsdg.ui.experiments import example_strips
from wsdg.ui.grid.gallery import Strip, strips
from wsdg.ui.overview import own_data
from wsdg.ui.session import cleaning, jobs, state
from wsdg.ui.text import escape
from wsdg.views.cleaning_sentences import suspects_sentence, truth_sentence
from wsdg.views.run_examples import RunExamples, dropped_sentence, examples_of

_BAGS = 2
_TITLES = (
    "Search results come in noisy bags",
    "Styles are hidden among them",
    "h̃ keeps the best of each bag",
    "The test is an unseen domain",
)
_LINKS = {
    "review": ("Try a review", "Keep, drop or relabel the demo's doubtful pictures."),
    "train": ("Try the methods", "Every method of the two papers, always beside an SVM."),
    "learn": ("Learn how it works", "A playground and short lessons, on the real solvers."),
}


def show(dataset: Dataset) -> None:
    """The whole page."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Learning from noisy web pictures", anchor=False, width="stretch")
        navigation.button("data", "Clean your own pictures", type="primary", icon=":material/upload:")
    glossary.markdown(
        "A web search gives you training pictures at no cost, but some have the **wrong label**, and the "
        "rest come in **hidden styles** that your test pictures may not share. "
        "This is how the paper's method, WSDG (weakly supervised domain generalisation), deals with both."
    )
    if _paper_in_four_steps(dataset):  # the rest is further down, and would delay these four
        _cleaning()
    st.caption(f"**The data: {escape(dataset.name)}.** {escape(dataset.description)}")
    columns = st.columns(len(_LINKS), gap="medium", border=True)
    for column, (page, (label, summary)) in zip(columns, _LINKS.items(), strict=True):
        with column, st.container(gap="xxsmall"):
            navigation.link(page, f"**{label}**")
            st.caption(summary)


def _paper_in_four_steps(dataset: Dataset) -> bool:
    """Noisy bags, hidden domains, what htilde keeps, and the unseen domain. False while WSDG trains.

    The first two need no model, and so appear at once.
    """
    cards = [*st.columns(2, border=True), *st.columns(2, border=True)]
    for number, (card, title) in enumerate(zip(cards, _TITLES, strict=True), 1):
        card.subheader(f"{number}. {title}", anchor=False)
    with cards[0]:
        bags = _noisy_bags(dataset.train)
    with cards[1]:
        _domains(dataset.train, forms.domain_choice(draw=False))
    with cards[2]:
        work = partial(examples_of, dataset, Plan("wsdg", seed=state.workspace().seed))
        if (examples := jobs.result("overview.story", "Training the paper's WSDG", work)) is None:
            return False
        samples, confidence = examples.run.dataset.train, cast(WSDG, examples.run.model).confidence_
        example_strips.bags(samples, confidence, bags, key="overview kept")
        glossary.caption(
            "**The paper's WSDG** keeps 80% (η) of every bag, clean or not. A sample's h̃ runs from 0, "
            f"dropped, to 1, kept. Here {dropped_sentence(samples, confidence)}"
        )
    with cards[3]:
        _unseen(examples)
    return True


def _noisy_bags(samples: Dataset) -> list[Array]:
    """Show a bag of two classes, with a wrong label in it where that is known, and return their rows."""
    labels, is_known = samples.labels, samples.true_labels is not None
    truth = labels if samples.true_labels is None else samples.true_labels
    members = groups(resolve_bags(samples.bags, encode(labels)[1], WSDG().bag_size))
    noisy = np.flatnonzero([not is_known or (truth[rows] != labels[rows]).any() for rows in members])
    bags = [members[bag] for bag in in_turn(noisy, labels[[rows[0] for rows in members]])[:_BAGS]]
    shown = []
    for rows in bags:
        label = labels[rows[0]]
        captions = ["" if real == label else f"is {real}" if real else "off-topic" for real in truth[rows]]
        colours = [DROPPED if caption else "" for caption in captions]
        shown.append(Strip(samples.ids[rows], captions, colours, f"A bag labelled “{label}”"))
    strips(samples, shown, key="overview bags", size=example_strips.SIZE)
    marks = "The frames mark the known wrong labels, which no model sees."
    glossary.caption(
        "Each class is cut into small bags. WSDG trusts a bag's label, but no single sample's. "
        + (marks if is_known else "In this data it is not known which labels are wrong.")
    )
    return bags


def _domains(samples: Dataset, choice: DomainChoice) -> None:
    """A few typical samples of each domain."""
    if not domain_panels.can_split(samples, choice):
        st.caption(f"A class has too few training samples to appear in {choice.count} domains.")
    elif (domains := domain_panels.discovered("domains", samples, choice)) is not None:
        rows = []
        for domain, members in enumerate(domain_panels.members(samples, domains)):
            title = f"{domain_name(domain)}: {count(len(members), 'sample')}"
            rows.append(Strip(samples.ids[members], colours=domain_colour(domain), title=title))
        strips(samples, rows, key="overview domains", layout="single", size=example_strips.SIZE)
        cap = "" if choice.cap is None else f" with a cap of {choice.cap:g}"
        paper = "" if choice.method == "mmd" else " The paper's WSDG uses Gong's, which wrong labels mislead."
        glossary.caption(
            "WSDG learns a classifier for each class in each style, or domain. These were found by "
            f"**{forms.value_text(choice.method)} discovery**{cap}, as set on Domains.{paper}"
        )
    navigation.link("domains", "Explore the domains")


def _unseen(examples: RunExamples) -> None:
    """The paper's WSDG on the test set, beside the SVM."""
    run = examples.run
    example_strips.predictions(
        examples, {"Right": (examples.right, KEPT), "Wrong": (examples.wrong, DROPPED)}, key="overview unseen"
    )
    glossary.markdown(
        f"**The paper's WSDG gets {run.accuracy:.1%}** of {run.evaluation.total:,} right "
        f"({run.evaluation.interval_text}), and a tuned SVM {run.tuned_svm_evaluation}. "
        + escape(run.gain.sentence("WSDG", "the SVM"))
    )
    if state.workspace().review.decisions:
        st.caption("Both were trained without your decisions. Train uses them.")
    navigation.link("when_it_helps", "See when it helps, and why")


def _cleaning() -> None:
    """The suspects that Review would show."""
    with st.container(border=True):
        st.subheader("For cleaning: AutoWSDG", anchor=False)
        glossary.markdown(
            "AutoWSDG is **our own method, not the paper's**. It judges each label by models that have "
            "not seen it, and needs no η or other settings."
        )
        if (session := cleaning.checked()) is None:
            return
        now = session.state
        st.markdown(f"{suspects_sentence(now)} {truth_sentence(now)}")
        own_data.examples(now, example_strips.SIZE)
        with st.container(horizontal=True):
            navigation.link("review", "Review the suspects")
            navigation.link("train", "See its accuracy")
