"""The app's one glossary. A term in a text is underlined, and a hover or a tap shows what it means.

Use :func:`markdown` and :func:`caption` in place of Streamlit's, and ``help=TERMS["η"]`` on a control.
"""

import html
import re
import zlib
from typing import Any

import streamlit as st

TERMS = {
    "bag": "A small group of training samples with one label, such as five results of one search. WSDG "
    "assumes that most of a bag is labelled right, without knowing which.",
    "h̃": "How much WSDG keeps a training sample, from 0 (dropped) to 1 (kept). Say “h tilde”.",
    "η": "The share of each bag that WSDG keeps. At 0.8 it keeps four samples of five. Say “eta”.",
    "plane": "One choice of which samples to keep in every bag, also called a cutting plane, or h. Training "
    "adds planes one at a time, and averages them into h̃.",
    "domain": "A style or source of pictures that occurs in every class, such as photos or line drawings.",
    "MMD": "Maximum mean discrepancy: the distance between the mean feature vectors of two groups. A large "
    "MMD means that the groups look different.",
    "SMMD": "The sum of the squared distances between the domains' mean feature vectors. The larger it is, "
    "the more the domains differ.",
    "tuned SVM": "A linear support vector machine that trusts every label. Its cost C is chosen by "
    "cross-validation on the training samples. Every win and loss here is measured against it.",
    "WSDG": "Weakly supervised domain generalisation: a classifier that drops the worst samples of each bag, "
    "and learns each class separately in each hidden domain.",
    "WSDG modern": "Our version of WSDG for today's features. It averages eight ways of grouping the samples "
    "into bags, and estimates for each bag how many samples to keep.",
    "WSDG-PI": "WSDG with privileged information: text that comes with the training pictures, and that the "
    "test pictures do not have.",
    "sim1": "The paper's first simplified WSDG: it drops samples from bags, and has only one domain.",
    "sim2": "The paper's second simplified WSDG: it has bags and domains, but no reward for SMMD.",
    "exemplar": "A training sample that has a classifier of its own, trained to tell that one sample from "
    "all samples of the other classes.",
    "E-SVMs": "Exemplar SVMs: one classifier for each training sample, each trained on its own.",
    "LRE-SVMs": "Low-rank exemplar SVMs: E-SVMs that are trained together, with a penalty on the nuclear "
    "norm of their likelihood matrix G.",
    "G": "The likelihood matrix of one class. The cell in row i and column j says how strongly the "
    "classifier of sample j accepts sample i, from 0 to 1.",
    "F": "A copy of G with its small singular values removed. Training pulls G towards F.",
    "singular value": "A matrix is a sum of simple patterns, and each singular value is the strength of one "
    "of them. A few large ones mean that a few patterns describe the matrix: it has a low rank.",
    "nuclear norm": "The sum of a matrix's singular values. It is minimised in place of the rank, which is "
    "too hard to minimise.",
    "adjusted Rand index": "How well two ways of grouping the same samples agree: 1 if they are the same, "
    "and about 0 if they agree only by chance.",
    "95% interval": "The range that probably holds the true value. If the interval of a difference includes "
    "zero, chance alone could have caused the difference, and we call it a tie.",
}
STYLE = """
button.term {
  all: unset; cursor: help; text-decoration: underline dotted; text-underline-offset: 0.2em;
}
button.term:focus-visible { outline: 2px solid; }
.term-meaning {
  max-width: min(22rem, 90vw); padding: 0.6rem 0.8rem; border: 0; border-radius: 0.5rem;
  background: #1B2430; color: white; font-size: 0.9rem; font-weight: 400; white-space: normal;
}
.term-meaning::after { content: attr(aria-label); }
@supports (position-area: bottom) {
  .term-meaning { position-area: bottom; position-try-fallbacks: flip-block; margin: 0.3rem; }
}
"""
# Escapes, formulas, code, links' targets and quoted names are passed over.
_PASSED = r"\\.|\$[^$]*\$|`[^`]*`|\]\([^)]*\)|“[^”]*”"
_NAMES = "|".join(
    "".join(rf"\\?{re.escape(letter)}" if letter in "-%" else letter for letter in term)
    for term in sorted(TERMS, key=len, reverse=True)
)
_PARTS = re.compile(rf"{_PASSED}|(?<![\w/.-])(?P<term>{_NAMES})s?(?![\w/-])")
_LESS_THAN = re.compile(r"\\?<|(\\.)")  # escaped or not; any other escape is passed over


def marked(text: str) -> str:
    """Markdown in which the first use of each term opens its meaning. No other HTML gets through.

    Every "<" of the text becomes an entity, wherever it stands. In a formula, write ``\\lt``.
    """
    seen: set[str] = set()

    def mark(found: re.Match[str]) -> str:
        term = (found["term"] or "").replace("\\", "")
        if not term or term in seen:
            return found[0]
        seen.add(term)
        meaning, name = html.escape(TERMS[term]), f"term-{zlib.crc32(f'{term} {text}'.encode())}"
        return (
            f'<button class="term" popovertarget="{name}" title="{meaning}">{found[0]}</button>'
            f'<span class="term-meaning" popover="auto" id="{name}" aria-label="{meaning}"></span>'
        )

    return _PARTS.sub(mark, _LESS_THAN.sub(lambda found: found[1] or "&lt;", text))


def markdown(text: str, **options: Any) -> None:
    """``st.markdown`` with the terms explained. Users' text must have gone through ``escape``."""
    st.markdown(marked(text), unsafe_allow_html=True, **options)


def caption(text: str, **options: Any) -> None:
    """``st.caption`` with the terms explained. Users' text must have gone through ``escape``."""
    st.caption(marked(text), unsafe_allow_html=True, **options)
