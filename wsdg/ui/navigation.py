"""The pages, their headings, and links between them."""

from collections.abc import Mapping
from typing import Any, NoReturn

import streamlit as st

from wsdg.support.paths import bundled
from wsdg.ui.session import state

SECTIONS = {
    "Clean and train": {
        "overview": "home",
        "data": "photo_library",
        "review": "rule",
        "classes": "category",
        "train": "model_training",
        "predict": "image_search",
        "export": "download",
    },
    "Explore the method": {
        "confidence": "thumbs_up_down",
        "when_it_helps": "map",
        "domains": "bubble_chart",
        "likelihood": "grid_on",
        "sweeps": "show_chart",
        "compare": "leaderboard",
    },
    "Learn": {"learn": "school"},
}
PAGES = {name: icon for pages in SECTIONS.values() for name, icon in pages.items()}

# The button that ends each page of the main job.
NEXT = {
    "data": ("review", "review the doubtful samples"),
    "review": ("classes", "check the classes"),
    "classes": ("train", "train a model"),
    "train": ("predict", "try the model on new pictures"),
    "predict": ("export", "export the data, the model and the report"),
    "export": ("data", "load more pictures, and review only the new ones"),
}


class Stop(Exception):
    """The page has drawn all that it can for now."""


def sections() -> dict[str, list[Any]]:
    """Every page, by purpose and in the order of the work."""
    pages = {purpose: [_page(name) for name in names] for purpose, names in SECTIONS.items()}
    pages["Learn"].append(st.Page(bundled("pages") / "outliers.py", visibility="hidden"))  # an old address
    return pages


def title_of(name: str) -> str:
    """A page's name as the sidebar shows it."""
    return name.replace("_", " ").capitalize()


def header(title: str, purpose: str) -> None:
    """Begin a page with its name and one sentence on what it is for."""
    with st.container(gap=None):
        st.title(title, anchor=False)
        st.markdown(f":gray[{purpose}]")


def link(name: str, label: str) -> None:
    """A link to another page, which keeps the visitor's work."""
    st.page_link(_page(name), label=label)


def next_button(name: str, key: str = "next step") -> None:
    """The way to the step after this page, if it is a part of the main job."""
    if name in NEXT:
        page, what = NEXT[name]
        kind = "secondary" if name in ("review", "export") else "primary"
        settings = {"review.view": "queue"} if page == "review" else {}
        button(page, f"Next: {what}", settings, key=key, type=kind)


def button(name: str, label: str, settings: Mapping[str, Any] | None = None, **widget: Any) -> None:
    """A button that leads to another page, with these settings."""
    if st.button(label, **{"icon": ":material/arrow_forward:", **widget}):
        switch(name, settings)


def switch(name: str, settings: Mapping[str, Any] | None = None) -> NoReturn:
    """Go to another page at once, with these settings."""
    state.workspace().settings.update(settings or {})
    st.switch_page(_page(name))


def stop() -> NoReturn:
    """End the page here. Unlike ``st.stop``, this lets the frame still update the address and its notices."""
    raise Stop


def _page(name: str) -> Any:
    path = bundled("pages") / f"{name}.py"
    return st.Page(path, title=title_of(name), icon=f":material/{PAGES[name]}:", default=name == "overview")
