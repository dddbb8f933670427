"""What runs beside the pages: telling browsers apart, saving work as it changes, and freeing memory."""

import asyncio
import gc
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wsdg.store.workspace import STARTUP
from wsdg.support.paths import home_folder
from wsdg.ui import streamlit_internals
from wsdg.ui.session.registry import REGISTRY
from wsdg.ui.session.state import COOKIE, timeouts

SAVE_EVERY_SECONDS = 0.2


def _set_browser_cookie(app: ASGIApp) -> ASGIApp:
    """Give each browser a secret with its first page. Scripts cannot read it, and it is in no address."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                cookie = f"{COOKIE}={secrets.token_urlsafe(32)}; Path=/; HttpOnly; SameSite=Lax"
                # A shared computer forgets its visitor when the browser is closed.
                is_own_machine = HTTPConnection(scope).url.hostname in ("localhost", "127.0.0.1", "::1")
                if is_own_machine and STARTUP.users != "many":
                    cookie += "; Max-Age=31536000"
                if scope["scheme"] == "https":
                    cookie += "; Secure"
                MutableHeaders(scope=message).append("Set-Cookie", cookie)
            await send(message)

        request = HTTPConnection(scope) if scope["type"] == "http" else None
        is_new = (
            request and COOKIE not in request.cookies and "text/html" in request.headers.get("accept", "")
        )
        await app(scope, receive, send_with_cookie if is_new else send)

    return serve


MIDDLEWARE = [Middleware(_set_browser_cookie)]


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """Save workspaces and free memory for as long as the server runs."""
    streamlit_internals.quieten_log()
    streamlit_internals.keep_fragments_on_the_page()
    REGISTRY.home = home_folder() / "work"
    tasks = [asyncio.create_task(_keep_saving()), asyncio.create_task(_keep_releasing(*timeouts()))]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        REGISTRY.save(is_last=True)


async def _keep_saving() -> None:
    while True:
        await asyncio.sleep(SAVE_EVERY_SECONDS)
        await asyncio.to_thread(REGISTRY.save)


async def _keep_releasing(timeout: float, unsaved_timeout: float) -> None:
    while True:
        await asyncio.sleep(timeout / 10)
        released = REGISTRY.release(streamlit_internals.shown_workspaces(), timeout, unsaved_timeout)
        if streamlit_internals.close_abandoned_tabs(timeout) or released:
            await asyncio.sleep(timeout / 10)  # cancelled jobs need a moment to let go
            gc.collect()
