"""A visitor without a browser: it speaks Streamlit's websocket protocol, at a small share of the cost."""

import time
from http.cookiejar import CookieJar
from typing import Any
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Common_pb2 import FileURLsRequest
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

from benchmarks.server import Server

TIMEOUT = 300


class Visitor:
    """One tab on a server that this process started.

    Attributes
    ----------
    received : bytearray
        Everything that the server has sent.
    errors : list of str
        Every error that a page has shown.
    """

    def __init__(self, server: Server) -> None:
        self._url = server.url
        self._socket = connect(
            f"{server.url.replace('http', 'ws')}/_stcore/stream",
            additional_headers={"X-Forwarded-For": "192.0.2.1"},  # as from another machine
            max_size=None,
            proxy=None,
            ping_interval=None,
        ).__enter__()
        self._session = self._page = self._page_hash = self._query = ""
        self._elements: list[Any] = []
        self._values: dict[str, WidgetState] = {}
        self._polls: dict[str, float] = {}
        self.received = bytearray()
        self.errors: list[str] = []

    def close(self) -> None:
        """Close the tab."""
        self._socket.close()

    def go(self, page: str) -> None:
        """Change page, and wait until it is drawn, perhaps with progress bars on it."""
        self._page, self._query = "" if page == "overview" else page, ""
        self._page_hash, self._values = "", {}
        self._run()

    def use(self, label: str, **value: Any) -> None:
        """Click the button with this label or, given a field of ``WidgetState``, set that widget."""
        widget = next(element for element in self._elements if getattr(element, "label", "") == label)
        if value:
            self._values[widget.id] = WidgetState(id=widget.id, **value)
        self._run(*([] if value else [WidgetState(id=widget.id, trigger_value=True)]))

    def upload(self, label: str, name: str, content: bytes) -> None:
        """Put a file in an uploader."""
        self._send(BackMsg(file_urls_request=FileURLsRequest(file_names=[name], session_id=self._session)))
        while not (message := self._receive()).HasField("file_urls_response"):
            pass
        urls = message.file_urls_response.file_urls[0]
        self._put(urls.upload_url, name, content)
        info = {"name": name, "size": len(content), "file_id": urls.file_id, "file_urls": urls}
        self.use(label, file_uploader_state_value={"uploaded_file_info": [info]})

    def wait(self, seconds: float = TIMEOUT) -> bool:
        """Poll the page's progress bars as a browser does, for at most this long. True if none is left."""
        deadline = time.monotonic() + seconds
        while self._polls and time.monotonic() < deadline:
            time.sleep(min(self._polls.values()))
            for fragment in list(self._polls):
                if fragment in self._polls:
                    self._run(fragment=fragment)
        return not self._polls

    def _run(self, *clicks: WidgetState, fragment: str = "") -> None:
        state: Any = {
            "page_name": self._page,
            "page_script_hash": self._page_hash,
            "query_string": self._query,
            "widget_states": {"widgets": [*self._values.values(), *clicks]},
            "fragment_id": fragment,
            "is_auto_rerun": bool(fragment),
        }
        self._send(BackMsg(rerun_script=state))
        while True:
            message = self._receive()
            if (
                message.HasField("script_finished")
                and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
            ):
                return

    def _send(self, message: BackMsg) -> None:
        self._socket.send(message.SerializeToString())

    def _receive(self) -> ForwardMsg:
        data = self._socket.recv(TIMEOUT, decode=False)
        self.received += data
        message = ForwardMsg.FromString(data)
        if message.HasField("new_session") and not message.metadata.run.fragment_ids:
            self._session = message.new_session.initialize.session_id
            self._elements, self._polls = [], {}
        elif message.HasField("navigation"):
            self._page_hash = message.navigation.page_script_hash
        elif message.HasField("auto_rerun"):
            self._polls[message.auto_rerun.fragment_id] = message.auto_rerun.interval
        elif message.HasField("page_info_changed"):
            self._query = message.page_info_changed.query_string
        elif message.HasField("page_not_found"):
            self.errors.append(f"No page {self._page}")
        elif kind := message.delta.new_element.WhichOneof("type"):
            element = getattr(message.delta.new_element, kind)
            self._elements.append(element)
            if kind == "exception" or (kind == "alert" and element.format == Alert.ERROR):
                self.errors.append(f"{self._page}: {element}")
        return message

    def _put(self, path: str, name: str, content: bytes) -> None:
        cookies = CookieJar()
        opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(cookies))
        opener.open(f"{self._url}/_stcore/health").close()  # sets the cookie that an upload must echo
        token = next(cookie.value or "" for cookie in cookies if cookie.name == "_streamlit_xsrf")
        boundary = "a-boundary-of-the-wsdg-benchmark"
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
        body = head.encode() + content + f"\r\n--{boundary}--\r\n".encode()
        headers = {"Content-Type": f"multipart/form-data; boundary={boundary}", "X-Xsrftoken": token}
        opener.open(Request(self._url + path, body, headers, method="PUT")).close()

    def load(self, name: str, content: bytes) -> None:
        """Upload a zip or a table on the Data page, and load it with the encoder that needs no download."""
        self.go("data")
        self.use("Source", string_array_value={"data": ["Zip or table"]})
        self.use("Encoder, for pictures and clips", string_value="pixels")
        self.upload("Data", name, content)
        self.use("Load")
        self.wait()
