"""Starting the app from an installed package: what ``wsdg app`` does."""

import os
import re
import runpy
import socket
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

from wsdg.errors import SettingsError
from wsdg.paths import bundled


def launch(host: str = "127.0.0.1", port: int = 8501) -> None:
    """Serve the app until it is interrupted. A ``host`` beyond loopback serves a class, with no login."""
    _check_address(host, port)
    settings = tomllib.loads(bundled(".streamlit/config.toml").read_text(encoding="utf-8"))
    config = {name: value for name, value in _dotted(settings) if _variable(name) not in os.environ}
    config |= {"server.address": host, "server.port": port}
    runpy.run_path(str(bundled("app.py")))["app"].run(config=config)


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
