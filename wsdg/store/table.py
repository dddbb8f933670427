"""What a file may hold: each stored name, and the class behind it.

A file has only the stored names, so a class can be renamed or moved by changing its place here. Changing a
stored name or a class's fields changes the format; README.md in this folder says what that takes.
"""

from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from pkgutil import resolve_name
from typing import Any


@dataclass(frozen=True)
class Stored:
    """A class at ``place`` below the package and, for an estimator, the attributes that it ``learned``."""

    place: str
    learned: tuple[str, ...] = ()

    @cached_property
    def cls(self) -> type:
        return resolve_name(f"wsdg.{self.place}")

    @cached_property
    def arguments(self) -> tuple[str, ...]:
        """What the class is built from. A data set's ``memo`` is only a cache."""
        return tuple(name for name in signature(self.cls).parameters if name != "memo")

    @property
    def fields(self) -> tuple[str, ...]:
        return self.arguments + self.learned


def _model(place: str, learned: str) -> Stored:
    return Stored(place, (*learned.split(), *_EVERY_MODEL_LEARNS))


_EVERY_MODEL_LEARNS = (
    "classes_",
    "n_features_in_",
    "feature_names_in_",
    "reference_",
    "columns_",
    "roles_",
    "column_scaling_",
    "encoder_",
    "codebook_",
    "training_ids_",
    "first_kernel_row_",
)
_PLANES = (
    "bags_ domain_weights_ scorers_ steps_ planes_ plane_weights_ confidence_ objective_history_ margins_ "
    "converged_"
)
_EXEMPLARS = "exemplars_ scorers_ likelihoods_ objective_history_ converged_"
_MACHINES = "coef_ intercept_ first_machine_"
_PROJECTED = "mean_ projection_ svm_"

MODELS = {
    "AutoWSDG": _model(
        "models.auto.AutoWSDG",
        "scorer_ label_quality_ outliers_ off_topic_ suggested_labels_ reasons_ noise_share_ no_signal_ "
        "used_text_ eta_ confidence_ margins_ bags_ signals_",
    ),
    "WSDG": _model("models.wsdg.WSDG", _PLANES),
    "WSDGPI": _model("models.wsdg_pi.WSDGPI", _PLANES),
    "ModernWSDG": _model("models.wsdg_modern.ModernWSDG", _PLANES),
    "LRESVM": _model("models.lre.LRESVM", _EXEMPLARS),
    "LRESVMDA": _model(
        "models.lre_da.LRESVMDA", f"{_EXEMPLARS} target_rows_ exemplar_weights_ virtual_labels_ adapted_"
    ),
    "SVM": _model("baselines.svm.SVM", "coef_ intercept_ paired_"),
    "SparseMIL": _model("baselines.multi_instance.SparseMIL", _MACHINES),
    "MiSVM": _model("baselines.multi_instance.MiSVM", _MACHINES),
    "MILCPB": _model("baselines.multi_instance.MILCPB", _MACHINES),
    "KISVM": _model("baselines.multi_instance.KISVM", _MACHINES),
    "DICA": _model("baselines.generalisation.DICA", _PROJECTED),
    "UndoBias": _model("baselines.generalisation.UndoBias", _MACHINES),
    "SubCate": _model("baselines.subcategories.SubCate", _MACHINES),
    "MMDL": _model("baselines.subcategories.MMDL", _MACHINES),
    "LatentDomains": _model("baselines.latent.LatentDomains", "domains_ members_ gate_coef_ gate_intercept_"),
    "DAM": _model("baselines.latent.DAM", "domains_ members_ source_weights_ regressor_ target_ gamma_"),
    "SVMPlus": _model("baselines.privileged.SVMPlus", _MACHINES),
    "SparseMILPI": _model("baselines.privileged.SparseMILPI", _MACHINES),
    "RankTransfer": _model("baselines.privileged.RankTransfer", _MACHINES),
    "SVM2K": _model("baselines.multi_view.SVM2K", _MACHINES),
    "KCCA": _model("baselines.multi_view.KCCA", _PROJECTED),
    "Classeme": _model("baselines.multi_view.Classeme", "rows_ mean_ svm_ detectors_ responses_"),
    "KMM": _model("baselines.adaptation.KMM", "weights_ svm_"),
    "SA": _model("baselines.adaptation.SA", _PROJECTED),
    "GFK": _model("baselines.adaptation.GFK", _PROJECTED),
    "SGF": _model("baselines.adaptation.SGF", _PROJECTED),
    "DIP": _model("baselines.adaptation.DIP", _PROJECTED),
}

TABLE = MODELS | {
    "Dataset": Stored("data.dataset.Dataset"),
    "SavedMedia": Stored("store.saved_media.SavedMedia"),
    "PackedFiles": Stored("store.saved_media.PackedFiles"),
    "SharedMedia": Stored("store.saved_media.SharedMedia"),
    "Review": Stored("cleaning.review.decisions.Review"),
    "Step": Stored("cleaning.review.decisions.Step"),
    "Decision": Stored("cleaning.review.decisions.Decision"),
    "ClipTracks": Stored("features.video.codebook.ClipTracks"),
    "Codebook": Stored("features.video.codebook.Codebook"),
    "Trajectories": Stored("features.video.trajectories.Trajectories"),
    "FisherVocabulary": Stored("features.video.vocabulary.FisherVocabulary"),
    "WordVocabulary": Stored("features.video.vocabulary.WordVocabulary"),
    "Run": Stored("training.runs.Run"),
    "Plan": Stored("training.plans.Plan"),
    "Domains": Stored("domains.discovery.Domains"),
    "Sweep": Stored("experiments.sweeps.Sweep"),
    "SweepResult": Stored("experiments.sweeps.SweepResult"),
    "Parameter": Stored("training.parameters.Parameter"),
    "Comparison": Stored("experiments.compare.Comparison"),
    "ComparisonResult": Stored("experiments.compare.ComparisonResult"),
    "Point": Stored("experiments.points.Point"),
    "Scenario": Stored("training.scenarios.Scenario"),
    "Split": Stored("training.scenarios.Split"),
    "Outcome": Stored("experiments.outcomes.Outcome"),
    "Failure": Stored("experiments.outcomes.Failure"),
    "Lacking": Stored("experiments.points.Lacking"),
    "KernelScorer": Stored("domains.space.KernelScorer"),
    "DamRegressor": Stored("solvers.dam.DamRegressor"),
    "Reference": Stored("models.familiar.Reference"),
}
_NAMES = {f"wsdg.{stored.place}": name for name, stored in TABLE.items()}


def stored_name(cls: Any) -> str | None:
    """The name under which files hold this class; None if they do not hold it."""
    return _NAMES.get(f"{cls.__module__}.{cls.__qualname__}")
