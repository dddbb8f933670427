"""The table of stored types against the classes behind it."""

import ast
import inspect
import json
import re
from dataclasses import fields

import pytest

from tests.saved_files import FOLDER, stored_types
from wsdg import METHODS, make_method
from wsdg.store.project_file import PROJECT
from wsdg.store.table import MODELS, TABLE, stored_name

REMEDY = "Bring wsdg/store/table.py in line; the README beside it says when that needs a migration."


def assigned(cls):
    """Every fitted attribute that the class's own code sets, on whichever path."""
    trees = [ast.parse(inspect.getsource(base)) for base in cls.__mro__ if base.__module__.startswith("wsdg")]
    return {
        node.attr
        for tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and node.attr.endswith("_")
        if ast.unparse(node.value) == "self"
    }


@pytest.mark.parametrize("name", TABLE)
def test_a_stored_class_has_the_fields_that_the_table_lists(name):
    stored = TABLE[name]
    assert stored_name(stored.cls) == name, REMEDY
    if name in MODELS:
        assert not assigned(stored.cls) - set(stored.learned), REMEDY
    else:
        assert {field.name for field in fields(stored.cls)} - {"memo"} == set(stored.fields), REMEDY


def test_every_method_is_in_the_table():
    assert [method for method in METHODS if not stored_name(type(make_method(method)))] == []


def test_the_table_changes_only_with_the_version():
    kept = json.loads((FOLDER / f"types-{PROJECT.version}.json").read_bytes())
    assert stored_types() == kept, "This changes the format. wsdg/store/README.md says what that takes."


def test_the_specification_lists_the_table():
    page = (FOLDER.parents[2] / "wsdg/store/README.md").read_text(encoding="utf-8")
    manual = page.partition("### Stored types")[2]
    rows = re.findall(r"^\| `(\w+)` (.*)", manual, re.M)
    listed = {name: sorted(re.findall(r"`(\w+)`", rest)) for name, rest in rows}
    assert listed == {name: fields for name, fields in stored_types().items() if name not in MODELS}
    assert [name for name in MODELS if f"`{name}`" not in manual] == []
