import inspect
import re
from importlib import import_module
from pathlib import Path

PAGES = Path(__file__).parents[2].glob("docs/api/*.rst")
PACKAGES = [name for page in PAGES for name in re.findall(r"automodule:: (\S+)", page.read_text())]


def public_names(package):
    module = import_module(package)
    return [(f"{package}.{name}", getattr(module, name)) for name in module.__all__]


def test_every_public_package_has_a_page():
    everything = [each for package in ("clew", *PACKAGES) for each in public_names(package)]
    assert {name for name, value in everything if inspect.ismodule(value)} | {"clew"} == {*PACKAGES}


def test_every_public_function_and_class_has_a_docstring():
    everything = [each for package in PACKAGES for each in public_names(package)]
    defined = [
        each for each in everything if inspect.isroutine(each[1]) or inspect.isclass(each[1])
    ]
    assert len(defined) > 100
    assert [name for name, value in defined if not value.__doc__] == []
