import runpy
from pathlib import Path

import pytest

from clew import judge

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "api_reference.py"))


def test_the_page_is_current_and_every_public_name_has_a_docstring():
    is_current = SCRIPT["PAGE"].read_text(encoding="utf-8") == SCRIPT["reference"]()
    assert is_current, "run: python scripts/api_reference.py"


def test_a_name_without_a_docstring_is_noticed(monkeypatch):
    monkeypatch.setattr(judge, "__all__", ["_FAMILY_OF"])
    with pytest.raises(SCRIPT["Undocumented"], match="_FAMILY_OF has no docstring"):
        SCRIPT["reference"]()
