"""The README's and the manual's examples run, and their links lead somewhere.

In each page, the ``python`` blocks run in order in one namespace, and so do the ``$ wsdg`` lines of the
``console`` blocks. ``sh`` blocks install things, start servers or need the reader's own files.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from wsdg.cli.main import main

ROOT = Path(__file__).parent.parent
FOLDERS = (".", "sample_data", "docs", "examples", "benchmarks", "wsdg/store")
PAGES = sorted(page for folder in FOLDERS for page in (ROOT / folder).glob("*.md"))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pages_with("python")
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(blocks(page, "python"))
    if page == ROOT / "README.md":  # as a newcomer runs it, with nothing imported yet
        done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    else:
        exec(compile(code, page.name, "exec"), {"__name__": "__main__"})


@pages_with("console")
def test_command_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"^\$ (wsdg .*)", "\n".join(blocks(page, "console")), re.M)
    assert commands
    for command in commands:
        monkeypatch.setattr(sys, "argv", shlex.split(command))
        with pytest.raises(SystemExit) as end:
            main()
        assert end.value.code == 0, command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")
    ):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}, anchor
