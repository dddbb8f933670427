"""What the five lessons ask and say. tests/views/test_lessons.py holds each claim to its experiment."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from wsdg.figures import lessons as figures
from wsdg.ui.learn import lesson_controls


@dataclass(frozen=True)
class Lesson:
    """One idea. All text is Markdown, but the ``equation``: LaTeX, in lines that fit a phone.

    The student reads the ``scene`` and picks one of the ``answers`` to the ``question``; only then does the
    rest show. ``controls`` gives an experiment, whose finding ``figures`` draws.
    ``failure`` describes the ``failing`` settings, where the method does not help. ``page`` has real samples.
    """

    name: str
    title: str
    scene: str
    question: str
    answers: Mapping[str, str]
    idea: str
    equation: str
    symbols: str
    controls: Callable[[int], "partial[Any]"]
    figures: Callable[[Any, bool], figures.Panels]
    to_try: str
    failure: str
    failing: Mapping[str, Any]
    page: str


_BETTER = {"more": "Better", "same": "About the same", "less": "Worse"}
LESSONS = {
    "bags": Lesson(
        name="Bags",
        title="Bags and wrong labels",
        scene="Three searches return many wrong results. Each search's results are put into small bags, and "
        "each bag is replaced by the mean of its points.",
        question="Which lands in the class of its label more often?",
        answers={"more": "A bag's mean", "same": "Neither", "less": "A single point"},
        idea="One search result may be wrong, but most of a handful are right. So WSDG requires only the "
        "*mean* of each bag to be classified well. The right points outweigh the wrong ones in that mean.",
        equation=r"\frac{1}{|\mathcal B|}\sum_{i\in\mathcal B} h_i\,\big(f_y(x_i) - f_c(x_i)\big) \\"
        r"\ge \eta - \xi",
        symbols=r"The bag $\mathcal B$ of label $y$ must beat each other class $c$, or pay $\xi$. "
        r"$h_i \in \{0, 1\}$ keeps a share $\eta$ of it.",
        controls=lesson_controls.bags,
        figures=figures.bags,
        to_try="Shrink the bags to one point, and the means are as wrong as the labels. Then let the wrong "
        "points fall at random: some bags get a majority of them.",
        failure="Wrong results come in runs, as when a query has a second meaning. A bag that is all wrong "
        "has a wrong mean, so the means are no more often right than the points.",
        failing={"spread": "whole bags"},
        page="when_it_helps",
    ),
    "domains": Lesson(
        name="Domains and MMD",
        title="Hidden domains and MMD",
        scene="Cats and dogs come in two styles that nobody has labelled, and the test is in a third, "
        "between them. WSDG splits the data into domains, and trains a straight boundary for each.",
        question="How does that do on the test, beside one boundary for all the data?",
        answers=_BETTER,
        idea="Web pictures mix styles that nobody has labelled. MMD is the distance between two groups' "
        "means. Split the data so that it is largest while every group keeps all classes, and the groups can "
        "differ only in style. A classifier for each then bends the boundary towards styles never seen.",
        equation=r"\mathrm{SMMD}(B) = \\ \sum_{m \ne \tilde m}\Big\|\sum_i (\beta_{i,m} - "
        r"\beta_{i,\tilde m})\,x_i\Big\|^2",
        symbols=r"$\beta_{i,m}$ is the weight of sample $i$ in domain $m$. Each domain's weights sum to one.",
        controls=lesson_controls.domains,
        figures=figures.domains,
        to_try="Look for one domain, and the boundary is one straight line for all the points. Then "
        "look for three or four, where there are only two.",
        failure="There is only one style. The search still returns a split, with a higher SMMD than a random "
        "one, but it only divides noise and gains nothing.",
        failing={"gap": 0.0},
        page="domains",
    ),
    "outliers": Lesson(
        name="Outliers and SMMD",
        title="Outliers and the distance between domains",
        scene="Some points show neither class, yet each has been put in one of two domains. SMMD measures "
        "how far apart the domains' means are.",
        question="What does SMMD do when the outliers are taken out?",
        answers={"more": "It rises", "same": "It stays", "less": "It falls"},
        idea="Off-topic pictures look the same whichever domain they land in, so they drag all the domains' "
        "means towards one spot. Drop them, and the means move apart. WSDG uses this: it prefers to "
        "drop the samples whose removal makes the domains more distinct.",
        equation=r"\mathrm{SMMD}(B\circ h) = \\ \sum_{m \ne \tilde m}\Big\|\sum_i h_i\,(\beta_{i,m} - "
        r"\beta_{i,\tilde m})\,x_i\Big\|^2",
        symbols=r"$h_i = 0$ takes sample $i$ out of its domain's mean. WSDG is rewarded $C_2$ times this. "
        "For the figures above, each domain's remaining weights are scaled to sum to one again.",
        controls=lesson_controls.outliers,
        figures=figures.outliers,
        to_try="Double the outliers: the two squares move towards each other. Then go back and set C2 to 0. "
        "With no reward, WSDG keeps more of the outliers.",
        failure="The outliers lie far out. Now they *raise* SMMD, so the reward makes WSDG keep most "
        "of them, and drop right points in their place.",
        failing={"kind": "far away"},
        page="domains",
    ),
    "text": Lesson(
        name="Text",
        title="Learning from text that the test does not have",
        scene="A search for *cat* also returns two bags of diggers, which look like the dogs of the test. "
        "Their text says *digger*, and every other text says *pet*. The test pictures have no text.",
        question="How does a classifier do on the test if it could read the text in training?",
        answers=_BETTER,
        idea="WSDG-PI trains a second classifier, on the words. If the words alone explain why a bag has its "
        "label, the picture classifier may get that bag wrong at little cost. *Digger* occurs only under "
        "*cat*, so it explains the label of the two wrong bags, and they no longer move the boundary. *Pet* "
        "occurs in both classes and explains nothing, so the right bags are still learned from pictures.",
        equation=r"\bar f_y(\mathcal B) - \bar f_c(\mathcal B) \ge \\ \eta - "
        r"\underbrace{(\tilde w_y - \tilde w_c)^\top \bar z}_{\text{slack from the text}} - \epsilon",
        symbols=r"$\bar f$ is a bag's mean score and $\bar z$ its mean text. *Slack* is how far a bag may "
        r"fall short. The text's slack costs $C_3$, and any more, $\epsilon$, costs $C_1$.",
        controls=lesson_controls.text,
        figures=figures.text,
        to_try="Raise C3 to 1. The text's slack now costs as much as any other, so the text helps less.",
        failure="The diggers' text says *pet* too. The words then cannot tell a wrong bag from a right one, "
        "and WSDG-PI does no better than WSDG.",
        failing={"honest": 0.0},
        page="train",
    ),
    "rank": Lesson(
        name="Low rank",
        title="The rank of the likelihood matrix",
        scene="Each of a class's 60 samples gets a classifier of its own, which then scores all 60. That "
        "makes the likelihood matrix G.",
        question="How many large singular values does G have?",
        answers={
            "more": "More than the domains",
            "same": "One for each domain",
            "less": "Fewer than the domains",
        },
        idea="Two samples of one domain give nearly the same classifier, and so nearly the same column. With "
        "three domains there are about three different columns: the matrix has three blocks, and a rank near "
        "three.",
        equation=r"G_{ij} = \frac{1}{1 + e^{-w_j^\top x_i}} \\ \min_W\ J(W) + \lambda\,\|G\|_*",
        symbols=r"$J$ is the exemplars' own loss. $\|G\|_*$, the nuclear norm, is minimised in place "
        r"of the rank.",
        controls=lesson_controls.rank,
        figures=figures.rank,
        to_try="Change the number of domains, and count the large singular values.",
        failure="Each sample has noise that outweighs what it shares with its domain. Its classifier learns "
        "the noise and accepts little else, so G needs many singular values.",
        failing={"quirks": 8.0},
        page="likelihood",
    ),
}
