"""The whole of ``wsdg clean`` from an empty cache, beside the previous release and a peer."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import numpy as np
from numpy._core._multiarray_umath import __cpu_features__

from benchmarks.common import data_parser, print_table
from wsdg.features.pictures.dinov2 import DINOV2
from wsdg.features.pictures.siglip import SIGLIP

ROOT = Path(__file__).resolve().parents[1]
# Without its instructions, bfloat16 is slower than float32, and the previous release does not use it.
HAS_BFLOAT16 = bool(__cpu_features__.get("AVX512BF16"))
PEER_TYPE = "bfloat16" if HAS_BFLOAT16 else "float32"

# It encodes as we do: a core for each few pictures, reduced JPEG decoding, the whole picture at 224 x 224.
PEER = f"""
from pathlib import Path
import joblib, numpy as np, torch, transformers
from cleanlab.filter import find_label_issues
from cleanlab.outlier import OutOfDistribution
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
torch.set_num_threads(1)
model = transformers.AutoModel.from_pretrained({DINOV2.repository!r}, revision={DINOV2.revision!r})
model = model.eval().to(torch.{PEER_TYPE})
mean, spread = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
def pixels(path):
    with Image.open(path) as image:
        image.draft(None, (448, 448))
        return torch.tensor(np.array(image.convert("RGB").resize((224, 224))))
@torch.inference_mode()
def encode(paths):
    batch = (torch.stack([pixels(path) for path in paths]) / 255 - mean) / spread
    return model(batch.permute(0, 3, 1, 2).to(model.dtype)).pooler_output.float()
paths = sorted(Path("photos").rglob("*.jpg"))
tasks = (joblib.delayed(encode)(paths[at : at + 4]) for at in range(0, len(paths), 4))
X = torch.nn.functional.normalize(torch.cat(joblib.Parallel(-1, "threading")(tasks))).numpy()
y = np.unique([path.parent.name for path in paths], return_inverse=True)[1]
find_label_issues(y, cross_val_predict(LogisticRegression(), X, y, cv=10, method="predict_proba"), n_jobs=1)
OutOfDistribution().fit_score(features=X, verbose=False)
"""


def copy_pictures(crawl: Path, folder: Path, count: int) -> None:
    """Pictures from all over the crawl, in their classes' folders."""
    paths = sorted(crawl.rglob("*.jpg"))
    for at in np.linspace(0, len(paths) - 1, count).astype(int):
        (folder / paths[at].parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(paths[at], folder / paths[at].parent.name)


def processor_seconds(folder: Path, arguments: list[str], variables: dict[str, str]) -> float:
    """Run Python with these arguments and an empty cache, in a copy of the folder."""
    with TemporaryDirectory() as own, TemporaryFile() as log:
        shutil.copytree(folder, Path(own, "photos"))
        env = os.environ | variables | {"WSDG_CACHE": f"{own}/cache"}
        process = subprocess.Popen([sys.executable, *arguments], cwd=own, env=env, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            raise SystemExit(log.read().decode())
    return usage.ru_utime + usage.ru_stime


def rows(folder: Path, released: Path) -> Iterator[list[str]]:
    """The rows of a group run at the same time, so that they meet the same load on the machine."""
    ours, theirs = {"PYTHONPATH": str(ROOT)}, {"PYTHONPATH": str(released.resolve())}
    in_float32 = theirs | {"WSDG_ENGINE": "float32"}
    clean = ["-m", "wsdg", "clean", "photos", "--out", "verdicts.csv"]
    for names in ([], ["--names"]):
        group = {
            "`wsdg clean`": (clean + names, ours),
            "the previous release": (clean + names, theirs),
        }
        if HAS_BFLOAT16:
            group["the previous release in float32"] = (clean + names, in_float32)
        if not names:
            group[f"transformers in {PEER_TYPE}, and cleanlab"] = (["-c", PEER], {})
        with ThreadPoolExecutor(len(group)) as threads:
            seconds = list(threads.map(lambda run: processor_seconds(folder, *run), group.values()))
        for name, taken in zip(group, seconds, strict=True):
            yield [name, "yes" if names else "no", f"{taken:.1f}", f"{taken / seconds[0]:.2f}"]


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("released", type=Path, help="a checkout of the previous release that has run before")
    parser.add_argument("--pictures", type=int, default=750)
    arguments = parser.parse_args()
    DINOV2.file()
    SIGLIP.file()
    with TemporaryDirectory() as folder:
        copy_pictures(arguments.data / "crawls/flickr-flowers", Path(folder), arguments.pictures)
        print_table(
            ["", "class names", "processor seconds", "times ours"], rows(Path(folder), arguments.released)
        )


if __name__ == "__main__":
    main()
