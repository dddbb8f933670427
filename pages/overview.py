"""Overview: the idea, the result at a glance, and where to go next."""

import streamlit as st

from wsdg.cleaning.suspects import Suspects
from wsdg.training.splits import with_holdout
from wsdg.ui import forms, navigation, state, training
from wsdg.ui.domains import panels as domain_panels
from wsdg.ui.overview import panels as overview_panels
from wsdg.ui.text import escape

st.title("Learning from noisy web pictures", anchor=False)
st.markdown(
    "A web search gives you training pictures for nothing, but some have the **wrong label**, and the rest "
    "come in **hidden styles** that your test pictures may not share. "
    "WSDG (weakly supervised domain generalisation) finds those styles, called domains, and keeps only the "
    "good pictures in each small bag of results. "
    "It then learns a classifier for each class and domain, so that one of them suits an unseen style."
)

data = state.dataset()
with st.container():
    run = training.run_of("overview", forms.plan(training.RECOMMENDED, draw=False), {})
if run is not None:
    suspects = Suspects(run.dataset.train, run.model, by_quality=True)
    with st.container(horizontal=True):
        training.accuracy_metrics(run)
        overview_panels.suspect_metrics(suspects)
    training.accuracy_notes(run)

left, right = st.columns(2, gap="medium")
if run is not None:
    with left, st.container(border=True, height="stretch"):
        st.subheader("Wrong labels", anchor=False)
        overview_panels.kept_and_dropped(suspects)
        navigation.link("outliers", "Review the suspects")
with right, st.container(border=True, height="stretch"):
    st.subheader("Hidden domains", anchor=False)
    samples = with_holdout(data).train
    choice = forms.domain_choice(draw=False)
    if not domain_panels.can_split(samples, choice):
        st.caption(f"A class has too few training samples to appear in {choice.count} domains.")
    elif (domains := domain_panels.discovered("domains", samples, choice)) is not None:
        overview_panels.domain_samples(samples, domains)
    navigation.link("domains", "Explore the domains")
st.caption(
    "**AutoWSDG** is the method that we recommend: it builds on WSDG's bags, and needs no tuning. "
    f"**The data: {escape(data.name)}.** {escape(data.description)}"
)

NEXT = {
    "data": ("Bring your own data", "A folder of pictures or clips, a zip, or a table of features."),
    "train": ("Turn the knobs", "Every method of the two papers, always beside a plain SVM."),
    "learn": ("Learn how it works", "A playground and five short lessons, on the real solvers."),
}
for column, (page, (label, summary)) in zip(
    st.columns(3, gap="medium", border=True), NEXT.items(), strict=True
):
    with column, st.container(gap="xxsmall"):
        navigation.link(page, f"**{label}**")
        st.caption(summary)
