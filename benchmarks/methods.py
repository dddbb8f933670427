"""Every method at its defaults on real data: accuracy beside the SVM's, and training time on the demo."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import wsdg
from benchmarks.common import data_parser, print_table
from wsdg.methods import METHODS
from wsdg.training.runs import train

TASKS = {"Office": "office-ac-uniform20", "Pascal": "pascal-uniform20", "Emoji": "emoji-uniform20"}
SURF_TARGETS = {"A,C→D,W": ["dslr", "webcam"], "D,W→A,C": ["amazon", "Caltech10"], "C,D,W→A": ["amazon"]}
FAR_BEHIND = 0.10


def datasets(folder: Path) -> dict[str, wsdg.Dataset]:
    """The three tasks with wrong labels, and the three splits of the LRE-SVMs poster."""
    surf = wsdg.load(folder / "office_caltech_surf")
    assert surf.domains is not None
    return {title: wsdg.load(folder / "tasks" / f"{name}.npz") for title, name in TASKS.items()} | {
        title: surf.with_split(np.isin(surf.domains, target)) for title, target in SURF_TARGETS.items()
    }


def accuracy(dataset: wsdg.Dataset, method: str) -> str:
    """Percent right; bold where it is far behind the SVM, and a dash where the data lacks what it needs."""
    if METHODS[method].lacks(dataset):
        return "–"
    run = train(dataset, method)
    figure = f"{100 * run.accuracy:.1f}"
    return f"**{figure}**" if run.svm_accuracy - run.accuracy > FAR_BEHIND else figure


def rows(methods: list[str], data: dict[str, wsdg.Dataset]) -> Iterator[list[str]]:
    demo = wsdg.load_demo()
    for method in methods:
        # The demo goes first, so that its time includes compiling a solver where that is not yet cached.
        start = time.process_time()
        train(demo, method)
        seconds = f"{time.process_time() - start:.1f}"
        mark = {"the unlabelled target": " †", "the true domains": " ‡"}.get(METHODS[method].sees, "")
        yield [f"`{method}`{mark}", *(accuracy(dataset, method) for dataset in data.values()), seconds]


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--methods", nargs="+", choices=list(METHODS), default=list(METHODS), metavar="NAME")
    arguments = parser.parse_args()
    data = datasets(arguments.data)
    print_table(["method", *data, "demo, CPU s"], rows(arguments.methods, data))
    print("\n† sees the unlabelled target. ‡ sees the true domains where the data has them.")

    # The emoji task has no texts. Each sample's given label stands in, which tells a method nothing new.
    worded = replace(data["Emoji"], texts=np.where(data["Emoji"].test_mask, "", data["Emoji"].labels))
    if with_text := [method for method in arguments.methods if "text" in METHODS[method].needs]:
        figures = [accuracy(worded, method) for method in with_text]
        print_table(["", *(f"`{method}`" for method in with_text)], [["Emoji, labels as texts", *figures]])


if __name__ == "__main__":
    main()
