"""Outliers: see which labels the model doubts, decide on them, and take the cleaned data away."""

import streamlit as st

from wsdg.ui import controls, navigation
from wsdg.ui.outliers import panels, queue, results

VIEWS = {
    "classes": "By class",
    "bags": "By bag",
    "spread": "Spread of scores",
    "review": "Review",
    "export": "Retrain and export",
}

navigation.header("Outliers", "See which labels the model doubts, then keep, drop or relabel them.")

settings = st.container(border=True, horizontal=True, gap="large")
with settings:
    plan = panels.judge_picker()
with st.container():
    model = panels.fitted("outliers", plan)
if model is None:
    navigation.stop()
with settings:
    suspects, cutoff = panels.ranking_picker(model)
panels.summary(suspects, cutoff)

view = controls.tabs("outliers.view", "View", VIEWS, width="stretch")
if view == "classes":
    panels.by_class(suspects, cutoff)
elif view == "bags":
    panels.by_bag(suspects)
elif view == "spread":
    panels.spread(suspects, cutoff)
elif view == "review":
    queue.review(suspects, cutoff)
else:
    results.before_and_after(plan)
    results.exports(model)
