"""The allow-list: which classes a file may name.

A file names a class and never a module, so a class can move without breaking anyone's files.
"""

import dataclasses
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from types import ModuleType

from sklearn.base import BaseEstimator

# Where the classes live that only hold values. The readers, whose objects open paths, are left out.
HOMES = (
    "wsdg.data.dataset",
    "wsdg.store.saved_media",
    "wsdg.models",
    "wsdg.domains",
    "wsdg.baselines",
    "wsdg.solvers",
    "wsdg.experiments",
    "wsdg.training",
    "wsdg.cleaning",
    "wsdg.views",
    "wsdg.store.workspace",
    "wsdg.features",
)
_PREFIXES = tuple(f"{home}." for home in HOMES)


def is_storable(cls: type) -> bool:
    """Whether this is one of the package's own estimators or dataclasses."""
    is_ours = f"{cls.__module__}.".startswith(_PREFIXES)
    return is_ours and (dataclasses.is_dataclass(cls) or issubclass(cls, BaseEstimator))


def storable_classes() -> Iterator[type]:
    """Every class on the list, some more than once. Modules are imported only as far as this is read."""
    for module in _modules():
        yield from [cls for cls in list(vars(module).values()) if isinstance(cls, type) and is_storable(cls)]


def find_class(name: str) -> type | None:
    """The storable class of this name, if this version has one."""
    return next((cls for cls in storable_classes() if cls.__name__ == name), None)


def _modules() -> Iterator[ModuleType]:
    yield from [module for name, module in sys.modules.copy().items() if f"{name}.".startswith(_PREFIXES)]
    for home in map(import_module, HOMES):
        yield home
        for found in pkgutil.walk_packages(getattr(home, "__path__", []), f"{home.__name__}."):
            with suppress(ImportError):  # an extra that is not installed
                yield import_module(found.name)
