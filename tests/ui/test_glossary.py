"""Which words the glossary marks, and that it lets no other HTML through."""

import re

import pytest

from wsdg.ui.glossary import TERMS, marked
from wsdg.ui.text import escape


def terms_in(text):
    return re.findall(r"<button [^>]*>(.*?)</button>", marked(text))


@pytest.mark.parametrize("term", TERMS)
def test_a_term_is_marked_once_also_in_escaped_text(term):
    assert terms_in(f"See {term}, and {term} again.") == [term]
    assert terms_in(escape(f"See ({term}).")) == [escape(term)]


def test_only_whole_words_outside_formulas_and_quoted_names_are_marked():
    assert terms_in("Gong's airplane, $G$, `bag`, “bag” and train/bag/1.png") == []
    assert terms_in("LRE-SVMs, SMMD and two bags") == ["LRE-SVMs", "SMMD", "bags"]


@pytest.mark.parametrize(
    "text",
    ["<b>x</b>", "“<b>”", "`` ` <b> `", "$1\n\n<b> $", "](<b>)", r"\\<b>", r"www.a.org/\<b>", escape("<b>")],
)
def test_other_html_stays_text(text):
    assert "<" not in marked(text) and marked(text).count("&lt;") == text.count("<")


def test_other_escapes_stay_as_they_are():
    assert marked(r"\\\<b\> \$") == r"\\&lt;b\> \$"
