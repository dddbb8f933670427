"""What was loaded: the count of everything found, what was skipped and why, warnings, and the bags."""

from collections import Counter
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from wsdg.data.bags import with_bags
from wsdg.data.dataset import Dataset
from wsdg.store.workspace import Result
from wsdg.ui import jobs, state
from wsdg.ui.text import count, escape

_BAG_TITLES = {"data": "From the data", "rank": "By rank", "cluster": "By clustering"}
_AS_LOADED = "data.as_loaded"
_BAG_JOB = "data.bagging"


def summary(dataset: Dataset) -> None:
    """The data set in a few lines."""
    st.subheader(escape(dataset.name), anchor=False)
    n_skipped, n_test = len(dataset.skipped), int(dataset.test_mask.sum())
    balance = f"{len(dataset) + n_skipped:,} found = {len(dataset):,} loaded + {n_skipped:,} skipped"
    facts = [
        count(len(dataset.classes), "class", "classes"),
        f"{len(dataset) - n_test:,} to train on, {f'{n_test:,} to test' if n_test else 'no test set'}",
        count(dataset.features.shape[1], "feature") + (f" from {dataset.encoder}" if dataset.encoder else ""),
    ]
    if dataset.kernel is not None:
        facts.append("a precomputed kernel")
    if dataset.domains is not None:
        facts.append(count(len(set(dataset.domains.tolist()) - {""}), "named domain"))
    if dataset.texts is not None:
        facts.append(f"{int((dataset.texts != '').sum()):,} with text")
    st.markdown(f"**{balance}**  \n" + " · ".join(map(escape, facts)))
    if dataset.description and state.workspace().demo is None:
        st.caption(escape(dataset.description))


def findings(dataset: Dataset) -> None:
    """Every skipped file with its reason, and every warning."""
    if dataset.skipped:
        with st.expander(f"{len(dataset.skipped):,} skipped", expanded=True, icon=":material/block:"):
            if len(dataset.skipped) > 6:
                reasons = Counter(reason for _, reason in dataset.skipped).most_common(8)
                st.markdown("\n".join(f"- **{number:,}** · {escape(reason)}" for reason, number in reasons))
            table = pd.DataFrame(dataset.skipped, columns=["File or row", "Reason"])
            st.dataframe(table, hide_index=True, row_height=28, height=min(40 + 28 * len(table), 210))
    if dataset.warnings:
        with st.expander(count(len(dataset.warnings), "warning"), expanded=True, icon=":material/warning:"):
            st.markdown("\n".join(f"- {escape(warning)}" for warning in dataset.warnings))


def bag_mode() -> None:
    """Choose where the bags come from. Results on the old bags become stale; decisions are kept."""
    current = state.workspace()
    loaded, _ = _as_loaded()
    if (bagged := jobs.follow(_BAG_JOB)) is not None:
        _use(bagged)
        st.rerun()
    mode = "rank" if current.dataset.bags is None else current.dataset.reading.get("bags", "data")
    has_own = loaded.bags is not None and loaded.reading.get("bags", "data") == "data"
    if not jobs.running(_BAG_JOB):
        st.session_state["data bags"] = mode
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.segmented_control(
            "Bags",
            [option for option in _BAG_TITLES if option != "data" or has_own],
            format_func=_BAG_TITLES.__getitem__,
            required=True,
            key="data bags",
            on_change=_rebag,
            help="WSDG trusts a share of each bag. By rank, a bag is a run of consecutive files, and Train "
            "sets its size. By clustering, it is a group of similar samples of one class.",
        )
        if mode == "cluster":
            st.number_input(
                "Bag size",
                2,
                100,
                5,
                key="data bag size",
                on_change=_rebag,
                persist_state="session",
                width=120,
            )


def _as_loaded() -> tuple[Dataset, str | None]:
    """The data before its bags were changed here, and the demo that it was."""
    current = state.workspace()
    loaded = st.session_state.get("data as loaded")
    if loaded is None or loaded[0].features is not current.dataset.features or current.demo is not None:
        saved = current.results.get(_AS_LOADED) if current.demo is None else None
        loaded = st.session_state["data as loaded"] = (
            saved.value if saved else current.dataset,
            current.demo,
        )
    return loaded


def _rebag() -> None:
    loaded, mode = _as_loaded()[0], st.session_state["data bags"]
    if mode == "cluster":
        size = st.session_state.get("data bag size", 5)
        jobs.start(_BAG_JOB, "Clustering", partial(with_bags, loaded, mode, size))
    else:
        jobs.start(_BAG_JOB, "Making bags", partial(_without_bags if mode == "rank" else _same, loaded))


def _same(dataset: Dataset) -> Dataset:
    return dataset


def _without_bags(dataset: Dataset) -> Dataset:
    if dataset.bags is None:
        return dataset
    return replace(dataset, bags=None, reading={**dataset.reading, "bags": "rank"})


def _use(dataset: Dataset) -> None:
    """With other bags, a demo is the visitor's own data: a link could not reproduce it."""
    current, (loaded, demo) = state.workspace(), _as_loaded()
    current.results[_AS_LOADED] = Result(loaded)  # so that a saved project keeps the data's own bags
    current.dataset, current.demo = dataset, demo if dataset is loaded else None
