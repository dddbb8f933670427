"""The papers' tables: which methods each compares, and the figures that it printed for other data."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from wsdg.methods import METHODS

_PAPER = (
    "Niu, Li, Xu and Cai, Visual Recognition by Learning From Web Data "
    "via Weakly Supervised Domain Generalization"
)
_POSTER = (
    "Xu, Li, Niu and Xu, Exploiting Low-rank Structure from Latent Domains for Domain Generalization (poster)"
)
_CAMERAS = ("IXMAS 0, 1 → 2, 3, 4", "IXMAS 2, 3, 4 → 0, 1", "IXMAS 0, 1, 2, 3 → 4")


@dataclass(frozen=True)
class Preset:
    """One published table. ``figures`` has a value for each of ``columns``, by method name."""

    title: str
    source: str
    columns: tuple[str, ...]
    figures: Mapping[str, tuple[float, ...]]
    is_time: bool = False

    @property
    def methods(self) -> tuple[str, ...]:
        """The table's rows, in its order."""
        return tuple(self.figures)

    @property
    def caption(self) -> str:
        """What must be said wherever the figures are shown."""
        measure = (
            "Training time in seconds, on one thread of a 3.33 GHz Xeon" if self.is_time else "Accuracy in %"
        )
        return (
            f"Published on other data, with other features, and not comparable with yours. {measure}. "
            f"The authors tuned the baselines on test accuracy. Source: {self.source}."
        )

    def published(self) -> pd.DataFrame:
        """The printed table."""
        rows = [(METHODS[name].title, *values) for name, values in self.figures.items()]
        return pd.DataFrame(rows, columns=["Method", *self.columns])


PRESETS = {
    "table-1": Preset(
        "Table I: learning from web data",
        _PAPER,
        ("Kodak", "CCV", "Caltech-256"),
        {
            "svm": (40.00, 45.80, 70.93),
            "smil": (46.15, 50.52, 71.33),
            "mi-svm": (43.59, 51.31, 71.47),
            "mil-cpb": (46.67, 51.76, 71.60),
            "ki-svm": (46.15, 46.36, 71.20),
            "dica": (45.12, 50.80, 70.80),
            "lre-svm": (49.74, 54.69, 72.93),
            "hoffman-match": (41.03, 50.18, 71.07),
            "hoffman-ensemble": (42.05, 49.96, 70.08),
            "gong-match": (45.13, 50.78, 71.47),
            "gong-ensemble": (46.15, 52.20, 72.40),
            "sub-cate": (45.13, 53.17, 72.27),
            "mmdl": (47.69, 54.70, 72.80),
            "wsdg-sim1": (48.21, 52.02, 71.87),
            "wsdg-sim2": (50.26, 55.37, 74.00),
            "wsdg": (51.28, 56.83, 75.20),
        },
    ),
    "table-3": Preset(
        "Table III: with text",
        _PAPER,
        ("Kodak", "CCV"),
        {
            "svm": (40.00, 45.80),
            "svm-2k": (46.15, 51.33),
            "kcca": (45.64, 51.05),
            "classeme": (44.62, 47.67),
            "rank-transfer": (43.59, 49.22),
            "svm-plus": (47.69, 52.69),
            "smil-pi": (49.23, 54.88),
            "wsdg": (51.28, 56.83),
            "wsdg-pi": (55.38, 58.15),
        },
    ),
    # The paper's columns name the discovery methods alone; their Ensemble forms stand for them here.
    "table-4": Preset(
        "Table IV: training time",
        _PAPER,
        ("Bing", "CCV"),
        {
            "ki-svm": (94.89, 20.50),
            "hoffman-ensemble": (213.64, 189.91),
            "gong-ensemble": (19.54, 17.49),
            "dica": (126.61, 83.85),
            "lre-svm": (2986.57, 2484.31),
            "sub-cate": (436.18, 77.62),
            "mmdl": (195.01, 46.43),
            "wsdg": (102.15, 39.54),
        },
        is_time=True,
    ),
    "table-5": Preset(
        "Table V: training time with text",
        _PAPER,
        ("CCV",),
        {
            "svm-2k": (31.67,),
            "kcca": (41.32,),
            "classeme": (1526.12,),
            "rank-transfer": (89.90,),
            "svm-plus": (37.88,),
            "smil-pi": (29.16,),
            "wsdg-pi": (72.40,),
        },
        is_time=True,
    ),
    "poster-generalisation": Preset(
        "Poster: domain generalisation",
        _POSTER,
        ("Office A, C → D, W", "Office D, W → A, C", "Office C, D, W → A", *_CAMERAS),
        {
            "svm": (82.68, 76.06, 90.73, 71.70, 63.83, 56.61),
            "sub-cate": (82.61, 78.65, 90.75, 78.11, 76.90, 64.04),
            "undo-bias": (80.49, 69.98, 90.98, 69.03, 60.56, 56.84),
            "hoffman-ensemble": (79.23, 68.06, 80.75, 71.55, 51.02, 49.70),
            "hoffman-match": (71.26, 61.42, 72.03, 63.81, 60.04, 48.91),
            "gong-ensemble": (84.01, 77.11, 91.65, 75.04, 68.98, 57.64),
            "gong-match": (80.63, 76.52, 90.84, 71.59, 60.73, 55.37),
            "e-svm": (82.73, 80.85, 91.47, 76.86, 68.04, 72.98),
            "lre-svm": (84.74, 81.27, 92.16, 79.96, 80.15, 74.97),
        },
    ),
    "poster-adaptation": Preset(
        "Poster: domain adaptation",
        _POSTER,
        _CAMERAS,
        {
            "kmm": (73.92, 42.22, 52.57),
            "sgf": (60.37, 69.04, 28.66),
            "gfk": (64.87, 55.53, 42.16),
            "dip": (65.20, 70.03, 62.92),
            "sa": (73.35, 77.92, 49.59),
            "gfk-hoffman-match": (61.33, 58.77, 46.62),
            "gfk-hoffman-ensemble": (65.32, 55.01, 42.09),
            "gfk-gong-match": (65.32, 64.43, 47.22),
            "gfk-gong-ensemble": (69.12, 68.87, 51.30),
            "sa-hoffman-match": (58.49, 56.27, 55.87),
            "sa-hoffman-ensemble": (63.01, 62.05, 62.69),
            "sa-gong-match": (66.27, 67.00, 63.01),
            "sa-gong-ensemble": (71.04, 76.64, 72.26),
            "dam-hoffman": (77.92, 76.99, 53.76),
            "dam-gong": (77.32, 73.94, 62.47),
            "lre-svm-da": (81.79, 82.43, 75.26),
        },
    ),
}
