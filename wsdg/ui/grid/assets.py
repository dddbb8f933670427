"""The grid's three Streamlit components. The browser's part is in ``web/``, as plain modules."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from wsdg.ui.streamlit_internals import SELECTORS

_WEB = Path(__file__).with_name("web")
# In the order of the cascade.
_STYLES = ("controls", "toolbar", "cards", "tiles", "rows", "queue", "layers", "viewer")
_CSS = "".join((_WEB / "styles" / f"{name}.css").read_text(encoding="utf-8") for name in _STYLES)
_FILES = {path.name: path.read_text(encoding="utf-8") for path in sorted(_WEB.glob("*.js"))}
_FILES["selectors.js"] = f"export default {json.dumps(SELECTORS)};"
_FILES["styles.js"] = f"export default {json.dumps(_CSS)};"
# Streamlit sends a component's code with every use, so each use is only this, and the rest travels once.
_STUB = """export default async (component) => {
  (await (window.wsdgGrid ??= Promise.withResolvers()).promise).%s(component);
}"""


def library() -> None:
    """Send the modules. Through this component the browser also asks for the whole page to rerun."""
    loader = st.components.v2.component("grid-library", js=_FILES["loader.js"])
    loader(key="grid-library", data=_FILES, on_decided_change=lambda: None)


def component(entry: str) -> Callable[..., Any]:
    """A component that calls this export of ``main.js``."""
    # The registry belongs to the running server, which does not exist yet when this module is imported.
    return st.components.v2.component(f"grid-{entry}", js=_STUB % entry)
