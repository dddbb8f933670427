"""The default encoder: DINOv2-small on ONNX Runtime, without PyTorch."""

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from joblib import cpu_count
from PIL import Image

from wsdg.arrays import Array
from wsdg.errors import UnavailableError
from wsdg.features.base import Encoder
from wsdg.features.cache import Cache

REPOSITORY = "facebook/dinov2-small"
WEIGHTS_FILE = "model.safetensors"
SIDE = 224
WIDTH = 384

_TENSORS_SHA256 = "b1820a25d8ef5e4c63a42f8f534586d66ec4b5e7d44c7c01598dff6b292c121e"
_REMEDY = (
    f"Get {WEIGHTS_FILE} (88 MB) from https://huggingface.co/{REPOSITORY}, put it in a folder and set "
    "WSDG_WEIGHTS to that folder. Or choose the encoder 'pixels', which needs no download but is much weaker."
)


class Dinov2(Encoder):
    """The CLS token of the whole picture, resized to 224 x 224. Weights are read on first use.

    Each picture runs on one core, side by side with others, so its features never depend on its company.
    """

    name = "dinov2-small"
    shelf = "dinov2-small-1"

    def __init__(self) -> None:
        self._session: Any = None
        self._starting = Lock()
        self._cores = ThreadPoolExecutor(cpu_count(), "dinov2")

    def encode(self, images: Sequence[Image.Image]) -> Array:
        with self._starting:
            self._session = self._session or self._start()
        return np.array(list(self._cores.map(self._encode_one, images)), np.float32).reshape(-1, WIDTH)

    def _encode_one(self, image: Image.Image) -> Array:
        picture = np.asarray(image.convert("RGB").resize((SIDE, SIDE), Image.Resampling.BICUBIC))
        return self._session.run(None, {"picture": picture})[0][0]

    def _start(self) -> Any:
        import onnxruntime

        cache = Cache("graphs")
        graph = cache.get(self.shelf)
        if graph is None:
            from wsdg.features.pictures.vit import build_graph

            graph = build_graph(_read_weights(find_weights()), SIDE)
            cache.put(self.shelf, graph)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        onnxruntime.disable_telemetry_events()
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def find_weights() -> Path:
    """Look in the folder ``WSDG_WEIGHTS`` if that is set; else in the hub's local cache, then on the hub."""
    if folder := os.environ.get("WSDG_WEIGHTS"):
        path = Path(folder).expanduser()
        return path if path.is_file() else path / WEIGHTS_FILE
    from huggingface_hub import hf_hub_download

    with suppress(OSError):
        return Path(hf_hub_download(REPOSITORY, WEIGHTS_FILE, local_files_only=True))
    try:
        return Path(hf_hub_download(REPOSITORY, WEIGHTS_FILE))
    except Exception as error:  # The type depends on the hub client's version and its HTTP library.
        raise UnavailableError(f"The DINOv2 weights could not be downloaded. {_REMEDY}") from error


def _read_weights(path: Path) -> dict[str, Array]:
    """Refuse any other weights: their features would be cached and compared under DINOv2-small's name."""
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        weights = load_file(path)
    except (OSError, SafetensorError, TypeError) as error:
        raise UnavailableError(f"{path} is missing or damaged. {_REMEDY}") from error
    digest = hashlib.sha256()
    for name in sorted(weights):
        digest.update(weights[name].tobytes())
    if digest.hexdigest() != _TENSORS_SHA256:
        raise UnavailableError(f"{path} does not hold the published DINOv2-small weights. {_REMEDY}")
    return weights
