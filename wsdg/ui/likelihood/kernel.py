"""The Likelihood page's view of the kernel matrix, ordered by discovered domain."""

from functools import partial

import numpy as np
import streamlit as st

from wsdg.data.dataset import Dataset
from wsdg.figures.likelihood import MAX_SIDE, matrix_figure
from wsdg.figures.style import domain_colour, sample_rows
from wsdg.ui import charts, controls, forms
from wsdg.ui.domains import panels as domain_panels
from wsdg.ui.grid.gallery import Strip, strips
from wsdg.ui.likelihood.shared import cell_pair
from wsdg.ui.session import state
from wsdg.views.likelihood import kernel_view

_AXES = ("Row", "Column")


def show(samples: Dataset) -> None:
    with st.container(border=True, horizontal=True, gap="large", vertical_alignment="center"):
        choice = forms.domain_choice(draw=True)
        by_style = controls.toggle(
            "likelihood.style",
            "Take away class means",
            True,
            help="Samples of one class are alike in any domain. Removing that similarity leaves the style.",
        )
    with st.container():
        domains = domain_panels.discovered("domains", samples, choice)
    if domains is None:
        return
    rows = sample_rows(len(samples), MAX_SIDE)
    K, blocks = state.cached(partial(kernel_view, samples, domains.labels, rows, by_style))
    colours = [domain_colour(domain) for domain in range(choice.count)]
    sampled = f" {len(rows)} of the {len(samples):,} samples are drawn." if len(rows) < len(samples) else ""
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("The kernel matrix K", anchor=False)
        cell = charts.clicked_cell(
            matrix_figure(K, blocks, ("Sample", "Sample"), colours=colours, height=440),
            "A cell is a stronger blue the more alike its two samples are. The rows are sorted by domain and "
            f"then by class. Select a cell to see both.{sampled}",
            key="likelihood kernel",
        )
    with right:
        st.subheader("The domains", anchor=False)
        titles = domain_panels.titles(samples, domains)
        typical = [
            Strip(samples.ids[members], None, colours[domain], titles[domain])
            for domain, members in enumerate(domain_panels.members(samples, domains))
        ]
        strips(samples, typical, key="likelihood domains", size=96, layout="single")
    ordered = K[np.ix_(blocks.order, blocks.order)]
    with st.container(border=True):
        cell_pair(
            samples,
            samples.ids[rows[blocks.order]],
            cell or (0, 1),
            _AXES,
            lambda row, column: f"Their kernel value is **{ordered[row, column]:.3g}**.",
            key=f"likelihood kernel cell {choice}",
        )
