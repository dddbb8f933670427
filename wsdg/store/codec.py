"""Python values to a JSON tree plus arrays, and back, with no code from the file run on the way in.

None, booleans, numbers, strings and lists stand for themselves. Every other value is a JSON object with one
key, which names its kind; README.md in this folder lists them.
"""

from collections.abc import Callable, Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np

from wsdg.store.table import MODELS, TABLE, stored_name
from wsdg.support.arrays import Array
from wsdg.support.errors import DataError

# Sees each object once, on its way out or in, and returns it or what is to stand in its place.
Swap: TypeAlias = Callable[[Any], Any]

_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}
_TEXTUAL: dict[str, tuple[type, Callable[[Any], str], Callable[[str], Any]]] = {
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "datetime": (datetime, datetime.isoformat, datetime.fromisoformat),
    "date": (date, date.isoformat, date.fromisoformat),
    "decimal": (Decimal, str, Decimal),
}


class Encoder:
    """Turns values into JSON trees. Arrays and objects are set aside, each once, and named by position."""

    def __init__(self, swap: Swap | None = None) -> None:
        self.arrays: list[Array] = []
        self.objects: list[tuple[str, dict[str, Any]]] = []
        self._swap = swap
        self._seen: dict[int, tuple[Any, int]] = {}  # holds the value too, so that its id is not reused

    def encode(self, value: Any) -> Any:
        cls = type(value)
        if value is None or cls in (bool, int, float, str):
            return value
        if cls is list:
            return [self.encode(item) for item in value]
        if cls in _COLLECTIONS.values():
            return {cls.__name__: self.encode(list(value))}
        if stored_name(cls):
            return {"object": self._position(value, self.objects, self._object)}
        if isinstance(value, Mapping):
            return {"dict": [[self.encode(key), self.encode(item)] for key, item in list(value.items())]}
        if isinstance(value, np.ndarray | np.generic | np.random.RandomState):
            return self._numpy(value)
        for kind, (textual, write, _) in _TEXTUAL.items():
            if isinstance(value, textual):
                return {kind: write(value)}
        raise DataError(
            f"A {cls.__name__} cannot be saved. Files hold wsdg's own estimators, with labels that are "
            "text, numbers, dates or tuples of those."
        )

    def _position(self, value: Any, table: list[Any], entry: Callable[[Any], Any]) -> int:
        if id(value) not in self._seen:
            table.append(entry(value))
            self._seen[id(value)] = value, len(table) - 1
        return self._seen[id(value)][1]

    def _object(self, value: Any) -> tuple[str, dict[str, Any]]:
        value = self._swap(value) if self._swap else value
        name = str(stored_name(type(value)))
        state, fields = vars(value), TABLE[name].fields
        if name in MODELS and (others := sorted(state.keys() - fields)):
            raise DataError(
                f"This {name} has attributes that a file does not hold: {', '.join(others)}. "
                "Delete them before saving, or list them in wsdg/store/table.py."
            )
        return name, {field: self.encode(state[field]) for field in fields if field in state}

    def _numpy(self, value: Array | np.generic | np.random.RandomState) -> dict[str, Any]:
        if isinstance(value, np.random.RandomState):
            return {"random_state": self.encode(value.get_state())}
        if isinstance(value, np.generic):
            if value.dtype.kind in "biufU" and value.dtype != np.longdouble:
                return {"scalar": [value.dtype.str, value.item()]}
            return {"element": self.encode(np.array(value))}
        if value.dtype.kind in "OT":
            return {"object_array": [list(value.shape), self.encode(value.ravel().tolist())]}
        return {"array": self._position(value, self.arrays, np.asarray)}


class Decoder:
    """The inverse of :class:`Encoder`. It reads an array or builds an object only when a tree asks for it."""

    def __init__(self, read_array: Callable[[int], Array], objects: list[Any]) -> None:
        self.swap: Swap | None = None
        self._read_array, self._objects = read_array, objects
        self._built: dict[int, Any] = {}

    def decode(self, tree: Any) -> Any:
        if isinstance(tree, list):
            return [self.decode(item) for item in tree]
        if not isinstance(tree, dict):
            return tree
        ((kind, encoded),) = tree.items()
        body = self.decode(encoded)
        if kind in _TEXTUAL:
            return _TEXTUAL[kind][2](body)
        if kind in _COLLECTIONS:
            return _COLLECTIONS[kind](body)
        match kind:
            case "array":
                return self._read_array(body)
            case "object":
                return self._object(body)
            case "dict":
                return dict(body)
            case "scalar":
                return np.dtype(body[0]).type(body[1])
            case "element":
                return body[()]
            case "object_array":
                return np.fromiter(body[1], dtype=object, count=len(body[1])).reshape(body[0])
            case "random_state":
                generator = np.random.RandomState()
                generator.set_state(body)
                return generator
        raise ValueError(f"unknown kind of value {kind!r}")

    def _object(self, position: int) -> Any:
        if position not in self._built:
            name, state = self._objects[position]
            if name not in TABLE:
                raise DataError(
                    f"The file holds a {name!r:.60}, which this installation does not know. Upgrade wsdg."
                )
            stored = TABLE[name]
            if others := state.keys() - stored.fields:
                raise ValueError(f"{others} are no fields of {name}")
            values = {field: self.decode(tree) for field, tree in state.items()}
            instance = stored.cls(
                **{field: values.pop(field) for field in stored.arguments if field in values}
            )
            vars(instance).update(values)
            self._built[position] = self.swap(instance) if self.swap else instance
        return self._built[position]
