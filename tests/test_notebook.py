"""The Python way in: ``wsdg.clean``, pictures in a notebook, and the example."""

import ast
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import nbformat
import numpy as np
import pytest

import wsdg

DATA = wsdg.load_demo().train.take(np.arange(0, 300, 3))
MARKUP = '<script>alert("x")</script>'


def elements(shown):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append(tag)
    parser.feed(shown._repr_html_())
    return found


def test_the_example_notebook_runs_and_shows_pictures(tmp_path, monkeypatch):
    notebook = nbformat.read(Path(__file__).parent.parent / "examples/clean_a_crawl.ipynb", as_version=4)
    nbformat.validate(notebook)
    monkeypatch.chdir(tmp_path)
    names, shown = {}, []
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        *statements, last = ast.parse(cell.source).body
        exec(compile(ast.Module(statements, []), "cell", "exec"), names)
        shown.append(eval(compile(ast.Expression(last.value), "cell", "eval"), names))
    pictures = [elements(one).count("img") for one in shown if type(one).__module__.startswith("wsdg")]
    assert len(pictures) == 4 and min(pictures) >= 16
    assert shown[-1].data[0].type == "heatmap"


@pytest.mark.parametrize("with_pictures", [True, False])
def test_users_text_stays_text(with_pictures):
    media = type(
        "Media", (), {"thumbnail": lambda _, name: DATA.media.thumbnail(name.removesuffix(MARKUP))}
    )()
    media.original = media.thumbnail
    ids, labels = np.char.add(DATA.ids, MARKUP), np.char.add(DATA.labels, MARKUP)
    data = replace(DATA, ids=ids, labels=labels, name=MARKUP, media=media if with_pictures else None)
    model = wsdg.WSDG(n_domains=1).fit(data.features, data.labels)
    for shown in (data, wsdg.clean(data), wsdg.discover_domains(data), wsdg.show_confidence(model, data)):
        assert set(elements(shown)) == {"div", "p", "b", "img" if with_pictures else "code"}
        assert "&lt;script&gt;" in shown._repr_html_()


def test_domains_of_a_data_set_are_those_of_its_arrays():
    of_arrays = wsdg.discover_domains(DATA.features, DATA.labels)
    np.testing.assert_array_equal(wsdg.discover_domains(DATA).weights, of_arrays.weights)
    assert "pass the data set" in of_arrays._repr_html_()


def test_editing_the_verdicts_changes_the_decisions_and_the_export(tmp_path):
    result = wsdg.clean(DATA, cutoff=0)
    assert len(result.cleaned) == len(DATA)
    result.verdicts.loc[0, "decision"] = "drop"
    result.verdicts.loc[1, ["decision", "new_label"]] = "relabel", DATA.classes[-1]
    assert result.decisions[DATA.ids[0]].action == "drop"
    assert result.cleaned.labels[0] == DATA.classes[-1] != DATA.labels[1]
    assert len(wsdg.load(result.export(tmp_path / "out"), "pixels")) == len(DATA) - 1
    assert wsdg.clean(DATA, decisions=result).decisions == result.decisions


def test_a_data_set_may_number_its_samples_and_classes():
    data = wsdg.Dataset(np.arange(len(DATA)), DATA.features, np.unique(DATA.labels, return_inverse=True)[1])
    assert set(wsdg.clean(data).cleaned.classes) <= set("01234567")


def test_the_wrong_model_or_data_is_refused():
    model = wsdg.AutoWSDG().fit(DATA.features[:80], DATA.labels[:80])
    with pytest.raises(wsdg.WSDGError, match="fitted on 80"):
        wsdg.show_confidence(model, DATA)
    with pytest.raises(wsdg.WSDGError, match="Only an LRESVM"):
        wsdg.show_likelihoods(model, "bird")
