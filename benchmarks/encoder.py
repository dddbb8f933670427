"""The default encoder beside transformers: speed and agreement."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from joblib import cpu_count
from PIL import Image

from benchmarks.common import data_parser, print_table
from wsdg.arrays import Array, unit_rows
from wsdg.features.encoders import get_encoder
from wsdg.features.pictures.dinov2 import DINOV2, Dinov2
from wsdg.features.pictures.images import open_image

PICTURES = 32
REPEATS = 3


def transformers_encoder(batch: int) -> Callable[[Sequence[Image.Image]], Array]:
    """The reference, with its own preprocessing set to the whole picture at 224 x 224."""
    import torch
    from transformers import AutoImageProcessor, AutoModel

    torch.set_num_threads(cpu_count())
    size = {"height": Dinov2.side, "width": Dinov2.side}
    processor = AutoImageProcessor.from_pretrained(DINOV2.repository, size=size, do_center_crop=False)
    model = AutoModel.from_pretrained(DINOV2.repository).eval()

    def encode(images: Sequence[Image.Image]) -> Array:
        with torch.inference_mode():
            parts = (
                processor(images[at : at + batch], return_tensors="pt") for at in range(0, len(images), batch)
            )
            return torch.cat([model(**part).pooler_output for part in parts]).numpy()

    return encode


def encoder_rows(folder: Path) -> Iterator[list[str]]:
    """The encoders take turns, and each one's best time counts."""
    paths = sorted((folder / "web_crawl" / "train").rglob("*.jpg"))
    images = [open_image(path.read_bytes()) for path in paths[:: len(paths) // PICTURES][:PICTURES]]
    encoders: dict[str, Callable[..., Array]] = {"wsdg": get_encoder("dinov2-small").encode}
    encoders |= {f"transformers, batches of {batch}": transformers_encoder(batch) for batch in (1, 8)}
    features, seconds = {}, dict.fromkeys(encoders, np.inf)
    for _ in range(REPEATS):
        for name, encode in encoders.items():
            start = time.perf_counter()
            features[name] = unit_rows(encode(images))
            seconds[name] = min(seconds[name], time.perf_counter() - start)
    for name in encoders:
        cosine = (features[name].astype(float) * features["wsdg"]).sum(axis=1).min()
        yield [name, f"{len(images) / seconds[name]:.1f}", f"{cosine:.6f}"]


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    print_table(["encoder", "pictures a second", "least cosine to wsdg"], encoder_rows(data))


if __name__ == "__main__":
    main()
