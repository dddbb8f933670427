"""Starting the app from an installed package: what ``wsdg app`` does."""

import os
import re
import runpy
import socket
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

from wsdg.cli.inputs import read_data
from wsdg.cli.options import DataOptions
from wsdg.cli.terminal import note, working
from wsdg.data.demo import DEMOS
from wsdg.features.encoders import get_encoder
from wsdg.store.project_file import is_project, load_project
from wsdg.store.request import Request
from wsdg.store.workspace import STARTUP, Workspace
from wsdg.support.errors import SettingsError
from wsdg.support.paths import bundled
from wsdg.support.validation import check_choice

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def launch(
    host: str = "127.0.0.1",
    port: int = 8501,
    path: str | None = None,
    test: str | None = None,
    encoder: str | None = None,
    users: str = "auto",
) -> None:
    """Serve the app until it is interrupted. A ``host`` beyond loopback serves a class, with no login."""
    check_choice("--users", users, ("one", "many", "auto"))
    _check_address(host, port)
    STARTUP.users = users
    if users == "one" and host not in _LOOPBACK:
        note(f"Warning: whoever reaches port {port} can read and write your files. Let nobody else reach it.")
    if path is None and (test or encoder):
        raise SettingsError("--test and --encoder go with data. Name it too: wsdg app PATH.")
    if path is not None:
        _open_on(DataOptions(path, test, encoder), users == "one" or (users == "auto" and host in _LOOPBACK))
    settings = tomllib.loads(bundled(".streamlit/config.toml").read_text(encoding="utf-8"))
    config = {name: value for name, value in _dotted(settings) if _variable(name) not in os.environ}
    config |= {"server.address": host, "server.port": port}
    runpy.run_path(str(bundled("app.py")))["app"].run(config=config)


def _open_on(source: DataOptions, has_one_user: bool) -> None:
    """Give the app what it starts on. For one user it loads data itself, and shows the pictures meanwhile."""
    encoder = source.encoder or "dinov2-small"
    get_encoder(encoder)
    request = Request.of_paths(source.data, source.test, encoder)
    with working():
        if is_project(str(request.data)):
            if source.test or source.encoder:
                raise SettingsError(
                    "A project has its own features and test set. Leave out --test and --encoder."
                )
            STARTUP.start = load_project(str(request.data))
        elif has_one_user and request.exists():
            STARTUP.start = request
        else:
            is_demo = source.data in DEMOS and not request.exists()
            STARTUP.start = Workspace(read_data(source), source.data if is_demo else None)


def _dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _variable(option: str) -> str:
    """The environment variable by which Streamlit lets a user set an option."""
    return "STREAMLIT_" + re.sub(r"\.|(?<=[a-z])(?=[A-Z])", "_", option).upper()


def _check_address(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise SettingsError(
            f"The app cannot listen on {host}, port {port}: {error}. Choose another --port or --host."
        ) from error
