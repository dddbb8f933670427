"""Domains: the hidden styles or sources in the training data."""

import streamlit as st

from wsdg.training.splits import needs_holdout, with_holdout
from wsdg.ui import forms, navigation, state
from wsdg.ui.domains import panels as domain_panels

navigation.header(
    "Domains",
    "Find the hidden styles or sources that cut across the classes. WSDG trains on the ones chosen here.",
)
samples = with_holdout(state.dataset()).train

with st.container(border=True, horizontal=True, gap="large"):
    choice = forms.domain_choice(draw=True)
if needs_holdout(state.dataset()):
    st.caption("The quarter of each class that is held out for testing is not shown.")

with st.container():
    domains = domain_panels.discovered("domains", samples, choice)
if domains is None:
    navigation.stop()

domain_panels.sample_map_panel(samples, domains)
domain_panels.domain_galleries(samples, domains)
domain_panels.agreement(samples, domains)

left, right = st.columns(2, gap="medium")
with left:
    domain_panels.count_panel(samples, choice)
with right:
    domain_panels.smmd_panel(samples, choice)
navigation.link("train", "Next: train a model")
