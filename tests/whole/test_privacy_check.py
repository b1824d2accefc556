import runpy
from pathlib import Path

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "check_privacy.py"))
FILES = {
    "low/__init__.py": "__all__ = ['Thing']",
    "low/inside.py": "class Thing:\n    def _secret(self): ...\n    def use(self): self._secret()",
    "high/fine.py": "from clew.low import Thing\nfrom clew._core.jit import kernel",
    "high/prying.py": "from clew.low.inside import Thing\nfrom clew.low import inside\nit._secret",
}


def test_private_modules_and_attributes_are_noticed(tmp_path):
    for name, text in FILES.items():
        (tmp_path / "clew" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "clew" / name).write_text(text)
    found = [line.split()[1] for line in SCRIPT["violations"](tmp_path)]
    assert found == ["clew.low.inside.Thing", "clew.low.inside", "._secret"]
