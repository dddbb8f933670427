"""The public names are typed and documented, and those of the first release still work."""

import doctest
import inspect
import re
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import pytest

import wsdg

ROOT = Path(__file__).parent.parent
DESCRIBED = sorted(set(wsdg.__all__) - {"METHODS", "WSDGError", "Cancelled"})
RELEASED_IMPORTS = """
    models.base.Classifier experiments.runs.train experiments.tables.export_comparison
    paths.bundled progress.monitor
    experiments.published.PRESETS experiments.sweeps.Sweep experiments.sweeps.run_sweep
    experiments.sweeps.sweep_so_far experiments.compare.Comparison experiments.compare.Split
    experiments.compare.leave_one_out experiments.compare.run_comparison experiments.compare.comparison_so_far
"""


@pytest.mark.parametrize("name", DESCRIBED)
def test_each_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public = getattr(wsdg, name)
    text = inspect.getdoc(public)
    example = doctest.DocTestParser().get_doctest(text, {"wsdg": wsdg}, name, None, None)
    assert example.examples
    assert doctest.DocTestRunner(verbose=False).run(example).failed == 0
    if inspect.isfunction(public) and name != "monitor":
        assert "Returns\n---" in text or inspect.signature(public).return_annotation is None


def test_a_type_checker_knows_each_name_and_no_other(tmp_path):
    program = "\n".join(["import wsdg", *(f"reveal_type(wsdg.{name})" for name in wsdg.__all__), "wsdg.WSGD"])
    (tmp_path / "program.py").write_text(program)
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", tmp_path / "program.py"]
    said = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    types = re.findall(r'Revealed type is "(.*)"', said)
    assert len(types) == len(wsdg.__all__) and "Any" not in types
    assert said.count("error:") == 1 and 'has no attribute "WSGD"' in said


@pytest.mark.parametrize("place", RELEASED_IMPORTS.split())
def test_an_import_that_the_first_manual_shows_still_works(place):
    assert resolve_name(f"wsdg.{place}")
