"""Train image and video classifiers on noisy web data, and see what was learned."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that `import wsdg` and `wsdg --help` start at once.
_HOMES = {
    "AutoWSDG": "models.auto",
    "Cancelled": "errors",
    "Dataset": "data.dataset",
    "LRESVM": "models.lre",
    "LRESVMDA": "models.lre_da",
    "METHODS": "methods",
    "WSDG": "models.wsdg",
    "WSDGError": "errors",
    "WSDGPI": "models.wsdg_pi",
    "clean": "cleaner",
    "discover_domains": "domains.discovery",
    "export_onnx": "exports.onnx_file",
    "load": "data.loading",
    "load_demo": "data.demo",
    "load_model": "store.model_file",
    "make_method": "methods",
    "monitor": "progress",
    "save_model": "store.model_file",
    "show_confidence": "notebook",
    "show_likelihoods": "notebook",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wsdg' has no attribute {name!r}")
    return getattr(import_module(f"wsdg.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
