"""Telling which optional packages are installed."""

from pathlib import Path

from firth._runtime.extras import has_extra


def test_a_folder_is_not_a_package_until_it_holds_one(monkeypatch):
    Path("only_a_folder").mkdir()
    Path("a_real_package").mkdir()
    Path("a_real_package/__init__.py").touch()
    monkeypatch.syspath_prepend(Path.cwd())
    assert not has_extra("only_a_folder")
    assert has_extra("a_real_package")
    assert not has_extra("nothing_at_all")
