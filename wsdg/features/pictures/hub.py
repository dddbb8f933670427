"""Any vision model of the Hugging Face hub, through the ``[torch]`` extra, on a GPU where there is one."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

from PIL import Image

from wsdg.arrays import Array
from wsdg.errors import SettingsError, UnavailableError
from wsdg.features.base import Encoder


class HubModel(Encoder):
    """A model by hub name or folder, with its own preprocessing. It is loaded on first use.

    Only safetensors weights are read, and no code from the model's repository is run.
    """

    batch = 16

    def __init__(self, name: str) -> None:
        folder = Path(name).expanduser()
        self.name = str(folder.resolve()) if folder.is_dir() else name
        files = sorted(folder.glob("*.*")) if folder.is_dir() else []
        identity = [self.name, *((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files)]
        self.shelf = f"hub-1-{hashlib.sha256(ascii(identity).encode()).hexdigest()[:16]}"
        self._model: Any = None
        self._processor: Any = None
        self._has_pooler = True
        self._one_batch_at_a_time = Lock()

    def encode(self, images: Sequence[Image.Image]) -> Array:
        with self._one_batch_at_a_time:
            if self._model is None:
                self._load()
        import torch

        rows = []
        for start in range(0, len(images), self.batch):
            inputs = self._processor(images=list(images[start : start + self.batch]), return_tensors="pt")
            with self._one_batch_at_a_time, torch.inference_mode():
                rows.append(self._features(inputs.to(self._model.device)).float().cpu())
        return torch.cat(rows).numpy()

    def _features(self, inputs: Any) -> Any:
        """The model's own summary of a picture: its pooled output, else its CLS token, else a mean."""
        try:
            output = getattr(self._model, "get_image_features", self._model)(**inputs)
        except (TypeError, ValueError) as error:
            raise SettingsError(
                f"'{self.name}' cannot encode pictures alone. Choose a vision model."
            ) from error
        if not hasattr(output, "last_hidden_state"):
            return output
        if self._has_pooler and getattr(output, "pooler_output", None) is not None:
            return output.pooler_output.flatten(1)
        hidden = output.last_hidden_state
        return hidden[:, 0] if hidden.ndim == 3 else hidden.mean(dim=(2, 3))

    def _load(self) -> None:
        try:
            import torch
            import transformers
        except ImportError as error:
            raise UnavailableError(
                f"The encoder '{self.name}' needs the torch extra: pip install 'wsdg[torch]'. "
                "DINOv2-small does not: to read it from a folder, set WSDG_WEIGHTS to that folder."
            ) from error
        self._processor = self._fetch(transformers.AutoImageProcessor)
        model, notes = self._fetch(transformers.AutoModel, use_safetensors=True, output_loading_info=True)
        # A classifier's checkpoint has no pooler, and transformers fills one with random numbers.
        self._has_pooler = not any("pooler" in key for key in notes["missing_keys"])
        gpus = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
        self._model = model.float().eval().to(next((gpu for gpu, there in gpus.items() if there), "cpu"))

    def _fetch(self, loader: Any, **options: Any) -> Any:
        """From the hub's local cache if it is there, so that no network is needed."""
        with suppress(Exception):
            return loader.from_pretrained(
                self.name, local_files_only=True, trust_remote_code=False, **options
            )
        try:
            return loader.from_pretrained(self.name, trust_remote_code=False, **options)
        except Exception as error:  # The type depends on the model, the library's version and the network.
            cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
            raise UnavailableError(
                f"'{self.name}' could not be loaded as a vision model with safetensors weights: {cause} "
                "Check the name and the network, or give a folder that holds the model."
            ) from error
