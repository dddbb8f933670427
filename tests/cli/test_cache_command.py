from wsdg.cli.cache import show_cache
from wsdg.features.cache import Cache


def test_the_cache_is_shown_and_cleared_and_other_files_stay(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("WSDG_CACHE", str(tmp_path))
    Cache("features/any").put("abc", bytes(2_000_000))
    (tmp_path / "photos/ca").mkdir(parents=True)
    (tmp_path / "photos/ca/cat.jpg").write_bytes(bytes(1_000_000))
    show_cache(clear=False)
    assert "It holds 2.0 MB. Its limit is 10 GB" in capsys.readouterr().out
    show_cache(clear=True)
    assert "Freed 2.0 MB" in capsys.readouterr().out
    assert (Cache("features/any").get("abc"), (tmp_path / "photos/ca/cat.jpg").exists()) == (None, True)
