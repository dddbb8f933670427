"""The app's entry point: ``streamlit run app.py``. An installed package starts it with ``wsdg app``."""

from wsdg.support.imports import without_collection

with without_collection():
    import streamlit as st

    from wsdg.ui.main import main, show_error
    from wsdg.ui.session.server import MIDDLEWARE, lifespan
    from wsdg.ui.streamlit_internals import stop_address_lookups

stop_address_lookups()
# Given a plain script, Streamlit would treat pages/ in its older way, and skip the script on a deep link.
app = st.App(main, lifespan=lifespan, middleware=MIDDLEWARE, on_script_error=show_error)
