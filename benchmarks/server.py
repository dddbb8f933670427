"""The real app in a process of its own, on loopback, for benchmarks and browser tests."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

HOST = "127.0.0.1"


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    home: Path

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"


@contextmanager
def serve(
    wsdg: Sequence[str] = (sys.executable, "-m", "wsdg"), arguments: Sequence[str] = (), **environment: str
) -> Iterator[Server]:
    """Run ``wsdg app`` on a free port with these extra environment variables, and with no recent work."""
    home = TemporaryDirectory(ignore_cleanup_errors=True)
    environment = {"STREAMLIT_SERVER_HEADLESS": "true", "WSDG_HOME": home.name, **environment}
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    process = subprocess.Popen(
        [*wsdg, "app", *arguments, "--host", HOST, "--port", str(port)],
        env={**os.environ, **environment},
        stdout=subprocess.DEVNULL,
    )
    try:
        _wait_for(process, port)
        yield Server(port, process.pid, Path(environment["WSDG_HOME"]))
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
        home.cleanup()


def _wait_for(process: "subprocess.Popen[bytes]", port: int) -> None:
    deadline = time.monotonic() + 180
    while process.poll() is None and time.monotonic() < deadline:
        try:
            with socket.create_connection((HOST, port), timeout=60) as connection:
                connection.sendall(f"GET /_stcore/health HTTP/1.0\r\nHost: {HOST}\r\n\r\n".encode())
                if b" 200 " in connection.recv(100):
                    return
        except OSError:
            pass
        time.sleep(0.05)
    raise RuntimeError("The app did not start.")
