"""Predict: a model's answers for new pictures, clips or rows of features."""

import streamlit as st

from wsdg.ui import navigation
from wsdg.ui.data import report
from wsdg.ui.predict import inputs, results

navigation.header("Predict", "Drop in pictures or clips, and see what the model takes them for and why.")

left, right = st.columns(2, border=True)
with left:
    predictor = inputs.choose_model()
if predictor is None:
    navigation.stop()
with right:
    samples = inputs.dropped_samples(predictor.model)

if samples is None:
    results.examples(predictor)
else:
    report.findings(samples)
    results.own_samples(predictor, samples)
