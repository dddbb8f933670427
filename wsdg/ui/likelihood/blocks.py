"""The Likelihood page's main view: one class's matrix G, its blocks, and what the low-rank term does."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from wsdg.data.dataset import Dataset
from wsdg.domains.blocks import separation
from wsdg.figures.likelihood import (
    block_colour,
    drawn_places,
    matrix_figure,
    rank_figure,
    separation_figure,
    spectrum_figure,
)
from wsdg.figures.style import NEUTRAL
from wsdg.support.wording import count
from wsdg.ui import charts, controls, glossary
from wsdg.ui.grid.gallery import Strip, strips
from wsdg.ui.likelihood.shared import LAMBDA1S, cell_pair, model_controls
from wsdg.ui.session import jobs, state
from wsdg.views.likelihood import ClassView, Likelihoods, class_view, effect_sentence, matrix_path

_AXES = ("Sample", "Classifier")


def show(samples: Dataset) -> None:
    with st.container(border=True, horizontal=True, gap="large", vertical_alignment="center"):
        names, sizes = np.unique(samples.labels, return_counts=True)
        label = controls.choice("likelihood.class", "Class", names.tolist(), width=200)
        params = model_controls()
    seed = state.workspace().seed
    with st.container():
        work = partial(class_view, samples, label, params, seed)
        view = jobs.result("likelihood.class", "Training this class's exemplars", work)
    if view is None:
        return
    tag = f"{label} {params} {seed}"
    _blocks(samples, view, int(sizes[names == label][0]), tag)
    _side_by_side(samples, view, tag)
    _across_lambda1(samples, view, label, params)


def _blocks(samples: Dataset, view: ClassView, class_size: int, tag: str) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("The likelihood matrix G", anchor=False)
        cell = charts.clicked_cell(
            matrix_figure(view.low_rank.G, view.blocks, _AXES, height=440),
            "LRE-SVMs train a classifier for each sample, its exemplar. A cell of G is a stronger blue the "
            "more its column's classifier accepts its row's sample. Select a cell to see "
            f"both.{_sampled(view, class_size)}",
            key="likelihood matrix",
        )
    with right:
        _block_pictures(samples, view)
    with st.container(border=True):
        _cell(samples, view, cell, f"likelihood cell {tag}")


def _sampled(view: ClassView, class_size: int) -> str:
    n, drawn, said = len(view.ids), len(drawn_places(view.blocks)), ""
    if n < class_size:
        said += f" The class has {class_size:,} samples, of which {n:,} at random are exemplars."
    if drawn < n:
        said += f" {drawn} of the {n:,} rows and columns are drawn."
    return said


def _block_pictures(samples: Dataset, view: ClassView) -> None:
    members = view.blocks.members()
    titles = [*(f"Block {block + 1}" for block in range(len(members) - 1)), "In no block"]
    colours = [*map(block_colour, range(len(members) - 1)), NEUTRAL]
    st.subheader(count(len(members) - 1, "block"), anchor=False)
    shown = [
        Strip(view.ids[rows], None, colour, title, count(len(rows), "sample"))
        for rows, colour, title in zip(members, colours, titles, strict=True)
    ]
    strips(samples, shown, key="likelihood blocks", size=96, layout="single")
    if len(members) == 1:
        st.caption("No three samples of this class stand out as a group.")


def _cell(samples: Dataset, view: ClassView, cell: tuple[int, int] | None, key: str) -> None:
    order, places = view.blocks.order, drawn_places(view.blocks)

    def say(row: int, column: int) -> str:
        at = order[row], order[column]
        return (
            f"The classifier of the second sample gives the first a likelihood of "
            f"**{view.low_rank.G[at]:.3g}**. Without the low-rank term it gives {view.plain.G[at]:.3g}."
        )

    row, column = (0, min(1, len(order) - 1)) if cell is None else places[list(cell)].tolist()
    cell_pair(samples, view.ids[order], (row, column), _AXES, say, key=key)


def _side_by_side(samples: Dataset, view: ClassView, tag: str) -> None:
    st.subheader("What the low-rank term does", anchor=False)
    glossary.markdown(f"**{effect_sentence(view)}**")
    matrices = {"E-SVMs": view.plain, "LRE-SVMs": view.low_rank}
    *sides, table = st.columns(3, gap="medium")
    cells = {}
    for side, (title, matrix), term in zip(sides, matrices.items(), ("without", "with"), strict=True):
        with side:
            figure = matrix_figure(matrix.G, view.blocks, _AXES, height=300, colours_from=view.plain.G)
            how = f"**{title}**, {term} the term. Both matrices have the same colour scale."
            cells[title] = charts.clicked_cell(figure, how, key=f"likelihood {title}")
    with table:
        st.table({title: _measures(matrix, view) for title, matrix in matrices.items()})
        whose = "the data's real ones" if view.domains_are_real else "two that Auto finds, without using G"
        glossary.caption(
            "Domain separation is how often a cell within one domain is higher than a cell between two "
            f"domains; 50% is chance. The domains are {whose}. A nuclear norm also falls when all cells "
            "merely shrink."
        )
    for title, cell in cells.items():
        if cell is not None:
            with st.container(border=True):
                _cell(samples, view, cell, f"likelihood {title} cell {tag}")


def _measures(matrix: Likelihoods, view: ClassView) -> dict[str, str]:
    shown = separation(matrix.G, view.domains)
    return {
        "Mean of the diagonal": f"{matrix.diagonal:.2f}",
        "Mean of the other cells": f"{matrix.off_diagonal:.3f}",
        "Nuclear norm": f"{matrix.singular_values.sum():.3g}",
        "Singular values for 90% of G": str(matrix.main_directions),
        "Domain separation": "–" if shown is None else f"{shown:.0%}",
    }


def _across_lambda1(samples: Dataset, view: ClassView, label: str, params: dict[str, Any]) -> None:
    first, second, third = st.columns(3, gap="medium")
    with first:
        spectra = {"E-SVMs": view.plain.singular_values, "LRE-SVMs": view.low_rank.singular_values}
        how = "Each singular value of G, without the term and with it. F keeps those above the cut-off."
        charts.chart(spectrum_figure(spectra, view.low_rank.threshold), how, key="likelihood spectrum")
    chosen, others = params["lambda1"], {name: value for name, value in params.items() if name != "lambda1"}
    with second:
        work = partial(matrix_path, samples, label, others, state.workspace().seed, LAMBDA1S)
        if (found := jobs.result("likelihood.path", "Trying each λ1", work)) is None:
            return
        path = found[1]
        plain = [replace(view.plain, threshold=matrix.threshold).rank for matrix in path]
        picked = charts.selection(
            rank_figure(LAMBDA1S, [matrix.rank for matrix in path], plain, chosen),
            "A higher λ1 raises the cut-off, and that alone lowers the rank of F: the orange marks apply the "
            "same cut-off to E-SVMs. Select a bar to use that λ1.",
            key=f"likelihood ranks {chosen}",
        )
    if separation(view.plain.G, view.domains) is not None:
        with third:
            picked += charts.selection(
                separation_figure(LAMBDA1S, [separation(each.G, view.domains) or 0 for each in path], chosen),
                "This measure does not use the cut-off, so it moves only if G does. λ1 = 0 is E-SVMs.",
                key=f"likelihood separation {chosen}",
            )
    if picked and LAMBDA1S[int(picked[-1])] != chosen:
        controls.assign("likelihood.lambda1", LAMBDA1S[int(picked[-1])])
        st.rerun()
